"""AVA, which reports in TAP."""

import re
from collections.abc import Iterator

from gatewright.languages.javascript.imports import CODE
from gatewright.languages.javascript.session import Session, line_of
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Result, TestCase
from gatewright.languages.shared.calls import split_options
from gatewright.languages.shared.running import agreeing_with_exit, no_report, outside_tests
from gatewright.repo.process import Outcome

_TAKES_VALUE = re.compile(r"-[cmT]|--(config|concurrency|match|timeout|node-arguments)")
_UNWANTED = re.compile(r"-[tuvw]|--(tap|update-snapshots|verbose|watch|fail-fast)")
_POINT = re.compile(r"^(not )?ok \d+ - (.*?)( # (?:SKIP|TODO))?$((?:\n  .*)*)", re.MULTILINE)
_PLAN = re.compile(r"^1\.\.\d+$", re.MULTILINE)
_CRASH = re.compile(r"(?:No tests found in )?(\S+\.\w+)(?: exited (?:with|due to) .*|, make sure .*)?")
_BETWEEN = " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} "


def run(session: Session) -> list[TestCase]:
    options, patterns = split_options(session.launch.arguments, _TAKES_VALUE, _UNWANTED)
    bail = "--fail-fast" if session.selection.stop_at_failure else "--no-fail-fast"
    # Its symbols are other ones on a terminal that it takes for a plain one.
    env = {"TERM": "xterm-256color", **session.probe()}
    outcome = session.run(["ava", *options, "--tap", bail, *(session.paths or patterns)], env)
    if not _PLAN.search(outcome.stdout):
        raise no_report("ava", outcome)
    return agreeing_with_exit(list(_cases(session, outcome)), "ava", outcome)


def _cases(session: Session, outcome: Outcome) -> Iterator[TestCase]:
    files, stray = list(session.files or session.layout.files(Role.TEST)), list[str]()
    for failed, title, directive, said in _POINT.findall(outcome.stdout):
        result = Result.SKIPPED if directive else Result.FAILED if failed else Result.PASSED
        if failed and (crash := _CRASH.fullmatch(title)) and (session.folder / crash[1]).is_file():
            path = session.checkout.relative(str(session.folder / crash[1])) or crash[1]
            yield session.case(path, (), result, "\n".join([*stray, title]))
            stray = []
        elif place := _place(session, files, title, is_a_failure=result is Result.FAILED):
            path, name = place
            yield session.case(path, [name], result, said, line_of(session.checkout.tree.text(path), name))
        else:
            stray.append(title + said)
    if stray:
        yield outside_tests("ava", Outcome(outcome.code or 1, "\n".join(stray), ""))


def _place(session: Session, files: list[str], title: str, *, is_a_failure: bool) -> tuple[str, str] | None:
    """The file and the test's own title. Of several files, AVA puts a shortened path before each title."""
    prefixes = [(prefix, path) for path in files for prefix in _prefixes(path) if title.startswith(prefix)]
    written = [
        (prefix, path) for prefix, path in prefixes if title.removeprefix(prefix) in session.checkout.tree.text(path)
    ]
    if found := written or prefixes:
        prefix, path = max(found, key=lambda each: len(each[0]))
        return path, title.removeprefix(prefix)
    if is_a_failure and re.match(r"\w*(Error|Exception)\b", title):  # thrown outside any test
        return None
    return next((path for path in files if title in session.checkout.tree.text(path)), files[0] if files else ""), title


def _prefixes(path: str) -> Iterator[str]:
    *folders, name = (part for part in path.split("/") if part != "__tests__")
    parts = [*folders, CODE.sub("", re.sub(r"\.(spec|test)\.", ".", name).replace("test-", "", 1))]
    return (_BETWEEN.join([*parts[start:], ""]) for start in range(len(parts)))
