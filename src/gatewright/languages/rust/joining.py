"""Makes one run of those with several sets of features. A test passes if it passes with all that have it."""

from msgspec.structs import replace

from gatewright.languages.runs import FileCoverage, Result, TestRun
from gatewright.languages.rust.features import Features


def joined(run: TestRun, other: TestRun, features: Features) -> TestRun:
    """`features` are those of the other."""
    tests = run.by_id()
    for test in other.tests:
        known = tests.get(test.id)
        if test.result is not Result.FAILED:
            tests[test.id] = known if known and known.result is not Result.SKIPPED else test
        elif not known or known.result is not Result.FAILED:
            tests[test.id] = replace(test, message=f"With {features}: {test.message}")
    coverage = dict(run.coverage or {})
    for path, file in (other.coverage or {}).items():
        first = coverage.get(path, file)
        coverage[path] = FileCoverage(first.executable | file.executable, first.covered | file.covered)
    return replace(run, tests=tuple(tests.values()), coverage=None if run.coverage is None else coverage)
