"""What a changed function is to the new tests: their subject, a step on the way, or a command that they give."""

import re

from gatewright.gates.shared.edits import Edits, mentions
from gatewright.languages import syntax
from gatewright.languages.mutants.mutator import Mutant, mutator_for

_CHECKS_A_VALUE = re.compile(r"(assert|expect)(?![\w.]*([rR]aises|throws|rejects))")


def is_called(edits: Edits, name: str) -> bool:
    return any(name in test.calls() for _, test in edits.new_tests)


def is_inner_step(edits: Edits, name: str) -> bool:
    """A helper, a sort key or a special method, which tests see only through the code that uses it."""
    if is_called(edits, name) or mentions(edits.asked, name):
        return False
    users = [function for edit in edits.source for function in edit.source.functions() if function.name != name]
    return name.startswith("__") or any(mentions(function.node.text(), name) for function in users)


def only_edited(edits: Edits, mutant: Mutant) -> syntax.Function | None:
    """Its function on the base, unless the change sets out to prove that: by a new test, a spec or a task."""
    name = mutant.function.rpartition(".")[2]
    if edits.context.change.task_type in ("feature", "bugfix") or is_called(edits, name) or mentions(edits.asked, name):
        return None
    old = (syntax.parse(mutant.path, edit.file.old or b"") for edit in edits.source if edit.file.path == mutant.path)
    functions = (each for source in old if source for each in source.functions())
    return next((each for each in functions if each.qualified_name == mutant.function), None)


def is_command(edits: Edits, name: str) -> bool:
    """Whether the new tests drop its result and go on to check something else, and the spec asks for no result."""
    if mentions(edits.asked, name) and re.search(r"\breturn", edits.asked, re.IGNORECASE):
        return False
    calls = [
        (test, call)
        for edit, test in edits.new_tests
        if (mutator := mutator_for(edit.source))
        for call in edit.source.find(*edit.source.kinds.call, within=test.node)
        if edit.source.syntax.callee(call).rpartition(".")[2] == name and mutator.is_dropped(call)
    ]
    return any(
        _CHECKS_A_VALUE.search(test.node.text()[syntax.span(call)[1] - syntax.span(test.node)[0] :])
        for test, call in calls
    )
