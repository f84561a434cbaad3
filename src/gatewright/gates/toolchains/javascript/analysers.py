"""tsc and ESLint."""

import posixpath
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from gatewright.domain.report import Finding
from gatewright.gates.project import CannotRun, Project, Site
from gatewright.gates.toolchains.javascript import manifest
from gatewright.gates.toolchains.javascript.imports import CODE
from gatewright.gates.toolchains.protocol import Analyser, Purpose
from gatewright.gates.trees import Tree
from gatewright.repo.process import NOT_FOUND, Outcome

_SECONDS = 900
_TSCONFIG = re.compile(r"(^|/)tsconfig[^/]*\.json$")
_DIAGNOSTIC = re.compile(r"^(?:(.+)\((\d+),\d+\): )?error (TS\d+): (.*)((?:\n  .*)*)", re.MULTILINE)
# An unknown option or value, which tsc passes over, or a project with no files yet.
_HARMLESS = ("TS5023", "TS5024", "TS5025", "TS6046", "TS18003")
_ESLINT_SETTINGS = re.compile(
    r"(^|/)(eslint\.config\.\w+|\.eslintrc(\.\w+)?|\.eslintignore|eslint-suppressions\.json)$"
)


def _available(project: Project, package: str, program: str) -> bool:
    """A settings file that only an editor reads does not make the tool the project's."""
    declared = any(manifest.depends_on(tree, package) for tree in (project.base, project.candidate))
    return declared or (project.repo.project / "node_modules/.bin" / program).exists() or bool(shutil.which(program))


def _failed(tool: str, outcome: Outcome) -> CannotRun:
    if outcome.code == NOT_FOUND:
        return CannotRun(f"{tool} is not installed. Add it to devDependencies.")
    return CannotRun(f"{tool} gave no report. Run it yourself, and correct its settings.\n{outcome.tail()}")


@dataclass(frozen=True)
class Tsc:
    project: Project
    name: str = "tsc"

    def applies(self) -> bool:
        configured = _tsconfigs(self.project.base) or _tsconfigs(self.project.candidate)
        return bool(configured) and _available(self.project, "typescript", "tsc")

    def reads(self, path: str) -> bool:
        return bool(CODE.search(path)) or path.endswith(".json")

    def settled(self, tree: Tree) -> Tree:
        base = self.project.base if _tsconfigs(self.project.base) else self.project.candidate
        return tree.taking(filter(_TSCONFIG.search, base.paths), base)

    def run(self, site: Site, paths: Sequence[str]) -> list[Finding]:
        findings = []
        for config in _tsconfigs(site.tree):
            # Referenced projects are checked only by building them, which the checkout can bear.
            mode = ["--build", config] if '"references"' in site.tree.text(config) else ["--noEmit", "-p", config]
            search = f"{site.folder / posixpath.dirname(config) / 'node_modules/.bin'}:{site.env['PATH']}"
            outcome = site.run(["tsc", *mode, "--pretty", "false"], timeout=_SECONDS, env={"PATH": search})
            said = _DIAGNOSTIC.findall(outcome.stdout.replace(f"{site.folder}/", ""))
            # After an error in its options or global types, tsc checks no file.
            stopped = any(code not in _HARMLESS and not CODE.search(file) for file, _, code, *_ in said)
            checked = any(CODE.search(file) for file, *_ in said)
            if outcome.timed_out or not (outcome.ok or said) or (stopped and not checked):
                raise _failed("tsc", outcome)
            findings += [
                Finding(rule=code, message=text, file=file or config, line=int(line or 0) or None, detail=more.strip())
                for file, line, code, text, more in said
            ]
        return findings


def _tsconfigs(tree: Tree) -> list[str]:
    folders = [""] if "tsconfig.json" in tree else manifest.packages(tree)
    return [path for folder in folders if (path := posixpath.join(folder, "tsconfig.json")) in tree]


class _Message(msgspec.Struct, rename="camel"):
    message: str
    severity: int
    rule_id: str | None = None
    line: int | None = None


class _Linted(msgspec.Struct, rename="camel"):
    file_path: str
    messages: list[_Message]


@dataclass(frozen=True)
class Eslint:
    project: Project
    name: str = "eslint"

    def applies(self) -> bool:
        configured = _has_eslint(self.project.base) or _has_eslint(self.project.candidate)
        return configured and _available(self.project, "eslint", "eslint")

    def reads(self, path: str) -> bool:
        return bool(CODE.search(path)) or path.endswith((".vue", ".svelte"))

    def settled(self, tree: Tree) -> Tree:
        base = self.project.base if _has_eslint(self.project.base) else self.project.candidate
        tree = tree.taking(filter(_ESLINT_SETTINGS.search, {*base.paths, *tree.paths}), base)
        own = tree.read(manifest.NAME)
        settled = manifest.with_keys(own, base.read(manifest.NAME), ("eslintConfig", "eslintIgnore"))
        return tree if settled == own else tree.with_files({manifest.NAME: settled})

    def run(self, site: Site, paths: Sequence[str]) -> list[Finding]:
        files = [f"./{path}" for path in paths if path in site.tree and self.reads(path)]
        if not files or not _has_eslint(site.tree):
            return []
        report = site.scratch / "eslint.json"
        report.unlink(missing_ok=True)
        outcome = site.run(["eslint", "--format", "json", "--output-file", str(report), *files], timeout=_SECONDS)
        try:
            linted = msgspec.json.decode(report.read_bytes(), type=list[_Linted])
        except (OSError, msgspec.DecodeError):
            raise _failed("ESLint", outcome) from None
        return [
            Finding(
                rule=said.rule_id or "syntax",
                message=said.message,
                file=site.relative(file.file_path),
                line=said.line,
                severity="error" if said.severity == 2 else "warning",
            )
            for file in linted
            for said in file.messages
            if said.line or said.severity == 2  # the rest say that a file is ignored
        ]


def _has_eslint(tree: Tree) -> bool:
    at_top = (path for path in tree.paths if "/" not in path and path != ".eslintignore")
    return any(map(_ESLINT_SETTINGS.search, at_top)) or "eslintConfig" in manifest.read(tree)


def configured(project: Project, purpose: Purpose) -> list[Analyser]:
    analyser = Tsc(project) if purpose == "types" else Eslint(project)
    return [analyser] if analyser.applies() else []
