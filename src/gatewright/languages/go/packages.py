"""A Go module's packages and tests, as the go command sees them on this machine."""

import json
import posixpath
import re
from collections.abc import Container, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from gatewright.domain.files import Kind, kind_of
from gatewright.languages.shared.running import no_report, run_runner
from gatewright.repo.process import Outcome
from gatewright.workspace.project import Checkout
from gatewright.workspace.trees import Tree

IGNORED = re.compile(r"(^|/)(vendor|testdata|[._][^/]*)/")
EXAMPLES = re.compile(r"(^|/)examples?/")
_TEST_FUNCTION = re.compile(r"^func ((?:Test|Fuzz|Example)(?![a-z])\w*)\((?!\w+ \*testing\.M\))", re.MULTILINE)


class Package(NamedTuple):
    path: str  # what it is imported by
    folder: str
    sources: list[str]
    test_files: list[str]
    tests: dict[str, tuple[str, int]]  # each test function's file and line

    def only(self, names: Container[str]) -> "Package":
        return self._replace(tests={name: place for name, place in self.tests.items() if name in names})


def modules(tree: Tree) -> list[str]:
    found = (path for path in tree.paths if posixpath.basename(path) == "go.mod" and not IGNORED.search(path))
    return [posixpath.dirname(path) for path in found if kind_of(path) is Kind.CODE and not EXAMPLES.search(path)]


def run_go(checkout: Checkout, module: str, arguments: Sequence[str], timeout: float) -> Outcome:
    env = {"GOWORK": "off"} if is_left_out(checkout.tree, module) else None
    return run_runner(checkout, ["go", *arguments], timeout, env, module)


def is_left_out(project: Tree, module: str) -> bool:
    """In a module that the go.work above it leaves out, go finds no package until the workspace is switched off."""
    tree, own = project.outer, PurePosixPath(project.root, module)
    work = next((folder / "go.work" for folder in (own, *own.parents) if str(folder / "go.work") in tree), None)
    words = re.findall(r'[^\s"()]+', re.sub(r"//.*|=>.*", "", tree.text(str(work)))) if work else []
    return bool(work and all(posixpath.normpath(work.parent / word) != str(own) for word in words))


def documents(text: str) -> Iterator[Any]:
    """The JSON objects that go prints one after another, with other lines between them."""
    for found in re.finditer(r"^\{$.*?^\}$", text, re.MULTILINE | re.DOTALL):
        yield json.loads(found[0])


def packages(checkout: Checkout, module: str, timeout: float) -> list[Package]:
    fields = "ImportPath,Dir,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles"
    outcome = run_go(checkout, module, ["list", "-e", f"-json={fields}", "./..."], timeout)
    if not outcome.ok:
        raise no_report("go list", outcome)
    return [_package(checkout, listed) for listed in documents(outcome.stdout) if "Dir" in listed]


def _package(checkout: Checkout, listed: dict[str, Any]) -> Package:
    folder = checkout.relative(listed["Dir"]) or "."

    def files(*keys: str) -> list[str]:
        return [posixpath.normpath(f"{folder}/{name}") for key in keys for name in listed.get(key, ())]

    test_files = files("TestGoFiles", "XTestGoFiles")
    tests: dict[str, tuple[str, int]] = {}
    for path in test_files:
        text = (checkout.folder / path).read_text(encoding="utf-8", errors="replace")
        tests |= {found[1]: (path, text.count("\n", 0, found.start()) + 1) for found in _TEST_FUNCTION.finditer(text)}
    return Package(listed["ImportPath"], folder, files("GoFiles", "CgoFiles"), test_files, tests)
