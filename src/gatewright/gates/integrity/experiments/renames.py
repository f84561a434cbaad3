"""Lets the base's tests follow names that the source renamed, moved or dropped, and changes nothing else in them.

If they then pass, their inputs and expectations still hold, and the change was a pure rename.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from gatewright.domain.grouping import grouped
from gatewright.gates.integrity.experiments.moves import Move, following_moves
from gatewright.gates.shared.edits import words
from gatewright.gates.shared.test_assets import TestAssets
from gatewright.languages import syntax
from gatewright.languages.protocol import Role
from gatewright.languages.syntax import Source, Splice, Syntax
from gatewright.workspace.diff import ChangedFile

_TOKEN = re.compile(r"""[\w$]+|"[^"\n]*"|'[^'\n]*'|\S""")
_KEYWORDS = {"import", "from", "use", "static", "const", "let", "var", "require", "as", "type"}


@dataclass(frozen=True)
class _Names:
    gone: set[str]  # no longer where they were
    new: set[str]
    kept: set[str]  # still where they were
    moves: list[Move]


def following_renames(assets: TestAssets) -> dict[str, bytes]:
    """The old test files that needed it, by their old paths."""
    names = _names(assets.files(Role.SOURCE))
    followed, files = {}, assets.files(Role.TEST, Role.SUPPORT)
    written = {file.path: source for file in files if file.new and (source := syntax.parse(file.path, file.new))}
    for file in files:
        old, new = (syntax.parse(file.path, content or b"") for content in (file.old, file.new))
        if file.old_path and old and new:
            # Tests follow their subject into other files.
            others = [source for path, source in written.items() if path != file.path and source.syntax is old.syntax]
            edits = [*_imports(old, new, others, names), *following_moves(old, [new, *others], names.moves)]
            found = _uses(old.syntax, old.text, new.text, names, [source.text for source in others])
            edits += [use for use in found if not any(a <= use[0] < b for a, b, _ in edits)]
            if edits:
                followed[file.old_path] = syntax.spliced(old.text, edits).encode()
        elif file.old_path:
            for language in (each for each in assets.example_runners if each.examples_in(file.old_text)):
                followed[file.old_path] = _followed(language, file.old_text, file.new_text, names).encode()
    as_written = assets.old_inline.carried()
    adapted = assets.old_inline.carried(lambda old, new: _followed(new.source.syntax, old, new.text, names))
    candidate = assets.context.candidate
    return followed | {
        path: adapted.get(path) or candidate.read(path) or b""
        for path in as_written
        if adapted.get(path) != as_written[path]
    }


def _followed(language: Syntax, old: str, new: str, names: _Names) -> str:
    """Inline tests or a page with the new names, and with the new home of each name that moved."""
    return language.following_moves(syntax.spliced(old, _uses(language, old, new, names)), new, names.gone)


def _names(files: list[ChangedFile]) -> _Names:
    left, came, kept = dict[str, ChangedFile](), dict[str, str](), set[str]()
    for file in files:
        before, after = _defined(file.old_path, file.old), _defined(file.path, file.new)
        left |= dict.fromkeys(before - after, file)
        came |= dict.fromkeys(after - before, _module(file.path))
        if file.old_path == file.path:
            kept |= before & after
    ways = grouped(((left[name], came[name]), name) for name in sorted(left.keys() & came.keys()) if name)
    moves = [
        Move(set(names), _module(file.old_path or ""), home, words(file.new_text), kept)
        for (file, home), names in ways.items()
    ]
    return _Names(set(left), set(came), kept, moves)


def _module(path: str) -> str:
    """A file whose name is only a mark, as `__init__` is, stands for its folder."""
    file = PurePosixPath(path)
    return file.parent.name if re.fullmatch(r"__\w+__", file.stem) and file.parent.name else file.stem


def _defined(path: str | None, content: bytes | None) -> set[str]:
    """What a file defines, and the words of its path."""
    if path is None or content is None or (source := syntax.parse(path, content)) is None:
        return set()
    functions, kinds = source.functions(), source.kinds
    assigned = (syntax.field_text(each, "left") for each in source.find(*kinds.assignment))
    return {
        *words(path.rpartition(".")[0]),
        *(name for function in functions for name in (function.name, *function.parameters)),
        *(syntax.field_text(each, "name") for each in source.find(*kinds.classes, *kinds.binding, *kinds.declaration)),
        *(target.rpartition(".")[2] for target in assigned),
    }


def _imports(old: Source, new: Source, others: list[Source], names: _Names) -> Iterator[Splice]:
    """Swap the imports of what is gone for the change's own, unless those point a living name elsewhere."""

    def imported(*statements: str) -> set[str]:
        return {name for text in statements for name in _imported(old, text)}

    old_texts, new_texts = ([each.text() for each in source.syntax.imports(source)] for source in (old, new))
    broken = [
        each for each in old.syntax.imports(old) if each.text() not in new_texts and words(each.text()) & names.gone
    ]
    needed, supplied = imported(*(each.text() for each in broken)), imported(*new_texts)
    added = [text for text in new_texts if text not in old_texts and words(text) & (names.new | needed)]
    if needed - supplied:
        offered = dict.fromkeys(each.text() for source in others for each in source.syntax.imports(source))
        added += [text for text in offered if text not in added and imported(text) & (names.new | needed) - supplied]
    living = [text for text in added if imported(text) & names.kept & words(old.text)]
    if not any(_redirects(old, text, old_texts, names) for text in living):
        for number, statement in enumerate(broken):
            replacement = old.idioms.separator.join(added if number == 0 else [])
            yield *syntax.span(statement), replacement or old.idioms.empty_statement


def _imported(source: Source, statement: str) -> set[str]:
    return words(re.sub(source.idioms.module, "", statement)) - _KEYWORDS


def _redirects(source: Source, statement: str, old_statements: list[str], names: _Names) -> bool:
    module = re.compile(source.idioms.module).findall
    for name in _imported(source, statement) & names.kept:
        homes = [module(text) for text in old_statements if name in _imported(source, text)]
        alias = re.search(rf"([\w$]+)(?: as |: ?){re.escape(name)}\b", statement)
        if (homes and module(statement) not in homes and name not in names.gone) or alias:
            return True
    return False


def _uses(language: Syntax, old: str, new: str, names: _Names, others: Sequence[str] = ()) -> Iterator[Splice]:
    """Where the change's tests have a new name in place of one that is gone, so must the old tests everywhere."""
    before, after = (list(_TOKEN.finditer(text)) for text in (old, new))
    renamed: dict[str, str] = {}
    for was, now in (*_aligned(old, new), *_moved(old, new, others, names)):
        if _is_rename(was, now, names):
            renamed.setdefault(was, now)
    remaining = {token[0] for token in after}
    aligned_lines = set(new.split("\n"))
    for token in before:
        line = old[old.rfind("\n", 0, token.start()) + 1 :].partition("\n")[0]
        is_string = token[0][0] in "'\""
        untouched = token[0] in remaining and line in aligned_lines
        if token[0] in renamed and not untouched and (not is_string or re.search(language.idioms.names_a_member, line)):
            yield token.start(), token.end(), renamed[token[0]]


def _aligned(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Pairs of tokens that stand in the same place of two texts."""
    before, after = old.split("\n"), new.split("\n")
    for kind, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind == "replace":
            was, now = _TOKEN.findall("\n".join(before[a:b])), _TOKEN.findall("\n".join(after[c:d]))
            for inner, e, f, g, h in SequenceMatcher(None, was, now, autojunk=len(now) > 2000).get_opcodes():
                if inner == "replace" and f - e == h - g:
                    yield from zip(was[e:f], now[g:h], strict=True)


def _moved(old: str, new: str, others: Sequence[str], names: _Names) -> Iterator[tuple[str, str]]:
    """The same for lines that have left the file, and stand in another with only such names changed."""

    def shape(line: str) -> tuple[str, ...]:
        return tuple("" if token in names.gone or token in names.new else token for token in _TOKEN.findall(line))

    elsewhere, staying = {shape(line): line for text in others for line in text.split("\n")}, set(new.split("\n"))
    for line in old.split("\n"):
        if line not in staying and "import" not in line and (twin := elsewhere.get(shape(line))):
            yield from zip(_TOKEN.findall(line), _TOKEN.findall(twin), strict=True)


def _is_rename(was: str, now: str, names: _Names) -> bool:
    if was[0] in "'\"":
        return bool(words(was) & names.gone) and bool(words(now) - words(was)) and words(now) - words(was) <= names.new
    return was != now and was in names.gone and now in names.new
