"""Makes imports of the project find the checkout under test, and imports of the test runner never find it."""

# ruff: noqa: PTH100, PTH110, PTH117, PTH118
from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence


def _listed(name: str) -> list[str]:
    return [entry for entry in os.environ.get(f"GATEWRIGHT_PYTHON_{name}", "").split(os.pathsep) if entry]


CHECKOUT, *ORIGINALS = (folder + os.sep for folder in _listed("CHECKOUTS") or [""])
ROOTS, _PREFIXES, _UNDECLARED = _listed("ROOTS"), _listed("PREFIXES"), _listed("UNDECLARED")
_RUNNER = {"pytest", "_pytest", "pluggy", "iniconfig", "py", "xdist", "execnet", "unittest"} - set(_listed("OWN"))


def _is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


def moved(path: str) -> str | None:
    """Where a path in the person's own checkout lies in the checkout under test."""
    real = os.path.realpath(path) + os.sep
    for original in ORIGINALS:
        inner = [folder + os.sep for folder in (*_PREFIXES, sys.base_prefix) if folder.startswith(original)]
        if real.startswith(original) and not real.startswith((CHECKOUT, *inner)) and not _is_installed(real):
            return os.path.normpath(CHECKOUT + real[len(original) :])
    return None


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name in _UNDECLARED:
            cause = "it is no longer a dependency, or never was. Declare it"
            raise ModuleNotFoundError(f"No module named {name!r}: {cause}", name=name)
        if name in _RUNNER:
            outside = [entry for entry in sys.path if not (os.path.abspath(entry) + os.sep).startswith(CHECKOUT)]
            return PathFinder.find_spec(name, [*_listed("LAYER"), *outside])
        if path is not None:
            return None
        # An editable install may map a name to the person's checkout with a finder of its own.
        for finder in [each for each in sys.meta_path if "editable" in repr(each).lower()]:
            spec = finder.find_spec(name, None)
            if spec and spec.origin and (file := moved(spec.origin)):
                return _spec_at(name, file)
        return None


def _spec_at(name: str, file: str) -> ModuleSpec | None:
    from importlib.util import spec_from_file_location

    if os.path.exists(file):
        return spec_from_file_location(name, file)
    # In this tree it may be a package in place of a module, or lie in another folder.
    if not ((spec := PathFinder.find_spec(name, ROOTS)) and spec.origin):
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    return spec


def redirect() -> None:
    """The project comes after the standard library, and before whatever is installed."""
    path = [moved(entry) or entry if os.path.isabs(entry) else entry for entry in sys.path]
    first = next((index for index, entry in enumerate(path) if _is_installed(entry)), len(path))
    sys.path[:] = dict.fromkeys([*path[:first], *ROOTS, *_listed("LAYER"), *path[first:]])
    sys.meta_path.insert(0, _Finder())


def foreign_modules(sources: Iterable[str]) -> dict[str, str]:
    """The project's modules that this process loaded from somewhere else."""
    ours = {os.path.abspath(source) for source in sources}
    found = {}
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if type(module) is type(sys) else None
        if not isinstance(file, str) or not file.endswith(".py") or os.path.abspath(file).startswith(CHECKOUT):
            continue
        stems = [os.path.join(root, *name.split(".")) for root in ROOTS]
        is_ours = any(stem + end in ours for stem in stems for end in (".py", "/__init__.py"))
        if moved(file) or (is_ours and _is_installed(file) and name.partition(".")[0] not in _RUNNER):
            found[name] = file
    return {name: file for name, file in found.items() if not name.startswith(("_gatewright", "sitecustomize", "__"))}
