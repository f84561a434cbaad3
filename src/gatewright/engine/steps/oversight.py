"""Keeps an agent's call inside its worktree where a sandbox can, and otherwise says what happened outside."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct, field

from gatewright.agents.presets import program_argv
from gatewright.agents.sandbox import sandbox_for, sandbox_mode
from gatewright.domain.sprint.events import Noted
from gatewright.domain.sprint.steps import Ask
from gatewright.domain.text import first_few, one_line
from gatewright.engine.steps.context import StepContext
from gatewright.repo import process
from gatewright.repo.git_calls import git
from gatewright.repo.sandbox import bubblewrap, walls
from gatewright.repo.sandbox.mounts import Access
from gatewright.repo.sandbox.walls import Sandbox
from gatewright.repo.snapshot import git_dir
from gatewright.repo.watching import Changes, watch_over
from gatewright.workspace.environment import copies_of
from gatewright.workspace.trees import Tree

_FILES_NAMED = 8
_GIT_SECONDS = 120
_told_of_no_sandbox: set[tuple[str, str]] = set()


class Oversight(Struct):
    step: Ask
    sandbox: Sandbox | None = None
    notes: list[Noted] = field(default_factory=list)
    complaint: str = ""  # why nothing of this call can be kept

    @property
    def who(self) -> str:
        return f"`{self.step.agent}` ({self.step.role}{self.step.task and f' of {self.step.task}'})"

    def remark(self, text: str) -> None:
        self.notes.append(Noted(f"The agent {self.who} {text}"))

    def warn(self, text: str) -> None:
        self.notes.append(Noted(text, is_warning=True))


@contextmanager
def overseen(context: StepContext, step: Ask, top: Path) -> Iterator[Oversight]:
    oversight, settings = Oversight(step), context.settings.agents[step.agent]
    if not (program_argv(settings) or step.changes):  # a model that is given no way to write
        yield oversight
        return
    blind = step.briefing.is_blind
    with sandbox_for(context.repo, top, step.agent, settings, context.settings.environment, blind=blind) as sandboxed:
        if sandboxed and blind:  # its git has no other line of history to switch to
            built = copies_of(Tree(context.repo, step.work.tree), [path for path, _ in step.work.files])
            oversight.sandbox = sandboxed[0].with_rules(Access.HIDDEN, built)
            yield oversight
            return
        if sandboxed:
            oversight.sandbox, own_git = sandboxed
            yield oversight
            _check_head(oversight, top, own_git)
            return
    told = (context.places.sprint, step.agent)
    if sandbox_mode(settings) == "auto" and told not in _told_of_no_sandbox and (error := bubblewrap.obstacle()):
        _told_of_no_sandbox.add(told)
        oversight.warn(f"the agent `{step.agent}` runs with no sandbox: {error.problem}")
    watch = watch_over(context.repo)
    before = watch.before()
    yield oversight
    for warning in _warnings(watch.since(before), oversight.who):
        oversight.warn(warning)
    if real_git := git_dir(top):
        _check_head(oversight, top, real_git)


def _warnings(changes: Changes, who: str) -> Iterator[str]:
    """The person may be at work too, so nobody is blamed and nothing is undone."""
    places = {
        "your checkout changed": [*(["its HEAD"] if changes.has_moved else []), *changes.files],
        "your git hooks changed": changes.hooks,
        "your git settings changed": changes.settings,
    }
    for what, names in places.items():
        if listed := ", ".join(one_line(name, 400) for name in first_few(names, _FILES_NAMED)):
            yield f"{what} while {who} ran with no sandbox: {listed}. Look at that if it was not you."


def _check_head(oversight: Oversight, top: Path, folder: Path) -> None:
    """Commits of its own are normal. On another line of history, the files would undo what has landed."""
    base, head = oversight.step.work.base, folder / "HEAD"
    if head.is_file() and head.stat().st_size == len(base) + 1 and head.read_bytes().strip() == base.encode():
        return

    def ask_git(*args: str) -> process.Outcome:
        env = process.inherited_environment()
        return walls.run(oversight.sandbox, ["git", *args], cwd=top, env=env, timeout=_GIT_SECONDS)

    branch = one_line(ask_git("symbolic-ref", "--quiet", "--short", "HEAD").stdout)
    if not ask_git("merge-base", "--is-ancestor", base, "HEAD").ok:
        place = f"the branch {branch}" if branch else "another commit"
        oversight.complaint = (
            f"it switched to {place}, which lacks the commit that it was given, so none of its changes can be used."
        )
    elif branch and not oversight.sandbox:
        oversight.remark(f"switched to the branch {branch}. Its files were taken, and that branch stays as it left it.")
    if branch and not oversight.sandbox:  # a branch that is checked out can be neither moved nor used by the person
        git(top, "update-ref", "--no-deref", "HEAD", base)
