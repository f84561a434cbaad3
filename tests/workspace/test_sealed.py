import pytest

from gatewright.languages.projects.listing import Projects
from gatewright.repo.git import Repo
from gatewright.workspace.project import Project
from gatewright.workspace.sealed import sealed_checkout
from gatewright.workspace.trees import Tree
from support.judging import policy
from support.repos import make_repo

SECRET = "quartz-lantern-8812"
FILES = {
    ".gitignore": ".env\n*.made\n",
    "backend/pyproject.toml": '[project]\nname = "backend"\nversion = "1"\n',
    "backend/app.py": "",
    "backend/.env": f"PORT=8080\nSHOP_TOKEN={SECRET}\n",
    "frontend/package.json": '{"name": "frontend"}',
}


@pytest.fixture
def seen(tmp_path):
    """The files of the back end's sealed checkout, after a `setup` that writes what it finds in `.env`."""
    repo = Repo.find(make_repo(tmp_path, FILES))
    setup = "cat backend/.env > backend/settings.made || true"
    rules, tree = policy(environment={"copy": ["backend/.env"], "setup": setup}), Tree(repo, repo.tree_of("HEAD"))
    backend = Projects(Project(repo, rules, tree, tree)).project("backend/")
    with sealed_checkout(backend, backend.base, [], lambda checkout: None) as checkout:
        return {file.name: file.read_text() for file in checkout.folder.iterdir()}


def test_one_of_several_projects_gets_the_stand_in_of_a_copied_file(seen):
    assert {"PORT=8080", "SHOP_TOKEN=withheld"} <= set(seen[".env"].splitlines())


def test_a_setup_that_the_projects_share_brings_no_secret_along(seen):
    assert "settings.made" in seen
    assert [name for name, text in seen.items() if SECRET in text] == []
