"""No new secret. A finding says where one is, and never what it is."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache

from msgspec.structs import replace

from gatewright.domain.grouping import grouped
from gatewright.domain.report import Finding, GateResult
from gatewright.gates.context import GateContext
from gatewright.gates.shared.novelty import suppressed
from gatewright.gates.shared.results import conclude, skipped
from gatewright.gates.static.secrets import gitleaks, history
from gatewright.gates.static.secrets.reading import Text, text_of
from gatewright.gates.static.secrets.search import ADVICE, Secret, secrets_in
from gatewright.repo import objects
from gatewright.workspace.diff import ChangedFile

_BASELINE = ".secrets.baseline"
_ALLOWED_HERE = re.compile(r"pragma: ?(allow|white)list[ -]secret|gitleaks:allow")
_ALLOWED_BELOW = re.compile(r"pragma: ?allowlist[ -]nextline[ -]secret")
_REWRITE = (
    "It is gone from the files, but whoever gets that commit can read it. Rewrite the commit without it "
    "(`git rebase -i {commit}^`). If it is real and was ever pushed, revoke it."
)


def check(context: GateContext) -> GateResult:
    texts = [(file, text_of(file.path, file.old), text_of(file.path, file.new)) for file in context.all_changes]
    added = [(file, new, _added(file, old, new)) for file, old, new in texts if _is_judged(context, file.path)]
    findings = list(_in_history(context, [new for _, _, new in texts]))
    if not findings and not any(lines for _, _, lines in added):
        return skipped("secrets", "the change adds no text")

    def is_new(secret: Secret) -> bool:
        """A secret that moves is no news. One that is copied is."""
        return sum(new.whole.count(secret.value) - old.whole.count(secret.value) for _, old, new in texts) > 0

    for file, text, lines in added:
        fresh = ((secret.line, each) for secret, each in _findings(context, file.path, text, lines) if is_new(secret))
        findings += [max(in_line, key=lambda each: each.blocks) for in_line in grouped(fresh).values()]
    if (more := gitleaks.findings(context)) is None:
        return conclude("secrets", findings, tool="detect-secrets")
    known = {finding.place for finding in findings if finding.blocks}
    findings += [finding for finding in more if finding.place not in known]
    return conclude("secrets", findings, tool="detect-secrets, gitleaks", notes=gitleaks.notes(context))


def _is_judged(context: GateContext, path: str) -> bool:
    return path != _BASELINE and not context.is_excluded(path)


def _added(file: ChangedFile, old: Text, new: Text) -> set[int]:
    if not file.is_text:  # to git
        return _lines_not_in(new, [old]) if new.whole else set()
    return {at for at, number in enumerate(new.numbers, 1) if number in file.added}


def _lines_not_in(text: Text, others: Iterable[Text]) -> set[int]:
    known = {line for other in others for line in other.lines}
    return {at for at, line in enumerate(text.lines, 1) if line not in known}


def _in_history(context: GateContext, final: list[Text]) -> Iterator[Finding]:
    """The secrets that one of the change's commits adds, and that the candidate no longer holds."""
    edits = history.edits(context.repo, context.change.commits)
    reported: set[str] = set()

    @cache
    def at_either_end() -> list[Text]:
        paths = context.base.read_many({edit.path for edit in edits})
        return [*final, *(text_of(path, content) for path, content in paths.items())]

    for commit, path, blob, earlier in edits:
        last = context.candidate.entries.get(path)
        if not blob or (last and last.blob == blob) or not _is_judged(context, path):
            continue
        text, *others = (
            text_of(path, objects.blob(context.repo, each)) for each in (blob, *earlier, *([last.blob] if last else []))
        )
        for secret, finding in _findings(context, path, text, _lines_not_in(text, others)):
            is_known = secret.value in reported or any(secret.value in each.whole for each in others)
            if finding.blocks and not is_known and not any(secret.value in each.whole for each in at_either_end()):
                reported.add(secret.value)
                found = f"Commit {commit[:8]} adds what looks like {secret.kind}, in line {finding.line}."
                yield replace(finding, line=None, message=f"{found} {_REWRITE.format(commit=commit[:8])}")


def _findings(context: GateContext, path: str, text: Text, added: set[int]) -> Iterator[tuple[Secret, Finding]]:
    lines = text.lines
    for secret in secrets_in(path, lines, added):
        if _hash(secret) in context.base.text(_BASELINE):
            continue
        finding = Finding(
            rule="secret",
            file=path,
            line=text.numbers[secret.line - 1],
            # Enough of the hash that a waiver does not fit another secret, and too little to recover this one.
            subject=f"{secret.kind} {_hash(secret)[:4]}",
            severity="error" if secret.blocks else "warning",
            message=f"This looks like {secret.kind}. {ADVICE}",
        )
        above = lines[secret.line - 2] if secret.line > 1 else ""
        if not (_ALLOWED_HERE.search(lines[secret.line - 1]) or _ALLOWED_BELOW.search(above)):
            yield secret, finding
        elif secret.is_issued:
            yield secret, replace(finding, message=f"{finding.message} A comment cannot allow a key of this form.")
        else:
            yield secret, suppressed(context, finding)


def _hash(secret: Secret) -> str:
    """As detect-secrets writes it in a baseline."""
    return hashlib.sha1(secret.value.encode(), usedforsecurity=False).hexdigest()
