"""The gateways and tiers: which steps a task must pass, in which order."""

import re
from collections.abc import Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from gatewright.domain.files import Kind, kind_of
from gatewright.domain.report import Depth
from gatewright.domain.spec import TaskType
from gatewright.domain.sprint.roles import CODER, ROLES, Access, Role, Sight, authoring

GATES, LAND = "gates", "land"


class Stage(Struct, frozen=True, omit_defaults=True):
    name: str  # a role, GATES or LAND
    is_author: bool = field(default=False, name="writes")  # it does the task, and refused work returns to it
    narrowed: Access | None = None  # in place of its role's
    depth: Depth = Depth.FULL
    phase: str = ""  # of a refactor
    last_phase: bool = True

    @property
    def role(self) -> Role:
        return ROLES.get(self.name, _NOBODY)

    @property
    def access(self) -> Access:
        return self.narrowed or self.role.access

    @property
    def is_blind(self) -> bool:
        return Sight.INTERFACE in self.access.sees


Route = tuple[Stage, ...]
_NOBODY = Role({}, ())
SCOUT, _ARCHITECT, _AUDITOR, REVIEWER = map(Stage, ("scout", "architect", "auditor", "reviewer"))
_TESTER = Stage("tester", narrowed=Access((Kind.TESTS,), (Sight.INTERFACE,)))
_CODER = Stage(CODER, is_author=True)

GATEWAYS: dict[TaskType, Route] = {
    "feature": (_CODER, _TESTER, REVIEWER),
    "security": (_ARCHITECT, Stage("sec-coder", is_author=True), _TESTER, REVIEWER),
    "refactor": (SCOUT, _ARCHITECT, _AUDITOR, _CODER, _TESTER, REVIEWER),
    "ops": (_ARCHITECT, Stage("ops-coder", is_author=True), REVIEWER),
    "bugfix": (SCOUT, REVIEWER, _CODER, _TESTER, REVIEWER),
    "docs": (Stage("docmaster", is_author=True),),
    "ui": (Stage("ui-coder", is_author=True), _TESTER, REVIEWER),
    "tests": (Stage("tester", is_author=True, narrowed=authoring(Kind.TESTS)), REVIEWER),
}
BY_HAND = (_CODER, Stage(LAND))


class Tier(Struct, frozen=True):
    alone: bool = False  # only the author
    adds: Route = ()  # just before the author


TIERS = {0: Tier(alone=True), 1: Tier(), 2: Tier(adds=(_AUDITOR,))}
INSPECTION = 3  # the planner answers, and there is no task
NEVER_ALONE: tuple[TaskType, ...] = ("security", "ops")
SMALL_DIFF_LINES = 30
MAX_PHASES = 10


def authors(stages: Route) -> list[int]:
    return [index for index, stage in enumerate(stages) if stage.is_author]


def route(task_type: TaskType, tier: int, phases: Sequence[str] = ()) -> Route:
    gateway = GATEWAYS[task_type]
    [at] = authors(gateway)
    alone = TIERS[tier].alone and task_type not in NEVER_ALONE
    before, after = ((), ()) if alone else (gateway[:at], gateway[at + 1 :])
    work = [gateway[at], *(stage for checker in after for stage in (_gates_before(checker), checker))]
    in_phases = (
        replace(stage, phase=phase, last_phase=number >= len(phases))
        for number, phase in enumerate(phases or [""], 1)
        for stage in work
    )
    return (*dict.fromkeys(before + TIERS[tier].adds), *in_phases, Stage(LAND))


def _gates_before(checker: Stage) -> Stage:
    """The whole suite, coverage and the rest wait for a checker who may add what is missing."""
    return Stage(GATES, depth=Depth.QUICK if checker.access.changes else Depth.FULL)


def is_cut_short(stages: Route, task_type: TaskType) -> bool:
    """Whether the author works alone, though the gateway of this type has more roles."""
    return fewest_calls(stages) == 1 < len(GATEWAYS[task_type])


def apart_from_tests(files: Sequence[tuple[str, int]]) -> dict[str, int]:
    """Paths with their changed lines."""
    return {path: lines for path, lines in files if kind_of(path) is not Kind.TESTS}


def is_small(files: Sequence[tuple[str, int]]) -> bool:
    changed = apart_from_tests(files)
    return len(changed) <= 1 and sum(changed.values()) <= SMALL_DIFF_LINES


def phases_of(brief: str) -> list[str]:
    """The phases that an architect's brief names. Any past the limit are done with the last."""
    named = re.findall(r"(?im)^[-*#\d. \t]*(phase \d+)\b[*: \t]*(.*)$", brief)
    phases = list({name.lower(): f"{name}: {rest.strip('* ')}" for name, rest in reversed(named)}.values())
    phases.sort(key=lambda phase: int(phase.split()[1].rstrip(":")[:9]))
    return phases if len(phases) <= MAX_PHASES else [*phases[: MAX_PHASES - 1], "; ".join(phases[MAX_PHASES - 1 :])]


def fewest_calls(stages: Route) -> int:
    return sum(stage.name in ROLES for stage in stages)
