"""The build gate: what built on the base still builds."""

import re
import shlex
from collections.abc import Iterator

from gatewright.domain.report import Finding, GateResult
from gatewright.domain.settings import SETTINGS_FILE
from gatewright.domain.text import one_line
from gatewright.gates.cache import digest
from gatewright.gates.case import Case
from gatewright.gates.cures import Cures
from gatewright.gates.failures import OUTAGE, cause
from gatewright.gates.project import CannotRun
from gatewright.gates.results import conclude, skipped
from gatewright.gates.runs import Result, TestCase
from gatewright.gates.toolchains.protocol import Build, Building
from gatewright.gates.toolchains.running import NoResults, result_of, run_runner
from gatewright.gates.trees import Tree

NAME = "build"
_PROGRAM = re.compile(r"(?:^|[&;|])\s*(?:\w+=\S+ )*([\w./@-]+)")
_SWALLOWS_FAILURE = re.compile(r"\|\||; *(exit 0|true|:)\b")


def check(case: Case) -> GateResult:
    old, new = _builds(case, case.base), _builds(case, case.candidate)
    if not (old or new):
        return skipped(NAME, "no build that the change could break")
    findings, caveats, built = [], [], []
    for build in _owed(case, old, new):
        before = old.get(build.file)
        if (now := _run(case, build, case.candidate)).result is Result.PASSED:
            built.append(build.name)
        elif before is None or (then := _run(case, before, case.base, again=True)).result is Result.PASSED:
            findings.append(_failure(build, before, new.get(build.file), now))
        else:
            caveats.append(_excuse(case, build, now, then))
    result = conclude(NAME, findings, "" if findings else ", ".join(dict.fromkeys(built)), caveats=caveats)
    return result if built or findings else skipped(NAME, "the base does not build either", caveats)


def _builds(case: Case, tree: Tree) -> dict[str, Build]:
    changed = [path for file in case.all_changes for path in {file.path, file.old_path or file.path}]
    if command := case.policy.gates.build.command:
        name = command if isinstance(command, str) else shlex.join(command)
        own = Build(SETTINGS_FILE, name, lambda site, timeout: run_runner(site, command, timeout))
        return {own.file: own} if changed else {}
    toolchains = (suite.toolchain for suite in case.suites if isinstance(suite.toolchain, Building))
    return {build.file: build for toolchain in toolchains for build in toolchain.builds(tree, changed)}


def _owed(case: Case, old: dict[str, Build], new: dict[str, Build]) -> Iterator[Build]:
    """The change's builds; and the base's, where the change takes a step out and brings no other tool."""
    yield from new.values()
    for file, build in old.items():
        now = new[file].script if file in new else ""
        is_weaker = set(_PROGRAM.findall(build.script)) - set(_PROGRAM.findall(now)) or (
            len(_SWALLOWS_FAILURE.findall(now)) > len(_SWALLOWS_FAILURE.findall(build.script))
        )
        if is_weaker and file in case.candidate and _has_same_tools(case):
            yield build


def _has_same_tools(case: Case) -> bool:
    toolchains = (suite.toolchain for suite in case.suites)
    return all(each.dependencies(case.base) == each.dependencies(case.candidate) for each in toolchains)


def _run(case: Case, build: Build, tree: Tree, *, again: bool = False) -> TestCase:
    """Only a success is kept. With `again` it is not believed either, as the machine may be what has changed."""
    key = digest(NAME, tree.id, build.file, build.name, build.script, [suite.surroundings for suite in case.suites])
    if not again and (known := case.cache.get(key, TestCase)):
        return known
    case.progress(f"running {build.name} on {'the base' if tree is case.base else 'the change'}")
    try:
        with case.site(tree) as site:
            result = result_of(build.file, build.name, build.run(site, case.policy.gates.build.timeout))
    except NoResults as failure:
        problem = failure.problem
        said = (
            "It did not end in time. `timeout` under [gates.build] sets the limit." if problem.kind == "timeout" else ""
        )
        return TestCase(id=build.file, result=Result.FAILED, message=said or problem.detail)
    if result.result is Result.PASSED:
        case.cache.put(key, result)
    return result


def _failure(build: Build, before: Build | None, asked: Build | None, now: TestCase) -> Finding:
    if before is None:
        message = f"`{build.name}` fails. Mend what it reports."
    elif build is not asked:
        message = (
            f"The change takes a step out of `{build.name}`, and the base's version fails on it. Mend what it reports."
        )
    else:
        message = f"`{build.name}` worked on the base, and now fails. Mend what it reports."
    return Finding(rule="broken-build", message=message, file=build.file, subject=build.name, detail=now.message)


def _excuse(case: Case, build: Build, now: TestCase, then: TestCase) -> str:
    cures = Cures(case.project)
    said = cause(now.message)[1:] or [now.message]
    gist = one_line(next((line for line in said if OUTAGE.search(line) or "rror" in line), said[-1]), 160)
    if cure := cures.withheld(then):
        raise CannotRun(f"`{build.name}` fails on both trees ({gist}). {cure}")
    return f"`{build.name}` of {build.file} fails on both trees ({gist}), so it says nothing. {cures.likely(now)}"
