"""A warm runner for compiled languages: one build holds every mutant, and a file says which of them runs.

Each mutant is a copy of its function's body, at the start of that function, behind a test of the switch.
"""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from gatewright.languages import syntax
from gatewright.languages.runs import Selection, TestRun
from gatewright.languages.shared.running import NoResults
from gatewright.languages.syntax import Function, Splice
from gatewright.languages.warm import Limits, Patch, Plan, Unreached, on_disk
from gatewright.workspace.cache import stamp
from gatewright.workspace.project import Checkout

Place = tuple[str, int]  # a file and a line


@dataclass(frozen=True)
class Copy:
    number: int  # from 1
    function: Function
    body: str  # with the fault
    outside: tuple[Splice, ...]  # what else its file needs, such as an import


class SwitchedWorker(ABC):
    """A mutant that cannot be a copy, or whose copy does not compile, is left to a fresh build."""

    def __init__(self, checkout: Checkout, plan: Plan) -> None:
        self.checkout, self.plan = checkout, plan
        self.switch = checkout.scratch / "mutant"  # no variable, as a test may start its program without any
        copies = {patch: _copy(number, patch) for number, patch in enumerate(plan.patches, 1)}
        self._copies = {patch: copy for patch, copy in copies.items() if copy and self.can_copy(copy)}
        self._files: list[Patch] = []
        self._built_at, self._stamp = 0, list[tuple[str, int, int]]()

    @abstractmethod
    def can_copy(self, copy: Copy) -> bool: ...

    @abstractmethod
    def opening(self, function: Function) -> list[Splice]:
        """Code that reads the switch. What it puts at the start of the body comes before the copies."""

    @abstractmethod
    def branch(self, copy: Copy) -> str:
        """A statement that runs the copy and returns, if the switch says so."""

    @abstractmethod
    def build(self) -> list[Place] | None:
        """Compile what is on disk. None if that worked, or else where the errors are. May raise NoResults."""

    @abstractmethod
    def run_built(self, selection: Selection, limits: Limits) -> TestRun:
        """May raise NoResults."""

    def shared_programs(self) -> Sequence[str]:
        """What the last build made, if a fresh build in this checkout may write there too."""
        return ()

    def is_left_out(self, function: Function) -> bool:
        """Whether the build does not hold it at all."""
        return False

    def run(self, patches: Sequence[Patch], selection: Selection, limits: Limits) -> TestRun | None:
        patches = [each for each in patches if each.text.rstrip() != each.original.rstrip()]  # the files differ anyway
        if len(patches) > 1 or not all(patch in self._copies for patch in patches):
            return None
        if not self._built_at or self._stamp != stamp(*self.shared_programs()):
            self._build_what_compiles()
        if not self._copies or not all(patch in self._copies for patch in patches):
            return None
        copy = self._copies[patches[0]] if patches else None
        if copy and self.is_left_out(copy.function):
            return Unreached(tests=selection.tests)
        self.switch.write_text(str(copy.number if copy else 0))
        try:
            with self._switched():
                return self.run_built(selection, limits)
        except NoResults as failure:
            return TestRun(problem=failure.cause)

    def _build_what_compiles(self) -> None:
        self.switch.write_text("0")
        while self._copies:
            self._files, lines = self._written()
            self._built_at = time.time_ns()
            try:
                with self._switched():
                    errors = self.build()
            except NoResults:
                errors = []
            if errors is None:
                self._stamp = stamp(*self.shared_programs())
                return
            blamed = {
                patch for patch in lines if any(path == patch.path and line in lines[patch] for path, line in errors)
            }
            in_those_files = {patch for patch in lines if any(path == patch.path for path, _ in errors)}
            for patch in blamed or in_those_files or lines:
                del self._copies[patch]

    def _written(self) -> tuple[list[Patch], dict[Patch, range]]:
        """Each file with its copies, and the lines that each copy has there."""
        files, lines = [], {}
        for path, original in {patch.path: patch.original for patch in self._copies}.items():
            own = {patch: copy for patch, copy in self._copies.items() if patch.path == path}
            splices = {splice for copy in own.values() for splice in copy.outside}
            for function in {syntax.span(copy.function.node): copy.function for copy in own.values()}.values():
                copies = [copy for copy in own.values() if copy.function.node == function.node]
                start, opening = _body(function)[0] + 1, self.opening(function)
                first = "".join(code for at, _, code in opening if at == start)
                splices |= {splice for splice in opening if splice[0] != start}
                splices.add((start, start, first + "".join(f"\n{self.branch(copy)}" for copy in copies) + "\n"))
            files.append(file := Patch(path, original, tuple(splices)))
            text = file.text
            for patch, copy in own.items():
                line = text.count("\n", 0, text.index(branch := self.branch(copy))) + 1
                lines[patch] = range(line, line + branch.count("\n") + 1)
        return files, lines

    @contextmanager
    def _switched(self) -> Iterator[None]:
        """With the time of the build, so that a test that calls the compiler finds nothing new."""
        with on_disk(self.checkout, self._files):
            for file in self._files:
                os.utime(self.checkout.folder / file.path, ns=(self._built_at, self._built_at))
            yield


def limited(limits: Limits) -> list[str]:
    """What to put before a command."""
    return ["sh", "-c", f'ulimit -d {limits.memory // 1024} 2>/dev/null; exec "$@"', "sh"]


def _body(function: Function) -> tuple[int, int]:
    return syntax.span(function.body or function.node)


def _copy(number: int, patch: Patch) -> Copy | None:
    """Of the outermost function that the patch changes, if it only adds to the rest of the file."""
    source = syntax.parse(patch.path, patch.original.encode())
    for function in (each for each in (source.functions() if source else ()) if each.has_block):
        start, end = _body(function)
        if inside := [splice for splice in patch.splices if start < splice[0] and splice[1] < end]:
            outside = tuple(splice for splice in patch.splices if splice not in inside)
            body = syntax.spliced(patch.original[start:end], ((a - start, b - start, code) for a, b, code in inside))
            return Copy(number, function, body, outside) if all(a == b for a, b, _ in outside) else None
    return None
