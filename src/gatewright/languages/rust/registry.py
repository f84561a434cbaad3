"""Gets a tree's dependencies into the cache that its checkout sees. All else runs offline."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from gatewright.languages.rust.manifests import LOCK
from gatewright.languages.shared.tables import parsed, table, tables, written
from gatewright.repo.sandbox.home import at_home
from gatewright.workspace.checkouts import first_free
from gatewright.workspace.environment import INSTALL_SECONDS, online
from gatewright.workspace.project import Checkout

_ADDRESSES = ("replace-with", "registry", "local-registry", "directory", "index")
_COPY_IN = 'for part in *; do mkdir -p ~/.cargo/"$part" && cp -Rf "$part"/. ~/.cargo/"$part"/; done'


def cargo_home() -> Path:
    return Path(os.environ.get("CARGO_HOME") or at_home(".cargo"))


def give_sources(checkout: Checkout) -> None:
    """A sandbox hides cargo's settings if they may hold a login, or lie elsewhere. It gets just the addresses."""
    if not checkout.sandbox or not (file := cargo_home() / "config.toml").is_file():
        return
    settings = parsed(file.name, file.read_bytes())
    public = {
        kind: {name: _addresses(how) for name, how in table(settings, kind).items()}
        for kind in ("source", "registries")
    }
    (own := checkout.sandbox.home / ".cargo").mkdir(parents=True, exist_ok=True)
    (own / file.name).unlink(missing_ok=True)  # never write through a link
    (own / file.name).write_bytes(content := written(file.name, public))
    checkout.sandbox = checkout.sandbox.showing_paths_in([content.decode()])


def _addresses(how: object) -> dict[str, str]:
    return {key: value for key, value in table(how).items() if key in _ADDRESSES and "@" not in str(value)}


def fetch(checkout: Checkout, options: Sequence[str], lock: Path) -> None:
    """From that cache, from the person's, or else from the registry. The build will say what is still missing."""
    command = ["cargo", "tree", "--quiet", *options]  # `cargo fetch` would also want what no feature in use needs

    def is_there() -> bool:
        return checkout.run([*command, "--offline"], timeout=INSTALL_SECONDS).ok

    # Sandboxes share the cache, and not the file by which cargo locks it.
    with first_free(checkout.tree.repo.work_dir / "runs", ["cargo"]):
        if not (is_there() or (checkout.sandbox and _lend_downloads(checkout, lock) and is_there())):
            online(checkout).run(command, timeout=INSTALL_SECONDS)


def _lend_downloads(checkout: Checkout, lock: Path) -> bool:
    """The last step is the sandbox's own, as a link that a test left in its cache could lead anywhere."""
    home, staged = cargo_home(), Path(tempfile.mkdtemp(dir=checkout.scratch))
    for found in {path for pattern in _needed(lock) for path in home.glob(pattern)}:
        (copy := staged / found.relative_to(home)).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if found.is_dir() else shutil.copy)(found, copy)
    return any(staged.iterdir()) and checkout.run(_COPY_IN, timeout=INSTALL_SECONDS, at=staged).ok


def _needed(lock: Path) -> Iterator[str]:
    yield "registry/index/*/config.json"
    for package in tables(parsed(LOCK, lock.read_bytes() if lock.is_file() else None).get("package")):
        name, source = str(package.get("name")), str(package.get("source", ""))
        if source.startswith("git+"):
            name = re.split(r"[?#]", source)[0].rstrip("/").rpartition("/")[2].removesuffix(".git")
        if not source or not re.fullmatch(r"\w[\w.-]*", name):
            continue
        if source.startswith("git+"):
            yield f"git/db/{name}-*"
        else:
            yield f"registry/cache/*/{name}-[0-9]*.crate"
            yield from (f"registry/index/*/.cache/{depth}/{name.lower()}" for depth in ("[12]", "*/*"))
