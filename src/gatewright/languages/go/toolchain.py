"""The toolchain itself, which puts the other modules of this package together."""

import os
import posixpath
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property, partial

from gatewright.domain.files import Kind, kind_of
from gatewright.languages.go import constraints, profile, testing
from gatewright.languages.go.packages import EXAMPLES, IGNORED, is_left_out, modules, packages, run_go
from gatewright.languages.go.vet import Vet
from gatewright.languages.protocol import Advice, Analyser, Build, OwnCommand, Purpose, Role, Toolchain
from gatewright.languages.reports.junit import with_unique_ids
from gatewright.languages.runs import Coverage, Selection, TestCase, TestRun
from gatewright.languages.warm import Plan, Worker
from gatewright.repo.process import Outcome
from gatewright.workspace import variables
from gatewright.workspace.cache import digest, stamp
from gatewright.workspace.project import Checkout
from gatewright.workspace.trees import Tree

_MANIFESTS = ("go.mod", "go.sum", "go.work", "go.work.sum")


class Go(Toolchain):
    language = "go"
    runner = "go test"

    def __init__(self, candidate: Tree) -> None:
        self._tree = candidate

    def role(self, path: str) -> Role | None:
        if re.search(r"(^|/)testdata/|\.golden$", path):
            return Role.SUPPORT
        if IGNORED.search(path):
            return None
        if posixpath.basename(path) in _MANIFESTS:
            return Role.MANIFEST
        if not path.endswith(".go"):
            return None
        if path.endswith("_test.go"):
            return Role.TEST
        if kind_of(path) is Kind.TESTS:
            return Role.SUPPORT
        return None if EXAMPLES.search(path) else Role.SOURCE

    def claims(self, path: str) -> bool:
        """cgo compiles the C files that lie beside a package's own."""
        return path.endswith((".c", ".h", ".cc", ".cpp", ".hpp", ".m")) and posixpath.dirname(path) in self._with_cgo

    @cached_property
    def _with_cgo(self) -> set[str]:
        files = self._tree.read_many(path for path in self._tree.paths if path.endswith(".go"))
        return {posixpath.dirname(path) for path, content in files.items() if b'import "C"' in content}

    def builds(self, tree: Tree, changed: Sequence[str]) -> list[Build]:
        """`go test` links no program, and compiles no file for another platform or tag."""
        if not any(self.role(path) in (Role.SOURCE, Role.MANIFEST) for path in changed):
            return []
        found = {
            (file := posixpath.join(module, "go.mod")): Build(file, "go build", partial(_build, module, {}, ["./..."]))
            for module in modules(tree)
        }
        for path in (path for path in changed if path in self._tree and self.role(path) is Role.SOURCE):
            if settings := constraints.settings_for(path, self._tree.text(path)):
                env, tags = settings[0], [f"-tags={','.join(settings[1])}"] if settings[1] else []
                name = " ".join([*(f"{key}={value}" for key, value in env.items()), "go build", *tags])
                folder = posixpath.dirname(path)
                found.setdefault(f"{folder} {name}", Build(path, name, partial(_build, folder, env, [*tags, "."])))
        return list(found.values())

    def fingerprint(self) -> str:
        return digest(stamp(shutil.which("go")), _passed_on())

    def prepare(self, checkout: Checkout) -> None:
        """The go command fetches modules by itself, into a cache that every checkout shares."""
        checkout.env |= _passed_on()

    def run_tests(self, checkout: Checkout, selection: Selection, timeout: float) -> TestRun:
        deadline = time.monotonic() + timeout
        tests: list[TestCase] = []
        coverage: Coverage = {}
        for module in modules(checkout.tree):
            listed = packages(checkout, module, deadline - time.monotonic())
            report = checkout.scratch / "profile"
            report.write_text("")
            measuring = [f"-coverprofile={report}", testing.ACROSS_PACKAGES] if selection.coverage else []
            tests += testing.run(partial(testing.go_test, checkout, module, deadline), listed, selection, measuring)
            if selection.coverage:
                coverage |= profile.coverage(report.read_text(errors="replace"), listed, checkout.tree)
        own = {path: lines for path, lines in coverage.items() if self.role(path) is Role.SOURCE}
        return TestRun(tests=tuple(with_unique_ids(tests)), coverage=own if selection.coverage else None)

    def warm(self, checkout: Checkout, plan: Plan) -> AbstractContextManager[Worker | None]:
        from gatewright.languages.go.warm import GoWorker

        return nullcontext(GoWorker(checkout, plan) if plan.patches else None)

    def commands(self) -> Iterator[OwnCommand]:
        for module in modules(self._tree):
            go = "GOWORK=off go" if is_left_out(self._tree, module) else "go"
            yield OwnCommand("tests", f"{go} test ./...", module)
            yield OwnCommand("lint", f"{go} vet ./...", module)
            yield OwnCommand("build", f"{go} build -o {os.devnull} ./...", module)

    def affected(self, tree: Tree, paths: Sequence[str]) -> list[str]:
        folders = {posixpath.dirname(path.partition("testdata/")[0]) for path in paths if self.role(path)}
        return [path for path in tree.paths if self.role(path) is Role.TEST and posixpath.dirname(path) in folders]

    def analysers(self, purpose: Purpose) -> Sequence[Analyser]:
        return [Vet()] if purpose == "lint" else []

    def diagnose(self) -> list[Advice]:
        if not shutil.which("go"):
            return [Advice("problem", "go", "Go is not on PATH.", "install Go 1.20 or later.")]
        return [Advice("ok", "tests", "go test runs the tests and measures their coverage.")]


def _build(folder: str, env: dict[str, str], arguments: list[str], checkout: Checkout, timeout: float) -> Outcome:
    there = replace(checkout, env=checkout.env | env)
    if not (checkout.folder / folder).is_dir():  # the base has no such package yet, so nothing there is broken
        return Outcome(0, "", "")
    return run_go(there, folder, ["build", "-buildvcs=false", "-o", os.devnull, *arguments], timeout)


def _passed_on() -> dict[str, str]:
    return {name: value for name, value in variables.for_installs().items() if name.startswith("GO")}
