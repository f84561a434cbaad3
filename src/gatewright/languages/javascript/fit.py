"""Holds the packages that are really in the person's node_modules against what a tree declares."""

import io
import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gatewright.languages.javascript import locks, manifest
from gatewright.languages.javascript.manifest import Manifest
from gatewright.languages.javascript.ranges import allows
from gatewright.languages.shared.tables import table
from gatewright.repo.saved_files import content_of
from gatewright.workspace.trees import Tree

_ADDRESS = re.compile(r"(git\+\w+|git|github|gitlab|bitbucket|https?):|[\w-]+/[\w.-]+(#|$)")
_COMMIT = re.compile(r"(?:\.git#|commit=|commit: |tar\.gz/)([0-9a-f]{40})")
_PACKAGE = r"(?:@[^/@>]+/)?[^/@>]+"
_PATCHED_FILE = re.compile(r"^\+\+\+ (?:b/)?(.+?)\r?\n((?:[-+ @\\].*\n?|\r?\n)*)", re.MULTILINE)


@dataclass(frozen=True)
class Misfit:
    name: str
    place: Path | None = None  # where the wrong package is installed
    is_drift: bool = False  # the manifests allow what is installed, or it is only missing


@dataclass(frozen=True)
class _Edge:
    """One package's need of another."""

    name: str
    wanted: str
    place: Path | None  # what Node.js would load
    folder: str | None  # of the tree's own package that asks, if it is one
    is_needed: bool


class Fit:
    """Of one installation, at `root`. The trees are the whole repository's, and `folders` the project's packages."""

    def __init__(self, tree: Tree, base: Tree, others: list[Tree], root: str, folders: list[str]) -> None:
        self._tree, self._base, self._others, self._root, self._folders = tree, base, others, root, folders
        self._top = tree.repo.top.resolve()
        self._installed: dict[Path, Manifest] = {}
        self._pins = locks.pins(tree, root)

    def misfits(self) -> list[Misfit]:
        wrong = (misfit for edge in self._edges if (misfit := self._judged(edge)))
        return [*wrong, *self._dropped(), *self._of_overrides(), *self._of_patches(), *self._of_the_unseen()]

    @cached_property
    def reached(self) -> set[Path]:
        return {edge.place for edge in self._edges if edge.place}

    @cached_property
    def _edges(self) -> list[_Edge]:
        inside = (each for each in self._tree.folders_with(manifest.NAME) if Path(each).is_relative_to(self._root))
        queue: list[tuple[Path, Manifest, str | None]] = [
            (self._top / folder, manifest.read(self._tree, folder), folder) for folder in inside
        ]
        edges = []
        for start, own, folder in queue:
            needed = {*table(own, "dependencies"), *table(own, "devDependencies")}
            needed -= table(own, "optionalDependencies").keys()
            for name, wanted in _asked_by(own, is_own=folder is not None).items():
                place = _resolved(start, name)
                edges.append(_Edge(name, wanted, place, folder if folder in self._folders else None, name in needed))
                if place and place not in self._installed and "node_modules" in place.parts:
                    self._installed[place] = manifest.parse(content_of(place / manifest.NAME))
                    queue.append((place, self._installed[place], None))
        return edges

    def _judged(self, edge: _Edge) -> Misfit | None:
        if edge.folder is not None and edge.is_needed and not edge.place:
            return Misfit(edge.name, is_drift=True) if self._is_missed(edge.folder, edge.name) else None
        if edge.place not in self._installed:  # a link to one of the repository's packages, or one of `npm link`
            return None
        assert edge.place
        own = self._installed[edge.place]
        name, version = str(own.get("name", edge.name)), str(own.get("version", ""))
        is_overridden = edge.name in self._overridden
        wanted = self._from_catalog(edge) if edge.wanted.startswith("catalog:") else edge.wanted
        if edge.folder is not None and not self._is_from(edge.folder, edge.place, wanted):
            return Misfit(edge.name, edge.place)
        allowed, pinned = allows(wanted, version), self._pins.get(name, set())
        is_direct = edge.folder is not None
        if allowed is False and edge.is_needed and not is_overridden and (is_direct or version not in pinned):
            return Misfit(edge.name, edge.place)
        # A lock that lags behind its manifest has no say.
        choices = {pin for pin in pinned if is_overridden or allows(wanted, pin) or wanted == "latest"}
        is_moved = version not in pinned or (is_direct and any((name, pin) not in self._versions for pin in choices))
        return Misfit(edge.name, edge.place, is_drift=True) if choices and is_moved else None

    @cached_property
    def _versions(self) -> set[tuple[object, object]]:
        return {(own.get("name"), own.get("version")) for own in self._installed.values()}

    def _is_missed(self, folder: str, name: str) -> bool:
        """The person may have installed only some members of a workspace."""
        place = self._top / folder
        is_installed = folder == self._root or place in self._members or (place / "node_modules").is_dir()
        return is_installed or name not in manifest.declared(manifest.read(self._base, folder))

    @cached_property
    def _members(self) -> list[Path | None]:
        names = (manifest.read(self._tree, folder).get("name") for folder in self._folders)
        return [_resolved(self._top / self._root, name) for name in names if isinstance(name, str)]

    def _from_catalog(self, edge: _Edge) -> str:
        own, name = self._settings, edge.wanted.removeprefix("catalog:")
        catalog = table(own, "catalogs").get(name or "default") or own.get("catalog")
        return str(table(catalog).get(edge.name, edge.wanted))

    def _is_from(self, folder: str, place: Path, wanted: str) -> bool:
        """A tarball or a repository may change its content and keep its version."""
        if archive := manifest.archive(folder, wanted):
            return archive not in self._tree or _holds(place, self._tree.read(archive) or b"")
        if _ADDRESS.match(wanted) and self._records:
            address, _, reference = wanted.partition("#")
            sign = reference if re.fullmatch(r"[0-9a-f]{7,40}", reference) else ""
            is_tarball = address.endswith((".tgz", ".tar.gz"))
            return (address if is_tarball else sign) in self._records
        return True

    @cached_property
    def _records(self) -> str:
        modules = self._top / self._root / "node_modules"
        return b"".join(content_of(modules / record) for record in locks.RECORDS).decode(errors="replace")

    def _dropped(self) -> Iterator[Misfit]:
        """Other packages would go on finding it."""
        needed = {edge.place for edge in self._edges if edge.is_needed or edge.folder is not None}
        for folder in self._folders:
            for name in manifest.declared(manifest.read(self._base, folder)):
                place = _resolved(self._top / folder, name)
                if place and place not in needed and name not in self._pins:
                    yield Misfit(name, place)

    @cached_property
    def _settings(self) -> Manifest:
        return manifest.install_settings(self._tree, self._root)

    @cached_property
    def _overrides(self) -> list[tuple[str, str, bool]]:
        """Each as a name, what it is to be, and whether that holds everywhere."""
        return [each for key in ("overrides", "resolutions") for each in _flattened(table(self._settings, key))]

    @cached_property
    def _overridden(self) -> set[str]:
        return {name for name, _, _ in self._overrides}

    def _of_overrides(self) -> Iterator[Misfit]:
        for name, wanted, is_everywhere in self._overrides:
            # Yarn leaves the project's own dependencies as they are asked for.
            places = {e.place for e in self._edges if e.name == name and e.place and e.folder is None}
            places &= self._installed.keys()
            wrong = [
                place
                for place in places
                if allows(wanted, str(self._installed[place].get("version"))) is False
                or not self._is_from(self._root, place, wanted)
            ]
            if is_everywhere or len(wrong) == len(places):
                yield from (Misfit(name, place) for place in wrong)

    def _of_patches(self) -> Iterator[Misfit]:
        """The tree's patches must be applied, and no other version of them."""
        own = {self._tree.text(path) for path in manifest.patches(self._tree)}
        for tree in (self._tree, *self._others):
            for path in manifest.patches(tree):
                is_own = tree.text(path) in own
                if is_own == (tree is self._tree):
                    for name, place, is_applied in self._patched(path, tree.text(path)):
                        if is_applied != is_own and (is_own or path not in self._tree):
                            yield Misfit(name, place)

    def _patched(self, path: str, patch: str) -> Iterator[tuple[str, Path, bool]]:
        title = re.sub(r"\+|__|%2F|/", "-", re.split(r"(?:^|/)patches/", path)[-1])
        for place, own in self._installed.items():
            name, version = str(own.get("name")), re.escape(str(own.get("version")))
            plain = name.replace("/", "-")
            if plain in title and re.match(rf"{re.escape(plain)}((-npm-|[-@]){version}[.-]|\.patch)", title):
                files = [
                    (file.rpartition(f"node_modules/{name}/")[2], diff) for file, diff in _PATCHED_FILE.findall(patch)
                ]
                yield name, place, all(_is_applied(diff, place / file) for file, diff in files if file != "/dev/null")

    def _of_the_unseen(self) -> Iterator[Misfit]:
        commits = _COMMIT.findall(locks.text_of(self._tree, self._root)) if self._records else []
        if any(commit not in self._records for commit in commits):
            yield Misfit("a dependency from git", is_drift=True)
        # Nothing installed shows these, so they are trusted only as the base has them.
        for folder in self._folders:
            if self._traceless(self._tree, folder) != self._traceless(self._base, folder):
                yield Misfit(posixpath.join(folder, manifest.NAME))

    def _traceless(self, tree: Tree, folder: str) -> list[object]:
        own = manifest.read(tree, folder)
        scripts = [text for name, text in manifest.scripts(own).items() if name in manifest.INSTALL_SCRIPTS]
        addresses = [each for each in manifest.declared(own).values() if _ADDRESS.match(each)]
        unlocked = [] if self._pins and self._records else addresses
        return [*scripts, *unlocked, *tree.read_many(posixpath.join(folder, name) for name in manifest.OPAQUE).values()]


def _asked_by(own: Manifest, *, is_own: bool) -> dict[str, str]:
    keys = ("peerDependencies", "optionalDependencies", "dependencies", *(("devDependencies",) if is_own else ()))
    asked = dict.fromkeys(table(own, "peerDependenciesMeta"), "*")
    asked |= {name: str(wanted) for key in keys for name, wanted in table(own, key).items()}
    bundled = None if is_own else own.get("bundleDependencies") or own.get("bundledDependencies")
    return {name: wanted for name, wanted in asked.items() if bundled is not True and name not in (bundled or ())}


def _resolved(start: Path, name: str) -> Path | None:
    folder = str(start)
    while folder:
        if os.path.isdir(place := f"{folder}/node_modules/{name}"):  # noqa: PTH112 (thousands of times)
            return Path(os.path.realpath(place))
        folder = folder.rpartition("/")[0]
    return None


def _flattened(overrides: Manifest, *, is_outermost: bool = True) -> Iterator[tuple[str, str, bool]]:
    for selector, value in overrides.items():
        if found := re.search(rf"({_PACKAGE})(@[^/]*)?$", re.split(r"(?<=[\w*])>", selector)[-1]):
            wanted = table(value).get(".", "*") if isinstance(value, dict) else value
            yield found[1], str(wanted), is_outermost and selector.removeprefix("**/") == found[1]
        yield from _flattened(table(value), is_outermost=False)


def _holds(place: Path, tarball: bytes) -> bool:
    """Whether a package is installed from this archive. Installers rewrite line ends and hidden files."""
    import tarfile

    try:
        with tarfile.open(fileobj=io.BytesIO(tarball)) as archive:
            for member in archive:
                name = posixpath.normpath(member.name).partition("/")[2]
                content = archive.extractfile(member) if member.isfile() and "/." not in f"/{name}" else None
                if content and content.read().split() != content_of(place / name).split():
                    return False
    except (tarfile.TarError, EOFError):
        return False
    return True


def _is_applied(diff: str, file: Path) -> bool:
    text = "".join(content_of(file).decode(errors="replace").split())
    hunks = re.split(r"(?m)^@@.*\n", diff)
    after = ("".join(line[1:] for line in hunk.splitlines() if line.startswith(("+", " "))) for hunk in hunks)
    return all("".join(each.split()) in text for each in after)
