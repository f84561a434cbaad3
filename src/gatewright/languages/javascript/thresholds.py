"""The coverage thresholds of c8, nyc, Jest, Vitest and Node.js, where `npm test` enforces one.

Only the project's own tool can say whether one is met: each counts branches and honours comments in its own way.
"""

import posixpath
import re

from gatewright.domain.text import printable
from gatewright.languages.javascript import manifest
from gatewright.languages.javascript.script import reached
from gatewright.languages.shared.running import run_runner
from gatewright.workspace.project import Checkout
from gatewright.workspace.trees import Tree

_SETTINGS = re.compile(r"package\.json|\.?(c8|nyc)(rc|\.config).*|(jest|vitest|vite)\.config\..*")
_MEASURES = re.compile(r"\b(c8|nyc)\b|--coverage|--collect-?[cC]overage|-test-coverage")
_ALWAYS_MEASURES = re.compile(r"""(collectCoverage|enabled)['"]?\s*:\s*true""")
_SETS_ONE = re.compile(r"""check-?coverage|--100|"100"|threshold|--test-coverage-(lines|branches|functions)""", re.I)
_MISSED = re.compile(r"^.*(?:does not meet|threshold .*not met|exceed.* threshold|uncovered count).*$", re.M | re.I)
_COMMAND = ("npm", "test", "--silent", "--no-update-notifier", "--force")


def enforcing(tree: Tree) -> list[str]:
    """The folders of the packages whose test script may fail for its coverage."""
    return [folder for folder in manifest.packages(tree) if _enforces(tree, folder)]


def missed(checkout: Checkout, folder: str, timeout: float) -> list[str] | None:
    """What the test script, as the project wrote it, says of its thresholds. Raises NoResults.

    None if it failed and named none, as it may then have ended before it measured.
    """
    outcome = run_runner(checkout, _COMMAND, timeout, {"CI": "true", "NO_COLOR": "1"}, folder)
    said = printable(f"{outcome.stdout}\n{outcome.stderr}").replace(f"{checkout.folder}/", "")
    return [] if outcome.ok else [line.strip("#\N{INFORMATION SOURCE} ") for line in _MISSED.findall(said)] or None


def _enforces(tree: Tree, folder: str) -> bool:
    script = " ".join(reached(manifest.scripts(manifest.read(tree, folder))))
    beside = (path for path in tree.paths if posixpath.dirname(path) == folder)
    settings = " ".join(tree.text(path) for path in beside if _SETTINGS.fullmatch(posixpath.basename(path)))
    return bool(
        script and (_MEASURES.search(script) or _ALWAYS_MEASURES.search(settings)) and _SETS_ONE.search(settings)
    )
