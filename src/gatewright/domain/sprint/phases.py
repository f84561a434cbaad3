"""The phases of a sprint, and the reasons for which it pauses."""

from enum import IntEnum, StrEnum

from gatewright.domain.errors import Exit


class Phase(IntEnum):
    ISOLATE = -1
    THINK = 0
    PLAN = 1
    BUILD = 2
    REVIEW = 3
    UAT = 4
    FEEDBACK = 5
    SHIP = 6
    LAND = 7
    CLEANUP = 8


class Pause(StrEnum):
    STOP_AT = "stop-at"
    REQUESTED = "requested"
    INTERRUPTED = "interrupted"
    BUDGET = "budget"
    UNAVAILABLE = "unavailable"  # a provider, a service or CI
    HOST = "host"
    QUESTIONS = "questions"
    CONFIRM = "confirm"
    ACCEPTANCE = "acceptance"
    PULL_REQUEST = "pull-request"
    STUCK = "stuck"
    REFUSED = "refused"  # by a review or by the gates
    ERROR = "error"

    @property
    def exit(self) -> Exit:
        if self in (Pause.STOP_AT, Pause.PULL_REQUEST):
            return Exit.OK
        return {"stuck": Exit.FAILED, "refused": Exit.FAILED, "error": Exit.USAGE}.get(self.value, Exit.WAITING)
