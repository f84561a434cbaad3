"""A checkout in which the project's application can start."""

from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from gatewright.languages.projects.listing import Projects
from gatewright.languages.projects.survey import root_of
from gatewright.workspace import environment
from gatewright.workspace.checkouts import top_of
from gatewright.workspace.project import CannotRun, Checkout, Project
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


def bring_other_languages(project: Project, checkout: Checkout, own: Container[str]) -> None:
    """For tests that start the whole application, whose server may be in a language other than `own`."""
    projects, installed = Projects(project.whole), checkout.installed
    shared = top_of(installed, project.root) if installed and not project.own.setup else None
    outer = replace(checkout, tree=checkout.tree.outer, folder=checkout.outer_folder, installed=shared)
    for each in projects.judged.values():
        others = [toolchain for toolchain in projects.toolchains(each) if toolchain.language not in own]
        if others:
            with suppress(CannotRun), environment.inside(each, outer, projects.toolchains(each)) as inner:
                for toolchain in others:
                    toolchain.prepare(inner)
    checkout.sandbox = outer.sandbox
