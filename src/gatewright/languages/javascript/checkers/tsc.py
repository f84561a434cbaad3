"""tsc, or the vue-tsc or svelte-check that a package uses in its place."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from gatewright.domain.files import Kind, kind_of
from gatewright.domain.report import Finding
from gatewright.languages.javascript import manifest, siblings, workspaces
from gatewright.languages.javascript.checkers import tsconfig
from gatewright.languages.javascript.checkers.programs import commands_of, is_declared, is_installed, run_in
from gatewright.languages.javascript.imports import CODE
from gatewright.languages.shared.analysing import SECONDS, Stopped, ended_by_itself, in_parts, no_report
from gatewright.languages.shared.calls import calls
from gatewright.languages.shared.tables import table
from gatewright.workspace.cache import digest
from gatewright.workspace.project import CannotRun, Checkout, Project
from gatewright.workspace.trees import Tree

_DIAGNOSTIC = re.compile(r"^(?:(.+)\((\d+),\d+\): )?error (TS\d+): (.*)((?:\n  .*)*)", re.MULTILINE)
_SVELTE_ERROR = re.compile(r'^\d+ ERROR (".*?") (\d+):\d+ (".*")$', re.MULTILINE)
# An unknown option or value, which tsc passes over, a file that it cannot write, or a project with no files yet.
_HARMLESS = ("TS5023", "TS5024", "TS5025", "TS5033", "TS6046", "TS18002", "TS18003")
_MAY_BE_SYNTAX = re.compile(r"TS(1\d{3,4}|8\d{3}|2657|2809)")
_TYPED = re.compile(r"(?<!\.d)\.([cm]?ts|tsx|vue|svelte)$")
_NOT_BUILT = "TS6305"
_HIGHEST_STATUS = 2


@dataclass(frozen=True)
class Tsc:
    project: Project
    name: str = "tsc"
    absence: str = ""

    @property
    def is_enforced(self) -> bool:
        """Plain JavaScript may have a tsconfig.json for editors, or for its tests of types."""
        base = self.project.base
        if any(_TYPED.search(path) and kind_of(path) is Kind.CODE for path in base.paths):
            return True
        return bool(re.search(r"\bts(c|go)\b|svelte-check", commands_of(base)))

    @property
    def identity(self) -> str:
        base = self.project.base
        return digest(
            [
                (base.entries[path], tsconfig.checker_of(base, path), self._is_never_built(path))
                for path in tsconfig.projects(base)
            ]
        )

    def applies(self) -> bool:
        """A tsconfig.json that only an editor reads does not make tsc the project's."""
        project = self.project
        if not tsconfig.entries(project.base) and not tsconfig.entries(project.candidate):
            return False
        names_no_files = tsconfig.read(project.base, "tsconfig.json").keys().isdisjoint(("files", "include"))
        if project.base.hidden and names_no_files and not self.is_enforced:  # the projects inside only extend it
            return False
        is_own = is_declared(project, "typescript") or is_declared(project, tsconfig.NATIVE)
        return is_own or is_installed(project, "tsc") or self._is_lent_by_the_workspace()

    def _is_lent_by_the_workspace(self) -> bool:
        """Unless only the workspace's scripts start it, which then check this package with their settings."""
        tree = self.project.base if self.project.base.entries else self.project.candidate
        above = (manifest.read(tree.outer, each) for each in workspaces.around(tree.outer, tree.root.rstrip("/")))
        lenders = [each for each in above if "typescript" in manifest.declared(each)]
        return bool(lenders) and (_starts_tsc(manifest.read(tree)) or not any(map(_starts_tsc, lenders)))

    def reads(self, path: str) -> bool:
        return _is_code(path) or path.endswith(".json")

    def settled(self, tree: Tree) -> Tree:
        base, candidate = self.project.base, self.project.candidate
        if tsconfig.entries(base):
            return tsconfig.settled(tree, base)
        return tree.taking((path for path in candidate.paths if re.search(r"tsconfig[^/]*\.json$", path)), candidate)

    def run(self, checkout: Checkout, paths: Sequence[str]) -> list[Finding]:
        def is_untouched(config: str, _: CannotRun) -> bool:
            return not any(path.startswith(config.removesuffix(posixpath.basename(config))) for path in paths)

        siblings.build_all(self.project, checkout, SECONDS)  # their types are part of their output
        parts = {config: partial(self._checked, checkout, config) for config in tsconfig.entries(checkout.tree)}
        findings = in_parts(parts, is_untouched)
        return [*findings, *self._in_hidden_files(checkout, findings)]

    def _in_hidden_files(self, checkout: Checkout, known: list[Finding]) -> list[Finding]:
        """A file that the change takes out of a project is still checked as part of it."""
        tree, base = checkout.tree, self.project.base
        wider = tsconfig.with_scope_of(base, tree)
        dropped = set(tsconfig.projects(base)).difference(tsconfig.projects(tree))
        if not wider and not dropped:
            return []
        projects = [path for path in tsconfig.projects(base) if path in tree]
        seen = {path: set() if path in dropped else self._listing(checkout, path)[0] for path in projects}
        with ExitStack() as stack:
            for path, content in wider.items():
                stack.enter_context(checkout.replaced(path, content))
            hidden = {path: self._listing(checkout, path)[0] - seen[path] for path in projects}
            said = ((path, self._alone(checkout, path)) for path in projects if hidden[path])
            found = [each for path, findings in said for each in findings if each.file in hidden[path]]
        return [each for each in dict.fromkeys(found) if each not in known]

    def _alone(self, checkout: Checkout, config: str) -> list[Finding]:
        if tsconfig.checker_of(self.project.base, config) == "svelte-check":
            return _svelte_check(checkout, config)
        return self._compiled(checkout, config, builds=False)

    def _checked(self, checkout: Checkout, config: str) -> list[Finding]:
        programs = {tsconfig.checker_of(tree, config) for tree in (self.project.base, checkout.tree)}
        if "svelte-check" in programs:
            return _svelte_check(checkout, config)
        own, parts = tsconfig.read(checkout.tree, config), tsconfig.references(checkout.tree, config)
        # As in Vite's templates, whose parts would keep their state in node_modules if they were built.
        inner = [tsconfig.read(checkout.tree, part) for part in parts]
        are_apart = all(table(each, "compilerOptions").get("noEmit") and not each.get("references") for each in inner)
        if own.get("files") == [] and not own.get("include") and parts and are_apart:
            return [each for part in parts for each in self._compiled(checkout, part, builds=False)]
        if parts and own.get("files") != [] and self._is_never_built(config):
            found = self._compiled(checkout, config, builds=False)
            if not any(each.rule == _NOT_BUILT for each in found):
                return found
        # Referenced projects are checked only by building them, which the checkout can bear.
        return self._compiled(checkout, config, builds=bool(parts))

    def _is_never_built(self, config: str) -> bool:
        """Whether the package's scripts start tsc, and never with `--build`."""
        scripts = "\n".join(manifest.scripts(manifest.read(self.project.base, posixpath.dirname(config))).values())
        started = [call.arguments for call in calls(scripts, "tsc")]
        return bool(started) and not any({"-b", "--build"} & {*arguments} for arguments in started)

    def _compiled(self, checkout: Checkout, config: str, *, builds: bool) -> list[Finding]:
        state = ["--tsBuildInfoFile", f"{checkout.scratch}/tsbuildinfo", "--incremental"]
        mode = ["--build", "--force", "--verbose"] if builds else ["--noEmit", *state, "-p"]
        (checkout.scratch / "tsbuildinfo").unlink(missing_ok=True)
        output, findings = self._started(checkout, config, mode)
        if not builds and any(each.rule in ("TS5023", "TS5053") for each in findings):  # too old for those options
            output, findings = self._started(checkout, config, ["--noEmit", "-p"])
        in_code = [each for each in findings if _is_code(each.file or "")]
        # After an error in its options or global types, or in the syntax of any file, tsc checks no file.
        stops = [
            each for each in findings if each not in in_code and (builds or not in_code) and not _is_harmless(each)
        ]
        if not stops and any(_MAY_BE_SYNTAX.fullmatch(each.rule) for each in in_code):
            projects = tsconfig.projects(checkout.tree) if builds else [config]
            said = (each for path in projects for each in self._listing(checkout, path)[1])
            stops = [each for each in said if each in in_code]
        if stops or (findings and "Skipping build of project" in output):
            raise Stopped("tsc", stops or findings)
        return findings

    def _listing(self, checkout: Checkout, config: str) -> tuple[set[str], list[Finding]]:
        """The project's files, and the errors of syntax in them."""
        output, findings = self._started(checkout, config, ["--listFilesOnly", "-p"])
        files = (checkout.relative(line) for line in output.splitlines())
        return {file for file in files if file and file in checkout.tree and _is_code(file)}, findings

    def _started(self, checkout: Checkout, config: str, mode: Sequence[str]) -> tuple[str, list[Finding]]:
        uses_vue = any(tsconfig.checker_of(tree, config) == "vue-tsc" for tree in (self.project.base, checkout.tree))
        is_native = tsconfig.checker_of(checkout.tree, config) == "tsgo"
        program, (folder, name) = "vue-tsc" if uses_vue else "tsgo" if is_native else "tsc", posixpath.split(config)
        outcome = run_in(checkout, folder, [program, *mode, name, "--pretty", "false"])
        # The two trees may have their packages in two places.
        said = re.sub(r"(?<![^\s'\"])[^\s'\"]*/node_modules/", "node_modules/", outcome.stdout)
        findings = [
            Finding(
                rule=code,
                message=text.replace(f"{checkout.folder}/", ""),
                file=checkout.relative(posixpath.join(folder, file)) or file if file else config,
                line=int(line or 0) or None,
                detail=more.strip().replace(f"{checkout.folder}/", ""),
            )
            for file, line, code, text, more in _DIAGNOSTIC.findall(said)
        ]
        if not ended_by_itself(outcome, _HIGHEST_STATUS) or not (outcome.ok or findings) or "    at " in outcome.stderr:
            raise no_report(program, outcome, checkout)
        return outcome.stdout, [each for each in findings if each.rule not in ("TS5033", "TS18002")]


def _starts_tsc(package: manifest.Manifest) -> bool:
    return any(re.search(r"\btsc\b", script) for script in manifest.scripts(package).values())


def _is_code(path: str) -> bool:
    return bool(CODE.search(path)) or path.endswith((".vue", ".svelte"))


def _is_harmless(finding: Finding) -> bool:
    """Before version 5, tsc passes over a list of parents, and so over their options."""
    return finding.rule in _HARMLESS and "'extends'" not in finding.message


def _svelte_check(checkout: Checkout, config: str) -> list[Finding]:
    folder, name = posixpath.split(config)
    if "@sveltejs/kit" in manifest.declared(manifest.read(checkout.tree, folder)):
        run_in(checkout, folder, ["svelte-kit", "sync"])  # writes the tsconfig that the project's extends
    outcome = run_in(checkout, folder, ["svelte-check", "--output", "machine", "--tsconfig", f"./{name}"])
    findings = list(_svelte_findings(checkout, folder, outcome.stdout))
    if not ended_by_itself(outcome) or " COMPLETED " not in outcome.stdout or not (outcome.ok or findings):
        raise no_report("svelte-check", outcome, checkout)
    return findings


def _svelte_findings(checkout: Checkout, folder: str, output: str) -> Iterator[Finding]:
    for file, line, message in _SVELTE_ERROR.findall(output):
        path = checkout.relative(posixpath.join(folder, json.loads(file)))
        yield Finding(rule="svelte-check", message=json.loads(message), file=path, line=int(line))
