"""Runs the chosen tests of a module's packages."""

import time
from collections.abc import Callable

from gatewright.languages.go import events
from gatewright.languages.go.packages import Package, run_go
from gatewright.languages.runs import Selection, TestCase, has_failed
from gatewright.languages.shared.running import agreeing_with_exit
from gatewright.workspace.project import Checkout

ACROSS_PACKAGES = "-coverpkg=./..."
Start = Callable[[list[Package], list[str]], list[TestCase]]  # these packages, with these flags of `go test`


def run(start: Start, listed: list[Package], selection: Selection, measuring: list[str]) -> list[TestCase]:
    if not (chosen := chosen_of(listed, selection)):
        return []
    flags = [*measuring, *["-failfast"] * selection.stop_at_failure, *([] if selection.is_whole else [_only(chosen)])]
    tests = latest = start(chosen, flags)
    # A panic ends its package's test program, and go says nothing of the tests that were still to come.
    while not selection.stop_at_failure and (chosen := _cut_short(chosen, latest)):
        latest = [test for package in chosen for test in start([package], [_only([package])]) if not test.unloadable]
        tests = [*tests, *latest]
    return tests


def chosen_of(listed: list[Package], selection: Selection) -> list[Package]:
    if selection.is_whole:
        return listed
    files = {*selection.files, *(test.file for test in selection.tests if test.unloadable)}
    named = {test.name.partition("/")[0] for test in selection.tests}
    near = files | {test.file for test in selection.tests}
    chosen = (
        package.only(named | {name for name, (file, _) in package.tests.items() if file in files})
        for package in listed
        if near.intersection(package.test_files)
    )
    return [package for package in chosen if package.tests]


def _cut_short(started: list[Package], tests: list[TestCase]) -> list[Package]:
    """The packages in which a test failed, each with its tests that never started."""
    left = []
    for package in started:
        own = [test for test in tests if test.file in package.test_files and test.name in package.tests]
        waiting = package.tests.keys() - {test.name for test in own}
        if waiting and has_failed(own):
            left.append(package.only(waiting))
    return left


def _only(chosen: list[Package]) -> str:
    return f"-run=^({'|'.join(name for package in chosen for name in package.tests)})$"


def go_test(
    checkout: Checkout, module: str, deadline: float, chosen: list[Package], flags: list[str]
) -> list[TestCase]:
    arguments = ["test", "-json", "-count=1", "-vet=off", "-timeout=0", *flags, *(package.path for package in chosen)]
    outcome = run_go(checkout, module, arguments, deadline - time.monotonic())
    if ACROSS_PACKAGES in arguments and "[build failed]" in outcome.stdout:
        # With that flag, one package that does not compile takes all the others along.
        return go_test(checkout, module, deadline, chosen, [flag for flag in flags if flag != ACROSS_PACKAGES])
    return agreeing_with_exit(events.cases(outcome, chosen), "go test", outcome)
