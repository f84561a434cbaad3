"""A checkout's target folder, which lasts from one tree to the next so that dependencies are compiled once."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from gatewright.workspace.cache import digest
from gatewright.workspace.checkouts import top_of
from gatewright.workspace.project import Checkout

_VARIABLE = "CARGO_TARGET_DIR"
_SECONDS = 300
# Cargo leaves what an earlier test or build script wrote, and code may come to depend on it.
_EMPTY = """
cd "$CARGO_TARGET_DIR" && rm -rf tmp && mkdir tmp || exit
for name; do
    for profile in debug */debug; do rm -rf $profile/build/"$name"-????????????????/out/*; done
done
"""


def attach(checkout: Checkout, workspace: Path) -> None:
    """Each workspace of each checkout has its own, as cargo would take another's files of the same name for these."""
    lasting = checkout.tree.repo.work_dir / "targets" / digest(str(workspace))
    for name in ("target", "scripts"):
        (lasting / name).mkdir(parents=True, exist_ok=True)
    checkout.env |= dict.fromkeys((_VARIABLE, "CARGO_BUILD_BUILD_DIR"), str(lasting / "target"))
    if checkout.sandbox:
        checkout.sandbox = checkout.sandbox.writing([lasting / "target"]).reading([lasting / "scripts"])
    with suppress(FileExistsError):  # some tests start `target/debug/tool`
        (workspace / "target").symlink_to(lasting / "target")


def refresh(checkout: Checkout, packages: list[str]) -> None:
    """Cargo goes by times, and misses what a macro or a build script has read without telling it.

    So another tree makes it look at all of the repository's code again. The compiler's own cache goes by content.
    """
    tree, last = checkout.tree, _beside(checkout, "tree")
    is_another = not last.exists() or last.read_text() != tree.id
    top = top_of(checkout.folder, tree.repo.prefix)
    for path in (path for path in tree.repository_entries if is_another and path.endswith(".rs")):
        with suppress(FileNotFoundError):
            os.utime(top / path, follow_symlinks=False)
    checkout.run(["sh", "-c", _EMPTY, "sh", *(packages if is_another else ())], timeout=_SECONDS)
    last.write_text(tree.id)


def script(checkout: Checkout, text: str) -> str:
    """A program for cargo to start. Its path is part of what cargo knows a build by, so it follows from the text."""
    # dash drops a variable with a hyphen in its name, such as CARGO_BIN_EXE_my-tool.
    content = f"#!{shutil.which('bash') or '/bin/sh'}\n{text}\n"
    file = _beside(checkout, "scripts") / digest(content)
    if not os.access(file, os.X_OK):
        file.write_text(content)
        file.chmod(0o755)
    return str(file)


def _beside(checkout: Checkout, name: str) -> Path:
    return Path(checkout.env[_VARIABLE]).with_name(name)
