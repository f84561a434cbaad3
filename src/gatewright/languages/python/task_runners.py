"""Reads tox, nox and Hatch, and tells what they would install and set to run the tests."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from gatewright.languages.python.manifests import Groups, Manifests, name_in
from gatewright.languages.shared.shell import COMPUTED
from gatewright.languages.shared.tables import parsed, table, words

FILES = ("tox.ini", "tox.toml", "hatch.toml", "noxfile.py")
TOX_FOLDER = re.compile(r"\{(toxinidir|tox_root|root(?::uri)?)\}(/|\{/\})?")
# These steer Python, installers, the runner or coverage, which Gatewright sets up by itself.
_NOT_FOR_THE_TESTS = re.compile(r"(PYTHON|PYTEST|COV|PIP_|UV_|VIRTUAL|GATEWRIGHT|LD_)\w*|PATH|HOME|TMPDIR")
# As in `latest: {[base]deps}`, where the condition holds for each line that is put in.
_REFERENCE = re.compile(r"(^[\w!,.-]+: +)?\{\[(.+?)\](\w+)\}", re.MULTILINE)
_TAKES_A_VALUE = ("-r", "-c", "-e", "--group", "--extra")


class NoxSession(NamedTuple):
    name: str
    code: str
    requirements: list[str]
    commands: list[list[str]]


def groups(manifests: Manifests) -> Groups:
    yield "runner:tox", [TOX_FOLDER.sub("./", line) for line in _of_tox(manifests)]
    yield "runner:hatch", [TOX_FOLDER.sub("./", line) for line in _of_hatch(manifests)]
    yield "runner:nox", _of_nox(manifests.text("noxfile.py"))


def variables(manifests: Manifests, folder: str) -> dict[str, str]:
    """Those that every test environment gets, and whose value needs nothing but the project's `folder`."""
    found: dict[str, Any] = {}
    for settings in (*_tox_settings(manifests), *_hatch_settings(manifests)[1]):
        given = settings.get("setenv") or settings.get("set_env") or settings.get("env-vars") or {}
        found |= given if isinstance(given, dict) else dict(re.findall(r"(?m)^\s*(\w+) *= *(.*?) *$", str(given)))
    texts = {
        name: re.sub(r"\{env:\w+:([^{}]*)\}", r"\1", each) for name, each in found.items() if isinstance(each, str)
    }
    return {
        name: TOX_FOLDER.sub(lambda match: folder + "/" * bool(match[2]), text)
        for name, text in texts.items()
        if "{" not in TOX_FOLDER.sub("", text) and not _NOT_FOR_THE_TESTS.fullmatch(name)
    }


def tox_environments(ini: dict[str, Any], toml: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Each environment's own settings, with references filled in. The others inherit from the one named ""."""
    sections = ini or parsed("tox.ini", str(toml.get("legacy_tox_ini", "")).encode())

    def referred_to(found: re.Match[str]) -> str:
        condition, section, key = found.groups("")
        return "\n".join(condition + line for line in table(sections, section).get(key, "").strip().split("\n"))

    def filled(text: str) -> str:
        return _REFERENCE.sub(referred_to, _REFERENCE.sub(referred_to, text))

    return {
        name.partition(":")[2]: {key: filled(value) for key, value in own.items()}
        for name, own in sections.items()
        if name.startswith("testenv")
    } or {name: own for name, own in {"": toml.get("env_run_base"), **table(toml, "env")}.items() if table(own)}


def by_factor(setting: object) -> Iterator[tuple[str, str]]:
    """Each line's condition, and the rest: tox's `lint: ruff check` holds only in the environments that it names."""
    for line in words(setting, "\n"):
        found = re.fullmatch(r"((?:[\w!{}.-]|, ?)+):\s+(.*)", line := re.sub(r"(^|\s)#.*", "", line))
        yield (found[1], found[2]) if found else ("", line)


def _tox_settings(manifests: Manifests) -> list[dict[str, Any]]:
    toml = manifests.parsed("tox.toml") or table(manifests.tool, "tox")
    environments = tox_environments(manifests.parsed("tox.ini"), toml) or tox_environments(manifests.setup_cfg, {})
    return [environments.get(name, {}) for name in ("", "test", "tests", "unit")]


def _of_tox(manifests: Manifests) -> Iterator[str]:
    for settings in _tox_settings(manifests):
        yield from _unconditional(settings.get("deps"))
        for key, option in (("extras", "--extra"), ("dependency_groups", "--group")):
            lines = _unconditional(settings.get(key), is_feature=key == "extras")
            yield from (f"{option} {name}" for line in lines for name in words(line, ","))


def _unconditional(setting: object, *, is_feature: bool = False) -> Iterator[str]:
    """Of the lines for some environments only, a package that comes in several versions is needed in any."""
    varied = Counter[str]()
    for condition, line in by_factor(setting):
        if re.fullmatch(r"|!\w+|tests?|py", condition) or (is_feature and condition == line != "docs"):
            yield line
        else:
            varied[name_in(line)] += 1
    yield from (name for name, count in varied.items() if name and (count > 1 or name == "pytest"))


def _hatch_settings(manifests: Manifests) -> tuple[bool, list[dict[str, Any]]]:
    """Whether the built-in test environment is used, which has pytest and inherits nothing, and the settings."""
    environments = table(manifests.parsed("hatch.toml"), "envs") or table(manifests.tool, "hatch", "envs")
    chosen = next((name for name in ("hatch-test", "test", "tests") if name in environments), "default")
    names = [chosen] if chosen in ("hatch-test", "default") else ["default", chosen]
    return chosen == "hatch-test", [table(environments, name) for name in names]


def hatch_requirements(settings: dict[str, Any]) -> list[str]:
    return [*words(settings.get("dependencies")), *words(settings.get("extra-dependencies"))]


def _of_hatch(manifests: Manifests) -> Iterator[str]:
    is_built_in, environments = _hatch_settings(manifests)
    if is_built_in:
        yield from ("pytest", "pytest-mock")
    for settings in environments:
        yield from hatch_requirements(settings)
        yield from (f"--extra {each}" for each in words(settings.get("features")))
        yield from (f"--group {each}" for each in words(settings.get("dependency-groups")))


def _of_nox(text: str) -> list[str]:
    sessions = [each for each in nox_sessions(text) if "test" in each.code]
    sessions.sort(key=lambda each: (not re.fullmatch("tests?|unit", each.name), "pytest" not in each.code))
    return sessions[0].requirements if sessions else []


def nox_sessions(text: str) -> Iterator[NoxSession]:
    """From the literal arguments of `session.install` and `session.run`."""
    try:
        module = ast.parse(text)
    except (SyntaxError, ValueError):
        return
    shared = [node for top in module.body if not isinstance(top, ast.FunctionDef) for node in ast.walk(top)]
    for session in (node for node in module.body if isinstance(node, ast.FunctionDef)):
        assigned = (node for node in (*shared, *ast.walk(session)) if isinstance(node, ast.Assign))
        names = {ast.unparse(node.targets[0]): node.value for node in assigned}
        said: dict[str, list[list[str]]] = {"install": [], "run": []}
        for node in ast.walk(session):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in said:
                said[node.func.attr].append([word for each in node.args for word in _literals(each, names)])
        lines = [line for each in said["install"] for line in _requirements(iter(each)) if COMPUTED not in line]
        yield NoxSession(session.name, ast.unparse(session), lines, said["run"])


def _requirements(arguments: Iterator[str]) -> Iterator[str]:
    for word in arguments:
        if word in _TAKES_A_VALUE:
            yield f"{word} {next(arguments, '')}"
        elif word.startswith(("-r", "-c", "-e", "--group=")) or not word.startswith("-"):
            yield word


def _literals(node: ast.expr, names: dict[str, ast.expr]) -> list[str]:
    match node:
        case ast.Constant(value=str(word)):
            return [word]
        case ast.JoinedStr():  # such as f"django=={version}"
            return re.findall(r"^f.(\w[\w.-]*)(?:[<>]|[=~]=)", ast.unparse(node)) or [COMPUTED]
        case ast.Starred(value=inner) | ast.BoolOp(values=[*_, inner]):
            return _literals(inner, names)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [word for item in items for word in _literals(item, names)]
        case ast.Name(id=name) if name in names:
            return _literals(names[name], {key: value for key, value in names.items() if key != name})
        case ast.Call(func=function, args=[_, *wanted]) if ast.unparse(function).endswith("dependency_groups"):
            return [f"--group={name}" for each in wanted for name in _literals(each, names)]
    return [] if "posargs" in ast.unparse(node) else [COMPUTED]
