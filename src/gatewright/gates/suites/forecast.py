"""A suite to plan with before the change's tests have run. Nothing that it says may judge."""

from msgspec.structs import replace

from gatewright.gates.suites.suite import Suite
from gatewright.languages.runs import TestRun


class Forecast(Suite):
    """It takes the base's run as it was kept, and knows of no test on the candidate."""

    def __init__(self, suite: Suite, base_run: TestRun) -> None:
        super().__init__(suite.project, suite.toolchain, suite._installers, suite._cache)
        self._base_run = base_run

    def base_run(self) -> TestRun:
        return self._base_run

    def candidate_run(self) -> TestRun:
        return replace(self._base_run, tests=())
