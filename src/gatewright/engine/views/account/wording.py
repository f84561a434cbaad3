"""What the terminal and Markdown say alike of an account."""

from collections.abc import Sequence
from difflib import unified_diff

from gatewright.domain.text import counted, first_few
from gatewright.engine.views.account.model import Account, Edits, Excuse, File, Noted, OldTest

DECIDE, BEHAVIOUR, OLD_TESTS, PROOF = "Needs your decision", "Behaviour that changed", "Old tests that changed", "Proof"
EXCUSED, SETTLED, WARNINGS, FILES = "Waived, skipped or not seen", "Concerns that were answered", "Warnings", "Files"
LEARNINGS = "Learnings for AGENTS.md"


def tally(account: Account) -> str:
    """How much there is to weigh. Empty if there is nothing."""
    counts = {
        ("open concern", ""): len(account.concerns),
        ("point to decide", "points to decide"): len(account.decisions),
        ("old test changed", "old tests changed"): len(account.old_tests),
        ("waiver", ""): sum(each.kind == "waived" for each in account.excuses),
        ("warning", ""): len(account.warnings),
    }
    return ", ".join(counted(number, *noun) for noun, number in counts.items() if number)


def gates(account: Account) -> str:
    return f"Gates on the whole branch: {account.verdict}, {account.gates}" if account.verdict else account.gates


def said_to(concern: Noted) -> list[str]:
    waiting = [f"{concern.fix} is to fix it"] if concern.fix and not concern.is_settled else []
    return [said[:1].upper() + said[1:] for said in (*concern.remarks, *waiting)]


def fate(test: OldTest) -> str:
    return ", ".join(filter(None, ["rewritten" if test.after else "removed", test.allowed]))


def before_and_after(test: OldTest, most: int) -> list[str]:
    """As in a diff, with a line of context."""
    if test.before == test.after:
        return [" (what differs cannot be shown)"]
    lines = list(unified_diff(test.before.splitlines(), test.after.splitlines(), n=1, lineterm=""))[3:]
    return first_few([" …" if line.startswith("@@") else line for line in lines if line.strip()], most)


def excused(each: Excuse) -> str:
    return f"{each.task and f'{each.task}: '}{each.text}{each.reason and f' ({each.reason})'}"


def lines_of(file: File) -> str:
    counts = "binary" if file.added is None else f"+{file.added} -{file.removed}"
    return counts if file.kind == "changed" else f"{counts}, {file.kind}"


def size_of(files: Sequence[File]) -> str:
    added, removed = (sum(getattr(each, side) or 0 for each in files) for side in ("added", "removed"))
    return f"{counted(len(files), 'file')}, +{added:,} -{removed:,}"


def whose(edits: Edits) -> str:
    state = f"landed as {edits.task}" if edits.has_landed else "not yet through the gates"
    return f"Your own edits, {state}: {', '.join(first_few([each.path for each in edits.files], 12)) or 'no file'}"
