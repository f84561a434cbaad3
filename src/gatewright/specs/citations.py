"""Links tasks to the criteria that they cite: one, a whole requirement, or a range of either."""

import re
from collections.abc import Callable, Iterable, Mapping

from gatewright.domain.grouping import grouped
from gatewright.specs.checklist import Checklist
from gatewright.specs.plan import Step

_NUMBER = r"\d{1,4}(?:\.\d{1,4}){0,2}[a-z]?(?![a-z\d])"
_RANGE = re.compile(rf"(?<![\d.])(?<!(?i:NFR)[- ])({_NUMBER})(?: ?(?:[-\u2013~〜]|(?i:to|through)) ?({_NUMBER}))?")


class Citations:
    def __init__(self, checklist: Checklist, numbers: Mapping[str, Iterable[str]], cited_in: Callable[[str], str]):
        """`numbers` are those that each criterion goes by. `cited_in` gives the part of a line that lists some."""
        self.checklist, self.ids, self.cited_in = checklist, list(numbers), cited_in
        self.places = grouped((number, at) for at, own in enumerate(numbers.values()) for number in set(own))

    def link(self, step: Step, inherited: tuple[str, ...] = ()) -> None:
        if not (own := self.within(f"{step.title}\n{step.details}")):
            self.checklist.count_citations(len(inherited))
        step.criteria = own or inherited
        for child in step.children:
            self.link(child, step.criteria)

    def within(self, text: str) -> tuple[str, ...]:
        listed = " ".join(filter(None, map(self.cited_in, text.split("\n"))))
        places: dict[int, None] = {}
        for first, last in _RANGE.findall(re.sub(r"\([^()]*\)", "", listed)[:1000]):
            last = f"{first.rpartition('.')[0]}.{last}" if "." in first and last.isdigit() else last
            start, end = self.places.get(first, []), self.places.get(last)
            cited = range(start[0], end[-1] + 1) if start and end else start
            self.checklist.count_citations(len(cited))
            places.update(dict.fromkeys(cited))
        return tuple(self.ids[at] for at in places)
