"""A git tree, seen from the project's folder."""

import os
import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache

from gatewright.repo import commits, objects
from gatewright.repo.git import Repo
from gatewright.repo.git_calls import split_nul
from gatewright.repo.objects import FILE, SUBMODULE, SYMLINK, Entry

__all__ = ["FILE", "SUBMODULE", "SYMLINK", "Entry", "Tree"]


@lru_cache(maxsize=8)
def _of_project(repo: Repo, tree_id: str) -> Mapping[str, Entry]:
    return {
        path.removeprefix(repo.prefix): entry
        for path, entry in objects.entries(repo, tree_id).items()
        if path.startswith(repo.prefix) and entry.mode != SUBMODULE
    }


class Tree:
    """Paths are relative to the project's folder. `id` names the whole repository's tree."""

    def __init__(self, repo: Repo, tree_id: str) -> None:
        self.repo, self.id = repo, tree_id
        self.hidden: tuple[str, ...] = ()  # the folders of other projects inside this one, each with its slash
        self._outer: Tree | None = None

    def inside(self, root: str, hidden: tuple[str, ...] = ()) -> "Tree":
        """As the project in a subfolder sees it. `root` is "" or has its slash."""
        view = Tree(replace(self.repo, prefix=self.repo.prefix + root), self.id)
        view.hidden, view._outer = hidden, self.outer
        return view

    def at(self, tree_id: str) -> "Tree":
        """Another tree, seen in the same way."""
        other = Tree(self.outer.repo, tree_id)
        return other.inside(self.root, self.hidden) if self._outer else other

    @property
    def outer(self) -> "Tree":
        """With all the projects, from the folder that holds them."""
        return self._outer or self

    @property
    def root(self) -> str:
        return self.repo.prefix.removeprefix(self.outer.repo.prefix)

    @property
    def folders_above(self) -> list[str]:
        """Those of `around`, the nearest first."""
        return ["/".join([".."] * (depth + 1)) for depth in range(self.root.count("/"))]

    @cached_property
    def around(self) -> "Tree":
        """Only to read: with the other projects' files too, by paths that may start with `..`."""
        if not self._outer:
            return self
        view = self.inside("")
        view.entries = {self.path_to(path): entry for path, entry in self.outer.entries.items()}
        return view

    @cached_property
    def whole(self) -> "Tree":
        """From the top of the repository."""
        return Tree(replace(self.repo, prefix=""), self.id) if self.outer.repo.prefix else self.outer

    def is_below(self, path: str) -> bool:
        """Whether a file of `outer` lies in one of the folders above this project's."""
        folder = path[: path.rfind("/") + 1]
        return folder != self.root and self.root.startswith(folder)

    def path_to(self, path: str) -> str:
        """From this project's folder, to a file of `outer`."""
        shared, up = self.root, ""
        while not path.startswith(shared):
            shared, up = shared[: shared.rfind("/", 0, -1) + 1], f"{up}../"
        return up + path.removeprefix(shared)

    @cached_property
    def repository_entries(self) -> Mapping[str, Entry]:
        """Everything in the tree, by its path from the top of the repository."""
        return objects.entries(self.outer.repo, self.id)

    @cached_property
    def entries(self) -> Mapping[str, Entry]:
        if not self._outer:
            return _of_project(self.repo, self.id)
        root, hidden = self.root, tuple(self.root + each for each in self.hidden)
        own = (path for path in self.outer.entries if path.startswith(root) and not path.startswith(hidden))
        return {path.removeprefix(root): self.outer.entries[path] for path in own}

    @property
    def paths(self) -> list[str]:
        return list(self.entries)

    def __contains__(self, path: str) -> bool:
        return path in self.entries

    def folders_with(self, *names: str) -> list[str]:
        """Those that hold a file of one of these names. The top is the empty path."""
        likely = (posixpath.split(path) for path in self.entries if path.endswith(names))
        return list(dict.fromkeys(folder for folder, name in likely if name in names))

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        """The content of those of `paths` that exist."""
        return {path: objects.blob(self.outer.repo, self.entries[path].blob) for path in paths if path in self.entries}

    def read(self, path: str) -> bytes | None:
        return self.read_many([path]).get(path)

    def text(self, path: str) -> str:
        """The file's text; empty if it is not there."""
        return (self.read(path) or b"").decode("utf-8-sig", errors="replace")

    def files_with(self, *texts: str) -> list[str]:
        """The files that hold one of these texts, in any case."""
        search = ("grep", "-lzi", "--text", "--no-color", "-F", "-f", "-", self.id)
        said = self.repo.git(*search, stdin=os.fsencode("\n".join(texts)), check=False) if texts else ""
        start = f"{self.id}:{self.repo.prefix}"
        paths = (name.removeprefix(start) for name in split_nul(said))
        return [path for path in paths if path in self]

    def with_files(self, files: Mapping[str, bytes | Entry | None]) -> "Tree":
        """Another tree: this one with new contents, with entries of another tree, and with None deleting a file."""
        if not files:
            return self
        entries = {self.repo.prefix + path: self._stored(path, new) for path, new in files.items()}
        return self.at(commits.with_entries(self.outer.repo, self.id, entries))

    def taking(self, paths: Iterable[str], source: "Tree") -> "Tree":
        """Another tree: this one with `paths` as they are in `source`, or without those that `source` lacks."""
        wanted = {path: source.entries.get(path) for path in paths}
        return self.with_files({path: entry for path, entry in wanted.items() if entry != self.entries.get(path)})

    def _stored(self, path: str, content: bytes | Entry | None) -> Entry | None:
        if not isinstance(content, bytes):
            return content
        old = self.entries.get(path)
        return objects.stored(self.repo, content, old.mode if old and old.mode != SYMLINK else FILE)
