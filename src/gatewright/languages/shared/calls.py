"""Finds where a project's scripts start a checker, and on which paths. No script is run."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import NamedTuple

from gatewright.languages.shared import shell
from gatewright.workspace.trees import Tree

# What may stand before a program that is started: launchers, and variables that name one.
_LAUNCHER = re.compile(
    r"uvx?|tool|run|poetry|pdm|hatch|pipenv|pipx|pixi|rye|exec|env|time|npx|pnpm|yarn|bunx?|cross-env|then|do"
    r"|(.*/)?python[\d.]*|\w+=.*|[${].*"
)
_UNKNOWN = re.compile(r"[$`]|\{(?![\w.,]*,[\w.,]*\})")
# Their value may be a folder or a module, and is not what is checked.
_TAKES_A_PATH = re.compile(
    r"-[pmc]|--([\w-]*(exclude|ignore|config|path|dir|report|file|pattern)|package|module|project)"
)
_FLAG = re.compile(r"--(no-.*|force-exclude|ignore-missing-imports|warn-.*|strict|check|fix|quiet|cache|write)")
_SWITCH_VALUE = re.compile(r"true|false|\d+")


class Call(NamedTuple):
    folder: str  # where it is started, from the project's folder
    arguments: tuple[str, ...]


def calls(script: str, program: str, folder: str = "") -> Iterator[Call]:
    """Each start of `program` in a shell script, apart from those whose failure the script ignores."""
    for line in script.replace("\\\n", " ").splitlines():
        if program not in line and "cd " not in line:
            continue
        here = folder
        for (words, operator), (following, _) in pairwise([*shell.commands(line), ([""], "")]):
            is_ignored = operator == "||" and following[0] in ("true", ":")
            if words[0] == "cd" and len(words) == 2 and not _UNKNOWN.search(words[1]):
                here = posixpath.join(here, words[1])
                folder = here if line.split() == words else folder
            elif words[0] in ("bash", "sh") and words[1:2] == ["-c"]:
                yield from calls("".join(words[2:3]), program, here)
            elif not is_ignored and (call := call_in(words, program, here)):
                yield call


def call_in(words: Sequence[str], program: str, folder: str = "") -> Call | None:
    for index, word in enumerate(words):
        previous = words[index - 1] if index else ""
        is_value = previous in ("--with", "--from", "--group", "--extra", "--only-group", "-e", "--directory")
        if previous == "--directory":
            folder = posixpath.join(folder, word)
        if not is_value and re.fullmatch(rf"(.*[/}})])?{program}((@|==)[\w.]+)?", word):
            return Call(posixpath.normpath(folder), _known(words[index + 1 :]))
        if not (_LAUNCHER.fullmatch(word) or (index and word.startswith("-")) or previous.startswith("--") or is_value):
            break
    return None


def _known(words: Sequence[str]) -> tuple[str, ...]:
    """Without what only the shell can tell, and without the option that it is the value of."""
    kept: list[str] = []
    for word in words:
        if not _UNKNOWN.search(word) or (kept and "exclude" in kept[-1] and word.endswith("$")):
            kept.append(word)
        elif kept and not word.startswith("-") and _awaits_value(kept[-1]):
            kept.pop()
    return tuple(word for word in kept if word != "--")


def _awaits_value(word: str) -> bool:
    return word.startswith("-") and "=" not in word and not _FLAG.fullmatch(word)


def options_and_targets(call: Call, trees: Iterable[Tree]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The targets are paths or patterns from the project's folder."""
    paths = {path for tree in trees for path in tree.paths}
    options, targets = [], []
    for previous, word in zip(("", *call.arguments), call.arguments, strict=False):
        target = posixpath.normpath(posixpath.join(call.folder, word))
        is_value = _awaits_value(previous) and (
            _TAKES_A_PATH.fullmatch(previous) or not any(covers(target, path) for path in paths)
        )
        if word.startswith("-") or is_value:
            options.append(word)
        else:
            targets.append(target)
    return tuple(options), tuple(targets)


def covers(target: str, path: str) -> bool:
    """Whether a folder, file or pattern on a command line takes in this file."""
    if target in (".", path) or path.startswith(f"{target}/"):
        return True
    if choice := re.search(r"\{([^{}]*)\}", target):
        return any(covers(target.replace(choice[0], each, 1), path) for each in choice[1].split(","))
    if "*" not in target:
        return False
    is_as_deep = "**" in target or target.count("/") == path.count("/")
    return (is_as_deep and fnmatchcase(path, target.replace("**/", "*"))) or fnmatchcase(path, f"{target}/*")


def value_of(options: Sequence[str], *names: str) -> str | None:
    spelled = [part for option in options for part in (option.split("=", 1) if option[:2] == "--" else [option])]
    return next((value for name, value in pairwise(spelled) if name in names), None)


def without(options: Sequence[str], pattern: str | re.Pattern[str]) -> list[str]:
    """Less the options whose names match, and their values."""
    kept, dropping = [], False
    for option in options:
        if option.startswith("-"):
            dropping = bool(re.fullmatch(pattern, option.partition("=")[0]))
        if not dropping:
            kept.append(option)
    return kept


def split_options(
    arguments: Sequence[str],
    takes_value: re.Pattern[str],
    unwanted: re.Pattern[str],
    takes_list: re.Pattern[str] | None = None,
) -> tuple[list[str], list[str]]:
    """The options that are wanted, each followed by its values, and the other arguments."""
    options: list[list[str]] = []
    others: list[str] = []
    last: list[str] = []  # the option that the next word may belong to
    for word in arguments:
        is_bare = len(last) == 1 and "=" not in last[0]
        is_list = last and takes_list and takes_list.fullmatch(last[0].partition("=")[0])
        if word == "--":
            last = []
        elif word.startswith("-"):
            options.append(last := [word])
        elif is_list or (is_bare and (takes_value.fullmatch(last[0]) or _SWITCH_VALUE.fullmatch(word))):
            last.append(word)
        else:
            others.append(word)
            last = []
    return without([word for option in options for word in option], unwanted), others
