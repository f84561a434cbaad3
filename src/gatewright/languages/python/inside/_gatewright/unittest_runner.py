"""Runs unittest's tests, and reports each result."""

from __future__ import annotations

import importlib
import inspect
import os
import sys
import traceback
import unittest
from collections.abc import Iterator
from functools import partial
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from time import perf_counter
from types import ModuleType
from typing import Any

from . import journal, probes

_FORK_WHEN = journal.REQUEST["fork_when"]
if _FORK_WHEN:
    from . import forks

_ids: dict[int, str] = {}


def run() -> None:
    probes.switch_to("")
    if _FORK_WHEN == "started" and forks.serve() is None:
        return
    with_django = _django_runner()
    loaded = [test for path in journal.REQUEST["paths"] or journal.REQUEST["test_files"] for test in _load(path)]
    suite = unittest.TestSuite(loaded[at] for at in journal.chosen([_ids[id(test)] for test in loaded]))
    if with_django:
        # It still builds the suite: it filters by tag, and puts last the tests that empty the database.
        with_django.test_loader = unittest.TestLoader()
        with_django.test_loader.discover = with_django.test_loader.loadTestsFromName = lambda *_, **__: suite
        with_django.parallel, with_django.run_suite = 1, partial(_run_suite, keeps_order=True)
        with_django.run_tests([])
    else:
        _run_suite(suite)
    journal.note_imports()
    journal.note("end")


def _run_suite(suite: unittest.TestSuite, keeps_order: bool = False, **_: object) -> unittest.TestResult:
    tests, chosen = list(_flattened(suite)), None
    if _FORK_WHEN == "collected":  # Django has made its databases, and a fork has its own copy of one in memory
        chosen = forks.serve([_ids[id(test)] for test in tests])
        tests = [tests[at] for at in (sorted(chosen or ()) if keeps_order else chosen or ())]
        suite = unittest.TestSuite(tests)
    journal.note("collected", count=len({_ids[id(test)] for test in tests}))
    result = _Result(tests)
    result.failfast = journal.REQUEST["stop_at_failure"]
    suite.run(result)
    if chosen is not None:
        forks.leave()
    return result


def _manage_script() -> Path | None:
    """Django's manage.py: in the folder where the tests run, or else in one that holds them all."""
    files = [Path(path) for path in journal.REQUEST["test_files"]]
    around = [up for file in files[:1] for up in file.parents if all(up in other.parents for other in files)]
    scripts = (Path(journal.PROJECT, folder, "manage.py") for folder in [journal.REQUEST["home"], *around])
    return next((script for script in scripts if script.exists() and b"django" in script.read_bytes()), None)


def _django_runner() -> Any:
    """Django's tests need its settings loaded, and its runner to make their databases."""
    if script := _manage_script():
        _run_up_to_its_command(script)
    elif not os.environ.get("DJANGO_SETTINGS_MODULE"):
        return None
    importlib.import_module("django").setup()
    settings = importlib.import_module("django.conf").settings
    return importlib.import_module("django.test.utils").get_runner(settings)(interactive=False, verbosity=0)


def _run_up_to_its_command(script: Path) -> None:
    import runpy

    management: Any = importlib.import_module("django.core.management")
    execute, management.execute_from_command_line = management.execute_from_command_line, lambda *_: None
    sys.argv[:] = ["manage.py", "test"]
    sys.path.insert(0, str(script.parent))
    runpy.run_path(str(script), run_name="__main__")
    management.execute_from_command_line = execute


def _load(path: str) -> list[unittest.TestCase]:
    try:
        tests = list(_flattened(unittest.defaultTestLoader.loadTestsFromModule(_imported(Path(journal.PROJECT, path)))))
    except unittest.SkipTest as skip:
        journal.note("file", id=path, result="skipped", message=str(skip))
        return []
    except (Exception, SystemExit):
        journal.note("file", id=path, result="failed", message=journal.portable(traceback.format_exc()))
        return []
    for test in tests:
        own = f"{_owners(test)[1]}."
        name = f"{type(test).__name__}::{test.id()[len(own) :]}" if test.id().startswith(own) else test.id()
        _ids[id(test)] = f"{path}::{name}"
    return tests


def _imported(file: Path) -> ModuleType:
    """Under the name that discovery would give it, with its folder on the path as `discover -s` leaves it."""
    top = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
    name = ".".join(file.relative_to(top).with_suffix("").parts)
    sys.path.insert(0, str(top))
    sys.path.append(str(file.parent))
    module = importlib.import_module(name)
    if module.__file__ != str(file):  # another folder has a file of this name
        loader = SourceFileLoader(f"{name}_{len(sys.modules)}", str(file))
        spec: Any = spec_from_loader(loader.name, loader)
        module = sys.modules[loader.name] = module_from_spec(spec)
        loader.exec_module(module)
    return module


def _flattened(suite: Any) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from _flattened(test) if isinstance(test, unittest.BaseTestSuite) else [test]


def _line(test: Any) -> int | None:
    code = getattr(inspect.unwrap(getattr(type(test), test._testMethodName, len)), "__code__", None)
    return code.co_firstlineno if code and code.co_filename.endswith(_ids[id(test)].partition("::")[0]) else None


def _owners(test: unittest.TestCase) -> tuple[str, str]:
    return type(test).__module__, f"{type(test).__module__}.{type(test).__qualname__}"


class _Result(unittest.TestResult):
    def __init__(self, tests: list[unittest.TestCase]) -> None:
        super().__init__()
        self._tests, self._started = tests, perf_counter()

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        journal.note("start", id=_ids[id(test)])
        probes.switch_to(_ids[id(test)])
        self._started = perf_counter()

    def stopTest(self, test: unittest.TestCase) -> None:
        super().stopTest(test)
        self._note(test, "", seconds=perf_counter() - self._started)
        probes.switch_to("")

    def addSuccess(self, test: unittest.TestCase) -> None:
        self._note(test, "passed")

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        super().addError(test, err)
        self._note(test, "failed", self.errors[-1][1])

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.addError(test, err)

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.addError(test, err)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        # A subtest names its test as `test_case`, which may also be the name of a test.
        self._note(test if id(test) in _ids else getattr(test, "test_case", test), "skipped", reason)

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self._note(test, "skipped", "expected to fail")

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self._note(test, "failed", "It is marked as an expected failure, and passed.")

    def _note(self, subject: Any, result: str, message: str = "", seconds: float = 0.0) -> None:
        # What goes wrong in `setUpClass (module.Class)` or `setUpModule (module)` befalls each of their tests.
        owner = "" if id(subject) in _ids else subject.id().partition("(")[2].rstrip(")")
        for test in [each for each in self._tests if owner in _owners(each)] if owner else [subject]:
            text = journal.portable(message)
            journal.note("result", id=_ids[id(test)], result=result, message=text, line=_line(test), seconds=seconds)
