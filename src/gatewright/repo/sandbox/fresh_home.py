"""A home folder that starts empty, so that no run helps or hurts the next. Links in it lead to caches that last."""

import os
from collections.abc import Iterable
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
    for name in _CACHES:
        _link(_place(own, name), _lasting(lasting, name))


def unlink_caches_around(own: Path, mounted: Iterable[str]) -> None:
    """Bubblewrap cannot mount behind a link. The sandbox has some of the person's files there, so the link goes."""
    paths = "".join(f"\0{path}/" for path in mounted)
    for name in _CACHES:
        link = _place(own, name) if f"\0{home.at_home(name)}/" in paths else None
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
            _link(own / name, Path(path) if is_there else _lasting(lasting, name))
            linked += (f"{name}/",)
    moved = {name: str(own / usual) for name, usual in home.XDG_FOLDERS.items() if name in os.environ}
    return {"HOME": str(own), "TMPDIR": str(temporary), **moved}


def _place(own: Path, name: str) -> Path:
    for variable, usual in home.XDG_FOLDERS.items():
        if name.startswith(f"{usual}/") and home.at_home(name) != f"{home.home()}/{name}":
            return stand_in(own, variable) / name.removeprefix(f"{usual}/")
    return own / name


def _lasting(lasting: Path, name: str) -> Path:
    folder = lasting / name.lstrip(".").replace("/", "-")
    with suppress(FileExistsError):
        folder.mkdir(parents=True)
    return folder


def _link(link: Path, target: Path) -> None:
    with suppress(FileExistsError):
        try:
            link.symlink_to(target)
        except FileNotFoundError:
            link.parent.mkdir(parents=True)
            link.symlink_to(target)
