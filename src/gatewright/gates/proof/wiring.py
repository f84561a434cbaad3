"""New functions that only tests call, where a criterion is about a way in that should lead to them."""

from collections.abc import Iterator

from gatewright.gates.proof import wording
from gatewright.gates.proof.claims import Claim, TaggedTest
from gatewright.gates.proof.named_values import is_code
from gatewright.gates.shared.edits import Edits, mentions
from gatewright.languages import syntax
from gatewright.languages.syntax import Function


def called_by_hand(test: TaggedTest, claim: Claim, edits: Edits) -> str:
    """The name of one that the test calls in the product's place."""
    named_in_the_spec = [name for name in wording.named_as_code(claim.criterion) if name not in test.words]
    if not (wording.is_about_a_way_in(claim.criterion) or any(_is_old(name, edits) for name in named_in_the_spec)):
        return ""
    called = (each for each in _added(edits) if each.name in test.words and not mentions(edits.asked, each.name))
    return next((each.name for each in called if not _is_used(each, edits)), "")


def _added(edits: Edits) -> Iterator[Function]:
    """A framework finds a method, a decorated function or a start by itself."""
    for edit in edits.source:
        for each in edit.functions():
            is_plain = not (each.is_method or edit.source.function_around(each.node) or each.is_decorated)
            if is_plain and each.name and not (mentions(edit.file.old_text, each.name) or _is_a_start(each)):
                yield each


def _is_a_start(function: Function) -> bool:
    return function.name in ("main", "handler") or function.name.isupper()


def _is_used(function: Function, edits: Edits) -> bool:
    """Any mention will do, also in a manifest or a list of exports."""
    context, name, home = edits.context, function.name, function.source
    start, end = syntax.span(function.node)
    others = (path for path in context.candidate.files_with(name) if path != home.path and is_code(context, path))
    texts = (home.text[:start], home.text[end:], *map(context.candidate.text, others))
    return any(mentions(text, name) for text in texts)


def _is_old(name: str, edits: Edits) -> bool:
    """Whether the base has a function of this name."""
    base = edits.context.base
    sources = syntax.sources_in(base, (path for path in base.files_with(name) if is_code(edits.context, path)))
    return any(each.short_name == name for source in sources for each in source.functions())
