"""Recognises a test in another run, though its id holds something that differs: a uuid, the time, an address."""

import re
from collections.abc import Callable, Hashable

from msgspec.structs import replace

from gatewright.domain.grouping import pair_up
from gatewright.languages.runs import TestCase, TestRun

_PARAMETERS = re.compile(r"(?<=[\w.!?)'%])\[.*\]$", re.DOTALL)
# A temporary path, a uuid, and a word with a digit. A name such as `test_case_2` is written by hand, and stays.
_VARYING = re.compile(
    r"/(tmp|var/folders)/[^\s\]]*|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b(?!test)\w*\d\w*", re.IGNORECASE
)


def stem(test: TestCase) -> str:
    """A test's id without its parameters, or in Go its subtests."""
    place, mark, name = test.id.partition("::")
    if (test.file or "").endswith(".go") or not (test.file or place).count("."):
        return place + mark + name.partition("/")[0]
    return place + mark + _PARAMETERS.sub("", name)


def counterparts(run: TestRun, other: TestRun, same_file: Callable[[str], bool]) -> dict[str, TestCase]:
    """For each id in `run`, the same test in `other`, if it is there. Equal ids come first; the rest pair in order.

    `same_file` says whether both runs had the same text of a test file. There, any title may differ.
    """
    known = other.by_id()
    pairs = {test: known[test.id] for test in run.tests if test.id in known}
    ours, theirs = ([test for test in each.tests if "::" in test.id] for each in (run, other))

    def place(test: TestCase) -> Hashable:
        return (test.file, test.line) if test.file and same_file(test.file) else test.id

    for key in (_shape, stem, place):
        pair_up(pairs, ours, theirs, key)
    return {test.id: twin for test, twin in pairs.items()}


def with_ids_of(other: TestRun, run: TestRun) -> TestRun:
    """`run`, with each test under the id that it has in `other`, which should be a whole run. For comparing only."""
    found = counterparts(run, other, lambda _: True)
    return replace(run, tests=tuple(replace(test, id=found.get(test.id, test).id) for test in run.tests))


def pattern_for(one: str, other: str) -> str:
    """Two ids of one test as one, with `*` where they differ."""
    if one == other:
        return one
    place, mark, name = one.partition("::")
    ours, theirs = (re.split(r"(\s+|::)", each) for each in (name, other.partition("::")[2]))
    pairs = list(zip(ours, theirs, strict=False))
    words = [a if a == b and not re.search(r"\d", a) else "*" for a, b in pairs]
    if len(ours) != len(theirs):
        words = [*words[: words.index("*") if "*" in words else None], "*"]
    return place + mark + "".join(words)


def _shape(test: TestCase) -> str:
    is_a_function = (test.file or "").endswith((".py", ".go"))
    fixed = stem(test) if is_a_function else test.id.partition("::")[0]
    return fixed + _VARYING.sub("*", test.id.removeprefix(fixed))
