"""The build gate: what built on the base still builds."""

import math
import re
import shlex
from collections.abc import Iterator

from gatewright.domain.report import Finding, GateResult
from gatewright.domain.settings.schema import SETTINGS_FILE
from gatewright.domain.text import one_line
from gatewright.gates.context import GateContext
from gatewright.gates.shared.results import conclude, skipped, timed
from gatewright.gates.suites.cures import Cures
from gatewright.languages.protocol import Build
from gatewright.languages.runs import Result, TestCase
from gatewright.languages.shared.failures import OUTAGE, cause
from gatewright.languages.shared.running import NoResults, result_of, run_runner
from gatewright.workspace.cache import digest
from gatewright.workspace.project import CannotRun
from gatewright.workspace.trees import Tree

NAME = "build"
_Builds = dict[tuple[str, str], Build]
_PROGRAM = re.compile(r"(?:^|[&;|])\s*(?:\w+=\S+ )*([\w./@-]+)")
_SWALLOWS_FAILURE = re.compile(r"\|\||; *(exit 0|true|:)\b")


def check(context: GateContext) -> GateResult:
    old, new = _builds(context, context.base), _builds(context, context.candidate)
    if not (old or new):
        return skipped(NAME, "no build that the change could break")
    findings, caveats, built, is_late = [], [], [], False
    for build in _owed(context, old, new):
        before = old.get(build.key)
        if (now := _run(context, build, context.candidate)).result is Result.PASSED:
            built.append(build.name)
        elif before is None or (then := _run(context, before, context.base, again=True)).result is Result.PASSED:
            findings.append(_failure(build, before, new.get(build.key), now))
        else:
            caveats.append(_excuse(context, build, now, then))
            is_late |= math.isinf(now.seconds)
    result = conclude(NAME, findings, "" if findings else ", ".join(dict.fromkeys(built)), caveats=caveats)
    result = result if built or findings else skipped(NAME, "the base does not build either", caveats)
    return timed(result, is_late=is_late)


def _builds(context: GateContext, tree: Tree) -> _Builds:
    changed = [*context.changed_paths, *context.changed_around]
    if command := context.policy.gates.build.command:
        name = command if isinstance(command, str) else shlex.join(command)
        own = Build(SETTINGS_FILE, name, lambda checkout, timeout: run_runner(checkout, command, timeout))
        return {own.key: own} if changed else {}
    return {build.key: build for suite in context.suites for build in suite.toolchain.builds(tree, changed)}


def _owed(context: GateContext, old: _Builds, new: _Builds) -> Iterator[Build]:
    """The change's builds; and the base's, where the change takes a step out and brings no other tool."""
    yield from new.values()
    for key, build in old.items():
        now = new[key].script if key in new else ""
        is_weaker = set(_PROGRAM.findall(build.script)) - set(_PROGRAM.findall(now)) or (
            len(_SWALLOWS_FAILURE.findall(now)) > len(_SWALLOWS_FAILURE.findall(build.script))
        )
        if (
            is_weaker
            and build.file in context.candidate
            and not any(suite.has_other_packages for suite in context.suites)
        ):
            yield build


def _run(context: GateContext, build: Build, tree: Tree, *, again: bool = False) -> TestCase:
    """Only a success is kept. With `again` it is not believed either, as the machine may be what has changed."""
    key = digest(
        NAME, tree.id, tree.root, build.file, build.name, build.script, [suite.surroundings for suite in context.suites]
    )
    if not again and (known := context.cache.get(key, TestCase)):
        return known
    context.progress(f"running {build.name} on {'the base' if tree is context.base else 'the change'}")
    try:
        with context.checkout(tree) as checkout:
            result = result_of(build.file, build.name, build.run(checkout, context.policy.gates.build.timeout))
    except NoResults as failure:
        if failure.cause.kind != "timeout":
            return TestCase(id=build.file, result=Result.FAILED, message=failure.cause.detail)
        said = "It did not end in time. `timeout` under [gates.build] sets the limit."
        return TestCase(id=build.file, result=Result.FAILED, message=said, seconds=math.inf)
    if result.result is Result.PASSED:
        context.cache.put(key, result)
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


def _excuse(context: GateContext, build: Build, now: TestCase, then: TestCase) -> str:
    cures = Cures(context.project)
    said = cause(now.message)[1:] or [now.message]
    gist = one_line(next((line for line in said if OUTAGE.search(line) or "rror" in line), said[-1]), 160)
    if cure := cures.withheld(then):
        raise CannotRun(f"`{build.name}` fails on both trees ({gist}). {cure}")
    return f"`{build.name}` of {build.file} fails on both trees ({gist}), so it says nothing. {cures.likely(now)}"
