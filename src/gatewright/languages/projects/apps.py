"""Finds the application that `init` proposes for [app].

A language's `apps.py` offers `found(tree) -> Iterable[AppSettings]` for a tree that is seen from a package.
"""

from msgspec.structs import replace

from gatewright.domain.settings.app import AppSettings
from gatewright.languages.projects.survey import Survey
from gatewright.languages.table import LANGUAGES
from gatewright.repo.git import Repo
from gatewright.repo.scratch import persons_tree, scratch_objects
from gatewright.workspace.trees import Tree

_NOT_THE_PRODUCT = ("docs", "storybook", "admin")


def found(repo: Repo) -> list[AppSettings]:
    """The likeliest first: one with pages for people before an API, and then the outer."""
    modules = [module for each in LANGUAGES if (module := each.optional("apps"))]
    with scratch_objects(repo):
        tree = Tree(repo, persons_tree(repo)[0])
        roots = list(Survey(tree).packages)
        apps: list[AppSettings] = []
        for root in roots:
            inner = tuple(each.removeprefix(root) for each in roots if each != root and each.startswith(root))
            own = (app for module in modules for app in module.found(tree.inside(root, inner)))
            apps += [replace(app, root=(root + app.root).rstrip("/")) for app in own]
    return sorted(apps, key=lambda app: ("/" not in app.pages, app.root.endswith(_NOT_THE_PRODUCT)))
