"""The tests inside a source file: items that only tests compile, and examples in the documentation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ast_grep_py import SgNode

from gatewright.languages.runs import TestCase
from gatewright.languages.rust.items import MARKS_A_TEST, ONLY_IN_TESTS, leading, marks, paths_used, without_generics
from gatewright.languages.syntax import WRONG, Slot, Source, Span, Splice, field_text, parse, parts, span

_SCOPES = ("mod_item", "impl_item", "trait_item")
_HOLDS_MEMBERS = ("struct_item", "enum_item")
_MARKER = re.compile(r"^[ \t]*//[/!] ?", re.MULTILINE)
_FENCED = re.compile(
    r"//[/!][ \t]*(?P<fence>```+|~~~+)(?P<info>.*)\n(?:.*\n)*?[ \t]*//[/!][ \t]*(?P=fence)[`~]*[ \t\r]*\n"
)
_IS_RUST = re.compile(
    r"(.*\brust\b.*)|([\s,]*(ignore[\w-]*|should_panic|no_run|compile_fail|edition\d+|E\d{4}|test_harness|standalone_crate))*\s*"
)
_OF_STD = re.compile(r"(std|core)(::\w+)*::[A-Z]\w*")  # it may be a trait, which is used without being named
_REHOMED = "_old_example_of_"


class TestItems(Slot):
    def holding(self, text: str) -> list[Splice]:
        """The other tests may count on `use super::*` for an import that has since moved in among these.

        They get it through a glob, which can hide no name of the source.
        """
        other = parse(self.source.path, text.encode()) or self.source
        supplied = {field_text(each, "name") for each in other.find(*other.kinds.function, *other.kinds.declaration)}
        supplied |= {_last(path) for each in other.find("use_declaration") for path in paths_used(each)}
        wanted = set(re.findall(r"\w+", text)) - supplied - {"Result"}  # even a glob hides the prelude's
        named = {_last(path): path for path in self._imports if _last(path) in wanted}
        traits = [f"{path} as _" for path in self._imports if _OF_STD.fullmatch(path)]
        imports = "".join(f"pub(super) use {path}; " for path in (*named.values(), *traits))
        glob = f"\n#[cfg(test)] mod _kept {{ use super::*; {imports}}}\n#[cfg(test)] use self::_kept::*;"
        return super().holding(text + glob if text and imports else text)

    @property
    def _imports(self) -> list[str]:
        """At the top of its modules."""
        modules = (each for each in self.source.find("mod_item") if _whole(each) in self.spans)
        own = (each for module in modules for each in parts(module.field("body")) if each.kind() == "use_declaration")
        paths = (path.removesuffix("::self") for each in own if not marks(each) for path in paths_used(each))
        return [path for path in paths if not path.startswith("self::")]


@dataclass(frozen=True, eq=False)
class Examples(Slot):
    """Those in the documentation of one item, which the runner reports one by one."""

    marker: str  # "///", or "//!" for the file

    def code_in(self, text: str) -> str:
        return "\n".join(filter(None, (line.strip() for line in _MARKER.sub("", text).split("\n"))))

    def holding(self, text: str) -> list[Splice]:
        return [*((start, end, "") for start, end in self.spans), (self.at, self.at, _commented(text, self.marker))]

    @classmethod
    def rehomed(cls, slots: Sequence[Slot], source: Source) -> list[Splice]:
        items = (f"\n{_commented(slot.text, '///')}pub struct {_new_home(slot)};\n" for slot in slots)
        return [(len(source.text), len(source.text), "".join(items))]

    def is_run_as(self, test: TestCase, *, rehomed: bool = False) -> bool:
        own = _new_home(self) if rehomed else self.name.replace(".", "::")
        return test.file == self.source.path and bool(
            re.fullmatch(rf"{own} ?\(example \d+\)", test.id.partition("::")[2])
        )

    def failing(self, test: TestCase) -> Splice | None:
        for start, end in self.spans:
            opening, _, code = self.source.text[start:end].partition("\n")
            is_plain = not re.search(r"should_panic|no_run|compile_fail|test_harness", opening)
            line = self.source.text.count("\n", 0, start) + 1
            if line == test.line and is_plain and not re.search(r"fn main|#!\[", code):
                at = start + len(opening) + 1
                return at, at, f"{self.marker} assert_eq!(0, {WRONG});\n"
        return None


def slots_in(source: Source) -> Iterator[Slot]:
    comments = [each for each in source.root.children() if each.text().startswith("//!")]
    yield Examples(source, "", _examples(source, comments), span(comments[-1])[1] if comments else 0, "//!")
    yield from _of_scope(source, [], source.root, len(source.text))


def _of_scope(source: Source, names: list[str], body: SgNode, end: int) -> Iterator[Slot]:
    items = [each for each in parts(body) if not each.kind().endswith("attribute_item")]
    tests = [each for each in items if _is_test_code(each)]
    if body.kind() in ("source_file", "declaration_list"):
        holder = body.parent()
        # A type may have many `impl` blocks, and a trait's has other items than its own.
        trait = [without_generics(field_text(holder, "trait"))] if holder and holder.field("trait") else []
        # A macro is known only below its definition, so those stay ahead.
        macros = tuple(
            _whole(each) for each in tests if each.kind() == "macro_definition" or "macro_use" in marks(each)
        )
        others = tuple(each for each in map(_whole, tests) if each not in macros)
        yield TestItems(source, ".".join([*names, *trait]), others, end)
        first = [*macros, *map(_whole, items[:1]), (end, end)][0][0]
        yield Slot(source, ".".join([*names, *trait, "macros!"]), macros, first)
    for item in (each for each in items if each not in tests):
        name = field_text(item, "name") or without_generics(field_text(item, "type"))
        if not name:
            continue
        comments = [each for each in leading(item) if re.match(r"///(?!/)", each.text())]
        at = span(comments[-1])[1] if comments else _whole(item)[0]
        yield Examples(source, ".".join([*names, name]), _examples(source, comments), at, "///")
        if item.kind() in (*_SCOPES, *_HOLDS_MEMBERS) and (inner := item.field("body")):
            yield from _of_scope(source, [*names, name], inner, span(inner)[1] - 1)


def _last(path: str) -> str:
    return path.rpartition("::")[2]


def _whole(item: SgNode) -> Span:
    """With its attributes and comments."""
    return span([*leading(item), item][0])[0], span(item)[1]


def _is_test_code(item: SgNode) -> bool:
    if item.kind() in ("macro_invocation", "expression_statement") and MARKS_A_TEST.search(item.text()):
        return True  # such as `proptest! { #[test] fn .. }`
    own = marks(item)
    return bool(ONLY_IN_TESTS.search(own) or (item.kind() == "function_item" and MARKS_A_TEST.search(own)))


def _examples(source: Source, comments: Sequence[SgNode]) -> tuple[Span, ...]:
    found = _FENCED.finditer(source.text, span(comments[0])[0], span(comments[-1])[1]) if comments else ()
    return tuple(each.span() for each in found if _IS_RUST.fullmatch(each["info"]))


def _commented(text: str, marker: str) -> str:
    lines = (f"{marker} {_MARKER.sub('', line)}\n" for line in text.split("\n") if line.strip())
    return f"{marker}\n{''.join(lines)}" if text else ""


def _new_home(slot: Slot) -> str:
    return _REHOMED + re.sub(r"\W", "_", slot.name)
