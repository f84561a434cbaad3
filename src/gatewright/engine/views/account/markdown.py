"""The account as Markdown, for the report and the pull request. What anybody wrote stays text."""

from collections.abc import Iterator

from gatewright.domain.delphi.material import fenced
from gatewright.domain.pictures import one_by_one
from gatewright.domain.text import printable
from gatewright.engine.check.formats import markdown
from gatewright.engine.check.formats.markdown import bounded, code, escaped, row
from gatewright.engine.views.account import wording
from gatewright.engine.views.account.model import Account, Noted, OldTest, Proven

_TEXT_LIMIT = 1200
_CODE_LINES, _CODE_LIMIT = 30, 200


def blocks(account: Account, room: int) -> Iterator[str]:
    """No list takes more than `room` characters, and the open concerns twice that."""

    def listed(lines: list[str], heads: tuple[str, ...] = ()) -> str:
        return bounded([row(*heads), row(*["---"] * len(heads)), *lines] if heads and lines else lines, room)

    pictures = [*one_by_one(account.screenshots), *account.pictures]
    sections = {
        wording.DECIDE: [
            bounded(list(map(_concern, account.concerns)), 2 * room),
            listed([_item(each.text, each.kind.capitalize()) for each in account.decisions]),
        ],
        wording.BEHAVIOUR: [
            listed(list(map(markdown.difference, account.behaviour)), markdown.DIFFERENCE_HEADS),
            listed([_item(f"{each.caption} (in the HTML report)", "Picture") for each in pictures]),
        ],
        wording.OLD_TESTS: [listed(list(map(_old_test, account.old_tests)))],
        wording.PROOF: [
            listed(list(map(_proof, account.criteria)), ("Criterion", "Test", "Result")),
            listed(list(map(_item, (wording.gates(account), *account.reviews)))),
        ],
        wording.EXCUSED: [listed([_item(wording.excused(each), each.kind.capitalize()) for each in account.excuses])],
        wording.SETTLED: [listed(list(map(_concern, account.settled)))],
        wording.WARNINGS: [listed(list(map(_item, account.warnings)))],
        wording.FILES: [
            listed([f"- {code(each.path)} {wording.lines_of(each)}" for each in account.files]),
            listed([_item(wording.whose(each)) for each in account.edits]),
        ],
    }
    for heading, parts in sections.items():
        yield from (f"## {heading}", *filter(None, parts)) if any(parts) else ()


def _item(text: str, label: str = "") -> str:
    return f"- {label and f'**{label}:** '}{escaped(text, _TEXT_LIMIT)}"


def _concern(each: Noted) -> str:
    return "\n  ".join([_item(each.text, f"{each.id}, from {escaped(each.by)}"), *map(_item, wording.said_to(each))])


def _old_test(each: OldTest) -> str:
    lines = (printable(line)[:_CODE_LIMIT] for line in wording.before_and_after(each, _CODE_LINES))
    return "\n\n".join([f"{code(each.test)}: {escaped(wording.fate(each))}", fenced("\n".join(lines), "diff"), ""])


def _proof(each: Proven) -> str:
    standing = escaped(each.standing) if each.proof.result in ("passed", "manual") else f"**{escaped(each.standing)}**"
    return markdown.criterion(each.proof, ", ".join(filter(None, [standing, escaped(each.checked)])))
