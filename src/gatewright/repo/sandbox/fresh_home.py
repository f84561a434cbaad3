"""A home folder that starts empty, so that no run helps or hurts the next. Links in it lead to caches that last."""

import functools
import os
from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path

from gatewright.repo.sandbox import home

_IN_CACHE = (
    *("pip", "pip-tools", "uv", "pypoetry", "pdm", "pre-commit", "go-build", "go-modules", "golangci-lint", "yarn"),
    *("pnpm", "node", "node-gyp", "deno", "typescript", "prisma", "ms-playwright", "puppeteer", "Cypress", "electron"),
    *("mongodb-binaries", "selenium", "ccache", "sccache", "zig", "bazelisk", "coursier", "composer", "huggingface"),
    *("torch", "matplotlib", "fontconfig"),
)
# What package clients have downloaded, and what compilers keep by its content.
_CACHES = (
    *(f".cache/{name}" for name in _IN_CACHE),
    *(".npm", ".yarn/berry", ".bun/install/cache", ".local/share/pnpm/store", ".local/share/uv/python", "go/pkg"),
    *(".cargo/registry", ".cargo/git", ".m2/repository", ".m2/wrapper", ".gradle/caches", ".gradle/wrapper", ".ivy2"),
    *(".nuget/packages", ".pub-cache", ".hex", ".gem"),
)
# With no sandbox nothing is out of reach anyway, and installs and containers need their logins.
_WITHOUT_A_SANDBOX = (
    *(".cargo", ".gradle", ".m2", "go", ".ssh", ".git-credentials", ".config/gh", ".aws", ".config/gcloud", ".docker"),
    *(".colima", ".config/containers", ".testcontainers.properties", ".local/bin", ".conda", ".bun", ".android"),
    *(f"Library/{name}" for name in ("Python", "Java", "Android", "Developer", "Keychains", "Preferences", "pnpm")),
    *(f"Library/Application Support/{name}" for name in ("go", "pip", "pypoetry")),
    *(f"Library/Caches/{name}" for name in (*_IN_CACHE, "Yarn", "org.swift.swiftpm")),
)


def stand_in(own: Path, variable: str) -> Path:
    """In a sandbox, what takes the place of the folder that an XDG variable names."""
    return Path(f"{own}.{variable}")


def link_caches(own: Path, lasting: Path) -> None:
    """For a sandbox, which may not write to the person's caches."""
    lasting.mkdir(parents=True, exist_ok=True)
    os.utime(lasting)
    there = set(os.listdir(lasting))  # noqa: PTH208
    for name, (_, suffix) in _places().items():
        _link(f"{own}{suffix}", _lasting(lasting, name, there))


def unlink_caches_around(own: Path, mounted: Iterable[str]) -> None:
    """Bubblewrap cannot mount behind a link. The sandbox has some of the person's files there, so the link goes."""
    paths = "".join(f"\0{path}/" for path in mounted)
    for theirs, suffix in _places().values():
        link = Path(f"{own}{suffix}") if f"\0{theirs}/" in paths else None
        if link and link.is_symlink() and link.parent.resolve().is_relative_to(own.parent.resolve()):
            link.unlink()


def without_sandbox(own: Path, temporary: Path, lasting: Path, granted: Iterable[str]) -> dict[str, str]:
    """Link the person's tools, their settings and their caches into `own`. Returns the variables that lead there."""
    for folder in (own, temporary):
        folder.mkdir(parents=True, exist_ok=True)
    theirs = {name: home.at_home(name) for name in (*_WITHOUT_A_SANDBOX, *home.NAMES, *_CACHES)}
    theirs |= {name: path for path in granted if (name := home.name_of(path))}
    linked: tuple[str, ...] = ()
    for name, path in sorted(theirs.items()):  # a folder comes before what is in it
        if not name.startswith(linked) and ((is_there := os.path.exists(path)) or name in _CACHES):  # noqa: PTH110
            _link(f"{own}/{name}", path if is_there else _lasting(lasting, name))
            linked += (f"{name}/",)
    moved = {name: str(own / usual) for name, usual in home.XDG_FOLDERS.items() if name in os.environ}
    return {"HOME": str(own), "TMPDIR": str(temporary), **moved}


def _places() -> dict[str, tuple[str, str]]:
    """For each cache: where the person has it, and what follows the path of a sandbox's home to lead there."""
    return _places_with(home.home(), *map(os.environ.get, home.XDG_FOLDERS))


@functools.lru_cache(maxsize=1)  # this and the paths as strings, since it is asked before every command
def _places_with(persons_home: str, *_xdg_folders: str | None) -> dict[str, tuple[str, str]]:
    places = {name: (home.at_home(name), f"/{name}") for name in _CACHES}
    for name, (theirs, _) in places.items():
        for variable, usual in home.XDG_FOLDERS.items():
            if name.startswith(f"{usual}/") and theirs != f"{persons_home}/{name}":
                places[name] = theirs, f".{variable}{name.removeprefix(usual)}"  # in its `stand_in`
    return places


def _lasting(lasting: Path, name: str, there: Container[str] = ()) -> str:
    if (folder := name.lstrip(".").replace("/", "-")) not in there:
        with suppress(FileExistsError):
            (lasting / folder).mkdir(parents=True)
    return f"{lasting}/{folder}"


def _link(link: str, target: str) -> None:
    with suppress(FileExistsError):
        try:
            os.symlink(target, link)  # noqa: PTH211
        except FileNotFoundError:
            Path(link).parent.mkdir(parents=True)
            Path(link).symlink_to(target)
