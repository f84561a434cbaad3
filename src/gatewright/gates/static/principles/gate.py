"""Clean-code rules. Each warns, unless `.principlesrc` makes it an error."""

from collections.abc import Iterator, Sequence

from gatewright.domain.report import Finding, GateResult
from gatewright.gates.context import GateContext
from gatewright.gates.shared.edits import Edit, Edits, says_generated
from gatewright.gates.shared.novelty import only_new
from gatewright.gates.shared.results import conclude, skipped
from gatewright.gates.static.lineage import Lineage
from gatewright.gates.static.principles import sizes
from gatewright.gates.static.principles.rules import FILE, Rules, parse_rules
from gatewright.gates.static.principles.smells import smells
from gatewright.gates.static.settings import NO_CODE, read_settings
from gatewright.workspace.diff import ChangedFile

_FUNCTION_RULES = (
    ("long-function", sizes.length, "lines", "Split it."),
    ("deep-nesting", sizes.nesting, "levels of nesting", "Return early, or move the inner part into a function."),
    ("too-many-params", sizes.parameters, "parameters", "Group those that belong together."),
)
_FILE_RULES = (
    ("large-file", sizes.file_length, "lines", "Split it by job."),
    ("many-exports", sizes.exports, "exports", "Split it, or keep more of it private."),
)


def check(context: GateContext) -> GateResult:
    stated, notes = read_settings(context, FILE, parse_rules)
    rules, code = stated or Rules(), Edits(context)
    findings = [_left_out(file) for file in code.unread if file.old is None]
    if not any(edit.after for edit in code.written) and not findings:
        return skipped("principles", NO_CODE, notes=notes)
    for search in (_functions, _files, _types, _smells):
        findings += [finding for finding in search(code.written, rules) if rules[finding.rule].enabled]
    return conclude("principles", findings, notes=notes)


def _left_out(file: ChangedFile) -> Finding:
    why = "says that it is generated" if says_generated(file.new) else "is over 1 MB"
    message = f"This new file {why}, so its design is not judged. If a tool made it, add it to `exclude`."
    return Finding(rule="generated-file", file=file.path, severity="warning", message=message)


def _excess(label: str, before: int, size: int, unit: str, limit: int) -> str:
    state = f"grew from {before} to {size}" if before else f"has {size}"
    return f"{label} {state} {unit}, and the limit is {limit}."


def _functions(edits: Sequence[Edit], rules: Rules) -> Iterator[Finding]:
    lineage = Lineage(edits)
    for version in lineage.changed:
        for name, measure, unit, advice in _FUNCTION_RULES:
            if growth := lineage.growth(version, measure, limit := rules.limit(name)):
                message = f"{_excess(version.label, *growth, unit, limit)} {advice}"
                yield rules.finding(name, version.path, version.line, version.subject, message)


def _files(edits: Sequence[Edit], rules: Rules) -> Iterator[Finding]:
    for edit in edits:
        for name, measure, unit, advice in _FILE_RULES:
            size, before = (measure(source) if source else 0 for source in (edit.after, edit.before))
            if size > max(before, limit := rules.limit(name)):
                message = f"{_excess('This file', before, size, unit, limit)} {advice}"
                yield rules.finding(name, edit.file.path, 1, name, message)


def _types(edits: Sequence[Edit], rules: Rules) -> Iterator[Finding]:
    old = [(edit.file.path, each) for edit in edits if edit.before for each in sizes.types(edit.before)]
    new = [(edit.file.path, each) for edit in edits if edit.after for each in sizes.types(edit.after)]
    staying = {(path, each.name) for path, each in new}
    gone = [(path, each) for path, each in old if (path, each.name) not in staying]
    for path, each in new:
        # The same type, or else one that is gone and shares its name or its file.
        same = [was.methods for at, was in old if (at, was.name) == (path, each.name)]
        before = max(same or [was.methods for at, was in gone if at == path or was.name == each.name], default=0)
        names = ["isp"] if each.is_interface else ["god-class", "srp"]
        broken = [name for name in names if rules[name].enabled and each.methods > max(before, rules.limit(name))]
        if name := min(broken, key=lambda name: rules[name].severity != "error", default=None):
            message = _excess(f"`{each.name}`", before, each.methods, "methods", rules.limit(name))
            yield rules.finding(name, path, each.line, each.name, f"{message} Split it by responsibility.")


def _smells(edits: Sequence[Edit], rules: Rules) -> list[Finding]:
    after = [spot for edit in edits for spot in smells(edit.after, rules)]
    before = (spot for edit in edits for spot in smells(edit.before, rules))
    return only_new([edit.file for edit in edits], before, after) if after else []
