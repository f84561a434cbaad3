"""go vet."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from gatewright.domain.report import Finding
from gatewright.languages.go.packages import documents, modules, run_go
from gatewright.languages.shared.analysing import SECONDS
from gatewright.workspace.project import CannotRun, Checkout
from gatewright.workspace.trees import Tree

_COMPILER_ERROR = re.compile(r"^(?:vet: )?([^\s\"{#].*?\.go):(\d+):\d+: (.*)$", re.MULTILINE)


class Vet:
    name = "go vet"
    is_enforced = True
    identity = absence = ""

    def reads(self, path: str) -> bool:
        return path.endswith((".go", "go.mod"))

    def settled(self, tree: Tree) -> Tree:
        return tree

    def run(self, checkout: Checkout, paths: Sequence[str]) -> list[Finding]:
        findings = []
        for module in modules(checkout.tree):
            outcome = run_go(checkout, module, ["vet", "-json", "./..."], SECONDS)
            said = list(_said(f"{outcome.stdout}\n{outcome.stderr}"))
            if not (outcome.ok or said or "no packages to vet" in outcome.stderr):
                raise CannotRun(f"go vet gave no report. Run it yourself, and correct what it says.\n{outcome.tail()}")
            findings += [
                Finding(
                    rule=rule, message=message, file=checkout.relative(posixpath.join(module, file)), line=int(line)
                )
                for rule, file, line, message in said
            ]
        return findings


def _said(output: str) -> Iterator[tuple[str, str, str, str]]:
    """Each finding's rule, file, line and message."""
    for file, line, message in dict.fromkeys(_COMPILER_ERROR.findall(output)):
        yield "compile", file, line, message
    for by_rule in (each for document in documents(output) for each in document.values()):
        for rule, entries in by_rule.items():
            for entry in entries if isinstance(entries, list) else ():
                file, line, _ = entry["posn"].rsplit(":", 2)
                yield rule, file, line, entry["message"]
