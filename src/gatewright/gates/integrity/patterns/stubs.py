"""Functions that are declared and not written."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from gatewright.domain.report import Finding
from gatewright.gates.shared.edits import Edit, Edits, Severity, mentions
from gatewright.languages.syntax import Function, squeezed

_UNFINISHED = re.compile(r"not[\s_]?(yet )?implemented|unimplemented|\bTODO\b|\bFIXME\b|implement me", re.IGNORECASE)
_EMPTY_VALUE = r"0|\"\"|''|\[\]|\{\}|[fF]alse"


def stubs(edits: Edits) -> Iterator[Finding]:
    for edit in edits.source:
        for function in edit.functions():
            if function.name and (severity := _severity(edits, edit, function)):
                message = f"`{function.qualified_name}` is a stub. Implement it, or report the task as blocked."
                yield edit.finding("stub", function.node, message, severity)


def _severity(edits: Edits, edit: Edit, function: Function) -> Severity | None:
    if not function.has_block or _is_interface(function):
        return None
    source, idioms, name = edit.source, edit.source.idioms, function.short_name
    is_asked_for = mentions(edits.asked, name) and f"{name}(" in edits.asked
    steps = [each.text() for each in dropwhile(source.syntax.only_refuses, function.steps)]
    if len(steps) > 1 or (not steps and function.steps):
        return None
    refuses = bool(steps and re.match(idioms.gives_up, steps[0]) and _UNFINISHED.search(steps[0]))
    empty = rf"{idioms.placeholder}|return( ({idioms.nothing}|{_EMPTY_VALUE}))?(, ({idioms.nothing}))?;?"
    does_nothing = not steps or bool(re.fullmatch(empty, steps[0]))
    says_so = any(_UNFINISHED.search(each.text()) for each in source.find(*source.kinds.comment, within=function.node))
    is_guarded = len(function.steps) > len(steps)  # a validator may well end in a bare `return`
    # As against a null object's method.
    returns = rf"|return( ({idioms.nothing}))?;?" if function.parameters and not function.owner else ""
    is_blank = not is_guarded and (not steps or bool(re.fullmatch(idioms.placeholder + returns, steps[0])))
    if not (refuses or (does_nothing and says_so and (is_asked_for or not is_guarded)) or (is_asked_for and is_blank)):
        return None
    if not is_asked_for and _was_so_before(edit, function):
        return None
    if _needs_no_body(function) and not says_so:
        return "warning" if is_asked_for else None
    if not function.is_method:
        return "error"
    # A method may be there for subclasses to fill in, or to decline part of an interface.
    namesakes = [each for other in edits.source for each in other.source.functions() if each.name == function.name]
    if len(namesakes) > 1:
        return None
    return "error" if is_asked_for else "warning"


def _was_so_before(edit: Edit, function: Function) -> bool:
    """Whether only its header changed, as when it gets types."""
    namesakes = (
        each
        for each in (edit.before.functions() if edit.before else ())
        if each.qualified_name == function.qualified_name
    )
    return any(_body(each) == _body(function) for each in namesakes)


def _body(function: Function) -> str:
    return squeezed(function.body.text()) if function.body else ""


def _needs_no_body(function: Function) -> bool:
    source, holder = function.source, function.node.parent()
    if not holder or holder.kind() not in source.kinds.holder:
        return False
    return bool(re.search(source.idioms.needs_no_body, holder.text().removesuffix(function.node.text())))


def _is_interface(function: Function) -> bool:
    headers = [each.text().partition(":\n")[0].partition("{")[0] for each in function.node.ancestors()[:-1]]
    return any(re.search(function.source.idioms.interface, each) for each in (function.source.path, *headers))
