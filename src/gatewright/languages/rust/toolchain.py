"""The toolchain itself, which puts the other modules of this package together."""

import os
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from gatewright.languages.protocol import Advice, Analyser, Build, OwnCommand, Purpose, Role, Toolchain
from gatewright.languages.runs import Selection, TestRun
from gatewright.languages.rust import building, coverage, features, manifests, registry, testing
from gatewright.languages.rust.cargo import Cargo, version_of
from gatewright.languages.rust.clippy import Clippy
from gatewright.languages.rust.features import Features
from gatewright.languages.rust.habits import Habits
from gatewright.languages.rust.joining import joined
from gatewright.languages.rust.layout import Layout
from gatewright.languages.shared.running import NoResults
from gatewright.languages.shared.tables import table
from gatewright.languages.warm import Plan, Worker
from gatewright.repo import process
from gatewright.repo.process import Outcome
from gatewright.repo.sandbox.home import at_home
from gatewright.workspace.cache import digest, stamp
from gatewright.workspace.environment import INSTALL_SECONDS
from gatewright.workspace.project import Checkout, Project
from gatewright.workspace.trees import Tree

_ASKING_SECONDS = 30


class Rust(Toolchain):
    language = "rust"
    runner = "cargo test"

    def __init__(self, project: Project) -> None:
        self._project, self._layout = project, Layout(project.base, project.candidate)
        self._habits = Habits(project.base if manifests.MANIFEST in project.base else project.candidate)

    def role(self, path: str) -> Role | None:
        return self._layout.role(path)

    def claims(self, path: str) -> bool:
        """cargo compiles the examples and the build script, and that may compile C."""
        tree = self._project.candidate
        is_native = path.endswith((".c", ".h", ".cc", ".cpp", ".hpp")) and "build.rs" in tree
        is_anothers = any(f"{folder}/{manifests.MANIFEST}" in tree for folder in PurePosixPath(path).parents)
        return _is_a_package(tree) and not is_anothers and (path.endswith(".rs") or is_native)

    def affected(self, tree: Tree, paths: Sequence[str]) -> list[str]:
        return self._layout.affected(tree, paths)

    def with_runner_settings(self, path: str, content: bytes | None, settings_from: bytes | None) -> bytes | None:
        return manifests.with_test_settings(content, settings_from) if path == manifests.MANIFEST else content

    def dependencies(self, tree: Tree) -> str:
        return digest(list(manifests.dependencies(manifests.manifest_in(tree))), tree.entries.get(manifests.LOCK))

    def fingerprint(self) -> str:
        """rustup's programs stay as they are when it installs another compiler or component."""
        repo, rustup = self._project.repo, Path(os.environ.get("RUSTUP_HOME") or at_home(".rustup"))
        installed = (rustup / "settings.toml", *sorted(rustup.glob("toolchains/*/lib/rustlib/components")))
        found = (*map(shutil.which, ("cargo", "rustc")), *coverage.on_path())
        lock = manifests.lock_of(tree := self._project.candidate)
        ignored = lock not in tree.whole and (repo.top / lock).is_file() and (repo.top / lock).read_bytes()
        settings = registry.cargo_home() / "config.toml"
        return digest(
            stamp(*found, *installed, settings), ignored, [(each.options, sorted(each.kinds)) for each in self._tested]
        )

    @cached_property
    def _tested(self) -> list[Features]:
        return features.tested(self._habits, Habits(self._project.candidate))

    def _cargo(self, checkout: Checkout) -> Cargo:
        return Cargo(checkout, self._tested[0], INSTALL_SECONDS)

    def prepare(self, checkout: Checkout) -> None:
        """In a worktree cargo is left to itself."""
        if not checkout.is_an_agents and _is_a_package(checkout.tree):
            self._cargo(checkout).prepare()

    def run_tests(self, checkout: Checkout, selection: Selection, timeout: float) -> TestRun:
        if not _is_a_package(tree := checkout.tree):
            return TestRun()
        run, ran = self._run(self._cargo(checkout), selection, timeout), self._tested[:1]
        for other in self._tested[1:]:
            if not (selection.stop_at_failure and run.failures):
                (cargo := Cargo(checkout, other, INSTALL_SECONDS)).fetch()
                try:
                    run = joined(run, self._run(cargo, selection, timeout), other)
                    ran.append(other)
                except NoResults as failure:
                    if failure.cause.kind != "tool":
                        raise
                    run = replace(run, caveats=(*run.caveats, f"cargo cannot build the tests with {other}."))
        if selection.is_whole and tree.id == self._project.candidate.id:
            caveats = building.left_out(self._project.base, tree, ran, self._layout.conditions(tree))
            return replace(run, caveats=(*run.caveats, *caveats))
        return run

    def _run(self, cargo: Cargo, selection: Selection, timeout: float) -> TestRun:
        """Compiling does not count towards `timeout`: how long it takes depends on what the target folder holds."""
        tree, base, candidate = cargo.checkout.tree, self._project.base, self._project.candidate
        is_an_experiment = selection.stop_at_failure or tree.id not in (base.id, candidate.id)
        meter = coverage.meter_for(cargo) if selection.coverage else None
        flags = [*(testing.LENIENT if is_an_experiment else ()), *(coverage.INSTRUMENTED if meter else ())]
        env = testing.compiling_with(cargo, flags) | (meter.for_cargo if meter else {})
        built = testing.build(cargo, selection, env)
        cargo.allow(timeout)
        tests = tuple(built.run(selection))
        sources = (path for path in tree.paths if self.role(path) is Role.SOURCE)
        measured = meter.read(built.executables, sources) if meter and not built.broken else None
        return TestRun(tests=tests, coverage=measured)

    def warm(self, checkout: Checkout, plan: Plan) -> AbstractContextManager[Worker | None]:
        """A procedural macro runs in the compiler, which must start again for each mutant."""
        from gatewright.languages.rust.warm import RustWorker

        is_a_macro = table(manifests.manifest_in(checkout.tree), "lib").get("proc-macro")
        if is_a_macro or not plan.patches:
            return nullcontext()
        return nullcontext(RustWorker(self._cargo(checkout), plan, has_every_test=len(self._tested) == 1))

    def builds(self, tree: Tree, changed: Sequence[str]) -> list[Build]:
        is_only_tests = bool(changed) and all(self.role(path) in (Role.TEST, Role.SUPPORT) for path in changed)
        return list(building.builds(tree, self._habits)) if _is_a_package(tree) and not is_only_tests else []

    def analysers(self, purpose: Purpose) -> Sequence[Analyser]:
        if purpose != "lint" or not _is_a_package(self._project.candidate):
            return []
        clippy = Clippy(self._project.base, self._habits)
        has_settings = any(map(clippy.has_settings, (self._project.base, self._project.candidate)))
        return [clippy] if clippy.is_enforced or has_settings else []

    def commands(self) -> Iterator[OwnCommand]:
        def cargo(command: str, named: Sequence[str], *arguments: str) -> str:
            return shlex.join(["cargo", command, *Features(tuple(named)).options, *arguments])

        if _is_a_package(self._project.base):
            yield OwnCommand("tests", cargo("test", self._habits.tested_features))
            if self.analysers("lint"):
                arguments = Clippy(self._project.base, self._habits).arguments
                yield OwnCommand(
                    "lint", cargo("clippy", self._habits.features("clippy"), *arguments).removesuffix(" --")
                )
            yield OwnCommand("build", "cargo build")

    def diagnose(self) -> list[Advice]:
        def run(command: Sequence[str]) -> Outcome:
            return process.run(command, cwd=self._project.repo.project, timeout=_ASKING_SECONDS)

        if not (said := run(["rustc", "-vV"])).ok or not shutil.which("cargo"):
            return [Advice("problem", "rust", f"Rust does not start. {said.tail(300)}", "install it with rustup.")]
        sets = f" with {', and with '.join(map(str, self._tested))}" * (self._tested != [Features()])
        rows = [Advice("ok", "tests", f"cargo test runs the tests{sets}.")]
        if not coverage.tools(run, compiler := version_of(said)):
            fix = f"run `rustup component add llvm-tools`, or install the tools of LLVM {compiler.get('LLVM version')}."
            rows.append(Advice("warning", "coverage", "Coverage is not measured without llvm-cov.", fix))
        if self.analysers("lint") and not run(["cargo", "clippy", "--version"]).ok:
            rows.append(Advice("problem", "lint", "Clippy is not installed.", "run `rustup component add clippy`."))
        return rows


def _is_a_package(tree: Tree) -> bool:
    """As against a workspace's root that only lists its members. A broken manifest is left to cargo."""
    manifest = manifests.manifest_in(tree)
    return manifests.MANIFEST in tree and ("package" in manifest or "workspace" not in manifest)
