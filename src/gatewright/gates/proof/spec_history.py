"""The specs that a commit holds."""

import posixpath
import re
from contextlib import suppress
from functools import cache, partial

from gatewright.domain.errors import UsageError
from gatewright.domain.spec import Spec
from gatewright.repo import objects
from gatewright.repo.git import Repo
from gatewright.repo.git_calls import call_git, split_nul
from gatewright.specs.source import SIZE_LIMIT

_TASKS = re.compile(r"(^|/)[^/]*tasks[^/]*\.md$", re.IGNORECASE)
_SIGNS = r"acceptance[_-]?criteria|userStories|testStrategy|^ *-? *id: *.?REQ"
_SEARCHED = ("*.yaml", "*.yml", "*.json", "*.md")


class Specs:
    """Paths start at the top of the repository. `named` is read whatever it is called."""

    def __init__(self, repo: Repo, named: str) -> None:
        self._repo, self._named = Repo(repo.top, repo.common_dir, ""), named
        self._known: dict[object, Spec | None] = {}
        self.at = cache(self._all_at)

    def _all_at(self, revision: str) -> list[Spec]:
        tree = self._repo.tree_of(revision)
        search = ("grep", "-lziE", "--no-color", _SIGNS, tree, "--", *_SEARCHED)
        found = split_nul(call_git(self._repo.top, *search, check=False).stdout.decode(errors="surrogateescape"))
        entries = objects.entries(self._repo, tree)
        paths = {self._named, *(name.removeprefix(f"{tree}:") for name in found), *filter(_TASKS.search, entries)}
        specs = (self.one(tree, path) for path in sorted(paths))
        return list({spec.files[0]: spec for spec in specs if spec}.values())

    def one(self, revision: str, path: str) -> Spec | None:
        from gatewright.specs.reader import read_spec_in

        tree = self._repo.tree_of(revision)
        if not (blob := objects.at_path(self._repo, tree, path)):
            return None
        # A spec is read from its own folder, which few commits touch.
        folder = posixpath.dirname(path)
        key = path, blob, path.lower().endswith(".md") and objects.at_path(self._repo, tree, folder, "tree")
        if key not in self._known:
            self._known[key] = None
            with suppress(UsageError):
                read = partial(self._repo.read, tree, limit=SIZE_LIMIT)
                self._known[key] = read_spec_in(read, objects.entries(self._repo, tree), path)
        return self._known[key]
