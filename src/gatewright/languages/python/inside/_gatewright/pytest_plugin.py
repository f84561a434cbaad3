"""Reports each pytest result. PYTEST_DONT_REWRITE"""

# ruff: noqa: PTH118
from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import pytest

from . import journal, probes

_FORK_WHEN = journal.REQUEST["fork_when"]
if _FORK_WHEN:
    from . import forks

_root = journal.PROJECT
_is_worker = False


@lru_cache(maxsize=None)  # noqa: UP033
def _in_project(path: str) -> str:
    return os.path.relpath(os.path.join(_root, path), journal.PROJECT)


def _id(node_id: str) -> str:
    path, separator, name = node_id.partition("::")
    # With `--dist loadgroup`, xdist before 3.9 adds "@group", which the same test lacks when it runs alone.
    return _in_project(path) + separator + journal.portable(re.sub(r"@[^\]]*$", "", name))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Iterator[None]:
    # A second measurement would cost time, and its threshold is not the gate's.
    if hasattr(early_config.known_args_namespace, "no_cov"):
        early_config.known_args_namespace.no_cov = True
        args.append("--no-cov")
    if _FORK_WHEN == "started" and forks.serve() is None:
        sys.exit()
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Iterator[None]:
    global _root, _is_worker
    _root, _is_worker = str(getattr(config, "rootpath", None) or config.rootdir), hasattr(config, "workerinput")
    options = config.option
    options.maxfail = int(journal.REQUEST["stop_at_failure"])
    if _FORK_WHEN:  # to show a traceback's source takes longer than most tests
        options.tbstyle = "line"
    options.continue_on_collection_errors = True
    for name in ("lf", "stepwise", "stepwise_skip", "stepwise_reset", "usepdb", "looponfail"):
        setattr(options, name, False)
    if (journal.REQUEST["paths"] or _FORK_WHEN) and hasattr(options, "numprocesses"):
        options.numprocesses, options.dist, options.tx = 0, "no", []
    probes.switch_to("")
    yield


def _is_unwanted(path: object) -> bool:
    """A selection narrows the usual collection, so that it runs no file which the whole suite would leave out."""
    place = _in_project(str(path)) + "/"
    wanted = [f"{each}/" for each in journal.REQUEST["paths"]]
    if not wanted or place.endswith("__init__.py/") or place.startswith(("./", "../")):
        return False
    return not any(chosen.startswith(place) or place.startswith(chosen) for chosen in wanted)


if hasattr(pytest, "version_tuple"):  # pytest 7 renamed the argument

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(collection_path: object) -> bool | None:
        return _is_unwanted(collection_path) or None

else:

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(path: object) -> bool | None:  # type: ignore[misc]
        return _is_unwanted(path) or None


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_modifyitems(items: list[Any]) -> Iterator[None]:
    yield
    items[:] = [items[at] for at in journal.chosen([_id(item.nodeid) for item in items])]


def pytest_collection_finish(session: Any) -> None:
    if not _is_worker:
        _note_collected(item.nodeid for item in session.items)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_node_collection_finished(ids: list[str]) -> None:
    """Under xdist only the workers collect."""
    _note_collected(ids)


def _note_collected(node_ids: Iterable[str]) -> None:
    journal.note("collected", count=len(set(map(_id, node_ids))))


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any) -> Iterator[None]:
    """For pytest-playwright, the installed Chromium stands in for one that was never downloaded."""
    outcome: Any = yield
    if fixturedef.argname == "browser_type" and journal.REQUEST["browser"] and not outcome.excinfo:
        kind = outcome.get_result()
        is_chromium = type(kind).__module__.startswith("playwright.") and kind.name == "chromium"
        if is_chromium and not os.path.exists(kind.executable_path):  # noqa: PTH110
            kind.launch = partial(kind.launch, executable_path=journal.REQUEST["browser"])


def _said(report: Any) -> str:
    is_a_skip = isinstance(report.longrepr, (tuple, list))  # its file, line and reason
    return journal.portable(re.sub("^Skipped(: |$)", "", report.longrepr[2]) if is_a_skip else report.longreprtext)


def pytest_collectreport(report: Any) -> None:
    if not report.passed and not _is_worker and not _is_unwanted(report.nodeid.partition("::")[0]):
        result = "failed" if report.failed else "skipped"
        journal.note("file", id=_id(report.nodeid), result=result, message=_said(report))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: Any) -> Iterator[None]:
    test = _id(item.nodeid)
    journal.note("start", id=test)
    probes.switch_to(test)
    yield
    probes.switch_to("")


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_runtestloop(session: Any) -> Iterator[None]:
    # The first failing example is enough. To look for the smallest takes seconds.
    if _FORK_WHEN and (engine := sys.modules.get("hypothesis.internal.conjecture.engine")):
        vars(engine)["MAX_SHRINKS"] = 0
    is_a_fork = _FORK_WHEN == "collected" and _fork(session)
    yield
    if is_a_fork:
        with suppress(Exception):  # the fixtures of a run that was cut short
            sys.modules["_pytest.runner"].pytest_sessionfinish(session)
        forks.leave()
    # Failed tests are in the report. That leaves the exit status to tell of what failed outside them.
    session.testsfailed = 0


def _fork(session: Any) -> bool:
    chosen = forks.serve([_id(item.nodeid) for item in session.items])
    session.items[:] = [session.items[at] for at in chosen or ()]
    session.config.option.maxfail = int(journal.REQUEST["stop_at_failure"])
    _note_collected(item.nodeid for item in session.items)
    return chosen is not None


def pytest_runtest_logreport(report: Any) -> None:
    if _is_worker:
        return
    # A test that is expected to fail proves nothing, whichever way it goes.
    result = "skipped" if hasattr(report, "wasxfail") and not report.failed else report.outcome
    # A set-up or a subtest (which has a context) that passes says nothing about how the test ends.
    if result == "passed" and (report.when != "call" or hasattr(report, "context")):
        result = ""
        if _FORK_WHEN:  # it would only add to the test's time
            return
    test, (file, line, _) = _id(report.nodeid), report.location
    in_own_file = line is not None and test.startswith(_in_project(file) + "::")
    message = _said(report) if result and not report.passed else ""
    journal.note(
        "result",
        id=test,
        result=result,
        message=message,
        line=line + 1 if in_own_file else None,
        seconds=report.duration,
    )


def pytest_keyboard_interrupt() -> None:
    journal.note("interrupted")


def pytest_sessionfinish(exitstatus: int) -> None:
    journal.note_imports()
    if not _is_worker and exitstatus in (0, 1, 5):
        journal.note("end")
