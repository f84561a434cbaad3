"""The tests that a task's tester wrote without seeing the code, and what has come of each."""

import re
from collections.abc import Iterable
from enum import StrEnum, auto
from typing import Literal

from msgspec import Struct, field

from gatewright.domain.replies.rulings import Fault, Ruling
from gatewright.domain.report import Finding

BLIND_TESTS = "blind tests"  # who sets a task back


class Outcome(StrEnum):
    PASSED = auto()
    FAILED = auto()
    BROKEN = auto()  # it does not load, or calls the interface wrongly
    UNRUN = "not run"  # a whole file, which the runner does not collect or only skips


class BlindTest(Struct, frozen=True, omit_defaults=True):
    id: str
    file: str
    outcome: Outcome
    criteria: tuple[str, ...] = ()
    message: str = ""
    written_as: str = ""  # the definition that makes it, with its other cases; empty if only the file is known

    @property
    def waiver_id(self) -> str:
        return Finding(rule="blind-test", message="", file=self.file, subject=self.id).id

    @property
    def gist(self) -> str:
        """Its failure without the stack."""
        error = re.search(r"(?m)^E +(.*)|^\S*Error\b.*", self.message)
        return f"{self.id} fails. {error[1] or error[0] if error else self.message}"

    def goes_with(self, other: "BlindTest") -> bool:
        """Whether taking `other` out of its file takes this one out too."""
        return self.file == other.file and other.written_as in ("", self.written_as)


class Dropped(Struct, frozen=True):
    test: BlindTest
    reason: str


class Mistake(Struct, frozen=True):
    """Of the tester's, in one of its files."""

    file: str
    said: str
    kind: Literal["run", "gates"]


class Blind(Struct):
    heard: bool = False  # the tester has had its turn at this work
    is_writing: bool = False  # its last call brought no usable reply
    exposure: str = ""  # why it could have seen the code
    tried: str = ""  # the tree on which `tests` ran
    tests: tuple[BlindTest, ...] = ()
    sound: dict[str, BlindTest] = field(default_factory=dict)  # each has passed or stood, so it must go on running
    refused: tuple[Mistake, ...] = ()  # by the gates
    told: set[str] = field(default_factory=set)  # the kinds of mistake that the tester has heard of in this turn
    rulings: dict[str, Ruling] = field(default_factory=dict)
    caught: set[str] = field(default_factory=set)  # the tests that have stood against the code
    renewed: set[str] = field(default_factory=set)  # the criteria that have had their fresh cases
    dropped: list[Dropped] = field(default_factory=list)

    def having(self, *outcomes: Outcome) -> list[BlindTest]:
        return [test for test in self.tests if test.outcome in outcomes]

    def ruled(self, *faults: Fault) -> list[BlindTest]:
        failed = self.having(Outcome.FAILED)
        return [test for test in failed if test.id in self.rulings and self.rulings[test.id].fault in faults]

    @property
    def disputed(self) -> list[BlindTest]:
        return [test for test in self.having(Outcome.FAILED) if test.id not in self.rulings]

    @property
    def mistakes(self) -> list[Mistake]:
        """Those that the tester has yet to hear of."""
        useless = self.having(Outcome.BROKEN, Outcome.UNRUN)
        broken = (Mistake(test.file, f"{test.id}\n{test.message}", "run") for test in useless)
        return [each for each in (*broken, *self.refused) if each.kind not in self.told]

    def to_renew(self, criteria: Iterable[str]) -> tuple[str, ...]:
        """Of these criteria, those whose test passes only since a fix. A test with no tag speaks for all."""
        mended = [test for test in self.having(Outcome.PASSED) if test.id in self.caught]
        due = (name for name in criteria if name not in self.renewed)
        return tuple(name for name in due if any(name in test.criteria or not test.criteria for test in mended))
