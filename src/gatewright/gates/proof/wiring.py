"""New code that the product does not lead to, though a test does."""

import re
from collections.abc import Collection, Iterator

from gatewright.domain.likeness import key_words
from gatewright.gates.context import GateContext
from gatewright.gates.proof import wording
from gatewright.gates.proof.claims import Claim, TaggedTest
from gatewright.gates.proof.named_values import is_code
from gatewright.gates.shared.edits import Edit, Edits, mentions
from gatewright.languages import syntax
from gatewright.languages.syntax import Function
from gatewright.workspace.trees import Tree

_CHECKS = re.compile(r"_?(check|validate|ensure|verify|assert|require|enforce|is|can|may|should)(_|[A-Z])")


def called_by_hand(test: TaggedTest, claim: Claim, edits: Edits, ran: Collection[str]) -> str:
    """A new function that the test calls in the product's place. `ran` are those that it gets to."""
    called = (each for each in _added(edits) if each.name in test.words and not mentions(edits.asked, each.name))
    if not (unused := [each for each in called if not _is_used(each, edits)]):
        return ""
    if wording.is_about_a_way_in(claim.criterion):
        return next((each.name for each in unused if not each.is_method), "")
    # Beside real work, such a function may only be how the test looks at the outcome.
    edited = (each for edit in edits.source for each in edit.functions() if _old_version(edit, each))
    if any(each.short_name in ran for each in edited):
        return ""
    context, named = edits.context, wording.named_as_code(claim.criterion)
    if _CHECKS.match(unused[0].name):
        beside = (each.short_name for edit in edits.source if edit.before for each in edit.before.functions())
        named += [name for name in beside if name and wording.starts_with_doing(claim.criterion, name)]
    return unused[0].name if any(functions_named(name, context, context.base) for name in named) else ""


def ignored_parameter(claim: Claim, edits: Edits) -> str:
    """A new one that the criterion names with its function, and that the function never reads."""
    text = claim.criterion.text
    named = ((each, name) for each, name in _new_parameters(edits) if mentions(text, each.short_name))
    idle = ((each, name) for each, name in named if each.body and not mentions(each.body.text(), name))
    return next((name for each, name in idle if mentions(text, name) and "locals()" not in each.node.text()), "")


def unasked_switch(test: TaggedTest, claim: Claim, edits: Edits) -> str:
    """A new parameter that is off unless a test turns it on, where the task speaks of no choice."""
    if wording.offers_a_choice(edits.asked) or any(wording.may_stay(claim.task, each) for each in claim.task.criteria):
        return ""
    for function, name in _new_parameters(edits):
        is_off = re.search(rf"\b{name}(: \w+)? ?= ?[Ff]alse\b", syntax.field_text(function.node, "parameters"))
        is_asked_for = mentions(edits.asked, name) or key_words(name) <= key_words(edits.asked)
        if is_off and name in test.words and not is_asked_for and not _is_passed(name, function, edits):
            return name
    return ""


def _new_parameters(edits: Edits) -> Iterator[tuple[Function, str]]:
    for edit in edits.source:
        for each in edit.functions():
            if old := _old_version(edit, each):
                yield from ((each, name) for name in each.parameters if name not in old.parameters)


def _old_version(edit: Edit, function: Function) -> Function | None:
    old = edit.before.functions() if edit.before and function.name else ()
    return next((each for each in old if each.qualified_name == function.qualified_name), None)


def _added(edits: Edits) -> Iterator[Function]:
    """A framework finds a decorated function or a start by itself."""
    for edit in edits.source:
        for each in edit.functions():
            is_found = each.is_decorated or each.name in ("main", "handler") or each.name.isupper()
            if not (is_found or edit.source.function_around(each.node) or mentions(edit.file.old_text, each.name)):
                yield each


def _is_used(function: Function, edits: Edits) -> bool:
    """Any mention will do, also in a manifest or a list of exports."""
    return any(mentions(text, function.name) for text in _around(function, function.name, edits))


def _is_passed(parameter: str, function: Function, edits: Edits) -> bool:
    """Any new call of its function may do so, by position."""
    given = re.compile(rf"\b{parameter} ?[:=](?!=)")
    calls = (call for edit in edits.source for call in edit.source.find(*edit.source.kinds.call) if edit.touches(call))
    is_called = any(function.source.syntax.called_name(each) == function.short_name for each in calls)
    return is_called or any(map(given.search, _around(function, parameter, edits)))


def _around(function: Function, word: str, edits: Edits) -> list[str]:
    """The rest of its file, and the product's other files that have this word."""
    context, home, (start, end) = edits.context, function.source, syntax.span(function.node)
    others = (path for path in context.candidate.files_with(word) if path != home.path and is_code(context, path))
    return [home.text[:start], home.text[end:], *map(context.candidate.text, others)]


def functions_named(name: str, context: GateContext, tree: Tree) -> list[Function]:
    sources = syntax.sources_in(tree, (path for path in tree.files_with(name) if is_code(context, path)))
    return [each for source in sources for each in source.functions() if each.short_name == name]
