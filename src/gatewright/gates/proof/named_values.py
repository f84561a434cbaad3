"""Whether the figures, texts and errors that a criterion names are anywhere in the code or its tests."""

import math
import re
from collections.abc import Iterable, Iterator

from gatewright.domain.spec import Criterion
from gatewright.gates.context import GateContext
from gatewright.gates.proof import stated, wording
from gatewright.gates.proof.claims import Claim, TaggedTest
from gatewright.gates.shared.edits import Edits, words
from gatewright.languages import syntax
from gatewright.languages.protocol import Role

_NUMBER = re.compile(r"(?<![a-zA-Z_\d])\d[\d_]*(?:\.\d+)?")
_FIELD = re.compile(r"\w\.([a-z_]{4,})\b(?!\(|['\"])")
_UNITS = (10, 100, 1000, 1024, 10**6, 2**20)
_OF_TIME = (7, 12, 24, 60, 3600, 60_000, 86_400, 3_600_000, 86_400_000)


def missing_value(claim: Claim, test: TaggedTest, *, is_shared: bool) -> str:
    """A figure or a text, if none of its kind is there. A test can only hold the code to a limit that the code has."""
    criterion, code = claim.criterion, changed_code(test.project)
    sources = filter(None, (each.source for each in claim.tests))
    both = " ".join([code, *(word for each in sources for word in _spelled_in(each.path, each.text))])
    for figures, text in ((stated.figures(criterion), both), (stated.limits(criterion), both if is_shared else code)):
        if figures and not has_a_figure(text, figures, criterion):
            return figures[0]
    known, texts = set(re.findall(r"[^\W\d_]+", both.lower())), stated.texts(criterion)
    return f"'{texts[0]}'" if texts and known.isdisjoint(" ".join(texts).lower().split()) else ""


def missing_error(claim: Claim, test: TaggedTest) -> str:
    """Any source will do, as it may derive an error of its own from that one."""
    context, names = test.project, wording.errors(claim.criterion)
    paths = (path for name in names for path in context.candidate.files_with(name))
    is_there = test.words.intersection(names) or any(context.classify(path).role is Role.SOURCE for path in paths)
    return names[0] if names and not is_there and not (test.source and names[0] in test.source.text) else ""


def missing_case(claim: Claim, test: TaggedTest) -> str:
    """A kind of value that the criterion's condition names, and that the test does not have."""
    nodes = [test.definition.node, *(each.node for each in test.functions)] if test.definition else []
    if not (test.substance and nodes) or wording.is_about_an_absence(claim.criterion):
        return ""
    values, code = "\n".join(test.substance.values), "\n".join(each.text() for each in nodes)
    has = {"negative": re.search(r"-\s*[\w.(]", re.sub(r"@\w+ .*", "", code)) or "-" in values, "comma": "," in values}
    return next((each for each in wording.condition(claim.criterion) if not has.get(each, True)), "")


def missing_field(claim: Claim, edits: Edits) -> str:
    """A word of the criterion's condition that the old code has as a field, and that the change does not use."""
    fields = {name for edit in edits.source for name in _FIELD.findall(edit.file.old_text)}
    unused = fields - words(written_code(edits))
    return next((each for each in wording.condition(claim.criterion) if each in unused), "")


def has_a_figure(text: str, figures: Iterable[str], criterion: Criterion, leeway: int = 1) -> bool:
    """One of them, its neighbour, or the same in another unit or as a factor."""
    found = {float(each.replace("_", "")) for each in _NUMBER.findall(text)}
    units = _UNITS + _OF_TIME * wording.is_about_time(criterion)
    for figure in map(float, figures):
        shares = [figure, 100 - figure, 100 + figure]
        others = [*shares, *(each / 100 for each in shares), *(100 / each for each in shares if each)]
        others += [each for unit in units for each in (figure * unit, figure / unit) if each not in (1, 2)]
        if any(abs(each - figure) <= leeway or any(math.isclose(each, other) for other in others) for each in found):
            return True
    return False


def changed_code(context: GateContext) -> str:
    """The names and values in the product's files that the change touches."""
    written = (each for each in context.all_changes if is_code(context, each.path))
    return " ".join(word for each in written for word in _spelled_in(each.path, each.new_text))


def written_code(edits: Edits) -> str:
    numbered = ((edit, enumerate(edit.source.text.split("\n"), 1)) for edit in edits.source)
    return "\n".join(line for edit, lines in numbered for at, line in lines if at in edit.lines)


def is_code(context: GateContext, path: str) -> bool:
    kind = context.classify(path)
    return not (kind.is_among_tests or kind.role is Role.PROSE or path == context.spec_path)


def _spelled_in(path: str, text: str) -> Iterator[str]:
    """Its names and values. Comments and the titles of tests can say anything."""
    if not (source := syntax.parse(path, text.encode())):
        yield text
        return
    kinds, titles = source.kinds, {each.name for each in source.tests}
    for node in source.find(*kinds.number, *kinds.string, *kinds.pattern, *kinds.name, *kinds.member):
        is_prose = (holder := node.parent()) and source.syntax.is_docstring(holder)
        if not (is_prose or (source.syntax.wording(node) or node.text()) in titles):
            yield node.text()
