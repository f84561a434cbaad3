"""Prisma generates its client into node_modules, where it would go on describing another tree's schema."""

from pathlib import Path

from gatewright.workspace.environment import INSTALL_SECONDS
from gatewright.workspace.project import CannotRun, Checkout, Project
from gatewright.workspace.trees import Tree

_COPY = ".prisma/client/schema.prisma"


def renew_client(project: Project, checkout: Checkout, modules: Path) -> None:
    """`modules` must be the checkout's own copy."""
    copies = [*modules.glob(_COPY), *modules.glob(f".pnpm/@prisma+client*/node_modules/{_COPY}")]
    if not copies or not (modules / ".bin/prisma").exists():
        return
    known = b"".join(word for file in copies for word in file.read_bytes().split())
    wanted = [b"".join(text.split()) for text in _schemas(checkout.tree).values()]
    if all(text in known for text in wanted) and len(known) <= sum(map(len, wanted)):
        return
    outcome = checkout.run([str(modules / ".bin/prisma"), "generate"], timeout=INSTALL_SECONDS, at=modules.parent)
    if outcome.ok:
        return
    if _schemas(project.base) != _schemas(project.candidate):
        raise CannotRun(
            f"`prisma generate` failed. Correct the schema, or set `setup` under [environment].\n{outcome.tail()}"
        )
    checkout.caveats.append("The Prisma client is of another schema, and `prisma generate` failed.")


def _schemas(tree: Tree) -> dict[str, bytes]:
    return tree.read_many(path for path in tree.paths if path.endswith(".prisma"))
