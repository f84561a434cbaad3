"""Tells the candidate's troubles that are new from those that the base had too."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from gatewright.domain.report import Finding
from gatewright.domain.text import counted, one_line, shortened
from gatewright.gates.browser.seen import SCREENS, Rule, Trouble, View, Visit

_ELEMENTS_SHOWN = 3
_DETAIL_LIMIT = 3000
# Ids, times, line numbers, and the hash that a bundler puts in a file's name.
_VARYING = re.compile(r"\b[0-9a-f]{6,}\b|(?<=[-.])(?![a-z-]{8})[\w-]{8}(?=\.\w{2,5}\b)|(?<!status )\b\d+")
_SAID: dict[Rule, str] = {
    "uncaught-error": "throws an error: {}. Mend its cause.",
    "failed-request": "has a request that fails: {}. Correct the address, or what serves it.",
    "blank-page": "is blank: {}. Make it show its content.",
    "page-does-not-load": "does not load: {}. Look for an endless loop, or a server that stops.",
    "accessibility": "breaks a rule of accessibility: {}. Change the element as axe says.",
}


def findings(base: Visit, candidate: Visit) -> list[Finding]:
    """One for each trouble of a page, at however many widths and elements it shows."""
    old = {(view.page, view.width): view for view in base.views}
    found = defaultdict[tuple[str, Rule, str], list[tuple[View, Trouble]]](list)
    for view in candidate.views:
        new = list(_new(view, old.get((view.page, view.width)), base))
        if not view.is_shown or any(each.rule == "uncaught-error" and not each.doubt for each in new):
            new = [each for each in new if not each.element]  # what axe says of an error's screen is beside the point
        for trouble in new:
            found[view.page, trouble.rule, _steady(trouble.what)].append((view, trouble))
    return [_finding(cases) for cases in found.values()]


def _new(view: View, before: View | None, base: Visit) -> Iterator[Trouble]:
    if not before or (before.is_absent and (view.is_shown or before.status != view.status)):
        # Judged alone, apart from what the frame that all pages share had already.
        shared = {_identity(each) for other in base.views if other.is_shown for each in other.troubles}
        troubles = [each for each in view.troubles if _identity(each) not in shared]
    else:
        known = set(map(_identity, before.troubles))
        troubles = [each for each in view.troubles if _identity(each) not in known and not each.element]
        troubles += _new_elements(view.troubles, before.troubles)
    is_mended = base.not_started or (before and not before.is_absent and not before.is_shown)
    for each in troubles:
        yield replace(each, doubt="the base did not show this page") if is_mended and each.element else each


def _new_elements(now: Sequence[Trouble], before: Sequence[Trouble]) -> Iterator[Trouble]:
    """An edit changes an element's HTML, and a move its selector. So only more elements than before are sure."""
    for rule in dict.fromkeys(each.what for each in now if each.element):
        own, old = ([each for each in side if each.what == rule] for side in (now, before))
        elements, selectors = {each.element for each in old}, {each.selector for each in old}
        edited = [each for each in own if each.element not in elements]
        strange = [each for each in edited if each.selector not in selectors]
        if len(own) > len(old):
            yield from edited or own[len(old) :]
        else:
            yield from (replace(each, doubt="the base broke it as often") for each in strange)


def _identity(trouble: Trouble) -> tuple[str, str, str]:
    return trouble.rule, _steady(trouble.what), trouble.element


def _steady(text: str) -> str:
    return _VARYING.sub("#", text)


def _finding(cases: list[tuple[View, Trouble]]) -> Finding:
    cases = [case for case in cases if not case[1].doubt] or cases
    (view, first), widths = cases[0], {view.width for view, _ in cases}
    where = view.page if len(widths) == len(SCREENS) else f"{view.page}, at {view.width} width,"
    what, detail = one_line(first.what, 300).rstrip("."), first.detail
    if elements := list(dict.fromkeys(each.element for _, each in cases if each.element)):
        more = f" and {counted(len(elements) - 1, 'more element')}" if elements[1:] else ""
        what += f", at {one_line(elements[0], 120)}{more}"
        detail = "\n".join([detail, *elements[1:_ELEMENTS_SHOWN]])
    elif first.rule != "uncaught-error":
        detail = view.output
    return Finding(
        rule=first.rule,
        message=f"The page {where} {_SAID[first.rule].format(what)}"
        + (f" It is only a warning, as {first.doubt}." if first.doubt else ""),
        severity="warning" if first.doubt else "error",
        subject=f"{view.page} {_steady(first.what)}",
        detail=shortened(detail, _DETAIL_LIMIT),
    )
