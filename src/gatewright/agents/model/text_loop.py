"""The built-in coder, for a model that cannot call tools: files go in the prompt, and come back whole."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import TypeVar

from gatewright.agents.allowed_paths import Refused, inside
from gatewright.agents.call import Call
from gatewright.agents.model.chat import Chat
from gatewright.agents.model.file_blocks import Block, split_reply
from gatewright.agents.model.workspace import Workspace
from gatewright.domain.delphi.material import fenced
from gatewright.domain.text import shortened

T = TypeVar("T")
MAX_TURNS = 5
_TEMPERATURE = 0.2  # at the 1.0 that servers assume, a small model loses the format
_MOST_FILES = 12
_ELISION = re.compile(
    r"^\s*(?:#|//|/\*|<!--)\s*(?:\.\.\.|…)?\s*\(?(?:the )?(?:rest of|existing|remaining|previous|other) "
    r".*(?:\.\.\.|…|unchanged|the same|here).*$|^\s*(?:#|//) (?:\.\.\.|…) .*(?:code|unchanged).*$",
    re.IGNORECASE | re.MULTILINE,
)
_HOW_TO_READ = "You cannot run commands. To see another file, reply with only a line `READ: ` and its path."
_HOW_TO_WRITE = (
    "To remove a file, write a line `DELETE: ` and its path. Now do the task. Write each new or changed file as "
    "above: a line `FILE: ` and its path, then the whole file in a code fence."
)
_NOTHING_SAVED = "No file has changed yet. Write each file, whole, in a code fence under a line `FILE: ` and its path."
_ASK_FOR_VERDICT = (
    "Write no more files. Now reply with the sections that the task asks for, starting with `## Verdict`."
)
_REPLY_FORM = re.compile(r"^#+ (?:your |the |how to )?reply\b", re.IGNORECASE | re.MULTILINE)


def work_in_text(chat: Chat, call: Call, workspace: Workspace) -> str:
    # Kimi's and OpenAI's reasoning models refuse any temperature but their own.
    if chat.temperature is None and not chat.is_makers_own:
        chat.temperature = _TEMPERATURE
    open_files = _OpenFiles(
        call, workspace, max_chars=max(chat.context_chars - len(call.prompt), chat.context_chars // 3)
    )
    if call.may_change:
        return _write_then_report(chat, call, open_files)
    message = "\n\n".join([open_files.overview(), _HOW_TO_READ, call.prompt])
    for _ in range(MAX_TURNS):
        reply = chat.say(message)
        if not (message := open_files.read(reply)):
            break
    return reply


def _write_then_report(chat: Chat, call: Call, open_files: "_OpenFiles") -> str:
    """Shown the form of a report, a small model fills it in and writes no file. So the form is held back."""
    form_starts = max((heading.start() for heading in _REPLY_FORM.finditer(call.prompt)), default=len(call.prompt))
    task, form = call.prompt[:form_starts].strip(), call.prompt[form_starts:]
    message = "\n\n".join([task, open_files.overview(), _HOW_TO_READ, _HOW_TO_WRITE])
    reminded = False
    for _ in range(MAX_TURNS):
        reply, blocks = split_reply(chat.say(message))
        if message := "\n\n".join([*open_files.write(reply, blocks), open_files.read(reply)]).strip():
            continue
        claims_work = "DONE" in reply or any(block.is_code and not block.path for block in blocks)
        if open_files.changed or reminded or not claims_work:
            break
        message, reminded = _NOTHING_SAVED, True
    if re.search(r"^\W*verdict", reply, re.IGNORECASE | re.MULTILINE):
        return reply
    changed = f"Changed: {', '.join(sorted(open_files.changed)) or 'nothing'}."
    return chat.say("\n\n".join(filter(None, [changed, form, _ASK_FOR_VERDICT])))


class _OpenFiles:
    """The files that the model has seen and changed."""

    def __init__(self, call: Call, workspace: Workspace, max_chars: int) -> None:
        self._call, self._workspace, self._max_chars = call, workspace, max_chars
        self._seen: set[str] = set()
        self.changed: set[str] = set()

    def overview(self) -> str:
        files = self._workspace.files()
        parts = ["# The project's files", shortened("\n".join(files), self._max_chars // 5) or "None yet."]
        for path in _by_relevance(files, self._call.prompt):
            with suppress(Refused, OSError):
                parts.append(self._show(path, self._max_chars - sum(map(len, parts))))
        return "\n\n".join(parts)

    def write(self, reply: str, blocks: list[Block]) -> list[str]:
        """Returns what could not be done."""
        notes = [self._try(self._save, block) for block in blocks if block.path]
        notes += [self._try(self._delete, path) for path in _orders("DELETE", reply)]
        return [note for note in notes if note]

    def read(self, reply: str) -> str:
        """The files that the reply asks for."""
        wanted = [path for path in _orders("READ", reply) if path not in self._seen]
        return "\n\n".join(self._try(self._show, path) or "" for path in wanted)

    def _try(self, action: Callable[[T], str | None], subject: T) -> str | None:
        try:
            return action(subject)
        except (Refused, OSError) as error:
            return f"Not done: {error}"

    def _show(self, path: str, max_chars: int | None = None) -> str:
        text = self._workspace.text(path)
        if len(text) > (self._max_chars if max_chars is None else max_chars):
            raise Refused(f"{path} is too long to show.")
        self._seen.add(inside(self._call, path))
        return f"FILE: {path}\n{fenced(text.rstrip(), PurePosixPath(path).suffix[1:])}"

    def _save(self, block: Block) -> None:
        path = inside(self._call, block.path or "")
        old = self._workspace.text(path) if (self._call.folder / path).exists() else ""
        if block.content.strip() == old.strip() and old:
            return
        if not block.closed or any(line not in old for line in _ELISION.findall(block.content)):
            raise Refused(f"{path} is not whole. Write it again with nothing left out, and close its fence.")
        if old and path not in self._seen:
            raise Refused(f"{path} exists. Write it again, and keep what it has.\n\n{self._show(path)}")
        self._workspace.write_file(path, block.content)
        self._seen.add(path)
        self.changed.add(path)

    def _delete(self, path: str) -> None:
        if path not in self.changed:
            self._workspace.delete_file(path)
            self.changed.add(path)


def _orders(word: str, reply: str) -> list[str]:
    return re.findall(rf"^[ *`-]*{word}:[ *`]*(\S.*?)[ *`]*$", reply, re.MULTILINE)


def _by_relevance(files: list[str], prompt: str) -> list[str]:
    """Files that the prompt names, then those whose names share words with it. Of a small project, all."""
    words = set(re.findall(r"[^\W_]{3,}", prompt.lower())) - {"test", "tests"}

    def score(path: str) -> int:
        file = PurePosixPath(path)
        shared = words.intersection(re.findall(r"[^\W_]+", file.stem.lower()))
        return 8 * (path in prompt) + 4 * (file.name in prompt) + 2 * len(shared) + (file.parent.name in words)

    ranked = sorted(files, key=score, reverse=True)[:_MOST_FILES]
    return ranked if len(files) <= _MOST_FILES else [path for path in ranked if score(path)]
