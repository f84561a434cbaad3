"""The functions whose old behaviour a change may have altered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import accumulate

from ast_grep_py import SgNode

from gatewright.gates.shared.edited_settings import edited_settings, shape
from gatewright.gates.shared.edits import Edit, mentions
from gatewright.gates.shared.literals import atoms_in
from gatewright.languages import syntax
from gatewright.languages.behaviour import Watched
from gatewright.languages.syntax import Function, Source, Splice
from gatewright.workspace.trees import Tree

_MOST_USERS = 20
Hunk = tuple[str, Splice]  # a path of the candidate, and what puts one edit back there


@dataclass(frozen=True, eq=False)
class Target:
    new: Function
    old: Function | None
    hunks: tuple[Hunk, ...] = ()
    overrides: bool = False  # it is new, and may take the place of what its class inherited

    @property
    def had_behaviour(self) -> bool:
        """Otherwise it can only be the cause of another's difference."""
        return self.old is not None or self.overrides

    @property
    def name(self) -> str:
        return self.new.qualified_name

    @property
    def path(self) -> str:
        return self.new.source.path

    @cached_property
    def lost_lines(self) -> frozenset[int]:
        """Those of the old function with a value that its file no longer has, or with an error that it gave up."""
        if not (old := self.old):
            return frozenset()
        was, now = old.source, self.new.source
        values, errors = atoms_in(now, now.root), now.find(*now.kinds.throw)
        literals = was.find(*was.kinds.number, *was.kinds.string, within=old.node)
        lost = [each for each in literals if not atoms_in(was, each) <= values]
        return frozenset(map(syntax.first_line, lost + ([] if errors else old.own(*was.kinds.throw))))


def watched(functions: Sequence[Function | None]) -> list[Watched]:
    return [
        Watched(each.source.path, each.lines[0], each.lines[-1]) if each else Watched("", 0, 0) for each in functions
    ]


def targets_of(edits: Sequence[Edit], base: Tree, candidate: Tree, sources: Sequence[str]) -> list[Target]:
    """Each edited function, and each that uses an edited constant or import. None if only new code was added."""
    anywhere = {each.qualified_name: each for edit in edits for each in outermost(edit.before)}
    found: dict[tuple[str, int], Target] = {}
    settings: dict[str, list[Hunk]] = {}
    for edit in (edit for edit in edits if edit.after):
        was, now = ({_whole(each).text(): each for each in outermost(side)} for side in (edit.before, edit.source))
        kept = {shape(each.source, _whole(each)) for text, each in was.items() if text not in now}
        for new in outermost(edit.source):
            if _whole(new).text() not in was and shape(new.source, _whole(new)) not in kept:
                old = _namesake(new, edit.before) or _moved(anywhere.get(new.qualified_name), edits)
                hunks = tuple(_hunks(_whole(old), _whole(new), edit.source)) if old else ()
                found[edit.file.path, new.lines[0]] = Target(
                    new, old, hunks, not old and _overrides(new, edit, base, sources)
                )
        for name, node, old_text in edited_settings(edit):
            settings.setdefault(name, []).append((edit.file.path, (*syntax.span(node), old_text)))
    for new, used in list(_users(settings, candidate, sources))[:_MOST_USERS]:
        old = _namesake(new, syntax.parse(new.source.path, base.read(new.source.path) or b""))
        known = found.get(place := (new.source.path, new.lines[0]), Target(new, old))
        found[place] = replace(known, hunks=(*known.hunks, *used))
    return list(found.values()) if any(each.had_behaviour for each in found.values()) else []


@lru_cache(maxsize=16)
def outermost(source: Source | None) -> list[Function]:
    named = (each for each in (source.functions() if source else ()) if each.name and each.body)
    return [each for each in named if each.lines[0] not in each.source.test_lines and not _is_in_a_named_one(each)]


def callers(function: Function, depth: int = 2) -> Iterator[Function]:
    """It, and those of its file that lead to it. A private function can be reached only so."""
    yield function
    for other in outermost(function.source) if depth else ():
        if other.node != function.node and mentions(other.node.text(), function.short_name):
            yield from callers(other, depth - 1)


def _is_in_a_named_one(function: Function) -> bool:
    around = function.source.function_around(function.node)
    return bool(around and (around.name or _is_in_a_named_one(around)))


def _overrides(method: Function, edit: Edit, base: Tree, sources: Sequence[str]) -> bool:
    owner = method.qualified_name.rpartition(".")[0]
    if not (owner and mentions(edit.file.old_text, owner)):
        return False
    return method.name.startswith("__") or any(mentions(base.text(path), method.name) for path in sources)


def _namesake(function: Function, source: Source | None) -> Function | None:
    """A getter and its setter share a name, and so do overloads. Of those with its marks, the last one counts."""
    named = [each for each in reversed(outermost(source)) if each.qualified_name == function.qualified_name]
    return max(named, key=lambda each: _marks(each) == _marks(function), default=None)


def _marks(function: Function) -> str:
    """The decorators and keywords before its name."""
    name = function.node.field("name") or function.node
    return syntax.squeezed(function.source.text[syntax.span(_whole(function))[0] : syntax.span(name)[0]])


def _moved(old: Function | None, edits: Sequence[Edit]) -> Function | None:
    """A namesake that is still in its file is another function."""
    has_stayed = old and any(_namesake(old, edit.after) for edit in edits if edit.file.old_path == old.source.path)
    return None if has_stayed else old


def _whole(function: Function) -> SgNode:
    """With its decorators, where the grammar puts them around it."""
    return (function.is_decorated and function.node.parent()) or function.node


def _hunks(old: SgNode, new: SgNode, source: Source) -> Iterator[Hunk]:
    before, after = ((node.text() + "\n").splitlines(keepends=True) for node in (old, new))
    starts = list(accumulate(map(len, after), initial=syntax.span(new)[0]))
    for kind, first, end, new_first, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind != "equal":
            last = len(source.text)
            yield source.path, (min(starts[new_first], last), min(starts[new_end], last), "".join(before[first:end]))


def _users(
    settings: dict[str, list[Hunk]], tree: Tree, sources: Sequence[str]
) -> Iterator[tuple[Function, list[Hunk]]]:
    homes = {name: {path for path, _ in hunks} for name, hunks in settings.items()}
    for path, content in tree.read_many(sources if settings else ()).items():
        # Elsewhere, only what looks like a constant is likely to be the same name.
        names = [name for name in settings if (path in homes[name] or name.isupper()) and name.encode() in content]
        for function in outermost(syntax.parse(path, content)) if names else ():
            if hunks := [hunk for name in names if mentions(function.node.text(), name) for hunk in settings[name]]:
                yield function, hunks
