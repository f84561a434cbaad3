"""Where a file's tests and comments are, by comment marks, indentation and brackets: any language will do."""

import re
from collections.abc import Sequence

from gatewright.languages.runs import TestCase

_COMMENT_LINE = re.compile(r"\s*(#(?!\[)|//|/\*|\*|--|;|%|\(\*)")
TRAILING_COMMENT = re.compile(r"\s(#|//|/\*|--)[^\"']*$")
_DECORATOR = re.compile(r"\s*(@[\w.]+(\(.*|\s*(#.*|//.*)?)$|#\[|\[\w+.*\]\s*$)")
_NO_BRACKETS = re.compile(r"""\\.|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|`[^`]*`|(?<=[(,=]) ?/[^/]+/|\s(//|#) .*""")
# Three quotes inside another string, a pattern or a comment open nothing.
_QUOTING = re.compile(f"(?P<triple>\"{{3}}|'{{3}})|{_NO_BRACKETS.pattern}")
_TABLE = re.compile(r"\s*((const|let|var) )?\w+(: [^=]+)? :?= (\[|\{|\($)")
DEFINITION = re.compile(
    r"""^[ \t]*(?:\w+ ){0,3}?(?:(?:def|func|fn|fun|void|function|class) +(?P<name>\w+)"""
    r"""|(?:it|test|describe|context|t\.Run)\b[.\w]*(?=[( `])[( ]?\s*(?:["'`](?P<title>[^"'`\n]*))?(?!=))""",
    re.MULTILINE,
)
IN_EVERY_TEST = re.compile(r"self|assert\w*|expect|to(Be|Equal)|async|await|function|None|t|T|testing")


class Outline:
    """A file's blocks. Lines are counted from 0 here."""

    def __init__(self, text: str) -> None:
        self.lines = text.replace("\r\n", "\n").split("\n")
        self._docstrings: dict[int, int] = {}  # each line of one, to its first line
        self._comments: dict[int, int] = {}
        closer, start = "", 0
        for at, line in enumerate(self.lines):
            start = start if closer else at
            if closer == "*/" or (not closer and _COMMENT_LINE.match(line)):
                self._comments[at] = start
                closer = "*/" if (closer or line.lstrip().startswith("/*")) and "*/" not in line else ""
                continue
            is_long_text, closer = _long_text_in(line, closer)
            if is_long_text:
                self._docstrings[at] = start

    def definition(self, test: TestCase, path: str) -> int | None:
        if test.line and test.file == path:
            return self._subject(test.line - 1)
        name = re.escape(bare_name(test))
        named = re.compile(rf"(?<![\w.]){name}\s*[(<]|[\"'`]{name}[\"'`]")
        return next(
            (at for at, line in enumerate(self.lines) if name and named.search(line) and self.is_code(at)), None
        )

    def tagged(self, at: int, definitions: Sequence[int]) -> range:
        """The lines in which the tests that a tag on this line speaks for are defined."""
        start = self._docstrings.get(at, self._comments.get(at, at))
        if self.is_code(at) and not TRAILING_COMMENT.search(self.lines[at].rpartition("@covers")[0]):
            return range(0)
        subject = self._parent(start) if at in self._docstrings else self._subject(at)
        if subject is not None and _TABLE.match(self.lines[subject]) and any(map(self.is_code, range(start))):
            subject = self._subject(self._block(subject).stop)  # the cases that the next test runs through
        is_adjacent = subject is not None and (at in self._docstrings or self._indent(subject) >= self._indent(start))
        if subject is not None and is_adjacent and not set(self._block(subject)).isdisjoint(definitions):
            return self._block(subject)
        around = self._parent(start)
        while around is not None and around not in definitions:
            around = self._parent(around)
        if around is not None:
            return self._block(around)
        return range(0 if any(map(self.is_code, range(start))) else len(self.lines))

    def statement(self, at: int, definitions: Sequence[int]) -> range:
        """The block that starts on this line or next after it. A title on its own line belongs to the one above."""
        head = at - 1 if at - 1 in definitions and at not in definitions and self.is_code(at) else self._subject(at)
        return range(at, at + 1) if head is None else self._block(head)

    def is_code(self, at: int) -> bool:
        return bool(self.lines[at].strip()) and at not in self._comments and at not in self._docstrings

    def _indent(self, at: int) -> int:
        return len(self.lines[at]) - len(self.lines[at].lstrip())

    def _is_head(self, at: int) -> bool:
        return self.is_code(at) and self.lines[at].lstrip()[0] not in ")]}{"

    def _subject(self, at: int) -> int | None:
        """The first line of code from here on, past any decorators."""
        while at < len(self.lines):
            if self.is_code(at) and not _DECORATOR.match(self.lines[at]):
                return at
            at = self._block(at).stop if self.is_code(at) else at + 1
        return None

    def _parent(self, at: int) -> int | None:
        above = range(at - 1, -1, -1)
        return next((line for line in above if self._is_head(line) and self._indent(line) < self._indent(at)), None)

    def _block(self, head: int) -> range:
        """It goes on while its lines are indented, or its brackets or its template are open."""
        depth, in_template = 0, False
        for at in filter(self.is_code, range(head, len(self.lines))):
            is_closed = depth <= 0 and not in_template
            if at > head and is_closed and self._is_head(at) and self._indent(at) <= self._indent(head):
                return range(head, at)
            code = _NO_BRACKETS.sub("", self.lines[at])
            in_template ^= code.count("`") % 2 == 1
            depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        return self._indented(head) if depth > 0 or in_template else range(head, len(self.lines))

    def _indented(self, head: int) -> range:
        below = range(head + 1, len(self.lines))
        ends = (line for line in below if self._is_head(line) and self._indent(line) <= self._indent(head))
        return range(head, next(ends, len(self.lines)))


def _long_text_in(line: str, closer: str) -> tuple[bool, str]:
    """Whether the line has text in triple quotes, and the quotes that are still open at its end."""
    has_some, at = bool(closer), 0
    while found := (re.compile(rf"\\.|(?P<triple>{closer})") if closer else _QUOTING).search(line, at):
        at = found.end()
        if found["triple"]:
            has_some, closer = True, "" if closer else found["triple"]
    return has_some, closer


def bare_name(test: TestCase) -> str:
    """As its file has it: with no group and no parameters."""
    name = re.sub(r"\[.*\]$|\([^()]*\)$", "", test.name or test.id)
    return str(re.split(r"::| > |[\[(]", name)[-1].partition("/")[0])
