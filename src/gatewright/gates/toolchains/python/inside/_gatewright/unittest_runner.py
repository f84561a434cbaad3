"""Runs unittest's tests, and reports each result."""

from __future__ import annotations

import importlib
import inspect
import sys
import traceback
import unittest
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from time import perf_counter
from types import ModuleType
from typing import Any

from . import journal, probes

_ids: dict[int, str] = {}


def run() -> None:
    probes.switch_to("")
    with_django = _django_runner()
    tests = [test for path in journal.REQUEST["paths"] or journal.REQUEST["test_files"] for test in _load(path)]
    tests = [tests[at] for at in journal.chosen([_ids[id(test)] for test in tests])]
    journal.note("collected", count=len({_ids[id(test)] for test in tests}))
    result = _Result(tests)
    result.failfast = journal.REQUEST["stop_at_failure"]
    if with_django:
        with_django.build_suite = lambda *_, **__: unittest.TestSuite(tests)
        with_django.run_suite = lambda suite, **_: suite.run(result)
        with_django.run_tests([])
    else:
        unittest.TestSuite(tests).run(result)
    journal.note_imports()
    journal.note("end")


def _django_runner() -> Any:
    """Django's tests need its settings loaded, and its runner to make their databases."""
    if not Path("manage.py").exists() or b"django" not in Path("manage.py").read_bytes():
        return None
    import runpy

    management: Any = importlib.import_module("django.core.management")
    execute, management.execute_from_command_line = management.execute_from_command_line, lambda *_: None
    sys.argv[:] = ["manage.py", "test"]
    runpy.run_path("manage.py", run_name="__main__")
    management.execute_from_command_line = execute
    importlib.import_module("django").setup()
    settings = importlib.import_module("django.conf").settings
    return importlib.import_module("django.test.utils").get_runner(settings)(interactive=False, verbosity=0)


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
        own = f"{type(test).__module__}.{type(test).__qualname__}."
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
        self._note(getattr(test, "test_case", test), "skipped", reason)

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self._note(test, "skipped", "expected to fail")

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self._note(test, "failed", "It is marked as an expected failure, and passed.")

    def _note(self, subject: Any, result: str, message: str = "", seconds: float = 0.0) -> None:
        # What goes wrong in `setUpClass (module.Class)` or `setUpModule (module)` befalls each of their tests.
        owner = "" if id(subject) in _ids else subject.id().partition("(")[2].rstrip(")") + "."
        for test in [each for each in self._tests if each.id().startswith(owner)] if owner else [subject]:
            text = journal.portable(message)
            journal.note("result", id=_ids[id(test)], result=result, message=text, line=_line(test), seconds=seconds)
