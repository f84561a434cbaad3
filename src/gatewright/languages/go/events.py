"""The output of `go test -json`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import msgspec

from gatewright.languages.go.packages import Package
from gatewright.languages.runs import Result, TestCase, has_failed, not_loaded
from gatewright.repo.process import Outcome

_RESULTS = {"pass": Result.PASSED, "fail": Result.FAILED, "skip": Result.SKIPPED}
_EARLY_EXIT = "The test program ended before it ran a test. Look for os.Exit in TestMain or in an init function."


class _Event(msgspec.Struct, rename="pascal"):
    action: str
    package: str = ""
    test: str = ""
    output: str = ""
    elapsed: float = 0.0


def cases(outcome: Outcome, packages: Sequence[Package]) -> list[TestCase]:
    events: defaultdict[str, list[_Event]] = defaultdict(list)
    for line in outcome.stdout.split("\n"):
        if line.startswith("{") and line.endswith("}"):
            event = msgspec.json.decode(line, type=_Event)
            events[event.package].append(event)
    # Since Go 1.24 the compiler's words are events of no package. Before, they went to standard error.
    compiler = "".join(event.output for event in events[""]) + outcome.stderr
    return [test for package in packages for test in _of_package(package, events[package.path], compiler)]


def _of_package(package: Package, events: list[_Event], compiler: str) -> Iterator[TestCase]:
    said: defaultdict[str, list[str]] = defaultdict(list)
    last: dict[str, _Event] = {}
    for event in events:
        if event.action == "run" or event.action in _RESULTS:
            last[event.test] = event
        elif not event.output.startswith("=== "):
            said[event.test].append(event.output)
    whole = last.pop("", None)
    tests = [_case(package, event, "".join(said[name])) for name, event in last.items()]
    yield from tests
    if whole is None or whole.action == "fail":
        why = "" if has_failed(tests) else compiler + "".join(said[""]) or _EARLY_EXIT
    else:
        # An example with no output to compare is compiled and not run.
        why = _EARLY_EXIT if not tests and any(not name.startswith("Example") for name in package.tests) else ""
    if why:
        files: Sequence[str | None] = package.test_files or [None]
        yield from (not_loaded(file, why, called=package.folder) for file in files)


def _case(package: Package, event: _Event, output: str) -> TestCase:
    file, line = package.tests.get(event.test.partition("/")[0], (None, None))
    result = _RESULTS.get(event.action, Result.FAILED)  # it started, and never ended
    return TestCase(
        id=f"{file or package.folder}::{event.test}",
        name=event.test,
        result=result,
        file=file,
        line=line,
        message="" if result is Result.PASSED else output.strip(),
        seconds=event.elapsed,
    )
