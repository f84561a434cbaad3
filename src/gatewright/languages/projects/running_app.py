"""A checkout in which the project's application can start."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from gatewright.languages.projects.listing import Projects
from gatewright.languages.projects.survey import root_of
from gatewright.workspace import environment
from gatewright.workspace.project import Checkout
from gatewright.workspace.trees import Tree


@contextmanager
def checkout_at(projects: Projects, tree: Tree, folder: str) -> Iterator[Checkout]:
    """For a command that runs in `folder`, which the tree may lack.

    It has the tools of the projects inside that folder, and ahead of those, of the one that owns it.
    """
    whole, inside = projects.whole, root_of("/".join(part for part in folder.split("/") if part not in ("", ".")))
    owner = projects.root_of(f"{inside}*")
    with environment.checkout(whole, tree, projects.installers(whole)) as checkout:
        for root, project in sorted(projects.judged.items(), key=lambda each: each[0] == owner):
            if root == owner or root.startswith(inside):
                projects.prepare(project, checkout)
        yield replace(checkout, folder=checkout.folder / inside)
