"""How the project itself calls cargo, in CI, a Makefile or a script. Nothing is run."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from gatewright.languages.rust import manifests
from gatewright.languages.shared.calls import calls
from gatewright.languages.shared.task_files import HOOK_FILES, task_files
from gatewright.workspace.trees import Tree

TESTING = ("test", "nextest", "llvm-cov")
_STEP = re.compile(r"(?m)^[ \t]*(?:- +)?(?:(?:run|script|entry|cmd): +)?@?(?:[\"'](cargo .*)[\"']$)?")
_ACTION = re.compile(r"command: +(\w+)\s+(?:args: +[\"']?([^\"'\n]*))?")  # of actions-rs/cargo
# The package may not compile without the features that only CI knows.
_HALF_KNOWN = re.compile(r"(?m)^(?=.* test )(?=.*--no-default-features).*\$.*")
_UNLOCKS_NIGHTLY = re.compile(rb'#!\[cfg_attr\(\s*(?:all\([^)]*?)?feature\s*=\s*"([^"]+)"[^\]]*?\bfeature\(')
_SOUNDS_UNSTABLE = re.compile(r"nightly|unstable|^rustc-dep-of-std$")


class Habits:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @cached_property
    def _texts(self) -> list[str]:
        """A crate in a folder has its CI at the top of the repository."""
        trees = {tree.repo.prefix: tree for tree in (self.tree, self.tree.whole)}.values()
        return [tree.text(path) for tree in trees for path in (*task_files(tree), *HOOK_FILES)]

    def calls(self, *commands: str) -> Iterator[Sequence[str]]:
        """The arguments of each, unless it asks for a nightly compiler or another platform."""
        for text in (text for text in self._texts if "cargo" in text):
            script = _HALF_KNOWN.sub("", _STEP.sub(r"\1", _ACTION.sub(r"\ncargo \1 \2", text)))
            for _, arguments in calls(re.sub(r"\$\{\{.*?\}\}", "$UNKNOWN", script), "cargo"):
                command = next((word for word in arguments if not word.startswith(("+", "-"))), "")
                if command in commands and not any(re.match(r"\+nightly|-Z|--target(=|$)", each) for each in arguments):
                    yield arguments

    def mentions(self, pattern: str) -> bool:
        return any(re.search(rf"(?m)^[^#\n]*{pattern}", text) for text in self._texts)

    @cached_property
    def tested_features(self) -> list[str]:
        return self.features(*TESTING)

    def features(self, *commands: str) -> list[str]:
        """The most that one such call turns on. Those of several calls may not go together."""
        with_default = (arguments for arguments in self.calls(*commands) if "--no-default-features" not in arguments)
        return max(map(self.features_of, with_default), key=len, default=[])

    def features_of(self, arguments: Sequence[str]) -> list[str]:
        spelled = [part for word in arguments for part in word.split("=", 1)]
        given = (value for option, value in pairwise(spelled) if option in ("--features", "-F"))
        named = {name.rpartition("/")[2] for value in given for name in re.split(r"[ ,]+", value)}
        return [name for name in self.stable_features if name in named or "--all-features" in arguments]

    @cached_property
    def stable_features(self) -> list[str]:
        """Those that need no nightly compiler."""
        tree, manifest = self.tree, manifests.manifest_in(self.tree)
        roots = tree.read_many(path for path in tree.paths if path.endswith(("lib.rs", "main.rs"))).values()
        offered = [name for name in manifests.features(manifest) if name != "default"]
        nightly = {name.decode() for content in roots for name in _UNLOCKS_NIGHTLY.findall(content)}
        nightly |= set(filter(_SOUNDS_UNSTABLE.search, offered))
        return [name for name in offered if nightly.isdisjoint(manifests.turned_on(manifest, [name]))]
