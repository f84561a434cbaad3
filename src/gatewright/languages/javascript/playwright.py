"""Playwright's test runner."""

import hashlib
import json
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec
from msgspec import structs

from gatewright.domain.grouping import grouped
from gatewright.languages.javascript.playwright_layout import ports_of
from gatewright.languages.javascript.session import NODE_FILES, Session
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Problem, Result, TestCase
from gatewright.languages.shared.calls import split_options
from gatewright.languages.shared.running import NoResults, agreeing_with_exit, outside_tests
from gatewright.repo import browsers
from gatewright.repo.process import Outcome
from gatewright.repo.sandbox import bubblewrap
from gatewright.workspace.fixed_ports import turn_at

_TAKES_VALUE = re.compile(
    r"-[cgj]|--(browser|config|global-timeout|grep(-invert)?|max-failures|output|project|repeat-each|reporter|retries"
    r"|shard|timeout|trace|tsconfig|workers|only-changed|update-snapshots)"
)
_UNWANTED = re.compile(
    r"-[xu]|--(ui.*|debug|headed|reporter|output|max-failures|update-snapshots|only-changed|last-failed|shard|list"
    r"|pass-with-no-tests)"
)
_NO_BROWSER = "gatewright-no-browser"  # the annotation that `node/in-playwright.cjs` gives a test


class _Place(msgspec.Struct):
    file: str


class _Error(msgspec.Struct):
    message: str = ""
    location: _Place | None = None


class _Try(msgspec.Struct):
    status: str | None = None
    duration: float = 0
    errors: list[_Error] = []


class _Annotation(msgspec.Struct):
    type: str
    description: str | None = None


class _Test(msgspec.Struct, rename="camel"):
    status: str  # skipped, expected, unexpected or flaky
    expected_status: str
    results: list[_Try]
    project_name: str = ""
    annotations: list[_Annotation] = []

    @property
    def result(self) -> Result:
        if self.status == "unexpected":
            return Result.FAILED
        return Result.PASSED if self.status != "skipped" and self.expected_status == "passed" else Result.SKIPPED


class _Spec(msgspec.Struct):
    title: str
    line: int
    tests: list[_Test]


class _Group(msgspec.Struct):
    title: str
    file: str
    specs: list[_Spec] = []
    suites: "list[_Group]" = []


class _Settings(msgspec.Struct, rename="camel"):
    root_dir: str


class _Report(msgspec.Struct):
    config: _Settings
    suites: list[_Group]
    errors: list[_Error]


def run(session: Session) -> list[TestCase]:
    options, filters = split_options(session.launch.arguments, _TAKES_VALUE, _UNWANTED)
    command = [
        *("playwright", "test"),
        *([re.escape(path) + "$" for path in session.paths] or filters),
        *options,
        *("--reporter=json", f"--output={session.scratch / 'results'}", "--pass-with-no-tests"),
        *(["--max-failures=1", "--retries=0"] if session.selection.stop_at_failure else ["--max-failures=0"]),
    ]
    outcome = _run_on_its_ports(session, command)
    if not (outcome.ok or session.report.exists()):  # its settings do not load; the other runners' results still count
        return [outside_tests("playwright", outcome)]
    report = session.read_report(outcome, _Report)
    tests: list[TestCase] = []
    for file in report.suites:
        path = session.checkout.relative(f"{report.config.root_dir}/{file.file}") or file.file
        tests += _cases(session, path, file, ())
    if tests and session.selection.stop_at_failure and not outcome.ok:
        return agreeing_with_exit(tests, "playwright", outcome)
    return agreeing_with_exit([*tests, *_errors(session, report.errors, outcome)], "playwright", outcome)


def _run_on_its_ports(session: Session, command: Sequence[str]) -> Outcome:
    """With `reuseExistingServer`, it would test whichever server it finds there."""
    checkout, asked = session.checkout, time.monotonic()
    sandbox, browser = checkout.sandbox, browsers.installed()
    is_apart = sandbox and not sandbox.network
    with turn_at(checkout.tree.repo, () if is_apart else ports_of(checkout.tree, session.launch)) as taken:
        if taken and (not sandbox or bubblewrap.obstacle(network=False)):
            raise NoResults(Problem("tool", f"Playwright's tests need port {taken[0]}. Stop the server that has it."))
        if sandbox:
            sandbox = structs.replace(sandbox.reading(browsers.files_of(browser)), network=not (is_apart or taken))
        deadline = session.deadline + time.monotonic() - asked
        own = replace(session, checkout=replace(checkout, sandbox=sandbox), deadline=deadline)
        return own.run(command, _variables(session, browser))


def _variables(session: Session, browser: str | None) -> dict[str, str]:
    hook = json.dumps(str(NODE_FILES / "in-playwright.cjs"), ensure_ascii=False)
    env = {
        **dict.fromkeys(("PLAYWRIGHT_JSON_OUTPUT_NAME", "PLAYWRIGHT_JSON_OUTPUT_FILE"), str(session.report)),
        "NODE_OPTIONS": f"--require {hook} {session.env().get('NODE_OPTIONS', '')}",
        "GATEWRIGHT_BROWSER": browser or "",
        "BROWSER": "none",
    }
    if not session.selection.coverage:
        return env
    sources = session.checkout.tree.read_many(session.layout.files(Role.SOURCE))
    plain = {path: content.removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"") for path, content in sources.items()}
    by_hash = grouped((hashlib.sha256(content).hexdigest(), path) for path, content in plain.items())
    (index := session.scratch / "sources").write_text(json.dumps(by_hash))
    return env | {"GATEWRIGHT_SOURCES": str(index), "GATEWRIGHT_LINES": str(session.lines)}


def _cases(session: Session, path: str, group: _Group, titles: tuple[str, ...]) -> Iterator[TestCase]:
    for spec in group.specs:
        for test in spec.tests:
            title = f"{spec.title}[{test.project_name}]" if test.project_name else spec.title
            said = "\n".join(error.message for each in test.results[-1:] for error in each.errors)
            took = sum(each.duration for each in test.results)
            case = session.case(path, (*titles, title), test.result, said, spec.line, took)
            yield structs.replace(case, flaky=test.status == "flaky")
            for lacking in (each.description for each in test.annotations if each.type == _NO_BROWSER):
                caveat = f"Playwright's tests in {lacking} did not run. Install it: `npx playwright install {lacking}`."
                session.checkout.caveats += [caveat] * (caveat not in session.checkout.caveats)
    for inner in group.suites:
        yield from _cases(session, path, inner, (*titles, *filter(None, [inner.title])))


def _errors(session: Session, errors: list[_Error], outcome: Outcome) -> Iterator[TestCase]:
    """A file that does not load, or a server that does not start."""
    for error in errors:
        path = error.location and session.checkout.relative(error.location.file)
        if path and session.layout.role(path) is Role.TEST:
            yield session.case(path, (), Result.FAILED, error.message)
        else:
            yield outside_tests("playwright", Outcome(1, error.message, outcome.stderr))
