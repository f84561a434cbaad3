"""Reads a hook's input, in the shape of any supported host."""

import json
import re
import shlex
import sys
from pathlib import Path
from typing import Any, NamedTuple

from gatewright.domain.errors import UsageError
from gatewright.domain.text import too_large

DENY = 2
_SIZE_LIMIT = 4 * 2**20
_MAX_FILES = 1000

# Whatever else names a file is taken to change it, so that a tool with a new name is still held.
_LOOKS_ONLY = re.compile(r"read|view|list|glob|grep|fetch|^ls$|^lsp$|^search_(?!replace)", re.IGNORECASE)
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path")
_FOLDER_KEYS = ("workdir", "dir_path", "directory")
_COMMAND_KEYS = ("command", "cmd")
_PATCH_KEYS = ("patchText", "patch", "input")
_PATCH_TOOLS = ("apply_patch", "patch")
_PATCHED_FILE = re.compile(r"^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$", re.MULTILINE)


class Call(NamedTuple):
    """What a host is about to do."""

    cwd: Path
    session: str
    files: list[Path]  # that it would change
    script: str  # that a shell would run


def read_call() -> Call:
    if len(data := sys.stdin.buffer.read(_SIZE_LIMIT + 1)) > _SIZE_LIMIT:
        raise too_large("the hook's input", _SIZE_LIMIT)
    try:
        given = json.loads(data)
    except RecursionError:
        raise UsageError("the hook's input is nested too deeply.", "flatten the tool's arguments.") from None
    except ValueError:
        given = None
    if not isinstance(given, dict):
        raise UsageError("the hook's input is not a JSON object.", "pass on what the host gives its hooks, unchanged.")
    cwd, session = Path(_text(given, "cwd")).absolute(), _text(given, "session_id")
    tool, arguments = _text(given, "tool_name"), given.get("tool_input")
    if _LOOKS_ONLY.search(tool):
        return Call(cwd, session, [], "")
    arguments = arguments if isinstance(arguments, dict) else {"input": arguments}
    script, patch = _text(arguments, *_COMMAND_KEYS), _text(arguments, *_PATCH_KEYS)
    if tool in _PATCH_TOOLS:
        script, patch = "", script or patch
    elif "apply_patch" in script:
        patch = script
    edits = arguments.get("edits")
    parts = [arguments, *(each for each in (edits if isinstance(edits, list) else ()) if isinstance(each, dict))]
    names = [_text(part, key) for part in parts for key in _PATH_KEYS]
    names += [name.strip() for name in _PATCHED_FILE.findall(patch)]
    if len(names := list(dict.fromkeys(filter(None, names)))) > _MAX_FILES:
        raise UsageError(f"the hook's input names more than {_MAX_FILES:,} files.", "change fewer in one call.")
    folder = cwd / _text(arguments, *_FOLDER_KEYS)
    files = [folder / (Path(name).expanduser() if name.startswith("~/") else name) for name in names]
    return Call(cwd, session, files, script)


def _text(fields: dict[str, Any], *keys: str) -> str:
    """The first of these that is given. A list is a command's words."""
    value = next((fields[key] for key in keys if fields.get(key)), "")
    return shlex.join(map(str, value)) if isinstance(value, list) else str(value)
