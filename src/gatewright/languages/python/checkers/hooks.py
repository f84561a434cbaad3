"""The checkers in .pre-commit-config.yaml."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from gatewright.languages.python.checkers.use import Hook, Use
from gatewright.languages.shared.calls import Call, calls
from gatewright.languages.shared.tables import tables, words, yaml_table
from gatewright.languages.shared.task_files import HOOK_FILES, hook_settings
from gatewright.workspace.trees import SYMLINK, Tree

_SOURCES = {"types_or": ["python", "pyi"]}
# What each tool's own repository says of its hook. The tags of these repositories are the tools' versions.
_PUBLISHED: dict[str, dict[str, Any]] = {
    "ruff": {"entry": "ruff check", "types_or": ["python", "pyi", "jupyter"]},
    "mypy": {**_SOURCES, "args": ["--ignore-missing-imports", "--scripts-are-modules"]},
    "flake8": {"types": ["python"]},
    "pyright": _SOURCES,
    "basedpyright": _SOURCES,
    "ty": {"entry": "ty check", "pass_filenames": False, "language": "system"},
}
# A folder of the hook's own repository, and a bundle of stubs that pip can no longer install, as a part was withdrawn.
_NOT_TO_BE_HAD = re.compile(r"\.|types[-_]all\b")
_TAGS = {".py": "python", ".pyi": "pyi", ".ipynb": "jupyter"}


def uses(tree: Tree, tool: str, *, manual: bool = False) -> Iterator[Use]:
    """The hooks that run on a commit or a push, or else those that run only when they are asked for."""
    text, folder = hook_settings(tree)
    settings = yaml_table(text) if tool in text else {}
    for repository in tables(settings.get("repos")):
        for hook in tables(repository.get("hooks")):
            pin = []
            if repository.get("repo") != "local":
                if hook.get("id") not in (tool, f"{tool}-check"):
                    continue
                hook = {"entry": tool, "language": "python"} | _PUBLISHED[tool] | hook
                pin = _pin(tool, repository, text)
            if (words(hook.get("stages")) == ["manual"]) == manual:
                yield from _uses_of(hook, settings, tool, folder, pin)


def _pin(tool: str, repository: dict[str, Any], text: str) -> list[str]:
    rev = str(repository.get("rev", ""))
    comment = re.search(rf"{re.escape(rev)}['\"]?[ \t]*#[ \t]*(?:frozen:[ \t]*)?(\S+)", text)
    versions = (re.fullmatch(r"v?(\d+(\.\d+)+\w*(\.post\d+)?)", each) for each in (rev, comment[1] if comment else ""))
    is_the_tools = tool in str(repository.get("repo")).rstrip("/").rpartition("/")[2].lower()
    return [f"{tool}=={found[1]}" for found in versions if found and is_the_tools][:1]


def _uses_of(hook: dict[str, Any], settings: dict[str, Any], tool: str, folder: str, pin: list[str]) -> Iterator[Use]:
    extras = [line for line in words(hook.get("additional_dependencies")) if not _NOT_TO_BE_HAD.match(line)]
    files = Hook(
        files=tuple(str(each["files"]) for each in (settings, hook) if each.get("files")),
        exclude=tuple(str(each["exclude"]) for each in (settings, hook) if each.get("exclude")),
        types=tuple(words(hook.get("types"))),
        types_or=tuple(words(hook.get("types_or"))),
        exclude_types=tuple(words(hook.get("exclude_types"))),
    )
    entry = str(hook.get("entry", "")).strip()
    passes_files = str(hook.get("pass_filenames")).lower() not in ("false", "no") and not re.match(r"\w*sh -c", entry)
    is_isolated = hook.get("language") in ("python", "node") and entry.startswith((tool, "python"))
    if hook.get("language") == "node":
        extras = [line.replace("@", "==") for line in extras if line.startswith(tool)]
    for call in calls(entry, tool, folder):
        arguments = (*call.arguments, *words(hook.get("args")))
        yield Use(Call(call.folder, arguments), (*pin, *extras), is_isolated, files if passes_files else None)


def passes(hook: Hook, tree: Tree, path: str) -> bool:
    """Whether pre-commit hands this file to the hook."""
    if path not in tree or tree.entries[path].mode == SYMLINK:
        return False
    name = path if any(each in tree for each in HOOK_FILES) else tree.repo.prefix + path
    if not all(re.search(each, name) for each in hook.files) or any(re.search(each, name) for each in hook.exclude):
        return False
    tags = {"file", "text", "executable" if _is_executable(tree, path) else "non-executable", language_tag(tree, path)}
    is_wanted = tags.issuperset(hook.types) and (not hook.types_or or not tags.isdisjoint(hook.types_or))
    return "" not in tags and is_wanted and tags.isdisjoint(hook.exclude_types)


def language_tag(tree: Tree, path: str) -> str:
    """pre-commit's word for a file that a checker can read, and "" for any other."""
    if ending := posixpath.splitext(path)[1]:
        return _TAGS.get(ending, "")
    return "python" if _is_executable(tree, path) and re.match(rb"#!.*python", tree.read(path) or b"") else ""


def _is_executable(tree: Tree, path: str) -> bool:
    return path in tree and tree.entries[path].mode == "100755"
