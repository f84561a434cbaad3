"""Where a sprint keeps its worktrees and its files, all outside the person's checkout."""

from pathlib import Path

from msgspec import Struct

from gatewright.domain.sprint import BRANCH_PREFIX
from gatewright.repo.branches import safe_name
from gatewright.repo.git import Repo


class Places(Struct, frozen=True):
    repo: Repo
    sprint: str

    @property
    def home(self) -> Path:
        return self.repo.work_dir / "sprints" / self.sprint

    @property
    def worktree(self) -> Path:
        """The sprint's own, where the person tries the result. No agent works there."""
        return self.home / "sprint"

    @property
    def records(self) -> Path:
        """Where the exports go once the worktree is gone."""
        return self.home / "records"

    @property
    def deploys(self) -> Path:
        """How each deploy ended, for a crash before the log holds that."""
        return self.repo.state_dir / "deploys" / self.sprint

    def opened(self, task: str) -> Path:
        return self.home / f"open-{safe_name(task)}"

    def hosted(self, name: str) -> Path:
        return self.home / f"host-{safe_name(name)}"

    def side_branch(self, name: str) -> str:
        return f"{BRANCH_PREFIX}{self.sprint}-{safe_name(name)}"

    @property
    def refs(self) -> str:
        """Holds unfinished work against `git gc`."""
        return f"refs/gatewright/{self.sprint}/"
