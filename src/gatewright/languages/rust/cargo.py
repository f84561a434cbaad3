"""Starts cargo for one package, and reads its messages."""

import os
import re
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec

from gatewright.domain.text import ending
from gatewright.languages.runs import Problem
from gatewright.languages.rust import manifests, registry, target_folder
from gatewright.languages.rust.features import Features
from gatewright.languages.shared.running import NoResults, run_runner
from gatewright.languages.shared.tables import parsed, table, words
from gatewright.repo.process import Outcome
from gatewright.workspace.checkouts import top_of
from gatewright.workspace.project import Checkout

SETTINGS = (".cargo/config", ".cargo/config.toml")


class Target(msgspec.Struct, frozen=True):
    kinds: tuple[str, ...] = msgspec.field(name="kind")
    name: str
    src_path: str
    test: bool = False
    doctest: bool = False
    required_features: tuple[str, ...] = msgspec.field(name="required-features", default=())

    @property
    def kind(self) -> str:
        return self.kinds[0] if self.kinds[0] in ("bin", "test", "example", "bench", "custom-build") else "lib"

    @property
    def options(self) -> list[str]:
        return ["--lib"] if self.kind == "lib" else [f"--{self.kind}", self.name]


class _Span(msgspec.Struct):
    file_name: str
    line_start: int
    is_primary: bool
    expansion: "_Expansion | None" = None


class _Expansion(msgspec.Struct):
    span: _Span


class Diagnostic(msgspec.Struct):
    message: str
    level: str
    spans: list[_Span]
    code: dict[str, str | None] | None = None
    rendered: str | None = None


class Message(msgspec.Struct):
    target: Target | None = None
    message: Diagnostic | None = None
    executable: str | None = None
    profile: dict[str, object] = {}


class _Package(msgspec.Struct):
    manifest_path: str
    targets: list[Target]


class _Metadata(msgspec.Struct):
    packages: list[_Package]


class Cargo:
    """Its methods raise NoResults."""

    def __init__(self, checkout: Checkout, features: Features, timeout: float) -> None:
        self.checkout, self.manifest = checkout, manifests.manifest_in(checkout.tree)
        offered = manifests.features(self.manifest)
        self.features = features._replace(named=tuple(name for name in features.named if name in offered))
        self._top = top_of(checkout.folder, checkout.tree.repo.prefix)
        self.lock = self._top / manifests.lock_of(checkout.tree)
        self.workspace = self.lock.parent
        self.limits: list[str] = []  # what stands before a test program
        self.allow(timeout)

    def allow(self, seconds: float) -> None:
        """For all that is started from now on."""
        self._deadline = time.monotonic() + seconds

    def prepare(self) -> None:
        checkout, whole = self.checkout, self.checkout.tree.whole
        theirs = checkout.tree.repo.top / self.lock.relative_to(self._top)
        if not os.path.lexists(self.lock) and theirs.is_file():  # it is ignored, and says what the person builds with
            shutil.copy(theirs, self.lock)
        registry.give_sources(checkout)
        folders = whole.folders_with(manifests.MANIFEST)
        packages = (table(manifests.manifest_in(whole, folder), "package") for folder in folders)
        target_folder.attach(checkout, self.workspace)
        target_folder.refresh(checkout, [str(package["name"]) for package in packages if "name" in package])
        self.fetch()

    def fetch(self) -> None:
        if self.workspace != self.checkout.folder or any(manifests.dependencies(self.manifest)):
            registry.fetch(self.checkout, self._scope, self.lock)

    def run(self, command: str, *arguments: str, env: Mapping[str, str] | None = None) -> Outcome:
        return self.start(["cargo", command, "--offline", "--color=never", *self._scope, *arguments], env)

    def start(self, command: Sequence[str], env: Mapping[str, str] | None = None) -> Outcome:
        return run_runner(self.checkout, command, self._deadline - time.monotonic(), env)

    @property
    def _scope(self) -> list[str]:
        """At a workspace's root, cargo would otherwise take its default members."""
        package = [f"--package={table(self.manifest, 'package').get('name')}"] if "workspace" in self.manifest else []
        return [*package, *self.features.options]

    @cached_property
    def targets(self) -> list[Target]:
        """Those that the features in use allow."""
        outcome = self.start(["cargo", "metadata", "--offline", "--no-deps", "--format-version=1"])
        if not outcome.ok:
            raise refusal(outcome)
        own = (self.checkout.folder / manifests.MANIFEST).resolve()
        packages = msgspec.json.decode(outcome.stdout, type=_Metadata).packages
        targets = (
            each for package in packages if Path(package.manifest_path).resolve() == own for each in package.targets
        )
        on = self.features.turned_on(self.manifest) | {"default"}
        return [each for each in targets if on.issuperset(name.partition("/")[0] for name in each.required_features)]

    @cached_property
    def compiler(self) -> dict[str, str]:
        """What `rustc -vV` says."""
        if not (outcome := self.start(["rustc", "-vV"])).ok:
            raise refusal(outcome)
        return version_of(outcome)

    @cached_property
    def _settings(self) -> list[manifests.Tables]:
        """The nearest first."""
        folders = (
            each for each in (self.checkout.folder, *self.checkout.folder.parents) if each.is_relative_to(self._top)
        )
        files = (folder / name for folder in folders for name in SETTINGS)
        return [parsed(SETTINGS[1], file.read_bytes()) for file in files if file.is_file()]

    @cached_property
    def platform(self) -> str:
        named = (name for each in self._settings for name in words(table(each, "build").get("target")))
        return next((name for name in named if name != "host-tuple"), None) or self.compiler["host"]

    @property
    def runner(self) -> list[str]:
        """What the project starts its test programs with, such as an emulator."""
        is_foreign = self.platform != self.compiler["host"]
        platforms = (pair for each in self._settings for pair in table(each, "target").items())
        fitting = (words(table(own).get("runner")) for name, own in platforms if is_foreign or name == self.platform)
        return next(filter(None, fitting), [])

    def starting_with(self, script: str) -> dict[str, str]:
        """The variable that makes cargo hand each test program to this script."""
        name = f"CARGO_TARGET_{re.sub(r'[-.]', '_', self.platform).upper()}_RUNNER"
        # The value is split at spaces, which the cache folder's path may have.
        path = Path(target_folder.script(self.checkout, script))
        return {name: path.name, "PATH": os.pathsep.join([self.checkout.env["PATH"], str(path.parent)])}

    def relative(self, path: str) -> str | None:
        """The compiler's paths start at the workspace's root."""
        full, folder = Path(os.path.normpath(self.workspace.resolve() / path)), self.checkout.folder.resolve()
        return full.relative_to(folder).as_posix() if full.is_relative_to(folder) else None

    def places(self, diagnostic: Diagnostic) -> list[tuple[str, int]]:
        """Where it is in the project: in a macro, and then where that is used."""
        found, span = [], next((each for each in diagnostic.spans if each.is_primary), None)
        while span:
            if (path := self.relative(span.file_name)) and path in self.checkout.tree:
                found.append((path, span.line_start))
            span = span.expansion.span if span.expansion else None
        return found


def version_of(outcome: Outcome) -> dict[str, str]:
    return dict(re.findall(r"(?m)^([\w ]+): (.*)$", outcome.stdout))


def messages(outcome: Outcome) -> list[Message]:
    found = []
    for line in outcome.stdout.split("\n"):
        with suppress(msgspec.DecodeError):  # a macro may print, too
            found.append(msgspec.json.decode(line, type=Message))
    return found


def errors(said: Sequence[Message]) -> list[Diagnostic]:
    return [each.message for each in said if each.message and each.message.level.startswith("error")]


def refusal(outcome: Outcome) -> NoResults:
    text = (
        "cargo cannot build the package. Mend its manifest or build script, run `cargo fetch` if a dependency is "
        "missing, or install the toolchain that it asks for."
    )
    return NoResults(Problem("tool", text, ending(outcome.stderr.strip(), 2000)))
