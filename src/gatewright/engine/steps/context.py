"""What every step works with."""

import os
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from gatewright.agents import prompting
from gatewright.agents.keys import secret_values
from gatewright.domain.pictures import one_by_one
from gatewright.domain.report import Change, Report
from gatewright.domain.settings.schema import Settings
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.gateways import apart_from_tests, is_small
from gatewright.domain.sprint.risks import Risk, is_prose, risk_in_file
from gatewright.domain.sprint.steps import Ask
from gatewright.engine.sprint.budget_meter import Meter
from gatewright.engine.sprint.places import Places
from gatewright.repo import commits, objects, pictures, refs
from gatewright.repo.git import Repo
from gatewright.repo.masking import redacted
from gatewright.repo.redaction import scrubbed, secrets_around
from gatewright.repo.worktrees import Pool
from gatewright.store.blobs import Blobs

if TYPE_CHECKING:
    from gatewright.languages.projects.listing import Projects


@dataclass
class StepContext:
    places: Places
    settings: Settings
    blobs: Blobs
    progress: Callable[[str, str], None] = lambda task, text: None
    on_output: Callable[[str, str], None] = lambda task, text: None
    should_stop: Callable[[], bool] = lambda: False
    waits: Callable[[str, str], None] = lambda task, text: None  # progress that even a plain view shows
    judge_elsewhere: Callable[[Change, str], Report] | None = None
    override_for: Callable[[str, Path], str | None] = prompting.override
    pool: Pool = field(init=False)
    meter: Meter = field(default_factory=Meter)
    _projects: "deque[Projects]" = field(init=False, default_factory=lambda: deque(maxlen=3))

    def __post_init__(self) -> None:
        self.pool = Pool(self.repo, self.places.home)

    @property
    def repo(self) -> Repo:
        return self.places.repo

    @cached_property
    def secrets(self) -> frozenset[str]:
        """Providers' keys, and what looks like a secret among the variables and the files that tests are given."""
        around = secrets_around(self.repo.project, self.settings.environment.copy)
        return frozenset(secret_values(self.settings.agents.values()) | around)

    def redact(self, text: str) -> str:
        return redacted(text, self.secrets).encode(errors="replace").decode()

    def redact_reply(self, step: Ask, text: str) -> str:
        """Whoever finds a key in the code is apt to quote it. A plan's values are the person's, and must stay whole."""
        from gatewright.gates.static.secrets.hiding import quoted_in

        return self.redact(text if step.briefing.request else redacted(text, quoted_in(text)))

    def judge(self, change: Change, task: str = "") -> Report:
        if self.judge_elsewhere:
            return self.judge_elsewhere(change, task)
        from gatewright.gates.runner import judge

        policy, threads = self.settings.policy, self.settings.limits.gates
        report = judge(self.repo, change, policy, progress=lambda text: self.progress(task, text), threads=threads)
        pictures.hold(self.repo, (each.hash for each in one_by_one(report.screenshots)))
        return scrubbed(report, self.secrets)

    def projects_at(self, commit: str) -> "Projects":
        """Remembered, as each turn of a task asks, and finding them takes long in a large repository."""
        from gatewright.languages.projects.listing import Projects

        for known in tuple(self._projects):
            if known.whole.base.id == self.repo.tree_of(commit) and known.whole.policy == self.settings.policy:
                return known
        self._projects.append(found := Projects.at(self.repo, self.settings.policy, commit))
        return found

    def in_project(self, path: str) -> str:
        """A path from the top of the repository, as seen from the project's folder."""
        return self.redact(os.path.relpath(f"/{path}", f"/{self.repo.prefix}"))

    def hold(self, commit: str) -> None:
        """Against `git gc`, until CLEANUP."""
        refs.point(self.repo, f"{self.places.refs}work/{commit}", commit)

    def save_work(self, task: str, base: str, tree: str, commit: str | None = None) -> e.Work:
        commit = commit or commits.draft(self.repo, tree, [base], f"Unverified work on {task}\n")
        self.hold(commit)
        changed = objects.changed_lines(self.repo, base, tree)
        files = tuple((self.in_project(path), lines) for path, lines in changed.items())
        one_file = [path for path in apart_from_tests(files) if not is_prose(path)] if is_small(files) else []
        risks = (self._risk_in(base, tree, path) for path in changed if self.in_project(path) in one_file)
        return e.Work(base, commit, tree, files, risk=next(risks, None))

    def _risk_in(self, base: str, tree: str, path: str) -> Risk | None:
        patch = self.repo.git("diff-tree", "-p", "--unified=500", base, tree, "--", f":(top,literal){path}")
        return risk_in_file(self.in_project(path), patch)
