"""Reads a package's test script: which runner it starts, with what, and after which build."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import groupby
from typing import Literal

Runner = Literal["node:test", "vitest", "jest"]
# Stands for files that the script works out with the shell's help.
COMPUTED = "$COMPUTED"

_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_SWITCH_VALUE = re.compile(r"true|false|\d+")
_PROGRAMS = {"node", "tsx", "vitest", "jest"}
_WRAPPERS = {"env", "cross-env", "dotenv", "npx", "c8", "nyc", "npm", "pnpm", "yarn", "glob"}
_SEQUENCERS = {"run-s", "run-p", "npm-run-all", "npm-run-all2"}
_BUILDERS = {"tsc", "tsup", "tsdown", "esbuild", "rollup", "babel", "swc", "unbuild", "webpack"}
_BUILD_SCRIPT = re.compile(r"(pre|post)?(build|compile|generate|codegen)\b")
_RUNNER_FILE = re.compile(r"node_modules/(?:.*/)?(jest|vitest)(\.m?js)?$")
_TEST_FILE = re.compile(r"(^|[/._-])(tests?|spec)[/._-]")


@dataclass(frozen=True)
class Launch:
    """One start of a test runner."""

    runner: Runner
    folder: str = ""
    arguments: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    program: str = "node"  # for node:test, which tsx can start too
    builds: tuple[str, ...] = ()  # shell commands that come first


def launches(scripts: Mapping[str, str], folder: str) -> list[Launch]:
    """Linters and the like are left out: they have gates of their own, and would hide the tests when they fail."""
    found: list[Launch] = []
    builds: list[str] = []
    exported: list[str] = []
    for words, building in _commands(scripts, "test", ()):
        if words[0] == "cd" and len(words) == 2:
            folder = posixpath.normpath(posixpath.join(folder, words[1])).removeprefix(".")
        elif words[0] == "export":
            exported += filter(_ASSIGNMENT.fullmatch, words)
        elif not building and (launch := _launch([*exported, *words], folder, tuple(builds))):
            found.append(launch)
            builds = []
        elif building or (words[0] in _BUILDERS and "--noEmit" not in words):
            builds.append(" ".join(word if _is_plain(word) else shlex.quote(word) for word in words))
    return found


def split_options(
    arguments: Sequence[str], takes_value: re.Pattern[str], takes_list: re.Pattern[str] | None = None
) -> tuple[list[list[str]], list[str]]:
    """The options, each with its values, and the other arguments."""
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
    return options, others


def without(options: Sequence[Sequence[str]], unwanted: re.Pattern[str]) -> list[str]:
    return [word for option in options if not unwanted.fullmatch(option[0].partition("=")[0]) for word in option]


def _is_plain(word: str) -> bool:
    return re.fullmatch(r"[\w*./=:@,-]+", word) is not None


def _commands(scripts: Mapping[str, str], name: str, callers: tuple[str, ...]) -> Iterator[tuple[list[str], bool]]:
    """The simple commands that a script runs, with those of the scripts that it calls, and whether each builds."""
    if name in callers or name not in scripts:
        return
    chain = (*callers, name)
    yield from _commands(scripts, f"pre{name}", chain)
    for words in _split(scripts[name]):
        called, extra = _called(words, scripts)
        if not called:
            yield words, any(map(_BUILD_SCRIPT.match, chain))
        env = [word for word in words if _ASSIGNMENT.fullmatch(word)]
        for each in called:
            yield from (([*env, *inner, *extra], builds) for inner, builds in _commands(scripts, each, chain))


def _split(script: str) -> list[list[str]]:
    plain = re.sub(r"\d?>>?\s*(&\d|\S+)", "", re.sub(r"\$\([^)]*\)|`[^`]*`", COMPUTED, script))
    lexer = shlex.shlex(plain, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return [list(words) for between, words in groupby(lexer, lambda word: set(word) <= set("&|;()")) if not between]
    except ValueError:
        return []


def _called(words: list[str], scripts: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """The scripts that a command calls, and the arguments that it hands them."""
    if words[0] in _SEQUENCERS:
        return [name for pattern in words[1:] for name in scripts if fnmatchcase(name, pattern)], []
    start = next((at for at, word in enumerate(words) if word in ("npm", "pnpm", "yarn", "--run")), len(words))
    rest = words[start + 1 :]
    name = next((word for word in rest if word not in ("run", "run-script") and not word.startswith("-")), "")
    if name not in scripts or {"-r", "--recursive", "--workspaces", "-ws", "-w", "--filter"} & set(rest):
        return [], []
    return [name], [word for word in rest[rest.index(name) + 1 :] if word not in ("--", "-s", "--silent")]


def _launch(words: list[str], folder: str, builds: tuple[str, ...]) -> Launch | None:
    names = [posixpath.basename(word) for word in words]
    first = next((name for name, word in zip(names, words, strict=True) if not _ASSIGNMENT.fullmatch(word)), "")
    start = next((at for at, name in enumerate(names) if name in _PROGRAMS), None)
    if start is None or first not in _PROGRAMS | _WRAPPERS:
        return None
    assigned = filter(None, map(_ASSIGNMENT.fullmatch, words[:start]))
    env = {match[1]: match[2] for match in assigned}
    program, arguments = names[start], words[start + 1 :]
    for at, word in enumerate(arguments):
        if program == "node" and (match := _RUNNER_FILE.search(word)):
            env["NODE_OPTIONS"] = " ".join([env.get("NODE_OPTIONS", ""), *arguments[:at]])
            program, arguments = match[1], arguments[at + 1 :]
    if program in ("vitest", "jest"):
        return Launch("jest" if program == "jest" else "vitest", folder, tuple(arguments), env, builds=builds)
    if "--test" in arguments or (arguments and _TEST_FILE.search(arguments[-1]) and "run" not in arguments[-1]):
        return Launch("node:test", folder, tuple(arguments), env, program, builds)
    return None
