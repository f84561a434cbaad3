"""Jest, and Vitest, which writes its report in Jest's format."""

import re
import shutil
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from gatewright.domain.text import printable
from gatewright.languages.javascript.session import NODE_FILES, Session, line_of
from gatewright.languages.runs import Result, TestCase
from gatewright.languages.shared.calls import split_options, without
from gatewright.languages.shared.running import agreeing_with_exit, outside_tests
from gatewright.repo.process import Outcome

# Both have far more options with a value than without, so the switches are listed.
_TAKES_VALUE = re.compile(
    r"(?!(-[befiuo]|--(no-.*|run|watch(All)?|coverage(\.enabled)?|collectCoverage|ci|verbose|silent|globals|dom|colors?|ui"
    r"|json|typecheck(\.enabled)?|runInBand|forceExit|detectOpenHandles|passWithNoTests|allowOnly|update(Snapshot)?"
    r"|logHeapUsage|only(Changed|Failures)|isolate|bail|lastCommit|changedFilesWithAncestor|cache|expand|randomize"
    r"|(clear|reset|restore)Mocks|resetModules|errorOnDeprecated|noStackTrace|watchman|workerThreads))$).*"
)
_JEST_LISTS = re.compile(
    r"--(\w*Patterns|(select|ignore)Projects|projects|roots|(coverageR|r)eporters|setupFiles\w*|test(Match|Regex)"
    r"|module(Directories|FileExtensions|Paths)|snapshotSerializers)"
)
_UNWANTED = re.compile(
    r"-[bfou]|--(run|watch(All)?|ui|(no-)?coverage.*|collectCoverage.*|reporters?|outputFile.*|json|bail|ci"
    r"|update(Snapshot)?|only(Changed|Failures)|changed(Since|FilesWithAncestor)?|lastCommit|testResultsProcessor"
    r"|passWithNoTests)"
)
# Vitest reports such a test as passed, with no mark.
_EXPECTS_FAILURE = re.compile(r"""[^'"`]*\.fails\b|.*['"`]\s*,\s*\{[^{}]*\bfails\s*:\s*true""")
_UNHANDLED = re.compile(r"(?s)⎯ Unhandled Errors ⎯.*")


class _Location(msgspec.Struct):
    line: int


class _Test(msgspec.Struct, rename="camel"):
    title: str
    status: str
    ancestor_titles: list[str]
    failure_messages: list[str | None] | None = None
    duration: float | None = None
    location: _Location | None = None
    failing: bool = False  # Jest's `test.failing`
    invocations: int = 1

    @property
    def result(self) -> Result:
        if self.status == "passed" and not self.failing:
            return Result.PASSED
        return Result.FAILED if self.status == "failed" else Result.SKIPPED

    @property
    def is_flaky(self) -> bool:
        """Jest counts the tries. Vitest keeps the errors of those that failed."""
        return self.result is Result.PASSED and (self.invocations > 1 or bool(self.failure_messages))


class _File(msgspec.Struct, rename="camel"):
    name: str
    status: str
    assertion_results: list[_Test]
    message: str = ""


class _Report(msgspec.Struct, rename="camel"):
    test_results: list[_File]


def run_jest(session: Session) -> list[TestCase]:
    options, filters = split_options(
        [*map(_in_camel_case, session.launch.arguments)], _TAKES_VALUE, _UNWANTED, _JEST_LISTS
    )
    measuring = [
        *("--coverage", "--coverageReporters=json", "--coverageThreshold={}"),
        *["--coverageProvider=babel"] * (not session.is_before(25, 1)),
        *("--coveragePathIgnorePatterns=/node_modules/", "--collectCoverageFrom=**/*.{js,jsx,cjs,mjs,ts,tsx,cts,mts}"),
        f"--coverageDirectory={session.lines}",
    ]
    command = [
        *(session.launch.program.split() if session.launch.program != "node" else ["jest"]),
        *options,
        *(measuring if session.selection.coverage else ["--coverage=false"]),
        f"--reporters={NODE_FILES / 'own-arguments.cjs'}",
        *("--reporters=default", "--json", f"--outputFile={session.report}", "--testLocationInResults"),
        # Jest ends without a report when it bails.
        *("--bail=0", "--ci", "--watchman=false", "--forceExit", "--passWithNoTests"),
        *(["--runTestsByPath", *session.paths] if session.files else filters),
    ]
    return _cases(session, session.run(command), located=True)


def _in_camel_case(word: str) -> str:
    """Jest takes `--watch-all` for `--watchAll`."""
    if not (option := re.fullmatch(r"(--(?:no-)?)([\w-]+)(=.*)?", word)):
        return word
    return option[1] + re.sub(r"-(\w)", lambda dash: dash[1].upper(), option[2]) + (option[3] or "")


def run_vitest(session: Session) -> list[TestCase]:
    options, filters = split_options(session.launch.arguments, _TAKES_VALUE, _UNWANTED)
    if session.files and not any("-d." in path for path in session.files):
        options = without(options, "--typecheck.*")
    located, is_old = session.version >= (3, 0), not can_be_measured(session)
    command = [
        *("vitest", "run"),
        *(session.paths or [word for word in filters if word not in ("run", "watch", "dev")]),
        *options,
        *([] if is_old else _vitest_measuring(session) if session.selection.coverage else ["--coverage.enabled=false"]),
        *("--reporter=json", "--reporter=dot", f"--outputFile.json={session.report}", "--passWithNoTests"),
        *[f"--bail={int(session.selection.stop_at_failure)}"] * (not is_old),
        *["--includeTaskLocation"] * located,
    ]
    return _cases(session, session.run(command, session.probe()), located)


def _vitest_measuring(session: Session) -> list[str]:
    # Vite serves only files under the project's folder.
    provider = session.folder / "node_modules/.gatewright-coverage.mjs"
    provider.parent.mkdir(exist_ok=True)
    shutil.copyfile(NODE_FILES / "vitest-coverage.mjs", provider)
    return ["--coverage.enabled", "--coverage.provider=custom", f"--coverage.customProviderModule={provider}"]


def can_be_measured(session: Session) -> bool:
    """Before 0.31, Vitest takes no coverage provider of ours."""
    return session.launch.runner != "vitest" or not session.is_before(0, 31)


def can_stay_alive(session: Session) -> bool:
    """Vitest's interface for that came with version 3. Tests of types start tsc anyway."""
    is_about_types = any("-d." in path for path in session.files)
    runner = session.launch.runner
    return runner == "jest" or (runner == "vitest" and session.version >= (3, 0) and not is_about_types)


def _cases(session: Session, outcome: Outcome, located: bool) -> list[TestCase]:
    report = session.read_report(outcome, _Report)
    tests = [test for file in report.test_results for test in _file_cases(session, file, outcome, located)]
    # Vitest leaves these out of its report, and a failed test explains its exit status just as well.
    if not outcome.ok and tests and (unhandled := _UNHANDLED.search(printable(outcome.stderr))):
        return [*tests, outside_tests(session.launch.runner, Outcome(outcome.code, "", unhandled[0]))]
    return agreeing_with_exit(tests, session.launch.runner, outcome)


def _file_cases(session: Session, file: _File, outcome: Outcome, located: bool) -> Iterator[TestCase]:
    path = session.checkout.relative(file.name) or file.name
    text = session.checkout.tree.text(path)
    lines = text.split("\n")
    has_template = session.launch.runner == "vitest" and ".each`" in text  # Vitest misplaces such a table's tests
    statuses = {test.status for test in file.assertion_results}
    for test in file.assertion_results:
        line = test.location.line if located and test.location else None
        if line is None or has_template:
            line = line_of(text, test.title, only_templates=line is not None) or line
        if line and _EXPECTS_FAILURE.match("".join(lines[line - 1 : line])):
            test.failing = True
        titles = [*filter(None, test.ancestor_titles), test.title]
        message = "\n".join(filter(None, test.failure_messages or ()))
        yield replace(session.case(path, titles, test.result, message, line, test.duration or 0), flaky=test.is_flaky)
    # To Jest a pending test is a skipped one. To Vitest it is one that never came to its end.
    unfinished = session.launch.runner == "vitest" and "pending" in statuses and not session.selection.stop_at_failure
    if unfinished or (file.status == "failed" and "failed" not in statuses):
        yield session.case(path, (), Result.FAILED, file.message or outcome.tail())
