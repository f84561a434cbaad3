"""The settings of single gates."""

from typing import Annotated

from msgspec import Meta, field

from gatewright.domain.settings.section import Command, Percent, Seconds, Section


class GateSettings(Section, frozen=True, kw_only=True):
    enabled: bool = True


class TestsSettings(GateSettings, frozen=True, kw_only=True):
    timeout: Seconds = 1800
    # For a language with no built-in support: a command, and the reports that it writes.
    command: Command | None = None
    junit: str | None = None
    coverage: str | None = None
    untested: tuple[str, ...] = ()  # source that no runner owns, and that is only named as not run


class BuildSettings(GateSettings, frozen=True, kw_only=True):
    command: Command | None = None  # in place of the builds that the project's manifests name
    timeout: Seconds = 1800


class CoverageSettings(GateSettings, frozen=True, kw_only=True):
    threshold: Percent = 80


class AlignmentSettings(GateSettings, frozen=True, kw_only=True):
    threshold: Percent = 100


class ComplexitySettings(GateSettings, frozen=True, kw_only=True):
    chosen: Annotated[int, Meta(ge=1)] | None = field(default=None, name="threshold")
    warn_above: Annotated[int, Meta(ge=1)] = 5

    @property
    def threshold(self) -> int:
        return self.chosen or 10


class DuplicatesSettings(GateSettings, frozen=True, kw_only=True):
    threshold: Percent = 5


class MutationSettings(GateSettings, frozen=True, kw_only=True):
    threshold: Percent = 60
    critical_threshold: Percent = 80
    critical: tuple[str, ...] = ()
    budget: Seconds | None = None


class IntegritySettings(GateSettings, frozen=True, kw_only=True):
    allow_trailers: bool = False


class BrowserSettings(GateSettings, frozen=True, kw_only=True):
    program: str | None = None  # Chromium or Chrome, if it is not on PATH
    timeout: Seconds = 120  # for the start, and for each page


class CustomGate(GateSettings, frozen=True, kw_only=True):
    command: Command
    report: str | None = None
    timeout: Seconds = 600


class BehaviourSettings(Section, frozen=True, kw_only=True):
    chosen: bool | None = field(default=None, name="enabled")  # with no sandbox, it runs only if this is set

    @property
    def enabled(self) -> bool:
        return self.chosen is not False
