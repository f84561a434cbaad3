"""Which checkers a tree runs, and how."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, cached_property

from gatewright.languages.python.checkers import hooks, tasks
from gatewright.languages.python.checkers.pins import Pins, by_name, numbers
from gatewright.languages.python.checkers.tools import KINDS, Kind
from gatewright.languages.python.checkers.use import Use
from gatewright.languages.python.layout import Layout
from gatewright.languages.shared.calls import Call, covers
from gatewright.languages.shared.task_files import is_left_behind, task_files
from gatewright.workspace.trees import Tree

# With one of these, the command does not judge the code.
_NO_CHECK = re.compile(
    r"--(exit-zero|fix-only|version|help|watch|verifytypes|createstub|add-noqa|add-ignore|show-files|show-settings)"
)
_OTHER_COMMANDS = ("format", "clean", "version", "server", "rule", "config", "linter", "analyze")


class Plan:
    def __init__(self, tree: Tree, layout: Layout) -> None:
        self.tree, self._layout = tree, layout
        self.commands = cache(self._commands)

    def home_of(self, kind: Kind) -> str | None:
        """The folder that holds the tool's settings."""
        if kind.settings.is_configured(self.tree):
            return "."
        is_below = self._layout.home and kind.settings.is_configured(self._layout.at_home(self.tree))
        return self._layout.home.rstrip("/") if is_below else None

    def _commands(self, kind: Kind) -> list[Use]:
        """Its hooks, and its commands in the first file that has any, as CI mostly repeats those."""
        hooked = self._checks(kind, hooks.uses(self.tree, kind.name))
        files = (path for path in self._task_files if not (hooked and is_left_behind(self.tree, path)))
        found = (self._checks(kind, tasks.uses(self.tree, path, kind.name)) for path in files)
        return [*hooked, *next(filter(None, found), [])]

    def uses(self, kind: Kind) -> list[Use]:
        if found := self.commands(kind):
            return found
        if (home := self.home_of(kind)) is None:
            return []
        return self._checks(kind, hooks.uses(self.tree, kind.name, manual=True)) or [Use(Call(home, ()))]

    def requirements(self, kind: Kind, use: Use) -> dict[str, str]:
        """A use that names no version, or only a lowest one, takes that of another."""
        wanted = self._pins.requirements(kind.name, use)
        own = wanted[kind.name]
        other = by_name(line for each in self.uses(kind) for line in each.requirements).get(kind.name, own)
        is_open = own == kind.name or (
            "==" in other and not re.search("==|<|~", own) and numbers(other) >= numbers(own)
        )
        return wanted | {kind.name: other} if is_open else wanted

    def asks_for(self, kind: Kind) -> bool:
        """Whether the project installs the tool, where settings alone may be there for an editor."""
        is_hooked = any(use.requirements for use in self.uses(kind))
        return is_hooked or bool(self.commands(kind)) or kind.name in self.declared

    def passes_over(self, kind: Kind) -> bool:
        """Whether the project's commands run other checkers, and never this one."""
        return not self.commands(kind) and any(map(self.commands, KINDS))

    @property
    def declared(self) -> dict[str, str]:
        return self._pins.declared

    @cached_property
    def _pins(self) -> Pins:
        return Pins(self.tree, self._layout.at_home(self.tree))

    @cached_property
    def _task_files(self) -> list[str]:
        return task_files(self.tree)

    def _checks(self, kind: Kind, uses: Iterable[Use]) -> list[Use]:
        found: dict[object, Use] = {}
        for use in uses:
            folder, arguments = use.call
            if kind.command and arguments[:1] and arguments[0] in _OTHER_COMMANDS:
                continue
            if any(map(_NO_CHECK.fullmatch, arguments)) or not (place := self._within(folder)):
                continue
            call = Call(place, arguments[len(kind.command) :] if arguments[:1] == kind.command else arguments)
            found.setdefault((call, use.hook), replace(use, call=call))
        return list(found.values())

    def _within(self, folder: str) -> str | None:
        """The folder, if it is one of the project's or lies above them."""
        prefix = self.tree.repo.prefix
        if posixpath.normpath(prefix + folder) == posixpath.normpath(prefix):
            return "."
        return folder if not folder.strip("./") or any(covers(folder, path) for path in self.tree.paths) else None
