"""Gives an idle core the work of the next stage, which is dropped if this stage fails."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property

from gatewright.domain.report import GateResult
from gatewright.domain.settings.gate_table import Gate, Stage
from gatewright.gates.context import GateContext
from gatewright.gates.suites.overlap import may_be_cut_short
from gatewright.workspace.side_by_side import free_cores, started_early

Jobs = dict[Gate, Callable[[], GateResult]]


class EarlyStarts(ExitStack):
    def __init__(self, context: GateContext) -> None:
        super().__init__()
        self._context, self._suites = context, [suite for part in context.parts for suite in part.suites]
        self._started: Jobs = {}

    def start(self, next_stage: Jobs) -> None:
        for gate, job in next_stage.items() if self._is_worth_it else ():
            if gate.early:
                self._started[gate] = self._begun(job)
            elif gate.name == "integrity":
                self.enter_context(started_early(self._run_old_tests))

    def jobs_of(self, stage: Stage) -> Jobs:
        """Each finishes what was started for its gate."""
        return {gate: job for gate, job in self._started.items() if gate.stage is stage}

    def _begun(self, job: Callable[[], GateResult]) -> Callable[[], GateResult]:
        """Whether it is safe takes a search of the whole tree, so the idle core finds that out too."""
        finish = self.enter_context(started_early(lambda: job() if self._is_safe else None))
        return lambda: finish() or job()

    def _run_old_tests(self) -> None:
        from gatewright.gates.integrity.experiments.old_tests import run_ahead

        for part in self._context.parts:
            run_ahead(part)

    @cached_property
    def _is_worth_it(self) -> bool:
        return free_cores() > 0 and not all(suite.unaffected for suite in self._suites)

    @cached_property
    def _is_safe(self) -> bool:
        return all(may_be_cut_short(suite.project, suite.toolchain) for suite in self._suites)
