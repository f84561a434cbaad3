"""Every gate as one row of `[gates]`: its settings, its line for the prompts, and when which function runs."""

from collections.abc import Iterator
from enum import Enum, IntEnum, auto
from typing import Annotated, NamedTuple, get_type_hints

from msgspec import field

from gatewright.domain.report import Depth
from gatewright.domain.settings.gates import (
    AlignmentSettings,
    BehaviourSettings,
    BrowserSettings,
    BuildSettings,
    ComplexitySettings,
    CoverageSettings,
    CustomGate,
    DuplicatesSettings,
    GateSettings,
    IntegritySettings,
    MutationSettings,
    TestsSettings,
)
from gatewright.domain.settings.section import SandboxMode, Section


class Stage(IntEnum):
    """All the gates of a stage run. A failure leaves the later stages out."""

    CHEAP = 1
    TESTS = 2
    PROOF = 3
    MUTANTS = 4


LAST_STAGE = {Depth.QUICK: Stage.TESTS, Depth.SUITE: Stage.TESTS, Depth.FULL: Stage.MUTANTS}


class Scope(Enum):
    """Where a gate runs in a repository of several projects."""

    WHOLE = auto()  # once, on all files
    PROJECT = auto()  # in each project that the change reaches
    NEAREST = auto()  # likewise, and one in which it does not apply is left to the project around it
    BOTH = auto()  # on all files, and in each project below


class Row:
    def __init__(
        self, asks: str, scope: Scope | None = None, *, measures: bool = False, early: bool = False, **functions: str
    ) -> None:
        """`asks` is formatted with the gate's settings. Each function is "module:name" in `gates`, by its stage."""
        self.asks, self.functions = asks, {Stage[stage.upper()]: function for stage, function in functions.items()}
        self._scope, self.measures, self.early = scope, measures, early

    def scope(self, stage: Stage) -> Scope:
        """As a rule, what only reads the code sees all of it, and what runs the code does so in its project."""
        return self._scope or (Scope.WHOLE if stage is Stage.CHEAP else Scope.PROJECT)


class GatesSettings(Section, frozen=True, kw_only=True):
    exclude: tuple[str, ...] = ()
    sandbox: SandboxMode = "auto"
    network: bool = True
    types: Annotated[
        GateSettings,
        Row("the project's type checker reports nothing new", Scope.NEAREST, cheap="static.analysis:check_types"),
    ] = GateSettings()
    lint: Annotated[
        GateSettings, Row("the project's linter reports nothing new", Scope.NEAREST, cheap="static.analysis:check_lint")
    ] = GateSettings()
    principles: Annotated[
        GateSettings, Row("short functions, shallow nesting, no swallowed errors", cheap="static.principles.gate:check")
    ] = GateSettings()
    complexity: Annotated[
        ComplexitySettings,
        Row("within the project's limit, or else {0.threshold} in a new function", cheap="static.complexity:check"),
    ] = ComplexitySettings()
    duplicates: Annotated[DuplicatesSettings, Row("no copied code", cheap="static.duplicates.gate:check")] = (
        DuplicatesSettings()
    )
    architecture: Annotated[
        GateSettings, Row("no import breaks the project's layers", Scope.BOTH, cheap="static.architecture.gate:check")
    ] = GateSettings()
    secrets: Annotated[GateSettings, Row("none in any file", cheap="static.secrets.gate:check")] = GateSettings()
    security: Annotated[GateSettings, Row("no new high-severity finding", cheap="static.security:check")] = (
        GateSettings()
    )
    infrastructure: Annotated[
        GateSettings,
        Row("changed Dockerfiles, workflows and shell scripts pass their linters", cheap="static.infrastructure:check"),
    ] = GateSettings()
    tests: Annotated[TestsSettings, Row("nothing newly fails", early=True, tests="tests:check")] = TestsSettings()
    build: Annotated[BuildSettings, Row("what built before still builds", proof="build:check")] = BuildSettings()
    browser: Annotated[
        BrowserSettings,
        Row(
            "the application starts, and its pages have no new error, failed request or serious axe finding",
            Scope.WHOLE,
            proof="browser.gate:check",
        ),
    ] = BrowserSettings()
    coverage: Annotated[
        CoverageSettings,
        Row("the tests run {0.threshold:g}% of the changed lines", measures=True, proof="coverage.gate:check"),
    ] = CoverageSettings()
    alignment: Annotated[
        AlignmentSettings,
        Row("{0.threshold:g}% of the criteria are proven by a tagged test", Scope.WHOLE, proof="proof.alignment:check"),
    ] = AlignmentSettings()
    integrity: Annotated[
        IntegritySettings,
        Row(
            "the old tests pass unchanged on your code, and a new test fails without it",
            cheap="integrity.gate:check_syntax",
            proof="integrity.gate:check_experiments",
        ),
    ] = IntegritySettings()
    mutation: Annotated[
        MutationSettings,
        Row(
            "the tests notice {0.threshold:g}% of small faults put in your lines",
            measures=True,
            mutants="mutation.gate:check",
        ),
    ] = MutationSettings()
    behaviour: Annotated[
        BehaviourSettings,
        Row(
            "old functions give their old results on other inputs too, unless a new test checks the new result",
            early=True,
            mutants="behaviour.gate:check",
        ),
    ] = BehaviourSettings()
    custom: dict[str, CustomGate] = field(default_factory=dict)

    def asked(self) -> Iterator[str]:
        """What each enabled gate asks of a change."""
        for name, row in _ROWS.items():
            if (settings := getattr(self, name)).enabled:
                yield f"{name}: {row.asks.format(settings)}"
        yield from (f"{name}: the project's own check" for name, gate in self.custom.items() if gate.enabled)


class Gate(NamedTuple):
    name: str  # a gate that runs in two stages is reported as one
    stage: Stage
    function: str
    scope: Scope
    measures: bool = False  # it gives one figure for how well all the changed lines are tested
    early: bool = False  # it needs nothing of the stage before its own, and so may start during that


_ROWS = {
    name: row
    for name, hint in get_type_hints(GatesSettings, include_extras=True).items()
    for row in getattr(hint, "__metadata__", ())
}
# In the order in which they run.
GATES = tuple(
    Gate(name, stage, row.functions[stage], row.scope(stage), row.measures, row.early)
    for stage in Stage
    for name, row in _ROWS.items()
    if stage in row.functions
)
