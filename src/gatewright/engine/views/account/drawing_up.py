"""Works the account out from the log and from git. It changes nothing, and needs no lock."""

from collections.abc import Iterable, Iterator

from gatewright.domain.errors import UsageError
from gatewright.domain.report import Waiver
from gatewright.domain.sprint import showing
from gatewright.domain.sprint.state import Sprint
from gatewright.engine.check.formats import wording
from gatewright.engine.sprint.manual_edits import waiting_edit
from gatewright.engine.sprint.places import Places
from gatewright.engine.steps.context import StepContext
from gatewright.engine.views import phrases, review
from gatewright.engine.views.account import decisions, excuses
from gatewright.engine.views.account.criteria import criteria
from gatewright.engine.views.account.model import Account, Edits, File, OldTest
from gatewright.engine.views.account.old_tests import rewritten
from gatewright.gates.context import names_test
from gatewright.gates.static.secrets import hiding
from gatewright.repo.file_changes import FileChange, changed_files
from gatewright.store.blobs import Blobs


def account_of(places: Places, sprint: Sprint) -> Account:
    context, whole = StepContext(places, sprint.settings, Blobs(places.repo.state_dir)), sprint.whole_report
    warnings = list(dict.fromkeys(excuses.warnings(sprint)))
    files: tuple[FileChange, ...] = ()
    edits: list[Edits] = []
    try:
        files = tuple(changed_files(places.repo, sprint.base, sprint.head.tree))
        edits.extend(_edits(context, sprint))
    except UsageError as error:  # git has pruned a discarded sprint, or there are edits in two places
        warnings.append(f"The files cannot all be shown: {error}")
    old_tests = dict(_old_tests(context, sprint, files))
    behaviour = tuple(dict.fromkeys(each for report in sprint.landed_reports() for each in report.behaviour))
    proven, (concerns, settled) = tuple(criteria(sprint)), decisions.noted(sprint)
    return Account(
        title=phrases.title(sprint),
        base=sprint.base,
        commit=sprint.head.commit,
        verdict=wording.shown_verdict(whole) if whole else "",
        gates=wording.conclusion(whole) if whole else "The whole branch has not been judged.",
        reviews=tuple(map(review.title, review.results(sprint))),
        concerns=concerns,
        decisions=tuple(decisions.decisions(sprint, behaviour, proven, edits)),
        behaviour=tuple(sorted(behaviour, key=lambda each: each.intended)),
        screenshots=showing.screenshots(sprint),
        pictures=tuple(each for task in sprint.completed() for each in showing.named_by_roles(task)),
        old_tests=tuple(old_tests),
        criteria=proven,
        excuses=tuple(excuses.excuses(sprint, set(filter(None, old_tests.values())))),
        settled=settled,
        warnings=tuple(warnings),
        files=_listed(files),
        edits=tuple(edits),
        learnings=tuple(str(each) for each in sprint.learnings() if each.permanent),
    )


def _old_tests(
    context: StepContext, sprint: Sprint, files: tuple[FileChange, ...]
) -> Iterator[tuple[OldTest, Waiver | None]]:
    allowed = [waiver for landing in sprint.landings for waiver in landing.test_changes]
    places = {place for task in sprint.completed() if task.report for place in task.report.secret_places}
    for test, before, after in rewritten(context.repo, files, frozenset(hiding.reported(context.repo, places))):
        leave = next((each for each in allowed if names_test(each.target, test)), None)
        said = wording.excuse(leave) if leave else ""
        yield OldTest(test=test, before=context.redact(before), after=context.redact(after), allowed=said), leave


def _edits(context: StepContext, sprint: Sprint) -> Iterator[Edits]:
    by_hand = (task for task in (*sprint.completed(), sprint.pending_edit()) if task and task.by_hand)
    found = [(task.id, task.work.base, task.work.tree, bool(task.commit)) for task in by_hand if task.work]
    if edit := waiting_edit(context, sprint):
        found.append(("", edit.base, edit.tree, False))
    for task, base, tree, has_landed in found:
        files = _listed(changed_files(context.repo, base, tree))
        yield Edits(task=task, has_landed=has_landed, base=base, tree=tree, files=files)


def _listed(files: Iterable[FileChange]) -> tuple[File, ...]:
    return tuple(File(each.path, each.kind, each.added, each.removed) for each in files)
