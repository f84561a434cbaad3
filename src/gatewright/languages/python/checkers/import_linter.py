"""import-linter, as the project has it installed."""

import os
import re
import shutil
from collections.abc import Iterator
from functools import partial

from gatewright.domain.report import Finding
from gatewright.domain.text import ending, one_line
from gatewright.languages.conventions.checks import Contracts, Unusable
from gatewright.languages.shared.programs import SECONDS
from gatewright.workspace.diff import ChangedFile
from gatewright.workspace.project import CannotRun, Checkout
from gatewright.workspace.trees import Tree

_SETTINGS_FILES = ("setup.cfg", ".importlinter", "pyproject.toml", "importlinter.toml")
_SECTIONS = re.compile(r"^\[+(?:tool\.)?importlinter\b.*(?:\n(?!\[).*)*", re.MULTILINE)
# import-linter writes no report for programs, so this reads the parts of its output that have a fixed form.
_TOTALS = re.compile(r"^Contracts: \d+ kept, \d+ broken", re.MULTILINE)
_BROKEN = re.compile(r"^(.+) BROKEN\b", re.MULTILINE)
_LINK = re.compile(r"^[-\s&]*([\w.]+) -> ([\w.]+) \(l\.(\d+)", re.MULTILINE)
_FURTHER_IMPORTER = re.compile(
    r"^(?:-|\s+&) +([\w.]+) \(l\.\d+[^)]*\)\n(?=(?:\s+& [\w.]+ \(.*\n)*\s+& [\w.]+ -> ([\w.]+))", re.MULTILINE
)
_IMPORTS = re.compile(r"\bfrom\s+\S+\s+import\s*\([^)]*|.*\bimport\b(?:.*\\\n)*.*|TYPE_CHECKING")


class ImportLinter:
    name = "import-linter"

    def contracts(self, tree: Tree) -> Contracts | None:
        for path, content in tree.read_many(_SETTINGS_FILES).items():
            text = tree.text(path)
            if rules := text if path == "importlinter.toml" else "".join(_SECTIONS.findall(text)):
                return Contracts(path, "".join(rules.split()), content)
        return None

    def changes_imports(self, file: ChangedFile) -> bool:
        return file.path.endswith(".py") and (
            file.deleted
            or file.old_path != file.path
            or _IMPORTS.findall(file.old_text) != _IMPORTS.findall(file.new_text)
        )

    def violations(self, checkout: Checkout, contracts: Contracts) -> list[Finding]:
        if not (program := shutil.which("lint-imports", path=checkout.env["PATH"])):
            raise CannotRun(f"{contracts.path} has import contracts, and import-linter is not installed. Install it.")
        (copy := checkout.scratch / contracts.path).write_bytes(contracts.content)
        roots = os.pathsep.join(filter(None, [checkout.env.get("PYTHONPATH"), str(checkout.folder / "src")]))
        env = {"COLUMNS": "10000", "NO_COLOR": "1", "PYTHONPATH": roots}
        outcome = checkout.run([program, "--no-cache", "--config", str(copy)], timeout=SECONDS, env=env)
        if not _TOTALS.search(outcome.stdout):
            said = one_line(ending(re.sub(r"[^\x00-\x7f]|={3,}", " ", outcome.stdout or outcome.stderr), 400), 400)
            raise Unusable(f"import-linter cannot check the contracts: {said} Bring {contracts.path} up to date.")
        return [
            each for name in _BROKEN.findall(outcome.stdout) for each in _links(checkout.tree, name, outcome.stdout)
        ]


def _links(tree: Tree, contract: str, output: str) -> Iterator[Finding]:
    details = output.partition("Broken contracts")[2].partition(f"\n{contract}\n-")[2]
    details = re.split(r"\n.+\n-{3,}\n", details)[0]
    links = dict.fromkeys(_LINK.findall(details) + [(a, b, "") for a, b in _FURTHER_IMPORTER.findall(details)])
    broken = partial(Finding, rule="contract-broken", detail=f"import-linter: {contract}")
    for importer, imported, line in links:
        message = f'Importing `{imported}` here breaks the contract "{contract}". Pass it in, or move this code.'
        file, subject = _file(tree, importer), f"{contract} {imported}"
        yield broken(message=message, file=file, line=int(line) if line else None, subject=subject)
    if not links:
        message = f'The import contract "{contract}" is broken. Run `lint-imports` to see why.'
        yield broken(message=message, subject=contract)


def _file(tree: Tree, module: str) -> str | None:
    stem = module.replace(".", "/")
    found = (path for path in tree.paths if f"/{path}".endswith((f"/{stem}.py", f"/{stem}/__init__.py")))
    return min(found, key=len, default=None)
