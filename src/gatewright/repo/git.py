"""The person's repository, and the project in it."""

import os
from dataclasses import dataclass
from pathlib import Path

from gatewright.domain.errors import UsageError
from gatewright.domain.text import too_large
from gatewright.repo import objects
from gatewright.repo.git_calls import NEWER_GIT, GitError, Location, git


@dataclass(frozen=True)
class Repo(Location):
    prefix: str  # the project's folder inside the repository: "" or "some/folder/"

    @classmethod
    def find(cls, folder: Path) -> "Repo":
        """The repository around `folder`, with `folder` as the project."""
        asked = ("--show-toplevel", "--git-common-dir", "--show-prefix")
        try:
            top, common_dir, prefix = git(folder, "rev-parse", "--path-format=absolute", *asked).split("\n")
        except GitError as error:
            raise UsageError(
                f"{folder} is not inside a git work tree ({error.said}).",
                "go to your project's folder, or run `git init` and make a first commit.",
            ) from None
        except ValueError:  # it prints back an option that it does not know
            raise UsageError("git is too old, or the repository's path holds a line break.", NEWER_GIT) from None
        return cls(Path(top), Path(common_dir), prefix)

    @property
    def project(self) -> Path:
        return self.top / self.prefix

    @property
    def state_dir(self) -> Path:
        """The log and cached results. Git never tracks or cleans it."""
        return self.common_dir / "gatewright"

    @property
    def object_folders(self) -> list[Path]:
        """All that another repository must borrow from, to read what this one can."""
        return [self.common_dir / "objects", *filter(None, [self.scratch])]

    def resolve(self, ref: str, kind: str = "commit") -> str | None:
        return objects.resolve(self, ref, kind)

    def tree_of(self, revision: str) -> str:
        return objects.tree_of(self, revision)

    def commit_named(self, ref: str) -> str:
        """For a name that the person has given."""
        if commit := self.resolve(ref):
            return commit
        if ref == "HEAD":
            raise UsageError("this repository has no commit yet.", "make one: `git commit --allow-empty -m Start`.")
        fix = "name a branch, a tag or a commit. In a shallow clone, fetch it first."
        raise UsageError(f"`{ref}` names no commit.", fix)

    def current_branch(self) -> str | None:
        return self.git("branch", "--show-current") or None

    def read(self, tree: str, path: str, limit: int | None = None) -> bytes | None:
        """A file of the project as it is in `tree`, or None if it is not there."""
        entry = objects.entries(self, self.tree_of(tree)).get(os.path.normpath(self.prefix + path))
        if not entry or entry.mode == objects.SUBMODULE:
            return None
        if limit is not None and objects.size(self, entry.blob) > limit:
            raise too_large(path, limit)
        return objects.blob(self, entry.blob)

    def files(self, tree: str) -> list[str]:
        """The project's files in `tree`, relative to its folder."""
        listing = objects.entries(self, self.tree_of(tree))
        return [path.removeprefix(self.prefix) for path in listing if path.startswith(self.prefix)]
