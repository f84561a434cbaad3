"""A checkout for running the project's code in ways that nobody meant."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from msgspec import structs

from gatewright.workspace import copies, environment
from gatewright.workspace.project import Checkout, Project
from gatewright.workspace.trees import Tree


@contextmanager
def sealed_checkout(
    project: Project, tree: Tree, installers: Sequence[environment.Installing], prepare: Callable[[Checkout], None]
) -> Iterator[Checkout]:
    """It has no network, no services and no secrets, and only its temporary folders can be written."""
    settings = project.policy.environment
    bare = structs.replace(project.policy, environment=structs.replace(settings, copy=(), pass_env=()))
    with environment.checkout(replace(project, policy=bare), tree, installers) as checkout:
        copies.give(project.whole.repo, checkout.outer_folder, structs.replace(settings, readable=()), is_persons=False)
        prepare(checkout)
        checkout.sandbox = checkout.sandbox and checkout.sandbox.sealed().writing([checkout.scratch])
        yield checkout
