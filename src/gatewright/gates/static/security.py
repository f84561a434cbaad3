"""No new finding of high severity: from a language's own scanner, and from the project's own semgrep rules."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from gatewright.domain.grouping import grouped
from gatewright.domain.report import Finding, GateResult
from gatewright.domain.text import one_line
from gatewright.gates.context import GateContext
from gatewright.gates.shared.novelty import scan_change
from gatewright.gates.shared.results import conclude, skipped
from gatewright.gates.static.settings import edit_notes
from gatewright.languages.conventions import of_tree
from gatewright.languages.conventions.checks import Scanner
from gatewright.languages.shared import programs
from gatewright.workspace.project import CannotRun
from gatewright.workspace.trees import Tree

_SEMGREP_RULES = r"^\.?semgrep\.ya?ml$|^\.semgrep/.*(?<!\.test)\.ya?ml$"
_SEMGREP_SETTINGS = rf"{_SEMGREP_RULES}|(^|/)\.semgrepignore$"


def check(context: GateContext) -> GateResult:
    files = [file for file in context.changes if file.is_text and not context.classify(file.path).is_among_tests]
    findings, used, notes = list[Finding](), list[str](), list[str]()
    for scanner in of_tree(context.candidate, Scanner):  # type: ignore[type-abstract]
        if any(scanner.reads(file.path) and not file.deleted for file in files):
            risky = [file for file in files if scanner.reads(file.path) and scanner.is_risky(file)]
            findings += scan_change(context, risky, partial(_scan, context, scanner), scanner.suppression)
            used.append(scanner.name)
    source = context.base if programs.matching(context.base, _SEMGREP_RULES) else context.candidate
    if any(not file.deleted for file in files) and programs.matching(source, _SEMGREP_RULES):
        files = [file for file in files if not re.search(_SEMGREP_SETTINGS, file.path)]
        findings += scan_change(context, files, partial(_semgrep, context, source), rb"(?i)nosem")
        notes = edit_notes(context, _SEMGREP_SETTINGS) if source is context.base else []
        used.append("semgrep")
    if not used:
        return skipped(
            "security", "no built-in scanner reads what changed, and no semgrep rules of the project's apply"
        )
    return conclude("security", findings, tool=", ".join(used), notes=notes)


def _scan(context: GateContext, scanner: Scanner, tree: Tree, files: Mapping[str, bytes]) -> list[Finding]:
    by_project = grouped((context.classify(path).project, (path, content)) for path, content in files.items())
    return [finding for home, own in by_project.items() for finding in scanner.scan(context.project, home, dict(own))]


def _semgrep(context: GateContext, source: Tree, tree: Tree, files: Mapping[str, bytes]) -> list[Finding]:
    rules = programs.matching(source, _SEMGREP_RULES)
    argv = [
        programs.require(context.project, "semgrep", rules[0]),
        "scan",
        "--json",
        "--quiet",
        "--no-rewrite-rule-ids",
    ]
    argv += ["--metrics=off", "--disable-version-check", *(f"--config=./{path}" for path in rules)]
    context.progress("running semgrep")

    def read(report: Any) -> Iterator[Finding]:
        if errors := [error.get("message", "") for error in report["errors"] if error["level"] == "error"]:
            raise CannotRun(f"semgrep says: {one_line(errors[0], 300)} Check the rules in {rules[0]}.")
        for row in (row for row in report["results"] if row["extra"]["severity"] in ("ERROR", "HIGH", "CRITICAL")):
            yield programs.insecure(
                "semgrep", row["check_id"], row["path"], row["start"]["line"], row["extra"]["message"]
            )

    with programs.checkout(tree, files, _SEMGREP_SETTINGS, source) as folder:
        return programs.reports(context.project, "semgrep", argv, folder, list(files), read)
