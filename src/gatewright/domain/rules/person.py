"""What only a person may do. No reply of an agent leads here."""

from collections.abc import Collection

from gatewright.domain.errors import UsageError
from gatewright.domain.report import Waiver
from gatewright.domain.rules import Events
from gatewright.domain.rules.answers import WHOLE_BRANCH, Answer, check, ways_to_ship
from gatewright.domain.rules.fixes import fix_task, next_id
from gatewright.domain.spec import Requirement, Spec
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import holdups
from gatewright.domain.sprint.board import State, with_dependents
from gatewright.domain.sprint.gateways import BY_HAND, authors, route
from gatewright.domain.sprint.phases import Phase
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.sprint.task import Task
from gatewright.domain.text import suggestion


def find_task(sprint: Sprint, name: str) -> Task:
    found = sprint.tasks.get(name) or next((t for t in sprint.tasks.values() if t.id.lower() == name.lower()), None)
    if found is None:
        fix = suggestion(name.upper(), sprint.tasks) if sprint.tasks else "it has no tasks until it has a plan."
        raise UsageError(f"sprint {sprint.id} has no task `{name}`.", fix)
    return found


def find_subject(sprint: Sprint, name: str) -> Task | None:
    """None for the whole branch."""
    return None if name == WHOLE_BRANCH and name not in sprint.tasks else find_task(sprint, name)


def retry(sprint: Sprint, task: Task, note: str, agent: str | None) -> Events:
    check(sprint, Answer.RETRY, task)
    yield e.TaskReset(task.id, note, agent)
    yield from _free_dependents(sprint, task)


def skip(sprint: Sprint, task: Task, anyway: bool) -> Events:
    check(sprint, Answer.RELEASE if anyway else Answer.SKIP, task)
    if task.state is State.SKIPPED:
        yield e.TaskMoved(task.id, State.PENDING)
    yield e.TaskMoved(task.id, State.SKIPPED, "Skipped by you.", anyway=anyway)
    if anyway:
        yield from _free_dependents(sprint, task)


def skip_with_dependents(sprint: Sprint, task: Task) -> Events:
    check(sprint, Answer.DROP, task)
    waiting = holdups.waiting_for(sprint, task)
    yield from skip(sprint, task, anyway=False)
    for each in waiting:
        yield e.TaskMoved(each.id, State.SKIPPED, f"Skipped by you, together with {task.id}.")


def waive(sprint: Sprint, name: str, ids: Collection[str], reason: str, *, every: bool = False) -> Events:
    """The findings with these ids, or every one. A single one need not be named."""
    task = find_subject(sprint, name)
    check(sprint, Answer.WAIVE, task)
    found = {each.id: each for each in holdups.waivable(sprint, task)}
    if not found.keys() >= set(ids) or not (ids or every or len(found) == 1):
        listed = "".join(f"\n    {each.id}  {each.message}" for each in found.values())
        owner = task.id if task else "the whole branch"
        raise UsageError(f"name the findings of {owner} that may stand.", f"give --all, or use one of:{listed}")
    waivers = tuple(Waiver(each.id, reason, about=each.message) for each in found.values() if not ids or each.id in ids)
    yield e.Waived(task.id if task else "", waivers)
    if not (task and task.work):
        return
    if task.handed_in:
        yield from _hand_in(task, task.work, task.by_hand)
    else:  # its coder gave up on it, and must still finish
        yield e.TaskMoved(task.id, State.PENDING)
        yield e.TaskRouted(task.id, task.route, task.author_at, task.work)
    yield from _free_dependents(sprint, task)


def submit(sprint: Sprint, task: Task, work: e.Work) -> Events:
    check(sprint, Answer.OPEN, task)
    yield from _hand_in(task, work, by_hand=True)
    yield from _free_dependents(sprint, task)


def rollback(sprint: Sprint, task: Task) -> Events:
    check(sprint, Answer.ROLLBACK, task)
    yield from _take_off_the_branch(sprint, with_dependents([task.id], (t.requirement for t in sprint.tasks.values())))
    yield e.PhaseEntered(min(sprint.phase, Phase.BUILD))


def reply(sprint: Sprint, text: str) -> Events:
    check(sprint, Answer.REPLY)
    yield e.QuestionsAnswered(text)


def change_spec(sprint: Sprint, spec: Spec, files: tuple[str, ...] = ()) -> Events:
    """Unchanged tasks stay. A changed one is done again on top of the branch, and a removed one leaves it."""
    check(sprint, Answer.RESPEC)
    spec = spec.continuing(sprint.spec, [task.id for task in sprint.completed()]) if sprint.spec else spec
    new = {each.id: each for each in spec.requirements}
    old = {name: task for name, task in sprint.tasks.items() if task.origin == "spec"}
    yield from _take_off_the_branch(sprint, old.keys() - new.keys())
    changed = [name for name in old if name in new and _substance(old[name].requirement) != _substance(new[name])]
    waiting = with_dependents(changed, spec.requirements)
    for name, task in ((name, sprint.tasks[name]) for name in old if name in new):
        if name in changed or (task.active and (name in waiting or task.requirement != new[name])):
            own_tests = _tests_written_for(task)
            yield e.TaskReset(task.id)
            yield e.Waived(name, test_changes=own_tests)
    yield e.SpecSet(spec, files=files)


def take_edits(sprint: Sprint, work: e.Work, merges: str | None) -> Events:
    if pending := sprint.pending_edit():
        yield from _hand_in(pending, work, by_hand=True)
        return
    requirement = Requirement(next_id(sprint, "EDIT"), "Edits made by hand in the sprint's worktree")
    yield e.TaskAdded(requirement, "edit", merges)
    yield e.TaskRouted(requirement.id, BY_HAND, 1, work, by_hand=True)


def check_may_accept(sprint: Sprint, how: e.Shipping | None) -> None:
    check(sprint, Answer.ACCEPT)
    if how and how not in ways_to_ship(sprint):
        if sprint.pull_request:
            raise UsageError("it has a pull request.", "merge or close that, or stop following it with `--ship keep`.")
        raise UsageError("this sprint did not start from a local branch.", "use `--ship keep`, and merge it yourself.")


def accept(sprint: Sprint, how: e.Shipping | None) -> Events:
    """The acceptance is of the tree that the person has before them, their own edits included."""
    edit = sprint.pending_edit()
    tree = edit.work.tree if edit and edit.work else sprint.built_tree
    yield e.Accepted(tree, how or ways_to_ship(sprint)[0])


def reject(sprint: Sprint, why: str) -> Events:
    check(sprint, Answer.REJECT)
    moved = f"{sprint.start.target} has moved, and is merged into your folder."
    details = f"{moved} {clash.reason}\n{clash.to_redo}" if (clash := sprint.clash) else ""
    yield fix_task(sprint, why, "person", details=details, clash=clash)


def _hand_in(task: Task, work: e.Work, by_hand: bool) -> Events:
    """Send finished work through every step that follows its coder."""
    stages = task.route or route(task.requirement.type, task.requirement.tier)
    cursor = task.author_at if stages == task.route and not by_hand else authors(stages)[-1]
    yield e.TaskMoved(task.id, State.PENDING)
    yield e.TaskRouted(task.id, stages, cursor + 1, work, by_hand)


def _take_off_the_branch(sprint: Sprint, names: Collection[str]) -> Events:
    """Tasks that landed later and stay go through the gates again, on the branch as it now is."""
    landed = [landing.requirement.id for landing in sprint.landings]
    first = next((index for index, name in enumerate(landed) if name in names), len(landed))
    later = set(landed[first:]).difference(names)
    # One that landed twice cannot be put back as one commit.
    names = {*names, *(name for name in later if landed[first:].count(name) > 1)}
    if first < len(landed):
        yield e.Noted(f"Before the rollback, the branch was at {sprint.head.commit[:12]}.")
        yield e.Rewound(first)
    for task in list(sprint.tasks.values()):
        waits = task.active and any(each in later for each in task.requirement.depends_on)
        if task.id in names:
            yield e.TaskReset(task.id)
            if task.origin == "edit":  # nobody else can make it again
                yield e.TaskMoved(task.id, State.SKIPPED, "Rolled back by you.")
        elif waits or (task.id in later and task.state is State.COMPLETED):
            yield e.TaskMoved(task.id, State.PENDING)


def _free_dependents(sprint: Sprint, task: Task) -> Events:
    for name in sorted(with_dependents([task.id], (each.requirement for each in sprint.tasks.values()))):
        if sprint.tasks[name].by_dependency:
            yield e.TaskMoved(name, State.PENDING)


def _substance(requirement: Requirement) -> object:
    return requirement.description, requirement.criteria, requirement.type


def _tests_written_for(task: Task) -> tuple[Waiver, ...]:
    proofs = task.report.proofs if task.report and task.commit else ()
    tests = dict.fromkeys(test for proof in proofs for test in proof.tests)
    return tuple(Waiver(test, f"it proved {task.id} as that read before", by="spec") for test in tests)
