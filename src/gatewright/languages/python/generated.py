"""Brings along the ignored files that a build leaves among the source, without which it cannot be imported."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from gatewright.languages.python.distribution import version_from_git
from gatewright.languages.python.interpreter import Interpreter
from gatewright.languages.python.manifests import Manifests, canonical
from gatewright.languages.shared.tables import table
from gatewright.repo.git_calls import succeeds
from gatewright.workspace.copies import bring
from gatewright.workspace.project import Checkout, Project

_VERSION_FILES = ("_version.py", "__version__.py")
_VERSION_SETTING = re.compile(r"""(?:version[-_]file|write_to)["']?\s*[=:]\s*["']([^"']+)["']""")
_FILE_KEYS = ("version_file", "version-file", "write_to", "file")
_TEMPLATES = ("version_file_template", "write_to_template", "write_template", "template")
_USUAL = (
    "__version__ = version = {version!r}\n"
    "__version_tuple__ = version_tuple = {version_tuple!r}\n"
    "__commit_id__ = commit_id = None\n"
)


def lying_around(
    project: Project, checkout: Checkout, sources: Sequence[str], roots: Sequence[str], installed: Sequence[str]
) -> dict[str, Path]:
    """The untracked files beside the source, by their place: from the person's checkout, or from an installed copy."""
    found: dict[str, Path] = {}
    folders = {posixpath.dirname(path) for path in sources} | {root for root in roots if root != "."}
    tracked = {*checkout.tree.entries, *project.head.entries, *project.base.entries}
    for folder in sorted(folders | {""}):
        for place, name in _beside(str(project.repo.project), folder, roots, installed):
            if (path := posixpath.join(folder, name)) not in tracked:
                file = Path(place, name)
                if path not in found or (checkout.installed and file.is_relative_to(checkout.installed)):
                    found[path] = file
    return found


def bring_generated(project: Project, checkout: Checkout, files: dict[str, Path], described: Sequence[str]) -> None:
    """Version files, and the egg metadata of distributions other than those `described` anew."""
    named = _VERSION_SETTING.findall(project.base.text("pyproject.toml") + project.base.text("setup.py"))
    for path, file in files.items():
        is_egg = file.suffix == ".egg-info" and canonical(file.stem) not in map(canonical, described)
        if is_egg or file.name in _VERSION_FILES or path in named:
            bring(file, checkout.folder, path, project.repo.prefix)


def write_version_files(checkout: Checkout, own: Manifests, roots: Sequence[str], interpreter: Interpreter) -> None:
    """Those that are still missing, as the build would write them. That needs neither an index nor a build."""
    for name, template in _version_files(own):
        places = (posixpath.normpath(posixpath.join(folder, name)) for folder in (own.folder, *roots))
        path = next((path for path in places if (checkout.folder / path).parent.is_dir()), None)
        if not path or (checkout.folder / path).exists():
            continue
        version = interpreter.version_of(own.name) or version_from_git(checkout.tree.repo)
        parts = tuple(int(part) if part.isdecimal() else part for part in re.split(r"[.+]", version))
        try:
            text = template.format(version, version=version, version_tuple=parts)
        except (LookupError, AttributeError, ValueError):
            text = _USUAL.format(version=version, version_tuple=parts)
        (written := checkout.scratch / "version").write_text(text, encoding="utf-8")
        add(checkout, written, path)


def add(checkout: Checkout, file: Path, path: str) -> None:
    """In an agent's worktree, a file that git does not ignore would become part of the work."""
    if not checkout.is_an_agents or succeeds(checkout.folder, "check-ignore", "-q", "--", path):
        bring(file, checkout.folder, path, checkout.tree.repo.prefix)


def _version_files(own: Manifests) -> Iterator[tuple[str, str]]:
    hooks = table(own.tool, "hatch", "build", "hooks") | table(own.tool, "hatch", "build", "targets", "wheel", "hooks")
    tables = (
        *(table(own.tool, "setuptools_scm"), table(own.setup_py, "use_scm_version"), table(own.tool, "pdm", "version")),
        *(table(hooks, "vcs"), table(hooks, "version"), table(own.tool, "versioningit", "write")),
    )
    for settings in tables:
        keys = (*_FILE_KEYS, "path") if settings is hooks.get("version") else _FILE_KEYS
        for name in (str(settings[key]) for key in keys if key in settings):
            usual = _USUAL if name.endswith(".py") else "{version}\n"
            yield name, next((str(settings[key]) for key in _TEMPLATES if key in settings), usual)
    yield from ((name, _USUAL) for name in _VERSION_SETTING.findall(own.text("setup.py")) if name.endswith(".py"))


def _beside(persons: str, folder: str, roots: Sequence[str], installed: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The folder and the name of each. As strings, since nearly all are tracked, and there may be thousands."""
    inner = next((folder.removeprefix(f"{root}/") for root in roots if folder.startswith(f"{root}/")), folder)
    copies = [f"{packages}/{inner}" for packages in installed] if inner and folder not in roots else []
    for place in (f"{persons}/{folder}", *copies):
        with suppress(OSError):
            yield from ((place, name) for name in os.listdir(place))  # noqa: PTH208
