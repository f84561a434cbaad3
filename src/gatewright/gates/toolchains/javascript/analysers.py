"""The type checkers and linters that a JavaScript project uses."""

from gatewright.gates.project import Project
from gatewright.gates.toolchains.javascript.checkers.linters import LINTERS, Linter
from gatewright.gates.toolchains.javascript.checkers.tsc import Tsc
from gatewright.gates.toolchains.protocol import Analyser, Purpose


def configured(project: Project, purpose: Purpose) -> list[Analyser]:
    known: list[Tsc | Linter] = [Tsc(project)] if purpose == "types" else [Linter(kind, project) for kind in LINTERS]
    return [analyser for analyser in known if analyser.applies()]
