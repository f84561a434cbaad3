"""The changed code, as syntax trees, split into what is judged and what judges."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ast_grep_py import SgNode

from gatewright.domain.report import Finding
from gatewright.gates.context import GateContext, path_matcher
from gatewright.languages import syntax
from gatewright.languages.protocol import Role
from gatewright.languages.shared.tools import MADE_BY_TOOLS
from gatewright.languages.syntax import Definition, Function, Source
from gatewright.workspace.diff import ChangedFile

Severity = Literal["error", "warning"]

LARGEST_FILE = 1_000_000
_HEADER_BYTES = 1500
_SAYS_GENERATED = re.compile(
    rb"^\s*(#|//|/?\*|\"\"\").*(@generated|\b(auto-?|automatically |code |file (is |was ))generated\b"
    rb"|generated.*do not edit)",
    re.IGNORECASE | re.MULTILINE,
)
_ATTRIBUTE = re.compile(r"^(\S+)\s(?:.*\s)?linguist-(?:generated|vendored)(?:=true)?(?:\s|$)", re.MULTILINE)
_EXAMPLE = re.compile(r"(\be\.g\.|\bfor (example|instance)|\bexamples?:|\w\([\d'\"\[]).*?(\.\s|$)", re.I | re.MULTILINE)
_TOOLING = r"(^|/)(scripts?|tools?|bin|build|benchmarks?|examples?|docs?)/"
_OPTION = re.compile(r"""(?<=[(,{])\s*['"]?([\w$]+)['"]?\s*(?=:|=(?![=>])|\s})""")
_CODE = (Role.SOURCE, Role.TEST, Role.SUPPORT)
_DOCUMENT = re.compile(r"\.(md|rst|txt|csv)$")


@dataclass(frozen=True)
class Edit:
    file: ChangedFile
    source: Source  # empty for a deleted file
    lines: frozenset[int]  # the added lines that count: of a source file, either its inline tests or the rest
    old_code: str  # what the changed files of its kind held before, squeezed

    @property
    def before(self) -> Source | None:
        return syntax.parse(self.file.old_path, self.file.old) if self.file.old_path and self.file.old else None

    @property
    def after(self) -> Source | None:
        return None if self.file.deleted else self.source

    def touches(self, node: SgNode) -> bool:
        return not self.lines.isdisjoint(syntax.lines_of(node))

    def wrote(self, node: SgNode) -> bool:
        """Whether the change wrote this code, and did not only move or reformat it."""
        return self.touches(node) and syntax.squeezed(node.text()) not in self.old_code

    def functions(self) -> list[Function]:
        return [function for function in self.source.functions() if self.wrote(function.node)]

    def finding(self, rule: str, node: SgNode, message: str, severity: Severity = "error") -> Finding:
        around = [each for each in self.source.functions() if each.name and syntax.first_line(node) in each.lines]
        subject = around[-1].qualified_name if around else syntax.squeezed(node.text())[:80]
        line = syntax.first_line(node)
        return Finding(rule=rule, message=message, file=self.file.path, line=line, severity=severity, subject=subject)


class Edits:
    def __init__(self, context: GateContext) -> None:
        self.context = context

    @cached_property
    def source(self) -> list[Edit]:
        """The source files with new lines outside their inline tests."""
        return [edit for edit in _edits(self._having(Role.SOURCE)) if edit.lines]

    @cached_property
    def new_tests(self) -> list[tuple[Edit, Definition]]:
        """The tests that the change wrote or edited, also inline ones."""
        edits = _edits(self._having(Role.TEST, Role.SUPPORT), lambda file, _: file.added)
        edits += _edits(self._having(Role.SOURCE), lambda file, source: file.added & source.test_lines)
        return [(edit, test) for edit in edits if edit.lines for test in edit.source.tests if edit.wrote(test.node)]

    @cached_property
    def written(self) -> list[Edit]:
        """The code that somebody wrote and must maintain, with its deleted files."""
        return _edits([file for file in self._maintained if not _is_unread(file)])

    @property
    def unread(self) -> list[ChangedFile]:
        """What is left out of `written` for its size, or as it says that it is generated."""
        return list(filter(_is_unread, self._maintained))

    def is_written(self, path: str) -> bool:
        """Not for tests, examples in the docs, and what is generated or vendored."""
        if syntax.grammar_of(path) is None or MADE_BY_TOOLS.search(path) or self._is_marked(path):
            return False
        return self.context.classify(path).role in (Role.SOURCE, None) and not self.context.is_excluded(path)

    def builds_on_a_runner(self, like: Source) -> bool:
        """Whether the base's own source in this language does, as a test tool's."""
        base, imports_one = self.context.base, re.compile(like.idioms.runner_import.encode()).search
        paths = (path for path in self.context.paths(base, Role.SOURCE) if not is_script(path, like))
        return any(map(imports_one, base.read_many(paths).values()))

    def is_new_option(self, name: str) -> bool:
        """Whether the source now has this word, and no code of the base does."""
        context = self.context
        if not any(mentions(edit.source.text, name) and not mentions(edit.file.old_text, name) for edit in self.source):
            return False
        code = (path for path in context.base.files_with(name) if context.classify(path).role in _CODE)
        return not any(mentions(context.base.text(path), name) for path in code)

    @cached_property
    def asked(self) -> str:
        """What the spec asks for, in its own words."""
        wanted = self.context.change.requirements
        return "\n".join(text for each in wanted for text in (each.description, *(one.text for one in each.criteria)))

    @cached_property
    def rules(self) -> str:
        """The same without its worked examples, and with the base's documents that it refers to."""
        base = self.context.base
        referred = [base.text(path) for path in re.findall(r"[\w./-]+\.\w+", self.asked) if _DOCUMENT.search(path)]
        return "\n".join([_EXAMPLE.sub("", self.asked), *referred])

    @cached_property
    def _is_marked(self) -> Callable[[str], bool]:
        return path_matcher(_ATTRIBUTE.findall(self.context.base.text(".gitattributes")))

    @property
    def _maintained(self) -> list[ChangedFile]:
        return [file for file in self.context.changes if file.is_text and self.is_written(file.path)]

    def _having(self, *roles: Role) -> list[ChangedFile]:
        return [
            file for file in self.context.changes if file.is_text and self.context.classify(file.path).role in roles
        ]


def _code_lines(file: ChangedFile, source: Source) -> frozenset[int]:
    return file.added - source.test_lines


def _edits(
    files: list[ChangedFile], lines: Callable[[ChangedFile, Source], frozenset[int]] = _code_lines
) -> list[Edit]:
    old_code = syntax.squeezed("".join(file.old_text for file in files))
    parsed = ((file, syntax.parse(file.path, file.new or b"")) for file in files)
    return [Edit(file, source, lines(file, source), old_code) for file, source in parsed if source]


def inline_test_lines(file: ChangedFile) -> frozenset[int]:
    return source.test_lines if (source := syntax.parse(file.path, file.new or b"")) else frozenset()


def is_script(path: str, like: Source) -> bool:
    return bool(re.search(f"{_TOOLING}|{like.idioms.script}", path))


def says_generated(content: bytes | None) -> bool:
    return bool(content and _SAYS_GENERATED.search(content[:_HEADER_BYTES]))


def _is_unread(file: ChangedFile) -> bool:
    """Adding the header to a file that somebody wrote does not count."""
    versions = [content for content in (file.old, file.new) if content is not None]
    return all(says_generated(content) or len(content) > LARGEST_FILE for content in versions)


def mentions(text: str, word: str) -> bool:
    return bool(word and word in text and re.search(rf"(?<![\w$]){re.escape(word)}(?![\w$])", text))


def words(text: str) -> set[str]:
    return set(re.findall(r"[\w$]+", text))


def options_in(code: str) -> set[str]:
    """Its keyword arguments and keys."""
    return set(_OPTION.findall(code))
