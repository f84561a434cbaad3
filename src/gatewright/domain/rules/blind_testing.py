"""The blind tester's stage: its tests run on the real tree, and each that fails is mended, upheld or dropped."""

from collections.abc import Callable, Iterator

from gatewright.domain.replies.rulings import Fault
from gatewright.domain.rules import Events, Moves
from gatewright.domain.rules.queueing import ticks_of
from gatewright.domain.rules.task_results import set_back
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.blind import BLIND_TESTS, BlindTest, Dropped, Outcome
from gatewright.domain.sprint.board import State
from gatewright.domain.sprint.gateways import REVIEWER, Stage
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.steps import Ask, TryBlind
from gatewright.domain.sprint.task import Task
from gatewright.domain.text import one_line, shortened

_MESSAGE_LIMIT = 1500


def due(sprint: Sprint, task: Task, ask: Callable[[Stage], Ask]) -> Moves:
    blind = task.blind
    if task.has_untried_tests and not blind.is_writing:
        yield _trial(sprint, task)
    elif blind.is_writing or blind.mistakes:
        yield ask(task.stage)
    elif blind.disputed:
        yield ask(REVIEWER)
    elif dropped := _to_drop(task):
        yield _trial(sprint, task, dropped)
    elif blind.having(Outcome.FAILED):
        yield from _upheld(sprint, task)
    elif not blind.heard or task.to_renew:
        yield ask(task.stage)
    else:
        yield e.StagePassed(task.id)


def _trial(sprint: Sprint, task: Task, dropped: tuple[Dropped, ...] = ()) -> TryBlind:
    assert task.work
    return TryBlind(
        task=task.id,
        work=task.work,
        criteria=tuple(each.id for each in task.requirement.criteria),
        sound=tuple(task.blind.sound.values()),
        dropped=dropped,
        ticks=ticks_of(sprint, task),
    )


def _to_drop(task: Task) -> tuple[Dropped, ...]:
    """A case that stands keeps the wrong ones of its table or file until the code is mended."""
    standing = _standing(task, Fault.CODE, Fault.UNRULED, Fault.BOTH)
    return tuple(each for each in _wrong(task) if not any(test.goes_with(each.test) for test in standing))


def _wrong(task: Task) -> Iterator[Dropped]:
    blind, waivers = task.blind, {waiver.target: waiver for waiver in task.waivers}
    for test in blind.having(Outcome.FAILED):
        if test.waiver_id in waivers:
            yield Dropped(test, f"you ruled it out: {waivers[test.waiver_id].reason}")
        elif (ruling := blind.rulings[test.id]).fault is Fault.TEST:
            yield Dropped(test, f"the reviewer ruled it wrong: {ruling.reason}".rstrip(": "))
    for test in blind.having(Outcome.BROKEN):
        yield Dropped(test, "it does not load, or calls the interface wrongly")
    for test in blind.having(Outcome.UNRUN):
        yield Dropped(test, "the project's runner does not run it")
    for each in blind.refused:
        whole = BlindTest(each.file, each.file, Outcome.BROKEN)
        yield Dropped(whole, f"the gates refuse it: {one_line(each.said, 200)}")


def _standing(task: Task, *faults: Fault) -> list[BlindTest]:
    waived = {waiver.target for waiver in task.waivers}
    return [test for test in task.blind.ruled(*faults) if test.waiver_id not in waived]


def _upheld(sprint: Sprint, task: Task) -> Events:
    if undecided := _standing(task, Fault.BOTH):
        choice = (
            f"The criteria allow both the code's answer and a blind test's. For the code, run `gatewright task waive "
            f'{task.id} {undecided[0].waiver_id} --reason "why"`.\nFor the test, say what you want with `gatewright '
            f"task retry {task.id} --note`."
        )
        yield e.TaskMoved(task.id, State.BLOCKED, _with_failures(choice, task, undecided))
    else:
        lead = "These tests were written from the criteria alone. They fail, and they stand: mend the code."
        reason = _with_failures(lead, task, _standing(task, Fault.CODE, Fault.UNRULED))
        yield from set_back(sprint, task, BLIND_TESTS, reason, task.author_at)


def _with_failures(lead: str, task: Task, tests: list[BlindTest]) -> str:
    lines = [lead]
    for test in tests:
        tags = f" ({', '.join(test.criteria)})" if test.criteria else ""
        lines.append(f"- {test.id}{tags} {task.blind.rulings[test.id].reason}".rstrip())
        lines += [f"  | {line}" for line in shortened(test.message, _MESSAGE_LIMIT).splitlines()]
    return "\n".join(lines)
