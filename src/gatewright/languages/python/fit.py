"""Holds what is really installed in a Python environment against what a tree declares."""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from packaging.markers import InvalidMarker, Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from gatewright.domain.grouping import grouped
from gatewright.languages.python.interpreter import Interpreter
from gatewright.languages.python.manifests import MAIN, name_in
from gatewright.languages.python.requirements import CONSTRAINTS, Line, Needs
from gatewright.workspace.trees import Tree

State = Literal["met", "missing", "wrong"]
LOCKED = "lock:"
_TESTS = re.compile(
    r"(extra|group):(tests?|testing)|file:(requirements[/_.-])?(tests?|testing)([/_.-]requirements)?\.txt"
)
_DEVELOPMENT = re.compile(r"[:/_.-](dev|devel|develop|development|local)\b|:dev_")
# One of several sets of versions that the project is tested with.
_VARIANT = re.compile(r"[:/_.-](min|old|low|legacy|compat|latest|nightly|upstream)|\d")
_TOOL = re.compile(r"cov|pytest|flake8|lint|mypy|^types-|^(ruff|black|isort|pip|setuptools|wheel|build|twine)$")
_INSTALLERS = ("pip", "setuptools", "wheel", "uv")


@dataclass
class Lacking:
    firm: list[Line] = field(default_factory=list)  # without these, a result says nothing about the tree
    wished: list[Line] = field(default_factory=list)  # the change is not about these, and tests may do without


def applies(text: str, interpreter: Interpreter, extra: str = "") -> bool:
    major, minor, patch = interpreter.version
    platform = {"python_version": f"{major}.{minor}", "python_full_version": f"{major}.{minor}.{patch}", "extra": extra}
    try:
        return ";" not in text or Marker(text.rpartition(";")[2].strip()).evaluate(platform)
    except InvalidMarker:  # pip will say what is wrong
        return True


def state_of(text: str, interpreter: Interpreter, depth: int = 3) -> State:
    """Of a requirement that applies."""
    name, place = name_in(text), re.sub(r"^[\w.-]+(\[.*\])?\s*@\s*|\s*;.*", "", text)
    # psycopg2 and OpenCV are also published under a second name.
    present = next(filter(None, (interpreter.version_of(name + end) for end in ("", "-binary", "-headless"))), None)
    if not name or "@" in text:
        return "met" if _is_from(place, interpreter) else "wrong" if present else "missing"
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        return "missing"
    if present is None:
        return "missing"
    if not _allows(str(requirement.specifier), present):
        return "wrong"
    if not (requirement.extras and depth and name in interpreter.records):
        return "met"
    more = (line for line in interpreter.requires(name) if "extra" in line)
    wanted = (line for line in more if any(applies(line, interpreter, extra) for extra in requirement.extras))
    return next((state for line in wanted if (state := state_of(line, interpreter, depth - 1)) != "met"), "met")


def _allows(specifier: str, version: str) -> bool:
    try:
        return SpecifierSet(specifier).contains(Version(version), prereleases=True)
    except (InvalidSpecifier, InvalidVersion):
        return True


def _is_from(place: str, interpreter: Interpreter) -> bool:
    """Installers note the address of what did not come from an index."""
    address, revision = place.partition("#")[0], ""
    if found := re.fullmatch(r"\w+\+(\w+://.*?/[^@]+)(?:@(.+))?", address):
        address, revision = found[1], found[2] or ""
    ending = re.sub(r"^(\w+://([^/]*@)?|(\.+/)+)|(\.git)?/?$", "", address)
    pattern = re.compile(rf'{re.escape(ending)}(\.git)?/?"')
    return any(
        pattern.search(origin) and f'"{revision}' in origin for origin in map(unquote, interpreter.origins.values())
    )


class Fit:
    def __init__(self, tree: Tree, needs: Needs, base: Needs, candidate: Needs, interpreter: Interpreter) -> None:
        self._tree, self._needs, self._interpreter = tree, needs, interpreter
        self._base, self._candidate = base, candidate
        self._before, self._after = base.requirements, candidate.requirements
        self._groups = grouped((line.group, line) for line in needs.asked if applies(line.text, interpreter))
        self._pins = grouped(sorted(needs.pins))

    def lacking(self, *, is_the_projects: bool, needs_pytest: bool) -> Lacking:
        """`is_the_projects` says whether the person has made the environment for this project."""
        found = Lacking()
        has_runner = not needs_pytest or bool(self._interpreter.version_of("pytest"))
        is_ready = is_the_projects and has_runner and (needs_pytest or not self._lacks_a_runners_library())
        core = {MAIN, *self._for_tests(is_ready=is_ready)}
        for group, lines in self._groups.items():
            for line in lines:
                if (state := self._state(line)) == "met":
                    continue
                is_firm = self._judged_core(line, state) if group in core else self._judged_optional(line, state)
                if is_firm is not None:
                    is_runner = not has_runner and name_in(line.text) == "pytest"
                    (found.firm if is_firm or is_runner else found.wished).append(line)
        for line, is_firm in (*self._off_constraints(), *self._off_the_lock()):
            (found.firm if is_firm else found.wished).append(line)
        firm = {line.text for line in found.firm}
        return Lacking(found.firm, [line for line in found.wished if line.text not in firm])

    def constraints(self) -> list[str]:
        """What an install must keep to, so that it neither passes over the lock nor breaks another requirement."""
        pinned = (line for name in self._pins if (line := self._pinned(name)) and "@" not in line)
        main = (line.text for line in self._groups.get(MAIN, ()) if name_in(line.text) and "@" not in line.text)
        return sorted({*pinned, *(re.sub(r"\[.*?\]", "", text) for text in main), *self._needs.texts(CONSTRAINTS)})

    def as_locked(self) -> list[str]:
        return [name for name in sorted(self._pins) if self._interpreter.version_of(name) and self._has_pin(name)]

    def _lacks_a_runners_library(self) -> bool:
        """Any environment has unittest, so that does not show that it was made for the tests."""
        lines = (line for group, each in self._groups.items() if group.startswith("runner:") for line in each)
        return any(not _TOOL.search(name_in(line.text)) and self._state(line) == "missing" for line in lines)

    def _for_tests(self, *, is_ready: bool) -> list[str]:
        """The groups that a contributor installs to run the tests."""
        groups = [group for group in self._groups if not _VARIANT.search(group) and group != MAIN]
        named = [group for group in groups if _TESTS.fullmatch(group)]
        if is_ready:
            return named
        runners = [group for group in groups if group.startswith("runner:")]
        development = [group for group in groups if _DEVELOPMENT.search(group)]
        for choice in ([*named, *runners[:1]], *([*named, each] for each in (*runners, *development, *self._groups))):
            if any(name_in(line.text) == "pytest" for group in (MAIN, *choice) for line in self._groups.get(group, ())):
                return choice
        return [*named, *runners[:1]]

    def _judged_core(self, line: Line, state: State) -> bool | None:
        """True if it must be installed, False if it should be, and None to leave it."""
        if self._is_touched(line):
            return state == "wrong" or self._is_new(line)
        if self._interpreter.is_editable(name_in(line.text)):  # the person works on that package too
            return None
        return state == "wrong" and "@" not in line.text

    def _judged_optional(self, line: Line, state: State) -> bool | None:
        name, is_new = name_in(line.text), self._is_new(line)
        old = [each for each in self._base.asked if each.group == line.group and applies(each.text, self._interpreter)]
        kept = {name_in(each.text) for each in old} & {name_in(each.text) for each in self._groups[line.group]}
        is_installed = [bool(self._interpreter.version_of(each)) for each in kept if each]
        is_in_use = all(is_installed) or (bool(_DEVELOPMENT.search(line.group)) and any(is_installed))
        if self._is_touched(line) and state == "wrong" and self._is_met_as_another_tree_has_it(line):
            return True
        if _VARIANT.search(line.group) or not is_in_use or self._is_met_otherwise(line):
            return None
        if self._is_touched(line) and state == "wrong":
            return True
        if is_new and name not in kept:
            return bool(is_installed)
        if line.group.startswith("runner:") or self._interpreter.is_editable(name):
            return None
        # After a pull, most of a group is there and its latest member is not.
        return False if state == "wrong" or sum(is_installed) > 0.75 * len(is_installed) else None

    def _is_met_as_another_tree_has_it(self, line: Line) -> bool:
        lines = (each for each in (*self._base.asked, *self._candidate.asked) if each.group == line.group)
        same = (each for each in lines if name_in(each.text) == name_in(line.text) and not each.archive)
        return any(self._state(each) == "met" for each in same if applies(each.text, self._interpreter))

    def _is_met_otherwise(self, line: Line) -> bool:
        """Groups may exclude each other."""
        name = name_in(line.text)
        others = (each for group, lines in self._groups.items() if group not in (MAIN, line.group) for each in lines)
        bound = "[<>=]" if re.search("==|<", line.text) else "==|<"
        rivals = (each for each in others if name and name_in(each.text) == name and re.search(bound, each.text))
        return any(self._state(each) == "met" for each in rivals)

    def _is_new(self, line: Line) -> bool:
        return (line.text, line.blob) not in self._before

    def _is_touched(self, line: Line) -> bool:
        return self._is_new(line) or (line.text, line.blob) not in self._after

    def _state(self, line: Line) -> State:
        if not line.archive:
            return state_of(line.text, self._interpreter)
        content = self._tree.around.read(line.archive) or b""
        checksum = hashlib.sha256(content).hexdigest()
        if any(checksum in origin for origin in self._interpreter.origins.values()) or self._is_unpacked(content):
            return "met"
        return "wrong" if self._interpreter.version_of(Path(line.archive).name.partition("-")[0]) else "missing"

    def _is_unpacked(self, wheel: bytes) -> bool:
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(wheel)) as archive:
            names = [name for name in archive.namelist() if not re.search(r"/$|\.data/|\.dist-info/RECORD", name)]
            for folder in self._interpreter.package_folders:
                with suppress(OSError):
                    return all(Path(folder, name).read_bytes() == archive.read(name) for name in names)
        return False

    def _off_constraints(self) -> Iterator[tuple[Line, bool]]:
        for line in sorted(line for line in self._needs.lines if line.group == CONSTRAINTS):
            if applies(line.text, self._interpreter) and self._state(line) == "wrong":
                yield line, self._is_touched(line)

    def _off_the_lock(self) -> Iterator[tuple[Line, bool]]:
        """A package that the lock has and the environment lacks may be for another platform, or for an unused extra."""
        moved = {name for name, _ in self._base.pins ^ self._candidate.pins}
        for name in sorted(self._pins.keys() & self._interpreter.records.keys()):
            is_theirs = name not in moved and (name in _INSTALLERS or self._interpreter.is_editable(name))
            if not is_theirs and not self._has_pin(name) and (text := self._pinned(name)):
                yield Line(text, LOCKED), name in moved

    def _has_pin(self, name: str) -> bool:
        present = self._interpreter.version_of(name) or ""
        return any(
            _is_from(pin, self._interpreter) if "@" in pin else _allows(f"=={pin}", present) for pin in self._pins[name]
        )

    def _pinned(self, name: str) -> str | None:
        """None if the lock lags behind the manifest. Of several versions, pip takes the one for this Python."""
        pins = self._pins[name]
        if "@" in pins[0]:
            return f"{name} @ {pins[0]}"
        lines = (line for group, each in self._groups.items() if not _VARIANT.search(group) for line in each)
        for text in (line.text for line in lines if name_in(line.text) == name):
            pins = [
                pin for pin in pins if "@" not in text + pin and _allows(re.sub(r"^[^<>=!~;]*|;.*|\)", "", text), pin)
            ]
        with suppress(InvalidVersion):
            pins = sorted(pins, key=Version)
        return None if not pins else f"{name}=={pins[0]}" if len(pins) == 1 else f"{name}>={pins[0]},<={pins[-1]}"
