"""The rules that a change is judged by."""

from typing import Annotated

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from gatewright.domain.settings.app import AppSettings
from gatewright.domain.settings.gate_table import GatesSettings
from gatewright.domain.settings.section import Command, Paths, Section


class EnvironmentSettings(Section, frozen=True, kw_only=True):
    setup: Command | None = None
    copy: tuple[str, ...] = ()
    pass_env: tuple[str, ...] = ()
    up: Command | None = None
    ready: Command | None = None
    down: Command | None = None
    reset: Command | None = None
    slots: Annotated[int, Meta(ge=1, le=256)] | None = None
    # What the sandboxes of gates and agents show besides the usual.
    readable: Paths = ()
    writable: Paths = ()


class ProjectSettings(Section, frozen=True, kw_only=True):
    """Its commands run in its root, and its reports are named from there."""

    root: str | None = None  # its name, if None
    language: str | None = None
    enabled: bool = True
    depends_on: tuple[str, ...] = ()
    setup: Command | None = None
    command: Command | None = None
    junit: str | None = None
    coverage: str | None = None
    build: Command | None = None

    def folder(self, name: str) -> str:
        return "/".join(part for part in (self.root or name).split("/") if part not in ("", "."))


class Policy(Struct, frozen=True):
    """The change never sets it."""

    gates: GatesSettings = field(default_factory=GatesSettings)
    environment: EnvironmentSettings = EnvironmentSettings()
    projects: dict[str, ProjectSettings] = field(default_factory=dict)
    app: AppSettings | None = None

    def for_project(self, own: ProjectSettings, *, is_top: bool) -> "Policy":
        """The test command under [gates.tests] is that of the top folder alone."""
        tests = self.gates.tests
        if own.command or not is_top:
            tests = replace(tests, command=own.command, junit=own.junit, coverage=own.coverage)
        gates = replace(self.gates, tests=tests, build=replace(self.gates.build, command=own.build))
        return Policy(gates, replace(self.environment, setup=own.setup or self.environment.setup), app=self.app)
