"""Runs the examples in the documentation. Each is a process whose output rustdoc holds back, so its own can be read."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from gatewright.languages.runs import Result, TestCase, has_failed
from gatewright.languages.rust import libtest
from gatewright.languages.rust.cargo import Cargo
from gatewright.languages.rust.items import without_generics
from gatewright.languages.shared.running import outside_tests

_LINE = re.compile(
    r"^test ((.+?) - (?:(.*) )?\(line (\d+)\))(?: - (?:compile|should).*?)? \.\.\. (ok|FAILED|ignored)\b", re.MULTILINE
)
_RESULTS = {"ok": Result.PASSED, "ignored": Result.SKIPPED, "FAILED": Result.FAILED}
_EXAMPLE = re.compile(r"(.*?) ?\(example \d+\)")
_PLACE = re.compile(r"\(line \d+\)")


def is_one(test: TestCase) -> bool:
    return bool(_EXAMPLE.fullmatch(test.name))


def filter_for(test: TestCase) -> str:
    """A part of its name that rustdoc can be given: it splits at spaces, and lines move."""
    item = _EXAMPLE.sub(r"\1", test.name).rpartition("::")[2]
    return item or (test.file or "").rpartition("/")[2].rpartition(" ")[2]


def run(cargo: Cargo, filters: Sequence[str], env: Mapping[str, str]) -> list[TestCase]:
    outcome = cargo.run("test", "--doc", "--", "--format=pretty", *dict.fromkeys(filters), env=env)
    tests = list(_cases(cargo, outcome.stdout, outcome.seconds))
    return tests if outcome.ok or has_failed(tests) else [*tests, outside_tests("cargo test --doc", outcome)]


def _cases(cargo: Cargo, stdout: str, seconds: float) -> Iterator[TestCase]:
    said, found = libtest.outputs(stdout), dict[tuple[str, int, str], tuple[Result, str]]()
    for title, path, item, line, word in _LINE.findall(stdout):
        path = cargo.relative(path) or path
        place = path, int(line), _within(path, without_generics(item))
        # The output of a failed one is shown, and may hold a line that says otherwise.
        if place not in found or word == "FAILED":
            found[place] = _RESULTS[word], said.get(title, "")
    numbers: Counter[tuple[str, str]] = Counter()
    for (path, line, item), (result, output) in sorted(found.items()):
        numbers[path, item] += 1
        name = f"{item} (example {numbers[path, item]})".strip()
        yield TestCase(
            id=f"{path}::{name}",
            name=name,
            result=result,
            file=path if path in cargo.checkout.tree else None,
            line=line,
            message=libtest.message(_PLACE.sub("", output)),
            seconds=seconds / len(found),
        )


def _within(path: str, item: str) -> str:
    """Its name without the modules that lead to its file."""
    modules = "::".join(path.removesuffix(".rs").removesuffix("/mod").split("/")[1:])
    return "" if item == modules else item.removeprefix(f"{modules}::")
