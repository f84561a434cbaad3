"""ESLint, Biome and oxlint, each started in the package that has settings or a script for it."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from gatewright.domain.report import Finding
from gatewright.languages.javascript import manifest
from gatewright.languages.javascript.checkers.programs import commands_of, is_declared, is_installed, run_in
from gatewright.languages.javascript.imports import CODE
from gatewright.languages.shared.analysing import ended_by_itself, no_report
from gatewright.languages.shared.calls import Call, calls, covers, options_and_targets, value_of
from gatewright.languages.shared.folders import innermost
from gatewright.languages.shared.tables import with_keys
from gatewright.languages.shared.task_files import PIPELINE
from gatewright.workspace.cache import digest
from gatewright.workspace.project import Checkout, Project
from gatewright.workspace.trees import Tree

_Row = tuple[str, int | None, str, str, bool]  # file, line, rule, message, whether it is an error
_ANNOTATION = re.compile(r"^::(error|warning) title=(.*?),file=(.*?),line=(\d+),.*?::(.*)$", re.MULTILINE)
# The options of a script that decide what is reported, and take a value.
_KEPT = ("--config", "-c", "--config-path", "--ignore-path", "--ignore-pattern", "--rulesdir", "--rule", "-D", "-A")
_KEPT_FLAGS = re.compile(r"--(type-aware|[\w-]+-plugin|report-unused-disable-directives)")
_DENY_WARNINGS = frozenset(("--deny-warnings", "--error-on-warnings"))
_FILES_AT_ONCE = 1000


@dataclass(frozen=True)
class Kind:
    name: str
    package: str
    settings: str  # the names of its settings files
    others: str  # the names of the other files that silence it
    command: tuple[str, ...]
    rows: Callable[[str], Iterator[_Row]]
    endings: tuple[str, ...] = (".vue", ".svelte")


def _eslint_rows(output: str) -> Iterator[_Row]:
    """Its settings are code, which may print before the report."""
    for file in json.loads(output.strip().rpartition("\n")[2]):
        for said in file["messages"]:
            if said.get("line") or said["severity"] == 2:  # the rest say that a file is ignored
                rule = said.get("ruleId") or "syntax"
                yield file["filePath"], said.get("line"), rule, said["message"], said["severity"] == 2


def _biome_rows(output: str) -> Iterator[_Row]:
    """Its JSON is said to be unstable, and its annotations for GitHub are not."""
    for level, rule, file, line, message in _ANNOTATION.findall(output):
        yield unquote(file), int(line), rule.removeprefix("lint/"), unquote(message), level == "error"


def _oxlint_rows(output: str) -> Iterator[_Row]:
    for said in json.loads(output[output.index("{") :])["diagnostics"]:
        line = next((label["span"].get("line") for label in said.get("labels", ())), None)
        yield said["filename"], line, said.get("code", "syntax"), said["message"], said["severity"] == "error"


LINTERS = (
    Kind(
        "eslint",
        "eslint",
        r"eslint\.config\.\w+|\.eslintrc(\.\w+)?",
        r"\.eslintignore|eslint-suppressions\.json",
        ("--format", "json"),
        _eslint_rows,
    ),
    Kind(
        "biome",
        "@biomejs/biome",
        r"\.?biome\.jsonc?",
        "",
        ("lint", "--reporter=github", "--max-diagnostics=none", "--no-errors-on-unmatched"),
        _biome_rows,
        (".vue", ".svelte", ".astro", ".css"),
    ),
    Kind(
        "oxlint",
        "oxlint",
        r"\.oxlintrc\.jsonc?|oxlint\.config\.\w+",
        r"\.eslintignore",
        ("--format", "json"),
        _oxlint_rows,
    ),
)


@dataclass(frozen=True)
class Linter:
    kind: Kind
    project: Project
    absence: str = ""

    @property
    def name(self) -> str:
        return self.kind.name

    @property
    def is_enforced(self) -> bool:
        """Not where the project has CI, and neither that nor any script or hook lints."""
        base = self.project.base
        return not any(map(PIPELINE.fullmatch, base.paths)) or bool(re.search(r"lint|biome", commands_of(base)))

    @property
    def identity(self) -> str:
        return digest(self._homes)

    def applies(self) -> bool:
        """A settings file that only an editor reads does not make the tool the project's."""
        project = self.project
        if not self._homes:
            return False
        has_another = any(is_declared(project, other.package) for other in LINTERS)
        is_called = any(self._homes.values())
        return is_declared(project, self.kind.package) or (
            is_installed(project, self.name) and (is_called or not has_another)
        )

    def reads(self, path: str) -> bool:
        return bool(CODE.search(path)) or path.endswith(self.kind.endings)

    def settled(self, tree: Tree) -> Tree:
        """A package that the base does not lint brings its own first rules."""
        base, candidate = self.project.base, self.project.candidate
        named = (value_of(call.arguments, "--config", "-c") for each in self._homes.values() for call in each)
        names = "|".join(
            [self.kind.settings, self.kind.others, *(re.escape(posixpath.basename(n)) for n in named if n)]
        )
        paths = [path for path in {*base.paths, *candidate.paths} if re.fullmatch(names, posixpath.basename(path))]
        old = [path for path in paths if innermost(path, self._old_homes) is not None]
        tree = tree.taking(old, base).taking(set(paths).difference(old), candidate)
        if base.root and self._old_homes:  # it may inherit the settings above it, or import them
            outer = {*base.outer.paths, *candidate.outer.paths}
            above = (path for path in outer if base.is_below(path) and re.fullmatch(names, posixpath.basename(path)))
            tree = tree.at(tree.outer.taking(above, base.outer).id)
        for folder in manifest.packages(tree) if self.name == "eslint" else ():
            path = posixpath.join(folder, manifest.NAME)
            source = candidate if innermost(path, self._old_homes) is None else base
            content = with_keys(path, tree.read(path), source.read(path), ("eslintConfig", "eslintIgnore"))
            tree = tree if content == tree.read(path) else tree.with_files({path: content})
        return tree

    def settings_for(self, path: str) -> str:
        """The text of the settings that apply to a file."""
        tree = self.project.candidate if innermost(path, self._old_homes) is None else self.project.base
        files = (each for each in tree.paths if re.fullmatch(self.kind.settings, posixpath.basename(each)))
        texts = [tree.text(each) for each in files if covers(posixpath.dirname(each) or ".", path)]
        home = innermost(path, self._homes) or ""
        return "\n".join([*texts, json.dumps(manifest.read(tree, home).get("eslintConfig", ""))])

    def run(self, checkout: Checkout, paths: Sequence[str]) -> list[Finding]:
        findings = []
        for home, scripts in self._homes.items():
            own = [path for path in paths if path in checkout.tree and innermost(path, self._homes) == home]
            for call in scripts or [Call(home, ())]:
                options, targets = options_and_targets(call, (self.project.base, checkout.tree))
                files = [path for path in own if _is_linted(path, options, targets)]
                own = [path for path in own if path not in files]
                for start in range(0, len(files), _FILES_AT_ONCE):
                    findings += self._linted(checkout, home, options, files[start : start + _FILES_AT_ONCE])
        return findings

    def _linted(self, checkout: Checkout, home: str, options: Sequence[str], files: Sequence[str]) -> list[Finding]:
        spelled = [part for word in options for part in (word.split("=", 1) if word.startswith("--") else [word])]
        kept = [
            word
            for previous, word in zip(("", *spelled), spelled, strict=False)
            if word in _KEPT or previous in _KEPT or _KEPT_FLAGS.fullmatch(word)
        ]
        paths = (f"./{posixpath.relpath(path, home or '.')}" for path in files)
        outcome = run_in(checkout, home, [self.name, *self.kind.command, *kept, *paths])
        try:
            rows = list(self.kind.rows(outcome.stdout))
        except (ValueError, LookupError, TypeError):
            raise no_report(self.name, outcome, checkout) from None
        all_are_ignored = '"number_of_files": 0' in outcome.stdout
        if not ended_by_itself(outcome) or not (outcome.ok or rows or all_are_ignored):
            raise no_report(self.name, outcome, checkout)
        is_strict = value_of(options, "--max-warnings") == "0" or not _DENY_WARNINGS.isdisjoint(options)
        only_warnings_failed = not outcome.ok and not any(is_error for *_, is_error in rows)
        return [
            Finding(
                rule=rule,
                message=message,
                file=checkout.relative(posixpath.join(home, file)),
                line=line,
                severity="error" if is_error or is_strict or only_warnings_failed else "warning",
            )
            for file, line, rule, message, is_error in rows
        ]

    @cached_property
    def _old_homes(self) -> dict[str, list[Call]]:
        return self._homes_in(self.project.base)

    @cached_property
    def _homes(self) -> dict[str, list[Call]]:
        """The folders in which it is started, and the scripts' starts of it there."""
        proposed = self._homes_in(self.project.candidate).items()
        return self._old_homes | {home: each for home, each in proposed if innermost(home, self._old_homes) is None}

    def _homes_in(self, tree: Tree) -> dict[str, list[Call]]:
        files = (posixpath.split(path) for path in tree.paths)
        configured = {folder for folder, name in files if re.fullmatch(self.kind.settings, name)}
        homes = {}
        for folder in dict.fromkeys(["", *manifest.packages(tree)]):
            own = manifest.read(tree, folder)
            scripts = self._calls(manifest.scripts(own), folder)
            has_settings = folder in configured or (self.name == "eslint" and "eslintConfig" in own)
            # Only ESLint has no rules of its own, and needs settings here or above.
            is_served = self.name != "eslint" or any(covers(each or ".", folder) for each in configured)
            if has_settings or (scripts and is_served):
                homes[folder] = scripts
        return homes

    def _calls(self, scripts: dict[str, str], folder: str) -> list[Call]:
        """The scripts that check come before those that mend, which are often wider."""
        found = [call for script in scripts.values() for call in calls(script, self.name, folder)]
        if self.name == "biome":
            found = [Call(at, words[1:]) for at, words in found if words[:1] in (("lint",), ("check",), ("ci",))]
        return [call for call in found if not {"--fix", "--write", "--apply"} & {*call.arguments}] or found


def _is_linted(path: str, options: Sequence[str], targets: Sequence[str]) -> bool:
    endings = tuple((value_of(options, "--ext") or "").split(","))
    is_named = any("*" in target and covers(target, path) for target in targets)
    return is_named or (path.endswith(endings) and any(covers(target, path) for target in targets or ["."]))
