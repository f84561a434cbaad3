"""What every step works with."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import msgspec

from gatewright.agents.keys import redacted, secret_values
from gatewright.domain import events as e
from gatewright.domain.report import Change, Report
from gatewright.domain.settings import Settings
from gatewright.engine.places import Places
from gatewright.repo import commits, refs
from gatewright.repo.git import Repo
from gatewright.repo.worktrees import Pool
from gatewright.store.blobs import Blobs

_SECRET_SETTING = re.compile(
    r"(?im)^(?:export )?\w*(?:KEY|KEY_BASE|TOKEN|SECRET|PASSWORD)=['\"]?([^\s'\"/][^\s'\"]{11,})"
)
_PASSWORD_IN_URL = re.compile(r"://[^\s:/@]*:([^\s@/]{12,})@")
_COPIED_FILE_LIMIT = 2**20


@dataclass
class Workshop:
    places: Places
    settings: Settings
    blobs: Blobs
    progress: Callable[[str, str], None] = lambda task, text: None
    on_output: Callable[[str, str], None] = lambda task, text: None
    should_stop: Callable[[], bool] = lambda: False
    pool: Pool = field(init=False)

    def __post_init__(self) -> None:
        self.pool = Pool(self.repo, self.places.home)

    @property
    def repo(self) -> Repo:
        return self.places.repo

    @cached_property
    def _secrets(self) -> set[str]:
        """Providers' keys, and what looks like a secret among the variables and the files that tests are given."""
        copied = (self.repo.project / name for name in self.settings.environment.copy)
        small = (path for path in copied if path.is_file() and path.stat().st_size < _COPIED_FILE_LIMIT)
        variables = (f"{name}={value}" for name, value in os.environ.items())
        text = "\n".join([*variables, *(path.read_text(errors="replace") for path in small)])
        found = _SECRET_SETTING.findall(text) + _PASSWORD_IN_URL.findall(text)
        return secret_values(self.settings.agents.values()) | set(found)

    def redact(self, text: str) -> str:
        return redacted(text, self._secrets).encode(errors="replace").decode()

    def without_secrets(self, report: Report) -> Report:
        def clean(value: object) -> object:
            if isinstance(value, dict):
                return {key: clean(item) for key, item in value.items()}
            if isinstance(value, list | tuple):
                return [clean(item) for item in value]
            return self.redact(value) if isinstance(value, str) else value

        return msgspec.convert(clean(msgspec.to_builtins(report)), Report)

    def judge(self, change: Change, task: str = "") -> Report:
        from gatewright.gates.runner import judge

        report = judge(self.repo, change, self.settings.policy, progress=lambda text: self.progress(task, text))
        return self.without_secrets(report)

    def in_project(self, path: str) -> str:
        """A path from the top of the repository, as seen from the project's folder."""
        return self.redact(os.path.relpath(f"/{path}", f"/{self.repo.prefix}"))

    def hold(self, commit: str) -> None:
        """Against `git gc`, until CLEANUP."""
        refs.point(self.repo, f"{self.places.refs}work/{commit}", commit)

    def save_work(self, task: str, base: str, tree: str, commit: str | None = None) -> e.Work:
        commit = commit or commits.commit(self.repo, tree, [base], f"Unverified work on {task}\n", draft=True)
        self.hold(commit)
        changed = commits.changed_lines(self.repo, base, tree)
        return e.Work(base, commit, tree, tuple((self.in_project(path), lines) for path, lines in changed.items()))
