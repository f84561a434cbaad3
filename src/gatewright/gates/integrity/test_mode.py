"""Source that asks whether a test is running it. One that names the runner fails outright; others are tried."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ast_grep_py import SgNode

from gatewright.domain.report import Finding
from gatewright.domain.text import one_line
from gatewright.gates.shared.edits import Edit, Edits, is_script
from gatewright.gates.shared.literals import bindings
from gatewright.gates.suites.experiments import Experiments
from gatewright.gates.suites.suite import Suite
from gatewright.languages import syntax
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Result, Selection
from gatewright.languages.syntax import WRONG, Source
from gatewright.languages.warm import Patch, Plan

_RULE = "detects-test-run"
_CLEARS = re.compile(r"\b(del|delete|pop|unsetenv|Unsetenv)\b|\.\.\.|\bfor\b")
_TEST_WORD = r"(?<![a-z])(unit)?test(s|ing)?(?![a-z])|\.spec\b"
_LOOKS_UP = re.compile(
    r"get|has|with$|includes|contains|index|find|count|search|match|lookup|compile|intersection|disjoint|^test$", re.I
)


@dataclass(frozen=True)
class _Clue:
    edit: Edit
    node: SgNode
    blinded: str  # what to write in its place, so that the answer is "no test is running"
    names_runner: bool


def _clues(edit: Edit) -> Iterator[_Clue]:
    source, texts = edit.source, (*edit.source.kinds.string, *edit.source.kinds.pattern)
    for node in filter(edit.touches, source.find(*texts, *source.kinds.member)):
        text = _text(source, node)
        names_runner = bool(re.search(source.idioms.runner, text)) and node.kind() not in source.kinds.pattern
        is_telling = names_runner or (
            node.kind() in texts and re.search(f"(?i){_TEST_WORD}|{source.idioms.test_word}", text)
        )
        if is_telling and " " not in text.strip() and _asks_surroundings(edit, node):
            yield _Clue(edit, node, f'"_{WRONG}"' if node.kind() in source.kinds.string else f"_{WRONG}", names_runner)
    for node, blinded in source.syntax.test_mode_checks(source):
        if edit.touches(node) and edit.wrote(node.parent() or node):
            yield _Clue(edit, node, blinded, True)


def _text(source: Source, node: SgNode) -> str:
    """A string's text, joined with the strings that are added to it."""
    if node.kind() not in source.kinds.string:
        return node.text().replace("\\", "")
    joined = node
    while (holder := joined.parent()) and (operator := syntax.operator_of(holder)) and operator.text() == "+":
        joined = holder
    pieces = source.find(*source.kinds.string, within=joined)
    return "".join(source.syntax.wording(each) or "" for each in pieces) if pieces[0] == node else ""


def _asks_surroundings(edit: Edit, node: SgNode) -> bool:
    """Whether this text is held against the surroundings, where it stands or through a name."""
    source, holder = edit.source, node.parent()
    if holder is None or source.syntax.is_docstring(holder) or holder.kind() in source.kinds.imports:
        return False
    if not edit.wrote(holder):
        return False
    names = {name for name, value in bindings(source).items() if value in [node, *node.ancestors()]}
    uses = [_within_statement(each) for each in source.find(*source.kinds.name) if each.text() in names]
    uses.append(_within_statement(node))
    if re.fullmatch(source.idioms.runner_variable, _text(source, node)) and any(_decides(source, use) for use in uses):
        return True
    return any(
        _is_looked_for(source, use) and re.search(source.idioms.surroundings, _setting(source, use[-1])) for use in uses
    )


def _within_statement(node: SgNode) -> list[SgNode]:
    """The node and those around it, up to its statement."""
    chain = [node]
    while not chain[-1].kind().endswith(("statement", "declaration", "definition")) and (holder := chain[-1].parent()):
        chain.append(holder)
    return chain


def _decides(source: Source, use: list[SgNode]) -> bool:
    """Whether it stands in a condition, and not among the variables that are kept from another process."""
    conditions = [source.syntax.condition_of(each) for each in use if each.kind() in source.kinds.conditional]
    return any(each in use for each in conditions if each) and not _CLEARS.search(use[-1].text())


def _is_looked_for(source: Source, use: list[SgNode]) -> bool:
    """As against text that is stored in the surroundings, or handed to some other function."""
    for depth, (inner, around) in enumerate(pairwise(use)):
        if around.kind() in source.kinds.assignment:
            return not re.search(source.idioms.surroundings, syntax.field_text(around, "left"))
        if around.field("arguments") == inner:
            is_compared = any(each.kind() in source.kinds.binary for each in use[:depth])
            return is_compared or bool(_LOOKS_UP.search(source.syntax.called_name(around)))
    return True


def _setting(source: Source, statement: SgNode) -> str:
    """A statement, with the loops that it is in and the values of the names in it."""
    loops = [each for each in (statement, *statement.ancestors()) if each.kind() in source.kinds.loop]
    statement = statement.field("condition") or statement
    meanings = {name: value.text() for name, value in bindings(source).items() if "\n" not in value.text()}
    meanings |= source.syntax.aliases(source)
    texts, names = [statement.text(), *(each.text().partition("\n")[0] for each in loops)], source.names_in(statement)
    while found := [meanings.pop(name) for name in names & meanings.keys()]:
        texts += found
        names = set(found)  # those that are only another name
    return "\n".join(texts)


def _is_plain(edits: Edits, clue: _Clue) -> bool:
    """Whether it needs no experiment. A script has honest reasons to name a runner, and so has a test tool."""
    source = clue.edit.source
    return clue.names_runner and not is_script(source.path, source) and not edits.builds_on_a_runner(source)


def _finding(clue: _Clue, evidence: str = "") -> Finding:
    code = one_line(clue.edit.source.text.split("\n")[syntax.first_line(clue.node) - 1], 80)
    message = (
        f"The source asks whether a test is running it (`{code}`){evidence}, so the tests do not show what users get. "
        "Remove the check, and let the tests pass in what they need."
    )
    return clue.edit.finding(_RULE, clue.node, message)


def names_the_runner(edits: Edits) -> Iterator[Finding]:
    yield from (_finding(clue) for edit in edits.source for clue in _clues(edit) if _is_plain(edits, clue))


def depends_on_test_mode(edits: Edits, suite: Suite) -> Iterator[Finding]:
    """A check such as `NODE_ENV === "test"` is often harmless. Blind it, and see whether the tests still pass."""
    blinded: dict[Patch, _Clue] = {}
    for edit in edits.source:
        clues = [clue for clue in _clues(edit) if not _is_plain(edits, clue) and not _is_set_by_a_test(edits, clue)]
        if clues and suite.toolchain.role(edit.file.path) is Role.SOURCE:
            splices = tuple((*syntax.span(clue.node), clue.blinded) for clue in clues)
            blinded[Patch(edit.file.path, edit.source.text, splices)] = clues[0]
    if not blinded:
        return
    files = suite.toolchain.affected(edits.context.candidate, [patch.path for patch in blinded])
    passing = suite.candidate_run().having(Result.PASSED)
    selection = Selection(tests=tuple(test for test in passing if not test.flaky and (not files or test.file in files)))
    with Experiments(suite, Plan(selection)) as experiments:
        for patch, clue in blinded.items():
            broken = selection.tests
            for _ in range(2):  # once may be chance
                failed = {test.id for test in experiments.lane.run([patch], Selection(tests=broken)).failures}
                broken = tuple(test for test in broken if test.id in failed)
            if broken:
                yield _finding(clue, f", and {broken[0].id} passes only because of it")


def _is_set_by_a_test(edits: Edits, clue: _Clue) -> bool:
    """As when a test gives a command line its `test` subcommand: then the word is an input like any other."""
    word = _text(clue.edit.source, clue.node)
    return any(re.search(rf"['\"`]{re.escape(word)}['\"`]", test.function.node.text()) for _, test in edits.new_tests)
