"""Builds the tests once, with every mutant behind a switch."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from gatewright.languages.runs import Selection, TestRun
from gatewright.languages.rust import testing
from gatewright.languages.rust.cargo import Cargo
from gatewright.languages.rust.mutants import is_constant
from gatewright.languages.shared.switch import Copy, Place, SwitchedWorker, limited
from gatewright.languages.syntax import Function, Splice, field_text, span
from gatewright.languages.warm import Limits, Patch, Plan
from gatewright.workspace.cache import digest
from gatewright.workspace.environment import INSTALL_SECONDS

# The mark shows that the function was compiled.
_READ_SWITCH = """
#[used] static __MARK: [u8; {size}] = *b"{mark}";
fn __mutant() -> usize {{
    extern crate std as __std;
    static CHOSEN: __std::sync::atomic::AtomicUsize = __std::sync::atomic::AtomicUsize::new(!0);
    let mut chosen = CHOSEN.load(__std::sync::atomic::Ordering::Relaxed);
    if chosen == !0 {{
        chosen = __std::fs::read_to_string({switch}).unwrap().parse().unwrap();
        CHOSEN.store(chosen, __std::sync::atomic::Ordering::Relaxed);
    }}
    chosen
}}
"""
_MARK = re.compile(rb"<mutants [0-9a-f]+>")


class RustWorker(SwitchedWorker):
    def __init__(self, cargo: Cargo, plan: Plan, *, has_every_test: bool) -> None:
        super().__init__(cargo.checkout, plan)
        self._has_every_test = has_every_test
        self._cargo, self._marks = cargo, set[bytes]()
        # A flag of its own gives it files of its own, which a fresh build leaves alone.
        self._built = testing.Built(cargo, testing.compiling_with(cargo, [*testing.LENIENT, "--cfg=gatewright_switch"]))

    def run(self, patches: Sequence[Patch], selection: Selection, limits: Limits) -> TestRun | None:
        """A mutant that survives this build may yet fail with other features."""
        run = super().run(patches, selection, limits)
        has_survived = run and patches and not (run.problem or run.failures)
        return None if has_survived and not self._has_every_test else run

    def can_copy(self, copy: Copy) -> bool:
        """The compiler may run a `const fn`, and two copies of a closure have two types."""
        function = copy.function
        is_opaque = re.search(r"\bimpl\b", field_text(function.node, "return_type"))
        return bool(function.name) and not (is_constant(function) or is_opaque or re.match(r"\{\s*#!", copy.body))

    def opening(self, function: Function) -> list[Splice]:
        start = span(function.body or function.node)[0] + 1
        switch, mark = json.dumps(str(self.switch), ensure_ascii=False), _mark(function)
        code = re.sub(r"\n *", " ", _READ_SWITCH).format(switch=switch, mark=mark, size=len(mark))
        return [(start, start, code)]

    def branch(self, copy: Copy) -> str:
        return f"if __mutant() == {copy.number} {{ return {copy.body}; }}"

    def build(self) -> list[Place] | None:
        self._cargo.allow(INSTALL_SECONDS)
        self._built = testing.build(self._cargo, replace(self.plan.tests, stop_at_failure=True), self._built.env)
        self._marks = {mark for path in self._built.executables for mark in _MARK.findall(Path(path).read_bytes())}
        places = [place for error in self._built.errors for place in self._cargo.places(error)]
        return places if self._built.broken else None

    def shared_programs(self) -> list[str]:
        return sorted(self._built.executables)

    def run_built(self, selection: Selection, limits: Limits) -> TestRun:
        self._cargo.allow(limits.seconds)
        self._cargo.limits = limited(limits)
        return TestRun(tests=tuple(self._built.run(selection)))

    def is_left_out(self, function: Function) -> bool:
        """By a `cfg`, or as no `mod` line leads to its file. Of the examples, no program is left to look into."""
        return bool(self._built.programs) and _mark(function).encode() not in self._marks


def _mark(function: Function) -> str:
    return f"<mutants {digest(function.source.path, span(function.node))}>"
