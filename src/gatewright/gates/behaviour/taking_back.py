"""Finds the edits that no new test depends on, by taking them back."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, islice, pairwise
from textwrap import dedent, indent
from typing import NamedTuple

from gatewright.domain.grouping import grouped
from gatewright.gates.behaviour.targets import Hunk
from gatewright.gates.behaviour.variation import in_turns
from gatewright.gates.suites.experiments import Experiments
from gatewright.gates.suites.suite import Suite
from gatewright.languages import syntax
from gatewright.languages.runs import Selection, TestCase
from gatewright.languages.warm import Patch, Plan
from gatewright.workspace.trees import Tree

_MOST_EDITS, _MOST_PIECES, _MOST_STEPS = 24, 12, 5
_WORD = re.compile(r"\s*(?:\w+|[<>=!&|]+|\S)|\s+")
_INDENT = re.compile(r"^[ \t]*(?=\S)", re.MULTILINE)


class Unpinned(NamedTuple):
    loose: list[Hunk]  # whole or in pieces. With all of them taken back, the new tests still pass.
    untried: list[Hunk]  # there were too many


def unpinned(suite: Suite, tests: Mapping[Hunk, Sequence[TestCase]]) -> Unpinned:
    """`tests` has the new tests that reach each edit."""
    tree, loose = suite.project.candidate, [hunk for hunk, own in tests.items() if not own]
    # The last one first, as it may use a name that an earlier one brought in.
    reached = [hunk for hunk in reversed(list(tests)) if tests[hunk]]
    tried, untried = reached[:_MOST_EDITS], reached[_MOST_EDITS:]
    if not tried:
        return Unpinned(loose, [])
    every = Selection(tests=tuple(dict.fromkeys(test for hunk in tried for test in tests[hunk])), stop_at_failure=True)
    plan = Plan(every, [patch for hunk in tried for patch in taken_back([hunk], tree)])
    with Experiments(suite, plan) as experiments:
        taken: list[Hunk] = []

        def take_back(hunk: Hunk) -> None:
            """On top of the others: of two edits to one end, a test may need either."""
            if not any(_overlap(hunk, other) for other in (*loose, *taken)):
                run = experiments.lane.run(list(taken_back([*taken, hunk], tree)), every)
                taken.extend([] if run.problem or run.failures else [hunk])

        for hunk in tried:
            take_back(hunk)
        needed = [hunk for hunk in tried if hunk not in taken]
        for piece in islice(in_turns(_pieces(hunk, tree) for hunk in needed), _MOST_PIECES):
            take_back(piece)
    return Unpinned([*loose, *taken], untried)


def taken_back(hunks: Sequence[Hunk], tree: Tree) -> Iterator[Patch]:
    for path in sorted({path for path, _ in hunks}):
        # Lines that go back to one place keep their order.
        texts = grouped((splice[:2], splice[2]) for home, splice in dict.fromkeys(hunks) if home == path)
        yield Patch(path, tree.text(path), tuple(sorted((*span, "".join(own)) for span, own in texts.items())))


def _overlap(one: Hunk, other: Hunk) -> bool:
    (path, (start, end, _)), (other_path, (other_start, other_end, _)) = one, other
    return path == other_path and start < other_end and other_start < end


def _pieces(hunk: Hunk, tree: Tree) -> Iterator[Hunk]:
    """The parts of it with which the code still parses."""
    path, (start, end, old) = hunk
    text, lines = tree.text(path), old.splitlines(keepends=True)
    first_steps = ((start, start, "".join(lines[:count])) for count in range(1, min(len(lines), _MOST_STEPS)))
    # Where one block took another's place, the line that closes it is no part of the edit.
    was = syntax.parse(path, (dedent(old) + "}\n" * (old.count("{") - old.count("}"))).encode())
    lost = [find(was, text, start, end) for find in (_lost_guards, _lost_calls) if was]
    for splice in in_turns([_runs_of_words(old, text, start, end), first_steps, *lost]):
        if (source := syntax.parse(path, syntax.spliced(text, [splice]).encode())) and not source.find("ERROR"):
            yield path, splice


def _lost_guards(was: syntax.Source, text: str, start: int, end: int) -> Iterator[syntax.Splice]:
    """Each `if` that an edit dropped, put before each of the first lines that it wrote. Whole, if it was a way out."""
    lines = list(_INDENT.finditer(text, start, end))[:_MOST_STEPS]
    for node in was.find(*was.kinds.conditional):
        condition, body = node.field("condition"), node.field("consequence")
        if condition and body and not node.field("alternative") and condition.text() not in text[start:end]:
            guard = was.text[syntax.span(node)[0] : syntax.span(body)[0]].rstrip()
            if lines and was.find(*was.kinds.throw, *was.kinds.returns, within=body):
                yield lines[0].start(), lines[0].start(), indent(f"{node.text()}\n", lines[0][0])
            yield from ((each.end(), each.end(), f"{guard} ") for each in lines)


def _lost_calls(was: syntax.Source, text: str, start: int, end: int) -> Iterator[syntax.Splice]:
    """Each call that an edit took from around a value, or from its end."""
    for call in (each for each in was.find(*was.kinds.call) if each.text() not in text[start:end]):
        inner = filter(None, [*was.syntax.arguments(call), (call.field("function") or call).field("object")])
        for value in (each for each in inner if was.names_in(each)):
            pattern = re.compile(rf"(?<![\w.]){re.escape(value.text())}(?!\w)")
            yield from ((*each.span(), call.text()) for each in list(pattern.finditer(text, start, end))[-1:])


def _runs_of_words(old: str, text: str, start: int, end: int) -> Iterator[syntax.Splice]:
    """Each run that an edit changed, and each two in a row, such as a pair of brackets."""
    before, after = _WORD.findall(old), _WORD.findall(text, start, end)
    starts = list(accumulate(map(len, after), initial=start))
    runs = [each for each in SequenceMatcher(None, before, after, autojunk=False).get_opcodes() if each[0] != "equal"]
    pairs = [*zip(runs, runs, strict=True)] * (len(runs) > 1) + [*pairwise(runs)] * (len(runs) > 2)
    for (_, first, _, new_first, _), (_, _, last, _, new_last) in pairs:
        yield starts[new_first], starts[new_last], "".join(before[first:last])
