"""The account as the acceptance screen of a terminal."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from gatewright.domain.pictures import one_by_one
from gatewright.domain.report import Difference
from gatewright.domain.sprint.state import Sprint
from gatewright.domain.text import counted, first_few, one_line, printable
from gatewright.engine.check.formats.wording import shown_by
from gatewright.engine.sprint.places import Places
from gatewright.engine.views import phrases, status
from gatewright.engine.views.account import wording
from gatewright.engine.views.account.drawing_up import account_of
from gatewright.engine.views.account.model import Account, Noted, OldTest, Proven
from gatewright.repo import pictures

_SHOWN = 40  # of each kind; the report has the rest
_WITH_EVIDENCE = 12
_CODE_LINES = 10
_TEXT_LIMIT, _CODE_LIMIT = 1200, 160
_MARGIN = " " * 12
_CODE = f"{_MARGIN}| "  # the bar keeps somebody's code from passing for our words

_Item = Iterable[str]  # the lines of one thing


def lines(places: Places, sprint: Sprint, width: int | None = None) -> Iterator[str]:
    """Sentences are wrapped at `width`, and code and paths never."""
    for line in _unwrapped(places, sprint, account_of(places, sprint)):
        is_prose = width and line.strip() and not line.startswith(_CODE)
        indent = _MARGIN if line.startswith(" ") else ""
        wrapper = textwrap.TextWrapper(width or 0, "", indent, break_long_words=False, break_on_hyphens=False)
        yield wrapper.fill(line) if is_prose else line


def _unwrapped(places: Places, sprint: Sprint, account: Account) -> Iterator[str]:
    decisions = [_entry(each.kind, each.text) for each in account.decisions]
    proven = [each for each in account.criteria if each.proof.result != "manual"]
    proven.sort(key=lambda each: each.proof.basis == "experiment")
    sections: dict[str, list[Sequence[_Item]]] = {
        wording.DECIDE: [list(map(_concern, account.concerns)), decisions],
        wording.BEHAVIOUR: [list(map(_difference, account.behaviour)), list(_pictures(places, account))],
        wording.OLD_TESTS: [list(map(_old_test, account.old_tests))],
        wording.PROOF: [
            [_proof(each, with_evidence=len(proven) <= _WITH_EVIDENCE) for each in proven],
            [[f"  {each}"] for each in (wording.gates(account), *account.reviews)],
        ],
        wording.EXCUSED: [[_entry(each.kind, wording.excused(each)) for each in account.excuses]],
        wording.SETTLED: [list(map(_concern, account.settled))],
        wording.WARNINGS: [[_entry("warning", each) for each in account.warnings]],
        wording.LEARNINGS: [[[f"  {one_line(each, _TEXT_LIMIT)}"] for each in account.learnings]],
        f"{wording.FILES}: {wording.size_of(account.files)} (git diff {account.base[:10]} {sprint.branch})": [
            _files(account),
            [_entry("yours", wording.whose(each)) for each in account.edits],
        ],
    }
    yield from ("", account.title)
    for heading, groups in sections.items():
        yield from ["", heading] if any(groups) else []
        for items in groups:
            yield from chain(*items[:_SHOWN])
            if rest := items[_SHOWN:]:
                yield f"  and {len(rest):,} more; `gatewright report --format json` lists them all"
    yield from ("", f"To try it: {phrases.try_command(sprint)}")
    yield f"To edit it: {status.exports_folder(places, sprint)}"
    if tally := wording.tally(account):
        yield f"Above: {tally}."


def _entry(label: str, text: str, *more: str) -> list[str]:
    said = [line for each in (text, *more) for line in first_few(each.strip().splitlines(), _CODE_LINES)]
    first, *rest = [one_line(line, _TEXT_LIMIT) for line in said if line.strip()] or [""]
    return [f"  {label:{len(_MARGIN) - 3}} {first}", *(_MARGIN + line for line in rest)]


def _code(source: Iterable[str]) -> list[str]:
    cleaned = (printable(line).expandtabs(4) for line in source)
    return [_CODE + (line if len(line) <= _CODE_LIMIT else f"{line[:_CODE_LIMIT]}…") for line in cleaned]


def _concern(each: Noted) -> _Item:
    return _entry(each.id, f"{each.text} (from {each.by})", *wording.said_to(each))


def _difference(each: Difference) -> _Item:
    results = (f"{side} {one_line(said, 400)}" for side, said in (("before:", each.before), ("after: ", each.after)))
    head = _entry("intended" if each.intended else "NOT MEANT", f"{each.function}, {each.file}:{each.line}")
    return [*head, *_code([one_line(each.call, 400), *results])]


def _pictures(places: Places, account: Account) -> Iterator[_Item]:
    for each in (*one_by_one(account.screenshots), *account.pictures):
        yield _entry("picture", one_line(each.caption, 200), str(pictures.path_of(places.repo, each.hash) or "(gone)"))


def _old_test(each: OldTest) -> _Item:
    said = _entry("", each.test, wording.fate(each))
    return [f"  {said[0].strip()}", *said[1:], *_code(wording.before_and_after(each, _CODE_LINES))]


def _proof(each: Proven, *, with_evidence: bool) -> _Item:
    head = (
        f"  {one_line(each.proof.criterion)}  {one_line(each.standing, _TEXT_LIMIT)}: {one_line(each.proof.text, 300)}"
    )
    head += each.checked and f" ({one_line(each.checked, _TEXT_LIMIT)})"
    if not (with_evidence and each.proof.evidence):
        return [head, *_code(first_few(each.proof.tests, 1) if with_evidence else ())]
    best, *others = each.proof.evidence
    shown = [*shown_by(best), *([f"The report has {counted(len(others), 'more test')}."] if others else [])]
    assertions = (f"  {line}" for line in first_few(best.assertions, 3))
    return [
        head,
        *_code([best.test, *assertions]),
        *([_MARGIN + one_line(" ".join(shown), _TEXT_LIMIT)] if shown else []),
    ]


def _files(account: Account) -> list[_Item]:
    paths = [one_line(each.path, 300) for each in account.files]
    width = min(max(map(len, paths), default=0), 70)
    return [[f"  {path:{width}}  {wording.lines_of(each)}"] for path, each in zip(paths, account.files, strict=True)]
