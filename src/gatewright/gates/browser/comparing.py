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
    "uncaught-error": "has an uncaught error: {}. Mend its cause.",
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
        for trouble in _new(view, old.get((view.page, view.width)), base):
            found[view.page, trouble.rule, _steady(trouble.what)].append((view, trouble))
    return [_finding(cases, candidate.output) for cases in found.values()]


def _new(view: View, before: View | None, base: Visit) -> Iterator[Trouble]:
    if not before or (before.is_absent and (view.is_shown or before.status != view.status)):
        # Judged alone, apart from what the frame that all pages share had already.
        shared = {_identity(each) for other in base.views if other.is_shown for each in other.troubles}
        troubles = [each for each in _telling(view) if _identity(each) not in shared]
    else:
        known = set(map(_identity, before.troubles))
        troubles = [each for each in _telling(view) if _identity(each) not in known and not each.element]
        troubles += _new_elements(_telling(view), before.troubles)
    is_mended = base.not_started or (before and not before.is_absent and not before.is_shown)
    for each in troubles:
        yield replace(each, doubt="the base did not show this page") if is_mended and each.element else each


def _telling(view: View) -> list[Trouble]:
    """What axe says of an error page is beside the point."""
    return [each for each in view.troubles if view.is_shown or not each.element]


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


def _finding(cases: list[tuple[View, Trouble]], output: str) -> Finding:
    cases = [case for case in cases if not case[1].doubt] or cases
    (view, first), widths = cases[0], {view.width for view, _ in cases}
    where = view.page if len(widths) == len(SCREENS) else f"{view.page}, at {view.width} width,"
    what, detail = one_line(first.what, 300).rstrip("."), first.detail
    if elements := list(dict.fromkeys(each.element for _, each in cases if each.element)):
        more = f" and {counted(len(elements) - 1, 'more element')}" if elements[1:] else ""
        what += f", at {one_line(elements[0], 120)}{more}"
        detail = "\n".join([*elements[:_ELEMENTS_SHOWN], detail])
    elif first.rule != "uncaught-error" and output.strip():
        detail = f"The server's last words:\n{output.strip()}"
    return Finding(
        rule=first.rule,
        message=f"The page {where} {_SAID[first.rule].format(what)}"
        + (f" It is only a warning, as {first.doubt}." if first.doubt else ""),
        severity="warning" if first.doubt else "error",
        subject=f"{view.page} {_steady(first.what)}",
        detail=shortened(detail, _DETAIL_LIMIT),
    )
