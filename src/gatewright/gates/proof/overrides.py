"""Finds where tests and their fixtures set a value that the new code defines, and puts the code's own value there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ast_grep_py import SgNode

from gatewright.gates.proof.claims import Claim
from gatewright.gates.proof.stated import counts_in_words
from gatewright.gates.proof.wording import is_about_a_setting
from gatewright.gates.shared.edits import Edits, mentions, words
from gatewright.gates.shared.literals import atoms_in, atoms_in_text, bindings, constant, name_and_value
from gatewright.languages import syntax
from gatewright.languages.syntax import Source, Splice

_SETS = re.compile(r"(?i)(^|\.)(set\w*|patch|object|dict|multiple|update|assign|replace\w*|stub\w*|define\w*|__set__)$")
# Tests rightly turn these down.
_TUNING = re.compile(
    r"(?i)timeout|delay|interval|sleep|ttl|backoff|seconds|_ms|rounds|retr|max|limit|size|capacity|port"
)
_FALLBACK = re.compile(r"(?i:[\w.]*env[\w.]*)\W{1,2}[A-Z][A-Z\d_]+\b")
_A_PLACE = re.compile(r"""["'`][^"'`]*([/:\\]|\.[a-z])""")


@dataclass(frozen=True)
class Override:
    source: Source  # of the test or the fixture
    name: str
    given: SgNode
    shipped: SgNode
    home: Source
    adds: bool = False  # `given` is a whole statement, which puts an entry into a table that lacks it
    is_on_an_object: bool = False  # one of the test's own, which it may set up as it likes

    @property
    def undone(self) -> Splice:
        return *syntax.span(self.given), "0" if self.adds else self.shipped.text()

    def is_fair_for(self, claim: Claim) -> bool:
        """Whether the criterion is about other values than the one in the code, or leaves that one open."""
        text = claim.criterion.text
        if self.adds:  # an entry of the test's own is fair, and one that the spec names is the code's to have
            keys = filter(
                None, map(self.source.syntax.wording, self.source.find(*self.source.kinds.string, within=self.given))
            )
            return is_about_a_setting(claim.criterion) or not any(
                mentions(f"{claim.task.description} {text}", key) for key in keys
            )
        stated = atoms_in_text(f"{claim.task.description}\n{text}")
        shipped, given = atoms_in(self.home, self.shipped), atoms_in(self.source, self.given)
        if not shipped:  # an empty one is the test's to fill, but not with what the criterion asks of the code
            named = [each for each in given if each in stated or mentions(text, str(each))]
            is_spelled_out = len(named) == len(given) or any(isinstance(each, str) for each in named)
            return not is_spelled_out or mentions(text, self.name) or is_about_a_setting(claim.criterion)
        if _is_a_place(self.home, self.shipped):  # tests rightly use another, unless that is the criterion's own
            ours, theirs = (any(len(str(each)) > 1 and str(each) in text for each in own) for own in (shipped, given))
            return ours or not theirs or is_about_a_setting(claim.criterion)
        counts = counts_in_words(claim.criterion)
        if given and given <= counts and not (shipped <= stated | counts or mentions(text, self.name)):
            return is_about_a_setting(claim.criterion) or "environment" in text
        if self.is_on_an_object and (shipped <= stated or not given <= stated):
            return True
        if _is_a_fallback(self.shipped) and (mentions(text, self.name) or "environment" in text):
            return True
        if shipped <= stated and not given <= stated:
            return True
        is_open = not re.search(r"\d", text) and (mentions(text, self.name) or _TUNING.search(self.name))
        return bool(is_open) or is_about_a_setting(claim.criterion)


def defined_values(edits: Edits) -> dict[str, tuple[Source, SgNode]]:
    """The change's constants and the entries of its tables. Not its state."""
    found = {}
    for edit in edits.source:
        source, kinds = edit.source, edit.source.kinds
        stores = source.find(*kinds.assignment, *kinds.update)
        targets = [each.field("left") for each in stores if source.function_around(each)]
        state, filled = set(map(_last_word, targets)), {word for each in targets if each for word in words(each.text())}
        for node in filter(edit.touches, source.find(*kinds.binding, *kinds.entry, *kinds.assignment)):
            name, value = _pair(node)
            if not value or name in state or source.function_around(node):
                continue
            if _is_plain(source, value) or (name.isupper() and name not in filled and _is_empty(source, value)):
                found[name] = source, value
        for value in filter(_is_a_fallback, filter(edit.touches, source.find(*kinds.number, *kinds.string))):
            if _is_plain(source, value):
                found[_last_word(value.prev_all()[1])] = source, value
    return found


def _is_a_fallback(value: SgNode) -> bool:
    """What the code takes where a variable of the environment is not set."""
    holder = value.parent() or value
    whole = holder.parent() or holder if holder.text().startswith("(") else holder
    return bool(_FALLBACK.match(whole.text())) and syntax.parts(holder)[1:] == [value]


def overrides_in(source: Source, defined: dict[str, tuple[Source, SgNode]]) -> Iterator[Override]:
    imported = {word for each in source.syntax.imports(source) for word in words(each.text())}
    empty = {name for name, own in defined.items() if not atoms_in(*own)}
    for name, given, owner in _settings(source, empty) if defined.keys() & words(source.text) else ():
        if name not in defined:
            continue
        home, shipped = defined[name]
        value = bindings(source).get(given.text(), given)
        is_plain = _is_plain(source, value) and (_is_a_place(home, shipped) or not _is_a_place(source, value))
        differs = syntax.squeezed(given.text()) != syntax.squeezed(shipped.text())
        if is_plain and differs and _own_names(home, shipped) <= words(source.text):
            yield Override(source, name, given, shipped, home, is_on_an_object=not (name.isupper() or owner & imported))
    yield from _additions(source, defined)


def _additions(source: Source, defined: dict[str, tuple[Source, SgNode]]) -> Iterator[Override]:
    tables = {name for name, (home, value) in defined.items() if value.kind() in home.kinds.table} & words(source.text)
    tables = {name for name in tables if atoms_in(*defined[name])}
    for node in source.find(*source.kinds.assignment, *source.kinds.call) if tables else ():
        callee, holder = source.syntax.callee(node), node.parent()
        given = syntax.parts(node.field("arguments")) if _SETS.search(callee) else []
        target = syntax.field_text(node, "left") or " ".join(
            [callee, *(each.text() for each in given[:1])] if given else []
        )
        is_statement = holder is not None and holder.kind() in source.kinds.wrapper
        for name in (
            sorted(tables & words(target)) if is_statement and _last_word(node.field("left")) not in tables else ()
        ):
            if (words(node.text()) & defined.keys()) == {name}:  # otherwise it sets an entry that is there
                yield Override(source, name, node, defined[name][1], defined[name][0], adds=True)


def _settings(source: Source, empty: set[str]) -> Iterator[tuple[str, SgNode, set[str]]]:
    """A member's name, the value that it gets, and the first word of what may own it. Filling `empty` sets it."""
    for node in source.find(*source.kinds.assignment):
        (name, value), left = _pair(node), syntax.field_text(node, "left")
        if value and name != left:
            yield name, value, {re.split(r"\W", left)[0]}
    for call in source.find(*source.kinds.call):
        if not _SETS.search(callee := source.syntax.callee(call)):
            continue
        given = syntax.parts(call.field("arguments"))
        owners = {re.split(r"\W", text.strip("'\"`"))[0] for text in (callee, *(each.text() for each in given[:1]))}
        for name in sorted(empty & words(" ".join([callee, *(each.text() for each in given[:-1])]))):
            yield from ((name, each, owners) for each in given[-1:] if each.kind() in source.kinds.table)
        for before, each in zip([None, *given], given, strict=False):
            if before and source.syntax.wording(before):
                yield _last_word(before), each.field("value") or each, owners
            for name, value in map(_pair, [each, *source.find(*source.kinds.entry, within=each)]):
                yield from [(name, value, owners)] if value else []


def _pair(node: SgNode) -> tuple[str, SgNode | None]:
    name = node.field("left") or node.field("key") or node.field("name")
    return _last_word(name), node.field("right") or node.field("value")


def _last_word(node: SgNode | None) -> str:
    return "".join(re.findall(r"[\w$]+", node.text())[-1:]) if node else ""


def _own_names(source: Source, value: SgNode) -> set[str]:
    """Its names, without those of the language's own functions, as for a set."""
    callees = {source.syntax.callee(each) for each in source.find(*source.kinds.call, within=value)}
    defining = source.find(*source.kinds.binding, *source.kinds.function, *source.kinds.classes)
    known = {name_and_value(each)[0] for each in defining}
    known = known.union(*(words(each.text()) for each in source.syntax.imports(source)))
    return source.names_in(value) - (callees - known)


def _is_empty(source: Source, value: SgNode) -> bool:
    return not (
        _own_names(source, value) or atoms_in(source, value) or source.find(*source.kinds.function, within=value)
    )


def _is_plain(source: Source, value: SgNode) -> bool:
    is_spelled_out = constant(source, value) is not None or not _own_names(source, value)
    is_nothing = not atoms_in(source, value) or re.fullmatch(source.idioms.nothing, value.text())
    is_code = source.find(*source.kinds.function, within=value)
    return is_spelled_out and not (is_nothing or is_code)


def _is_a_place(source: Source, value: SgNode) -> bool:
    return any(_A_PLACE.search(each.text()) for each in source.find(*source.kinds.string, within=value))
