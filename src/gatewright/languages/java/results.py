"""A build's test reports and compile errors, as test cases."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from gatewright.languages.java.layout import Classes
from gatewright.languages.java.tool import output
from gatewright.languages.reports.junit import read_junit
from gatewright.languages.runs import Result, TestCase, not_loaded
from gatewright.repo.process import Outcome
from gatewright.workspace.project import Checkout

# As Maven and as Gradle print javac's errors, with the quoted code and the indented lines that follow.
_COMPILE_ERROR = re.compile(
    r"^(?:\[ERROR\] (/.+?):\[(\d+),\d+\]|(/.+?):(\d+): error:) (.*(?:\n.*\n *\^)?(?:\n  .*)*)", re.MULTILINE
)
_PARAMETER_TYPES = re.compile(r"^(\w+)(\([\w$., \[\]]*\)|\{[\w$., \[\]]*\})")
_WHOLE_CLASS = ("", "initializationError", "classMethod", "executionError")
_RUNNERS_FRAME = re.compile(r"\n\s+at (\S+/)?(java|jdk|sun|org\.(junit|testng|gradle|apache\.maven\.surefire))\..*")


def reports(checkout: Checkout) -> list[Path]:
    """Wherever the build puts them, but not a copy of the tests' own data."""
    found = {path: path.relative_to(checkout.folder) for path in checkout.folder.rglob("TEST-*.xml")}
    return sorted(
        path
        for path, inner in found.items()
        if inner.as_posix() not in checkout.tree and {"classes", "test-classes", "resources"}.isdisjoint(inner.parts)
    )


def reported(checkout: Checkout, classes: Classes) -> Iterator[TestCase]:
    """Each id is "FILE::CLASS::INNER::METHOD[PARAMETERS]". Raises BadReport."""
    for report in reports(checkout):
        near, suite = report.relative_to(checkout.folder).as_posix(), report.stem.removeprefix("TEST-")
        for test in read_junit(report.read_bytes(), checkout.relative):
            owner = test.id.partition("::")[0]
            # A report may give a class by its display name.
            if (file := classes.file_of(owner, near)) is None and (file := classes.file_of(suite, near)):
                owner = suite
            is_whole = test.name in (*_WHOLE_CLASS, owner)
            name = "" if is_whole else _PARAMETER_TYPES.sub(r"\1", test.name)
            groups = owner.rpartition(".")[2].split("$") if file else [owner]
            yield replace(
                test,
                id="::".join(filter(None, (file, *groups, name))),
                name=name,
                file=file,
                message=_RUNNERS_FRAME.sub("", test.message),
                unloadable=is_whole and test.result is Result.FAILED,
            )


def not_compiled(checkout: Checkout, outcome: Outcome) -> list[TestCase]:
    errors: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for found in _COMPILE_ERROR.finditer("" if outcome.ok else output(outcome)):
        if path := checkout.relative(found[1] or found[3]):
            errors[path].setdefault(line := int(found[2] or found[4]), f"{path}:{line}: {found[5]}")
    return [not_loaded(path, "\n".join(own.values()), line=min(own)) for path, own in errors.items()]
