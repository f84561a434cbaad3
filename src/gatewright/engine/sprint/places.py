"""Where a sprint keeps its worktrees and its files, all outside the person's checkout."""

import os
from pathlib import Path

from msgspec import Struct

from gatewright.domain.branch_names import BRANCH_PREFIX
from gatewright.repo.branches import safe_name
from gatewright.repo.folders import persons_dir
from gatewright.repo.git import Repo

HANDED = "gatewright-handed"  # in git's own folder for a worktree of the person's: the commit that they were given


class Places(Struct, frozen=True):
    repo: Repo
    sprint: str

    @property
    def home(self) -> Path:
        return self.repo.work_dir / "sprints" / self.sprint

    @property
    def persons_home(self) -> Path:
        return persons_dir(self.repo) / "sprints" / self.sprint

    @property
    def kept(self) -> Path:
        """The person's files that git does not hold, once their worktree is gone. Only the person deletes them."""
        return persons_dir(self.repo) / "kept" / self.sprint

    def named(self, name: str) -> Path:
        """Where the worktree of this name belongs."""
        return (self.persons_home if name == "sprint" or name.startswith("open-") else self.home) / name

    @property
    def worktree(self) -> Path:
        """The sprint's own, where the person tries the result. No agent works there."""
        return self.named("sprint")

    def found_worktree(self) -> Path:
        """After a move or an upgrade it is still in its old place, until a command that writes brings it here."""
        if self.worktree.exists():
            return self.worktree
        links = (os.fsdecode(note.read_bytes()).strip() for note in self.repo.common_dir.glob("worktrees/*/gitdir"))
        old = (Path(link).parent for link in links if link.endswith(f"/sprints/{self.sprint}/sprint/.git"))
        return next(filter(Path.is_dir, old), self.worktree)

    @property
    def records(self) -> Path:
        """Where the exports go once the worktree is gone."""
        return self.home / "records"

    @property
    def deploys(self) -> Path:
        """How each deploy ended, for a crash before the log holds that."""
        return self.repo.state_dir / "deploys" / self.sprint

    def opened(self, task: str) -> Path:
        return self.named(f"open-{safe_name(task)}")

    def hosted(self, name: str) -> Path:
        return self.named(f"host-{safe_name(name)}")

    def side_branch(self, name: str) -> str:
        return f"{BRANCH_PREFIX}{self.sprint}-{safe_name(name)}"

    @property
    def refs(self) -> str:
        """Holds unfinished work against `git gc`."""
        return f"refs/gatewright/{self.sprint}/"
