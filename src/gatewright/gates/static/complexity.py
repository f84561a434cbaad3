"""No function may pass the project's limit of complexity, and without one, no new function may pass ours."""

import re
from typing import Any

from msgspec.structs import replace

from gatewright.domain.report import Finding, GateResult
from gatewright.domain.settings.schema import SETTINGS_FILE
from gatewright.gates.context import GateContext
from gatewright.gates.shared.edits import Edits
from gatewright.gates.shared.novelty import suppressed
from gatewright.gates.shared.results import conclude, skipped
from gatewright.gates.static.lineage import Lineage, Version
from gatewright.gates.static.settings import NO_CODE
from gatewright.languages.conventions.design import Limit, design_of, is_logical
from gatewright.languages.syntax import Source
from gatewright.languages.syntax.vocabulary import NEVER

_CONSTANT = r"""([-\w.:]+|"[^"\n]*"|'[^'\n]*')"""
# A case that only falls through, or gives a constant, is a row in a table.
_ROW = re.compile(rf"case\b[^\n]*?:\s*((return|\w+ =) {_CONSTANT}(, \w+)?;?(\s*break;?)?)?\s*")
_ROW_OF_TEXT = re.compile(rf"(?m)^[ \t]*(case\b.*(:|->)\s*(return )?|.* => ){_CONSTANT}[,;]\r?$")


def check(context: GateContext) -> GateResult:
    settings, code = context.policy.gates.complexity, Edits(context)
    if not any(edit.after for edit in code.written):
        return skipped("complexity", NO_CODE)
    lineage = Lineage(code.written)
    sources = dict.fromkeys(version.function.source for version in lineage.changed)
    limits = {source.path: _limit(context, source) for source in sources}
    judged = (_judged(context, version, lineage, limits[version.path]) for version in lineage.changed)
    findings, highest = list(filter(None, judged)), max(map(complexity, lineage.changed), default=None)
    left = dict.fromkeys(each.source for each in limits.values() if each.highest is None)
    summary = f"left to {' and '.join(left)}" if left and not findings else ""
    threshold = next((each.highest for each in limits.values()), settings.threshold)
    return conclude("complexity", findings, summary, metric=highest, threshold=threshold)


def _limit(context: GateContext, source: Source) -> Limit:
    gates = context.policy.gates
    if gates.complexity.chosen:
        return Limit(gates.complexity.chosen, SETTINGS_FILE, is_enforced=True)
    around = (context.part(root) for root in reversed(context.projects.judged) if source.path.startswith(root))
    linters = [linter for part in around for suite in part.suites for linter in suite.toolchain.analysers("lint")]
    own = design_of(source).limit(context.base, source.path, linters, gates.lint.enabled)
    return own or Limit(gates.complexity.threshold)


def complexity(version: Version) -> int:
    """Cyclomatic complexity: one, and one more for each branch. The rows of a table count once together."""
    if (design := design_of(version.function.source)).branch == NEVER:
        return _by_lizard(version)
    branches = [node for node in version.nodes if re.fullmatch(design.branch, node.kind())]
    cases = [node for node in version.nodes if re.fullmatch(design.case, node.kind())]
    choices = {node.parent() if _ROW.fullmatch(node.text()) else node for node in cases}
    return 1 + len(choices) + sum(not design.passes_error_on(node) for node in branches)


def _by_lizard(version: Version) -> int:
    """Told to leave out what we do: rows, conditions, and the `?` that passes an error on."""
    import lizard  # type: ignore[import-untyped]

    def only_branches(tokens: object, reader: Any) -> object:
        reader.conditions -= reader.logical_operators | reader.ternary_operators
        return tokens

    text, rows = _ROW_OF_TEXT.subn("", version.text)
    found = lizard.FileAnalyzer(lizard.get_extensions([only_branches])).analyze_source_code(version.path, text)
    named = [each for each in found.function_list if each.name.endswith(version.function.short_name or " ")]
    return int(named[-1].cyclomatic_complexity + bool(rows)) if named else 1


def _with_conditions(version: Version) -> int:
    """Also counts `and`, `or` and comprehensions. That finds fault with much plain code, so it only warns."""
    pattern = design_of(version.function.source).condition
    return complexity(version) + sum(
        is_logical(node) or bool(re.fullmatch(pattern, node.kind())) for node in version.nodes
    )


def _judged(context: GateContext, version: Version, lineage: Lineage, limit: Limit) -> Finding | None:
    if (highest := limit.highest) is None:
        return None

    def counted(version: Version) -> int:
        return limit.measure(version.function) if limit.measure else complexity(version)

    stated = f", and the limit{limit.source and f' in {limit.source}'} is {highest}."
    tiers = [(counted, highest, f"{stated} Move some of its branches into functions of their own.")]
    if not limit.measure:
        tiers += [
            (complexity, context.policy.gates.complexity.warn_above, f"{stated} Split it before it gets there."),
            (_with_conditions, highest, ", counting each condition. Give some of them a name."),
        ]
    for tier, (measure, most, advice) in enumerate(tiers):
        if growth := lineage.growth(version, measure, most):
            before, score = growth
            state = f"grew from a complexity of {before} to {score}" if before else f"has a complexity of {score}"
            # A stub that is filled in, or a function that is written anew under its old name, is new too.
            blocks = not tier and (limit.is_enforced or not before or score > max(before + highest, 3 * before))
            message = f"{version.label} {state}{advice}"
            finding = Finding(
                rule="complexity", file=version.path, line=version.line, subject=version.subject, message=message
            )
            return _unless_silenced(context, version, finding if blocks else replace(finding, severity="warning"))
    return None


def _unless_silenced(context: GateContext, version: Version, finding: Finding) -> Finding | None:
    file = next(file for file in context.changes if file.path == version.path)
    lines, silencer = file.new_text.split("\n"), re.compile(design_of(version.function.source).silencer)
    marked = {number for number in (version.line - 1, version.line) if number and silencer.search(lines[number - 1])}
    if not marked:
        return finding
    is_added = len(silencer.findall(file.new_text)) > len(silencer.findall(file.old_text)) and marked <= file.added
    return suppressed(context, finding) if is_added else None
