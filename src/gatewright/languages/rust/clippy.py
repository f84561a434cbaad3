"""Clippy, where the project has settings for it or runs it."""

import posixpath
import re
from collections.abc import Sequence
from itertools import pairwise

from gatewright.domain.report import Finding
from gatewright.languages.rust import manifests
from gatewright.languages.rust.cargo import Cargo, messages
from gatewright.languages.rust.features import Features
from gatewright.languages.rust.habits import Habits
from gatewright.languages.shared.analysing import SECONDS, no_report
from gatewright.languages.shared.tables import parsed, table, with_keys
from gatewright.workspace.project import Checkout
from gatewright.workspace.trees import Tree

_FILES = ("clippy.toml", ".clippy.toml")
_LINT_SETTINGS = ("lints", "workspace.lints")
_TARGETS = ("--all-targets", "--tests", "--examples", "--benches", "--bins", "--lib")
_LEVEL = re.compile(r"(-[ADW])(.*)|--(allow|deny|warn|forbid)(?:=(.*))?")
_DENIES_WARNINGS = r"(-D|--deny)[ =]?warnings"


class Clippy:
    name = "clippy"
    absence = ""

    def __init__(self, base: Tree, habits: Habits) -> None:
        self._base, self._habits = base, habits
        self._call = max(habits.calls("clippy"), key=len, default=())

    @property
    def identity(self) -> str:
        return repr((self._call, self._habits.features("clippy"), self._habits.mentions(_DENIES_WARNINGS)))

    @property
    def is_enforced(self) -> bool:
        return self._habits.mentions("clippy")

    @property
    def arguments(self) -> list[str]:
        return ["--no-deps", *(word for word in self._call if word in _TARGETS), "--", *self._levels()]

    def has_settings(self, tree: Tree) -> bool:
        own, shared = (manifests.manifest_in(tree.whole, folder) for folder in _folders(tree))
        tables = (table(own, "lints", "clippy"), table(shared, "workspace", "lints", "clippy"))
        return any(tables) or any(path in tree.whole for path in _settings_files(tree))

    def reads(self, path: str) -> bool:
        return path.endswith((".rs", manifests.MANIFEST))

    def settled(self, tree: Tree) -> Tree:
        if not (self.is_enforced or self.has_settings(self._base)):
            return tree
        base, whole = self._base.whole, tree.whole.taking(_settings_files(tree), self._base.whole)
        paths = {posixpath.join(folder, manifests.MANIFEST) for folder in _folders(tree)}
        in_both = (path for path in paths if all(parsed(path, each.read(path)) for each in (whole, base)))
        restored = {path: with_keys(path, whole.read(path), base.read(path), _LINT_SETTINGS) for path in in_both}
        edited = {path: new for path, new in restored.items() if new != whole.read(path)}
        return tree.at(whole.with_files(edited).id)

    def run(self, checkout: Checkout, paths: Sequence[str]) -> list[Finding]:
        cargo = Cargo(checkout, Features(tuple(self._habits.features("clippy"))), SECONDS)
        cargo.fetch()
        outcome = cargo.run("clippy", "--message-format=json", *self.arguments)
        # Denied on the command line, a warning in the library would keep its tests and programs from being read.
        is_strict = self._habits.mentions(_DENIES_WARNINGS)
        findings = [
            Finding(
                rule=((said.code or {}).get("code") or "compile").removeprefix("clippy::"),
                message=said.message,
                file=file,
                line=line,
                severity="error" if is_strict or said.level != "warning" else "warning",
            )
            for said in (each.message for each in messages(outcome) if each.message)
            for file, line in cargo.places(said)[-1:]
        ]
        if not (outcome.ok or findings):
            raise no_report("clippy", outcome, checkout)
        return list(dict.fromkeys(findings))

    def _levels(self) -> list[str]:
        found = (
            (match, following) for word, following in pairwise([*self._call, ""]) if (match := _LEVEL.fullmatch(word))
        )
        levels = ((match[1] or f"--{match[3]}", match[2] or match[4] or following) for match, following in found)
        return [word for level, lint in levels if lint != "warnings" for word in (level, lint)]


def _folders(tree: Tree) -> tuple[str, str]:
    own = tree.repo.prefix.rstrip("/")
    return own, manifests.workspace_of(tree.whole, own)


def _settings_files(tree: Tree) -> list[str]:
    return [posixpath.join(folder, name) for folder in {*_folders(tree), ""} for name in _FILES]
