"""The wheel of a Python project, as a build that a change may break."""

import posixpath
from collections.abc import Sequence

from gatewright.domain.files import Kind, kind_of
from gatewright.languages.protocol import Build
from gatewright.languages.python.manifests import Manifests
from gatewright.languages.python.native import SCRIPTS
from gatewright.languages.python.surroundings import Surroundings
from gatewright.languages.shared.tables import table
from gatewright.repo.process import Outcome
from gatewright.workspace.project import Checkout
from gatewright.workspace.trees import Tree

_BACK_ENDS = ("setuptools", "setuptools_scm", "hatch", "poetry", "flit", "pdm", "maturin", "scikit-build")
_NOT_PACKAGING = ("version", "dependencies", "optional-dependencies", "dev-dependencies", "group", "envs")


def builds(surroundings: Surroundings, tree: Tree, changed: Sequence[str]) -> list[Build]:
    """Only where the packaging changes, or loses a file: a build takes seconds, and may need the index."""
    base, candidate = surroundings.project.base, surroundings.project.candidate
    before, after, own = (surroundings.needs(each).projects[0] for each in (base, candidate, tree))
    if not (_is_a_package(before) and _is_a_package(own)):
        return []
    text = "".join(map(after.text, ("pyproject.toml", *SCRIPTS)))
    gone = (path for path in changed if path in base and path not in candidate and kind_of(path) is not Kind.TESTS)
    is_missed = any(path.endswith("__init__.py") or posixpath.basename(path) in text for path in gone)
    if not is_missed and _packaging(before) == _packaging(after):
        return []

    def run(checkout: Checkout, timeout: float) -> Outcome:
        from gatewright.languages.python.backend import build_wheel

        return build_wheel(checkout, surroundings.interpreter_for(checkout), own.folder, timeout)

    return [Build(before.path("pyproject.toml" if before.pyproject else "setup.py"), "pip wheel .", run)]


def _is_a_package(own: Manifests) -> bool:
    is_meant = table(own.tool, "poetry").get("package-mode", True) and table(own.tool, "uv").get("package", True)
    return bool(is_meant and ("build-system" in own.pyproject or own.setup_py))


def _packaging(own: Manifests) -> object:
    tables = [table(own.pyproject, "project"), *(table(own.tool, name) for name in _BACK_ENDS)]
    return [
        [{key: value for key, value in each.items() if key not in _NOT_PACKAGING} for each in tables],
        [
            own.pyproject.get("build-system"),
            table(own.tool, "hatch", "version"),
            table(own.tool, "uv", "build-backend"),
        ],
        {name: section for name, section in own.setup_cfg.items() if name.startswith(("metadata", "options"))},
        [own.text(name) for name in SCRIPTS if name != "setup.cfg"],
    ]
