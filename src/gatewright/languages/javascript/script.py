"""Reads a package's test script: which runners it starts and with what, and every other command in it."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from itertools import dropwhile, takewhile
from typing import Literal

from gatewright.languages.shared import shell

Runner = Literal["node:test", "vitest", "jest", "mocha", "ava", "playwright"]

_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_NAMED: dict[str, Runner] = {"vitest": "vitest", "jest": "jest", "mocha": "mocha", "_mocha": "mocha", "ava": "ava"}
_AROUND_JEST = {"react-scripts", "craco", "react-app-rewired"}
_PROGRAMS = {"node", "tsx", "playwright", *_NAMED, *_AROUND_JEST}
_WRAPPERS = {
    "env",
    "cross-env",
    "dotenv",
    "npx",
    "pnpx",
    "bunx",
    "c8",
    "nyc",
    "istanbul",
    "npm",
    "pnpm",
    "yarn",
    "glob",
}
_SEQUENCERS = {"run-s", "run-p", "npm-run-all", "npm-run-all2"}
_IN_PLACE_OF_TEST = ("test:all", "tests", "test:ci", "test:unit", "unit")
_BUILDERS = {"tsc", "tsup", "tsdown", "esbuild", "rollup", "babel", "swc", "unbuild", "webpack"}
_BUILD_SCRIPT = re.compile(r"(pre|post)?(build|compile|generate|codegen)\b")
# These only read the code, so no test can depend on their having run.
_CHECKING_SCRIPT = re.compile(
    r"(^|[:-])(pre|post)?(lint|format|fmt|prettier|style|types?|type-?check|check|size|spell)"
)
_CHECKERS = re.compile(
    r"(eslint|prettier|xo|(semi|ts-)?standard|biome|oxlint|oxfmt|stylelint|js[hl]int|tslint|dprint|knip|publint|attw|tsd"
    r"|tstyche|(vue-)?tsc|svelte-check|markdownlint\S*|remark|cspell|size-limit|depcheck)"
)
# What proves nothing, installs, or reports on a coverage that Gatewright measures by itself.
_IDLE = re.compile(
    r"(npx )?(echo|printf|true|:|exit|set|clear|open|codecov|coveralls|(c8|nyc) (report|check-coverage)|husky"
    r"|(npm|pnpm|yarn|bun) (install|i|ci|audit|outdated)|playwright install)( [^|]*)?|yarn"
    r"|.*\| *(codecov|coveralls)\b.*"
)
_ELSEWHERE = re.compile(r"(-[rwFC]|-ws|--(recursive|workspaces?|filter|prefix|cwd|dir))(=.*)?")
_RUNNER_FILE = re.compile(r"node_modules/(?:.*/)?(jest|vitest|_?mocha)(\.m?js)?$")
_TEST_FILE = re.compile(r"(^|[/._-])(tests?|spec)[/._-]")


@dataclass(frozen=True)
class Launch:
    """One start of a test runner."""

    runner: Runner
    folder: str = ""
    arguments: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    program: str = "node"  # tsx can start node:test too, and react-scripts Jest


@dataclass(frozen=True)
class Command:
    """Anything else that the test script runs."""

    text: str  # for the shell
    folder: str = ""
    env: Mapping[str, str] = field(default_factory=dict)
    # build: the tests cannot start without it. check: it only reads the code. other: it may prepare, or test.
    kind: Literal["build", "check", "other"] = "other"
    file: str | None = None  # the script that it runs, relative to the project's folder
    makes: str = ""  # for another package's build, a file of its output


Step = Launch | Command


@dataclass(frozen=True)
class _Place:
    """Where in the scripts a command stands."""

    chain: tuple[str, ...]  # the scripts that led here
    folder: str
    assignments: tuple[str, ...] = ()


def steps(scripts: Mapping[str, str], folder: str, name: str = "test") -> list[Step]:
    """What `npm test`, or another script, runs, in order. A build that no runner follows is a check like any other."""
    found = list(_of_script(scripts, name, _Place((), folder)))
    last = max((at for at, step in enumerate(found) if isinstance(step, Launch) or step.kind == "other"), default=-1)
    return [
        replace(step, kind="check") if at > last and isinstance(step, Command) else step
        for at, step in enumerate(found)
    ]


def steps_of_the_tests(scripts: Mapping[str, str], folder: str) -> list[Step]:
    """Those of `test`, or else of a script in its place that starts a runner which needs its options spelled out.

    Vitest and Jest read their settings, and find all the tests by themselves.
    """
    for name in () if "test" in scripts else _IN_PLACE_OF_TEST:
        found = steps(scripts, folder, name)
        if (runners := {step.runner for step in found if isinstance(step, Launch)}) and runners <= {
            "node:test",
            "mocha",
        }:
            return found
    return steps(scripts, folder)


def builds_on_install(scripts: Mapping[str, str], folder: str) -> list[Command]:
    found = (step for name in ("postinstall", "prepare") for step in _of_script(scripts, name, _Place((), folder)))
    return [step for step in found if isinstance(step, Command) and step.kind == "build"]


def reached(scripts: Mapping[str, str]) -> list[str]:
    """The text of each script that `npm test` comes to, with the wrappers that `steps` looks through."""
    names = ["test"] if "test" in scripts else []
    for name in names:
        called = (each for words, _ in shell.commands(scripts[name]) for each in _called(words, scripts)[0])
        names += sorted({f"pre{name}", f"post{name}", *called}.intersection(scripts).difference(names))
    return [scripts[name] for name in names]


def _of_script(scripts: Mapping[str, str], name: str, place: _Place, arguments: str = "") -> Iterator[Step]:
    if name in scripts and name not in place.chain:
        for part, more in ((f"pre{name}", ""), (name, arguments), (f"post{name}", "")):
            text = f"{scripts[part]} {more}" if part in scripts else ""
            yield from _of_text(scripts, text, replace(place, chain=(*place.chain, part)))


def _of_text(scripts: Mapping[str, str], script: str, place: _Place) -> Iterator[Step]:
    for text in shell.segments(script):
        commands = [words for words, _ in shell.commands(text)]
        if text.startswith("(") and text.endswith(")"):
            yield from _of_text(scripts, text[1:-1], place)
        elif len(commands) == 1 and commands[0][0] == "cd" and len(commands[0]) == 2:
            folder = posixpath.normpath(posixpath.join(place.folder, commands[0][1]))
            place = replace(place, folder="" if folder == "." else folder)
        elif commands and commands[0][0] == "export":
            place = replace(place, assignments=(*place.assignments, *filter(_ASSIGNMENT.fullmatch, commands[0])))
        elif commands:
            yield from _of_segment(scripts, text, commands, place)


def _of_segment(scripts: Mapping[str, str], text: str, commands: list[list[str]], place: _Place) -> Iterator[Step]:
    """What follows a runner's `|` or `||` is left out. With no runner in it, the shell gets the text as it stands."""
    found: list[Step] = []
    for words in commands:
        called, extra = _called(words, scripts)
        inner = replace(place, assignments=(*place.assignments, *takewhile(_is_prefix, words)))
        found += [step for name in called for step in _of_script(scripts, name, inner, shlex.join(extra))]
        if not called and (launch := _launch([*place.assignments, *words], place.folder)):
            found.append(launch)
    if any(isinstance(step, Launch) for step in found) or (len(commands) == 1 and _called(commands[0], scripts)[0]):
        yield from found
    elif not _IDLE.fullmatch(text) and not re.search(r"(?<![&>])&(?![&>])", text):  # a server would never end
        yield _command(text, commands[0], place)


def _command(text: str, words: list[str], place: _Place) -> Command:
    program, *arguments = list(dropwhile(lambda word: _is_prefix(word) or word in _WRAPPERS | {"exec"}, words)) or [""]
    env = {match[1]: match[2] for match in map(_ASSIGNMENT.fullmatch, place.assignments) if match}
    if any(map(_BUILD_SCRIPT.match, place.chain)) or (program in _BUILDERS and "--noEmit" not in arguments):
        is_check = any(map(_CHECKING_SCRIPT.search, place.chain)) and not any(map(_BUILD_SCRIPT.match, place.chain))
        return Command(text, place.folder, env, "check" if is_check else "build")
    if _CHECKERS.fullmatch(program) or any(map(_CHECKING_SCRIPT.search, place.chain)):
        return Command(text, place.folder, env, "check")
    file = next((word for word in shell.started([program, *arguments]) if re.fullmatch(r"[\w./-]*[./]\w+", word)), None)
    return Command(text, place.folder, env, file=file and posixpath.normpath(posixpath.join(place.folder, file)))


def _is_prefix(word: str) -> bool:
    return word in ("env", "cross-env") or bool(_ASSIGNMENT.fullmatch(word))


def _called(words: list[str], scripts: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """The scripts that a command calls, and the arguments that it hands them."""
    if words[0] == "concurrently":
        patterns = [word.partition(":")[2] for word in words if re.match(r"(npm|pnpm|yarn):", word)]
        is_all = len(patterns) == sum(not word.startswith("-") for word in words[1:])
        return [name for pattern in patterns for name in scripts if is_all and fnmatchcase(name, pattern)], []
    if words[0] in _SEQUENCERS:
        return [name for pattern in words[1:] for name in scripts if fnmatchcase(name, pattern)], []
    start = next((at for at, word in enumerate(words) if word in ("npm", "pnpm", "yarn", "--run")), len(words))
    rest = words[start + 1 :]
    name = next((word for word in rest if word not in ("run", "run-script") and not word.startswith("-")), "")
    if any(map(_ELSEWHERE.fullmatch, rest)) or not (named := _named(name, scripts)):
        return [], []
    return named, [word for word in rest[rest.index(name) + 1 :] if word not in ("--", "-s", "--silent")]


def _named(name: str, scripts: Mapping[str, str]) -> list[str]:
    """pnpm also takes a regular expression between slashes."""
    if pattern := re.fullmatch("/(.+)/", name):
        with suppress(re.error):
            return list(filter(re.compile(pattern[1]).search, scripts))
    return [name] if name in scripts else []


def _launch(words: list[str], folder: str) -> Launch | None:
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
    if program in _NAMED:
        return Launch(_NAMED[program], folder, tuple(arguments), env)
    if program == "playwright":
        return Launch("playwright", folder, tuple(arguments[1:]), env) if arguments[:1] == ["test"] else None
    if program in _AROUND_JEST:
        is_a_test = arguments[:1] == ["test"]
        return Launch("jest", folder, tuple(arguments[1:]), env, f"{program} test") if is_a_test else None
    if "--test" in arguments or (arguments and _TEST_FILE.search(arguments[-1]) and "run" not in arguments[-1]):
        return Launch("node:test", folder, tuple(arguments), env, program)
    return None
