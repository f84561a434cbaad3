"""Docstrings with examples, and `__test__` tables, as inline tests."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from ast_grep_py import SgNode

from gatewright.languages.runs import TestCase
from gatewright.languages.syntax import WRONG, Slot, Source, Splice, field_text, parts, span

_EXAMPLE = re.compile(r"^[ \t]*(?:[rRuU]?['\"]{3})?>>>.*(?:\n[ \t]*\S.*)*", re.MULTILINE)
_DEFINITIONS = ("function_definition", "class_definition")


def examples_in(page: str) -> list[str]:
    """The lines of each prompt and of its expected output."""
    return [line.strip() for example in _EXAMPLE.findall(page) for line in example.split("\n")]


@dataclass(frozen=True, eq=False)
class Docstring(Slot):
    """Of a module, class or function."""

    first: SgNode  # its docstring, or else its first statement

    def code_in(self, text: str) -> str:
        return "\n".join(examples_in(text))

    def holding(self, text: str) -> list[Splice]:
        if self.source.syntax.is_docstring(self.first):
            return [(*span(self.first), text or '""')]
        return [self.source.syntax.inserted_before(self.first, text)]

    @classmethod
    def rehomed(cls, slots: Sequence[Slot], source: Source) -> list[Splice]:
        entries, end = "".join(f"{slot.name!r}: {slot.text}, " for slot in slots), len(source.text)
        return [(end, end, f"\n__test__ = {{**globals().get('__test__', {{}}), {entries}}}\n")]

    def is_run_as(self, test: TestCase, *, rehomed: bool = False) -> bool:
        """Both runners name a doctest by its module and the dotted name within it."""
        path = self.source.path
        module = PurePosixPath(path.removesuffix("/__init__.py")).stem
        dotted = ".".join(filter(None, [module, "__test__" if rehomed else "", self.name]))
        reported = test.id.partition("::")[2]
        if test.file == path:
            return f".{reported}".endswith(f".{dotted}")
        # unittest reports it under the file that loads it, and the module's name must then fit the whole path.
        inner = dotted.removeprefix(module)
        place = "/" + path.removesuffix(".py").removesuffix("/__init__")
        return reported.endswith(dotted) and place.endswith("/" + reported.removesuffix(inner).replace(".", "/"))

    def failing(self, test: TestCase) -> Splice | None:
        if (prompt := re.search(r"^([ \t]*)>>>", self.text, re.MULTILINE)) is None:
            return None
        start = self.at + prompt.start()
        return start, start, f"{prompt[1]}>>> 0\n{prompt[1]}{WRONG}\n"


def slots_in(source: Source) -> Iterator[Slot]:
    # A table is worked out on every import, so one with a call in it is not only a test.
    tables = [each for each in parts(source.root) if re.match(r"__test__\s*=\s*\{", each.text())]
    yield Slot(source, "", tuple(span(each) for each in tables if not each.find(kind="call")), len(source.text))
    yield _docstring(source, "", source.root)
    for node in source.find(*_DEFINITIONS):
        around = [each for each in node.ancestors() if each.kind() in _DEFINITIONS]
        if (body := node.field("body")) and all(each.kind() == "class_definition" for each in around):
            yield _docstring(source, ".".join(field_text(each, "name") for each in [*around[::-1], node]), body)


def _docstring(source: Source, name: str, body: SgNode) -> Docstring:
    first = next(iter(parts(body)), body)
    has_examples = source.syntax.is_docstring(first) and ">>>" in first.text()
    return Docstring(source, name, (span(first),) if has_examples else (), span(first)[0], first)
