"""Mocha."""

import re

import msgspec
from msgspec.structs import replace

from gatewright.languages.javascript.session import NODE_FILES, Session, line_of
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Result, TestCase
from gatewright.languages.shared.calls import split_options
from gatewright.languages.shared.running import agreeing_with_exit
from gatewright.languages.shared.shell import COMPUTED

_TAKES_VALUE = re.compile(
    r"-[fgjnRrOstu]|--(extension|file|globals?|ignore|exclude|node-option|reporter(-options?)?|require|import|loader|spec"
    r"|watch-\w+|retries|jobs|config|f?grep|package|ui|slow|timeouts?|compilers|opts)"
)
_UNWANTED = re.compile(r"-[bwRO]|--(bail|watch.*|reporter.*|pass-on-failing-test-suite)")


class _Test(msgspec.Struct):
    titles: list[str]
    file: str
    result: Result
    message: str
    milliseconds: float
    flaky: bool


def run(session: Session) -> list[TestCase]:
    options, specs = split_options(session.launch.arguments, _TAKES_VALUE, _UNWANTED)
    if session.files or COMPUTED in specs:
        # A file that is named before the tests, and holds none, sets them up.
        specs = [spec for spec in specs if (session.folder / spec).is_file() and not _is_a_test(session, spec)]
        specs += [str(session.checkout.folder / path) for path in session.files or session.layout.files(Role.TEST)]
    stops = session.selection.stop_at_failure
    # Before version 6 no option undoes the `--bail` of mocha.opts, so the reporter does.
    bail = ["--bail"] if stops else ["--no-bail"] * (session.version >= (6, 0))
    # In one word, as settings may read the command line and take any other word for a test file.
    reporter = f"--reporter={NODE_FILES / 'mocha-reporter.cjs'}"
    command = ["mocha", *options, reporter, *bail, *specs]
    env = {"GATEWRIGHT_REPORT": str(session.report), "GATEWRIGHT_BAIL": "1" * stops}
    outcome = session.run(command, env | session.probe())
    return agreeing_with_exit(
        [_case(session, test) for test in session.read_report(outcome, list[_Test])], "mocha", outcome
    )


def _is_a_test(session: Session, spec: str) -> bool:
    return session.layout.role(session.checkout.relative(str(session.folder / spec)) or "") is Role.TEST


def _case(session: Session, test: _Test) -> TestCase:
    path = session.checkout.relative(test.file) or test.file
    line = line_of(session.checkout.tree.text(path), test.titles[-1])
    return replace(
        session.case(path, test.titles, test.result, test.message, line, test.milliseconds), flaky=test.flaky
    )
