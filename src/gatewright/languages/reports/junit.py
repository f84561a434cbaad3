"""JUnit XML."""

from collections import Counter
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from gatewright.languages.reports import BadReport, Locate
from gatewright.languages.reports.xml import parse_xml
from gatewright.languages.runs import Result, TestCase

_RESULTS = {"failure": Result.FAILED, "error": Result.FAILED, "skipped": Result.SKIPPED}


def read_junit(data: bytes, locate: Locate) -> list[TestCase]:
    """Every test case, in a suite or outside any. Its id is "FILE::CLASS::NAME", with the suites where no class is."""
    try:
        return with_unique_ids(_cases(parse_xml(data, "testsuites", "testsuite"), (), None, locate))
    except ValueError as error:
        raise BadReport(str(error)) from None


def with_unique_ids(tests: Iterable[TestCase]) -> list[TestCase]:
    """Number the second and later tests of one name, so that neither can hide the other."""
    seen: Counter[str] = Counter()
    unique = []
    for test in tests:
        seen[test.id] += 1
        unique.append(test if seen[test.id] == 1 else replace(test, id=f"{test.id}[#{seen[test.id]}]"))
    return unique


def _cases(element: Element, suites: tuple[str, ...], file: str | None, locate: Locate) -> Iterator[TestCase]:
    file = element.get("file") or file
    if element.tag == "testcase":
        yield _case(element, suites, locate(file) if file else None)
    elif element.tag == "testsuite":
        suites = (*suites, element.get("name", ""))
        if element.find("error") is not None or element.find("failure") is not None:  # as in a suite's set-up
            yield _case(element, suites[:-1], locate(file) if file else None)
    for child in element:
        yield from _cases(child, suites, file, locate)


def _case(element: Element, suites: tuple[str, ...], file: str | None) -> TestCase:
    name, owner, line = element.get("name", ""), element.get("classname"), element.get("line", "")
    # Node.js gives every case the class "test".
    groups = (owner,) if owner and owner != "test" else suites
    mark = next((child for tag in _RESULTS for child in element.findall(tag)), None)
    # GoogleTest and CTest mark a disabled test only with an attribute.
    unmarked = Result.SKIPPED if element.get("status") in ("notrun", "disabled", "skipped") else Result.PASSED
    result = unmarked if mark is None else _RESULTS[mark.tag]
    if element.find("skipped[@type='todo']") is not None:  # Node.js adds the failure of a to-do
        result = Result.SKIPPED
    said = () if mark is None else (mark.get("message", ""), mark.text or "")
    return TestCase(
        id="::".join(dict.fromkeys(part for part in (file, *groups) if part)) + f"::{name}" if file or groups else name,
        name=name,
        result=result,
        file=file,
        line=int(line) if line.isdecimal() else None,
        message="\n".join(said).strip(),
        seconds=float((element.get("time") or "0").replace(",", "")),
        flaky=result is Result.PASSED and any(child.tag in ("flakyFailure", "flakyError") for child in element),
    )
