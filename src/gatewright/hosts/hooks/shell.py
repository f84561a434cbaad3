"""Finds, in a shell script, the commands that only a person may run. A mention of one is not a use."""

import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

from ast_grep_py import SgNode, SgRoot

from gatewright.domain.text import too_large

_SIZE_LIMIT = 128 * 1024  # all that Linux lets `sh -c` take
# The dashboard prints a token with which all the others can be done.
_PERSONS_OWN = (("accept",), ("reject",), ("task", "waive"), ("task", "skip"), ("dashboard",))
_GATEWRIGHT = re.compile(r"(.*/|-m)?gatewright(\.__main__|/__main__\.py|[@=\[].*)?")
# Any other program may be a wrapper, as env, uvx and timeout are.
_RUN_NOTHING = frozenset({"echo", "printf", "grep", "egrep", "rg", "ag", "git", "gh", "man", "cat", "ls", "which"})
_RUN_SCRIPTS = frozenset({"sh", "bash", "dash", "zsh", "ksh", "fish", "eval", "su", "script", "watch", "-S"})
_NOT_WORDS = ("variable_assignment", "file_redirect", "herestring_redirect")
_HOLDERS = ("pipeline", "redirected_statement", "heredoc_redirect")
_TEXTS = ("heredoc_body", "string", "raw_string")


def persons_commands(script: str) -> Iterator[str]:
    if len(script) > _SIZE_LIMIT:
        raise too_large("the shell command", _SIZE_LIMIT)
    fed = set[int]()
    for command in SgRoot(script.encode(errors="replace").decode(), "bash").root().find_all(kind="command"):
        words = _words(command)
        for index, word in enumerate(words):
            program = word.rpartition("/")[2]
            if program in _RUN_NOTHING:
                break
            if _GATEWRIGHT.fullmatch(word) or (index == 0 and word.startswith(("$", "`"))):
                yield from _named_in(words[index + 1 : index + 10])
                if _takes_the_light_path(words[index + 1 :]):
                    yield "run --tier 0"
            elif program in _RUN_SCRIPTS:
                for inner in _scripts(command, program, words[index + 1 :], fed):
                    yield from persons_commands(inner)
                if program != "-S":
                    break


def _named_in(arguments: list[str]) -> Iterator[str]:
    plain = tuple(word for word in arguments if word != "--")
    for name in _PERSONS_OWN:
        if plain[: len(name)] == name and plain[len(name) :] not in (("--help",), ("-h",)):
            yield " ".join(name)


def _takes_the_light_path(arguments: list[str]) -> bool:
    tiers = (after if word == "--tier" else word.partition("--tier=")[2] for word, after in pairwise([*arguments, ""]))
    return "run" in arguments[:2] and any(re.fullmatch(r"\s*[+-]?[0_]+\s*", tier) for tier in tiers)


def _scripts(command: SgNode, program: str, arguments: list[str], fed: set[int]) -> list[str]:
    """What a shell is given: its arguments, or else the text that is piped or redirected into it."""
    if given := [word for word in arguments if not word.startswith("-")]:
        return [" ".join(given)] if program in ("eval", "watch") else given
    whole = command
    while (parent := whole.parent()) and parent.kind() in _HOLDERS:
        whole = parent
    if (start := whole.range().start.index) in fed:  # another shell of the same pipeline was given all this
        return []
    fed.add(start)
    texts = [node for kind in _TEXTS for node in whole.find_all(kind=kind)]
    echoed = [words[1:] for words in map(_words, whole.find_all(kind="command")) if words[:1] == ["echo"]]
    return [
        *(node.text() if node.kind() == "heredoc_body" else _unquoted(node) for node in texts),
        *map(" ".join, echoed),
    ]


def _words(command: SgNode) -> list[str]:
    return [_unquoted(child) for child in command.children() if child.kind() not in _NOT_WORDS]


def _unquoted(node: SgNode) -> str:
    try:
        return " ".join(shlex.split(node.text()))
    except ValueError:
        return node.text()
