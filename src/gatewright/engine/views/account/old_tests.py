"""The base's tests that a change rewrites or removes, as they read before and after."""

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from textwrap import dedent
from typing import NamedTuple

from gatewright.domain.files import Kind, kind_of
from gatewright.gates.static.secrets import hiding
from gatewright.languages import syntax
from gatewright.languages.syntax import Definition, Source
from gatewright.repo import objects
from gatewright.repo.file_changes import FileChange
from gatewright.repo.git import Repo
from gatewright.repo.masking import redacted

_LARGEST = 500_000
_WORD = re.compile(r'''""".*?"""|`[^`]*`|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'|\w+|[^\s,;]''', re.DOTALL)


class Rewritten(NamedTuple):
    test: str
    before: str
    after: str


@dataclass
class _Version:
    text: str
    source: Source | None
    path: str = ""

    @cached_property
    def tests(self) -> dict[str, Definition]:
        """By name. Of two with one name, the later has a number."""
        found: dict[str, Definition] = {}
        for test in self.source.tests if self.source else ():
            name = "::".join(filter(None, [test.group, test.name]))
            found[f"{name} ({len(found) + 1})" if name in found else name] = test
        return found

    def written(self, test: Definition) -> str:
        """In whole lines."""
        start, end = test.span
        rest = "" if self.text[end - 1] == "\n" else self.text[end:].partition("\n")[0]
        return dedent(self.text[self.text.rfind("\n", 0, start) + 1 : end] + rest)

    @property
    def around_the_tests(self) -> list[str]:
        """Helpers, tables and data. Imports and comments decide nothing."""
        left_out: set[int] = set()
        if source := self.source:
            left_out = {line for node in source.find(*source.kinds.imports) for line in syntax.lines_of(node)}
            left_out.update(line for test in source.tests for line in syntax.lines_of(test.node))
        comments = {node.text().strip() for node in source.find(*source.kinds.comment)} if source else set()
        lines = enumerate(self.text.split("\n"), 1)
        return [line.rstrip() for at, line in lines if at not in left_out and line.strip() not in {"", *comments}]


@lru_cache(maxsize=4)
def rewritten(repo: Repo, files: tuple[FileChange, ...], reported: frozenset[str] = frozenset()) -> list[Rewritten]:
    """A test that only moved, or was laid out anew, is as it was. The `reported` lines hold secrets."""
    readable = [each for each in files if syntax.grammar_of(each.path) or _is_among_tests(repo, each)]
    if not any(each.old for each in readable):
        return []
    versions = {
        each: (_version(repo, each.old_path, each.old), _version(repo, each.path, each.new)) for each in readable
    }
    old_code = {_of_test(test) for old, _ in versions.values() for test in old.tests.values()}
    arrived = {_of_test(test) for _, new in versions.values() for test in new.tests.values()}
    return [
        each
        for file, pair in versions.items()
        if file.old and (found := list(_in_file(repo, file, *pair, old_code, arrived)))
        for each in _without_secrets(found, pair, reported)
    ]


def _without_secrets(found: list[Rewritten], versions: Iterable[_Version], reported: Set[str]) -> Iterator[Rewritten]:
    """The whole file is searched, as a key may begin above what is shown."""
    hidden, values = set(reported), set[str]()
    for version in versions:
        secrets, lines = hiding.in_file(version.path, version.text.encode()), version.text.split("\n")
        hidden.update(lines[number - 1].strip() for number in secrets.lines)
        values |= secrets.values

    def shown(code: str) -> str:
        return "\n".join(
            hiding.LEFT_OUT if line and line.strip() in hidden else redacted(line, values) for line in code.split("\n")
        )

    return (Rewritten(redacted(test, values), shown(before), shown(after)) for test, before, after in found)


def _in_file(
    repo: Repo, file: FileChange, old: _Version, new: _Version, old_code: set[str], new_code: set[str]
) -> Iterator[Rewritten]:
    path, now = file.old_path.removeprefix(repo.prefix), new.tests
    for name, test in old.tests.items():
        if _of_test(test) != _of_test(now[name]) if name in now else _of_test(test) not in new_code:
            fresh = (each for key, each in now.items() if _of_test(each) not in old_code and key not in old.tests)
            successor = now.get(name) or _renamed(test, fresh)
            yield Rewritten(f"{path}::{name}", old.written(test), new.written(successor) if successor else "")
    if not _is_among_tests(repo, file) or (file.old == file.new) or (old.tests and not file.new):
        return
    if file.added is None or not old.text:
        yield Rewritten(path, "(not shown: binary, empty or very large)", "(other content)" if file.new else "")
        return
    before, after = old.around_the_tests, new.around_the_tests
    edits = [each for each in SequenceMatcher(None, before, after).get_opcodes() if each[0] in ("replace", "delete")]
    was = "\n".join(line for _, start, end, _, _ in edits for line in before[start:end])
    is_now = "\n".join(line for _, _, _, start, end in edits for line in after[start:end])
    if _words(was) != _words(is_now) if old.source else was:
        yield Rewritten(path, dedent(was), dedent(is_now))


def _of_test(test: Definition) -> str:
    return _words(test.marks + test.node.text())


def _words(code: str) -> str:
    """Without what a formatter changes. Inside a string, every space and comma counts."""
    return "\0".join(each.strip("\"'") for each in _WORD.findall(code))


def _renamed(test: Definition, fresh: Iterable[Definition]) -> Definition | None:
    alike = {SequenceMatcher(None, test.code.replace(test.name, each.name), each.code).ratio(): each for each in fresh}
    return alike[max(alike)] if alike and max(alike) > 0.9 else None


def _is_among_tests(repo: Repo, file: FileChange) -> bool:
    return kind_of(file.old_path.removeprefix(repo.prefix)) is Kind.TESTS


def _version(repo: Repo, path: str, entry: objects.Entry | None) -> _Version:
    if not entry or entry.mode == objects.SUBMODULE or objects.size(repo, entry.blob) > _LARGEST:
        return _Version("", None)
    content = objects.blob(repo, entry.blob).replace(b"\r\n", b"\n")
    return _Version(content.decode("utf-8-sig", errors="replace"), syntax.parse(path, content), path)
