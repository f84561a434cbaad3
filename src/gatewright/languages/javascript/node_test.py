"""The test runner that comes with Node.js."""

import glob
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from gatewright.languages.javascript.imports import CODE
from gatewright.languages.javascript.session import NODE_FILES, Session
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Result, TestCase
from gatewright.languages.shared.calls import split_options
from gatewright.languages.shared.failures import complaints
from gatewright.languages.shared.running import agreeing_with_exit, outside_tests
from gatewright.repo.process import Outcome

_TAKES_VALUE = re.compile(
    r"-[rC]|--(require|import|(experimental-)?loader|conditions|env-file(-if-exists)?|disable-warning|tsconfig"
    r"|(experimental-)?test-(reporter.*|(name|skip)-pattern|concurrency|timeout|shard|isolation|global-setup"
    r"|coverage-.*|rerun-failures|random-seed))"
)
_UNWANTED = re.compile(
    r"--(test|watch.*|experimental-test-coverage|test-(reporter.*|coverage-.*|update-snapshots|rerun-failures))"
)
_DID_NOT_LOAD = re.compile(
    r"^SyntaxError|Cannot find (module|package)|ERR_(REQUIRE|UNKNOWN_FILE|UNSUPPORTED)_|TSError", re.MULTILINE
)
_TAP_WITHOUT_NEWS = re.compile(r"^\s*(ok |#|\d+\.\.\d|TAP version).*\n", re.MULTILINE)
_EARLY_EXIT = (
    "Its process ended before its tests did. Remove the call of process.exit() from the test or from the code that "
    "it loads; if open handles keep it alive, use --test-force-exit."
)


class _Test(msgspec.Struct):
    titles: list[str]  # none for a whole file
    entry: str  # the file that was run
    file: str  # the file that declares the test
    result: Result
    suite: bool
    inherited: bool  # it failed because a test inside it did
    message: str
    printed: str = ""  # by a whole file that failed
    milliseconds: float = 0
    line: int | None = None


class _Report(msgspec.Struct):
    tests: list[_Test]
    started: list[str]
    stderr: dict[str, str]
    late: list[str]  # what was thrown after its test had ended


class _Ended(msgspec.Struct):
    file: str
    script: bool  # it never loaded node:test
    whole: bool  # it did not exit halfway


def run(session: Session) -> list[TestCase]:
    options, patterns = split_options(session.launch.arguments, _TAKES_VALUE, _UNWANTED)
    files = _chosen(session, patterns) if session.files else _matching(session, patterns)
    if not files and (patterns or session.files):
        return []
    ended, decisive, selection = session.scratch / "ended", session.scratch / "decisive", session.selection
    ended.touch()
    decisive.write_text(json.dumps([test.name for test in selection.tests if selection.stop_at_failure]))
    compiled = any(path.endswith("ts") for path in session.layout.files(Role.TEST))
    command = [
        session.launch.program,
        *("--require", str(NODE_FILES / "witness.cjs")),
        *options,
        *["--enable-source-maps"] * compiled,
        "--test",
        f"--test-reporter={(NODE_FILES / 'reporter.mjs').as_uri()}",
        *_as_arguments(session, files),
    ]
    files_of_ours = {"GATEWRIGHT_REPORT": session.report, "GATEWRIGHT_ENDED": ended, "GATEWRIGHT_DECISIVE": decisive}
    outcome = session.run(command, {name: str(file) for name, file in files_of_ours.items()} | session.probe())
    endings = msgspec.json.Decoder(_Ended).decode_lines(ended.read_bytes())
    report = session.read_report(outcome, _Report)
    tests = list(_cases(session, report, {each.file: each for each in endings}))
    # In a file with a failed test, Node.js mentions these only in passing.
    if report.late and not outcome.ok and not any(test.unloadable for test in tests):
        tests.append(outside_tests("node:test", Outcome(outcome.code, "", "\n".join(report.late))))
    return agreeing_with_exit(tests, "node:test", outcome)


def _as_arguments(session: Session, files: Sequence[Path]) -> list[str]:
    """After version 20, Node.js reads each as a glob, and passes over one such as `[id].test.js` without a word."""
    paths = [f"./{file.relative_to(session.folder)}" for file in files]
    # Its globs have no escape character, and no way at all to quote a brace.
    quoted = [re.sub(r"[\[(*?]", r"[\g<0>]", path).replace("{", "?") for path in paths]
    return paths if quoted == paths or session.run(["node", "--version"]).stdout.startswith("v20.") else quoted


def _matching(session: Session, patterns: Sequence[str]) -> list[Path]:
    """Which of folders and globs Node.js understands depends on its version, so both are spelled out here."""
    tests = [session.checkout.folder / path for path in session.layout.files(Role.TEST)]
    found: list[Path] = []
    for pattern in (each for written in patterns for each in _alternatives(written)):
        names = [""] if "$" in pattern else glob.glob(pattern, root_dir=session.folder, recursive=True)  # noqa: PTH207
        for path in (session.folder / name for name in names if "node_modules/" not in name):
            if not path.is_dir():
                found.append(path)
            else:  # a folder that is not in the tree holds compiled tests
                found += [test for test in tests if test.is_relative_to(path)] or path.rglob("*[._-]test.*js")
    return sorted({path for path in found if CODE.search(path.name)})


def _alternatives(pattern: str) -> list[str]:
    if not (group := re.search(r"\{([^{}]*,[^{}]*)\}|[@+]?\(([^()]*)\)", pattern)):
        return [pattern]
    before, after = pattern[: group.start()], pattern[group.end() :]
    choices = re.split("[,|]", group[1] or group[2]) + [""] * before.endswith("?")
    return [each for choice in choices for each in _alternatives(before.removesuffix("?") + choice + after)]


def _chosen(session: Session, patterns: Sequence[str]) -> list[Path]:
    """The chosen files, or what the script's build makes of them."""
    chosen = [session.checkout.folder / path for path in session.files]
    if not any(path.suffix.endswith("ts") for path in chosen):
        return chosen
    checkout = session.checkout
    built = [
        path for path in _matching(session, patterns) if str(path.relative_to(checkout.folder)) not in checkout.tree
    ]
    return [each for path in chosen for each in [file for file in built if file.stem == path.stem] or [path]]


def _cases(session: Session, report: _Report, endings: dict[str, _Ended]) -> Iterator[TestCase]:
    checkout = session.checkout
    whole = {file for file, ending in endings.items() if ending.whole}
    broken = {file: _EARLY_EXIT for file in report.started if file not in whole}
    for test in report.tests:
        entry, declared = (checkout.relative(path) or path for path in (test.entry, test.file))
        # A compiled test is known by its source.
        file = entry if entry in checkout.tree or declared not in checkout.tree else declared
        is_script = test.entry in endings and endings[test.entry].script and session.layout.role(file) is Role.TEST
        errors = report.stderr.get(test.entry, "")
        if test.titles:
            if not test.suite or (test.result is not Result.PASSED and not test.inherited):
                line = test.line if declared == file else None
                yield session.case(file, test.titles, test.result, test.message, line, test.milliseconds)
        elif test.result is Result.FAILED and is_script and not _DID_NOT_LOAD.search(errors):
            broken.pop(test.entry, None)
            said = f"{_TAP_WITHOUT_NEWS.sub('', test.printed)}\n{errors}".strip() or test.message
            case = session.case(file, (), Result.FAILED, said, 1, test.milliseconds)
            yield replace(case, unloadable=False, complaints=complaints(said))
        elif test.result is Result.FAILED:
            broken[test.entry] = errors or test.message
        elif is_script and test.entry in whole:
            yield session.case(file, (), Result.PASSED, "", 1, test.milliseconds)
    for path, message in broken.items():
        yield session.case(checkout.relative(path) or path, (), Result.FAILED, message)
