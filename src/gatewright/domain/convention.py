"""How a project words its commits and names its branches."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from gatewright.domain.spec import TaskType
from gatewright.domain.text import one_line

Purpose = TaskType | Literal["chore", "revert"]
Case = Literal["", "upper-first", "lower-first", "lower"]
Form = tuple[str, ...]  # pieces such as "({scope})". One whose field is empty is left out.
CONVENTIONAL: Form = ("{type}", "({scope})", ": ", "{subject}")
USUAL_TYPES = ("feat", "fix", "docs", "refactor", "test", "ci", "build", "chore", "perf", "style", "revert")
USUAL_WIDTH = 72
_ANYWHERE = ("src", "lib", "test", "tests")  # nearly every change has a file there
_BRANCH_WORDS = 40


class _Spelling(NamedTuple):
    types: str  # the best first
    emoji: str
    code: str


_CHORE = "chore maint maintenance mnt task misc other build imp"
_FEATURE = "feat feature features enh enhancement add new imp"
_FIX = "fix bugfix bug fixes hotfix patch"
_SPELLINGS: dict[Purpose, _Spelling] = {
    "feature": _Spelling(_FEATURE, "✨", ":sparkles:"),
    "ui": _Spelling(f"ui {_FEATURE}", "💄", ":lipstick:"),
    "bugfix": _Spelling(_FIX, "🐛", ":bug:"),
    "security": _Spelling(f"security sec {_FIX}", "🔒️", ":lock:"),
    "refactor": _Spelling(f"refactor refactoring ref {_CHORE}", "♻️", ":recycle:"),
    "ops": _Spelling(f"ci ops infra build bld {_CHORE}", "👷", ":construction_worker:"),
    "docs": _Spelling(f"docs doc documentation {_CHORE}", "📝", ":memo:"),
    "tests": _Spelling(f"test tests tst {_CHORE}", "✅", ":white_check_mark:"),
    "chore": _Spelling(f"{_CHORE} refactor", "🔧", ":wrench:"),
    "revert": _Spelling(f"revert rev {_FIX}", "⏪️", ":rewind:"),
}
KNOWN_TYPES = frozenset(USUAL_TYPES).union(*(each.types.split() for each in _SPELLINGS.values()))


class Convention(Struct, frozen=True, kw_only=True, omit_defaults=True):
    header: Form = ()  # none: the project shows no convention
    types: tuple[str, ...] = ()  # as the project spells them, the commonest first; so are the scopes
    scopes: tuple[str, ...] = ()
    needs_scope: bool = False
    case: Case = ""
    full_stop: bool = False
    header_limit: int = USUAL_WIDTH
    line_limit: int = USUAL_WIDTH
    signs_off: bool = False
    author: str = ""  # the name and address to sign off with
    ticket: str = ""  # the one that this work is for: "SHOP-12" or "#12"
    branch: Form = ()
    branch_types: tuple[str, ...] = ()

    def headline(self, purpose: Purpose, title: str, files: Sequence[str] = ()) -> str:
        """The first line of a commit, or the title of a pull request, which a squash makes one."""
        if not self.header:
            return one_line(title, 100)
        spelling = _SPELLINGS[purpose]
        fields = {
            "type": _type(purpose, self.types),
            "scope": self._scope(title, files),
            "ticket": self.ticket,
            "emoji": spelling.emoji,
            "code": spelling.code,
        }
        stop = "." * self.full_stop
        # Checkers that are written in JavaScript count an emoji as two.
        room = self.header_limit - len(_filled(self.header, {**fields, "subject": f"…{stop}"}).encode("utf-16-le")) // 2
        return _filled(self.header, {**fields, "subject": _cut(self._subject(title), max(room, 10)) + stop})

    def message(self, headline: str, paragraphs: Iterable[str], trailers: Iterable[str]) -> str:
        refers = [f"Refs: {self.ticket}"] if self.ticket and self.ticket not in headline else []
        signed = [f"Signed-off-by: {self.author}"] if self.signs_off else []
        body = ("\n".join(map(self._wrapped, each.splitlines())) for each in paragraphs)
        return "\n\n".join(filter(None, [headline, *body, "\n".join([*trailers, *refers, *signed])])) + "\n"

    def branch_name(self, purpose: Purpose, title: str) -> str:
        """Empty if the remote shows no convention, or the title has no word that fits in a name."""
        words = _cut(" ".join(re.findall(r"[a-z\d]+", self._bare(title).lower())), _BRANCH_WORDS)
        fields = {
            "type": _type(purpose, self.branch_types),
            "ticket": re.sub(r"[^A-Za-z\d]+", "-", self.ticket).strip("-"),
            "dashed": words.replace(" ", "-"),
            "underscored": words.replace(" ", "_"),
        }
        return _filled(self.branch, fields) if words else ""

    def _bare(self, title: str) -> str:
        """Without the marks of Markdown, and without a type or a ticket that would then stand twice."""
        text = one_line(title, 300).replace("**", "")
        if self.ticket:
            text = re.sub(rf"^\W?{re.escape(self.ticket)}\b\W*|\W*{re.escape(self.ticket)}\W*$", "", text) or text
        typed = re.match(r"(\w+)(?:\([^()]*\))?!?: (?=\S)", text)
        return text[typed.end() :] if typed and typed[1].lower() in KNOWN_TYPES else text

    def _subject(self, title: str) -> str:
        text = self._bare(title)
        first, space, rest = text.partition(" ")
        if self.case == "lower":
            return text.lower()
        if self.case == "upper-first":
            return first[:1].upper() + text[1:]
        if self.case == "lower-first" and first[:1].isupper():
            is_a_name = not first.isupper() and re.search("[a-z][A-Z]|[A-Z]{2}[a-z]{2}", first)
            return (f"`{first}`" if is_a_name else first.lower()) + space + rest
        return text

    def _scope(self, title: str, files: Sequence[str]) -> str:
        """One of the project's own that the files or the title name. None is made up unless one must be there."""
        places = [f"/{re.sub(r'[.][^/.]*$', '', path).lower()}/" for path in files]
        words = re.findall(r"[\w/-]+", title.lower())
        hits = {
            scope: sum(f"/{scope.lower()}/" in place for place in places if scope not in _ANYWHERE)
            + words.count(scope.lower())
            for scope in self.scopes
        }
        if any(hits.values()):
            return max(hits, key=lambda scope: (hits[scope], len(scope)))
        if not self.needs_scope:
            return ""
        if self.scopes and self.types:  # with no types the scopes are places in the code, and any place may be one
            return self.scopes[0]
        folders = Counter(place.split("/")[-3] or place.strip("/") for place in places)
        return next((name for name, _ in folders.most_common(1)), "all")

    def _wrapped(self, line: str) -> str:
        indent = "  " if line.startswith("- ") else ""
        return textwrap.fill(line, max(self.line_limit, 20), subsequent_indent=indent, break_on_hyphens=False)


def _type(purpose: Purpose, types: Sequence[str]) -> str:
    spelled = {each.lower(): each for each in reversed(types)}
    fitting = (spelled[name] for name in _SPELLINGS[purpose].types.split() if name in spelled)
    return next(fitting, types[0] if types else "")


def _filled(form: Form, fields: Mapping[str, str]) -> str:
    kept = (piece for piece in form if all(fields[name] for name in re.findall(r"{(\w+)}", piece)))
    return "".join(piece.format_map(fields) for piece in kept)


def _cut(text: str, room: int) -> str:
    """At the end of a word, and with no mark left dangling."""
    if len(text) > room:
        text = text[: room + 1].rpartition(" ")[0] or text[:room]
    return text.rstrip(" .,:;!?…。-") or text
