import pytest

from gatewright.domain.report import Change
from gatewright.domain.settings.policy import Policy
from gatewright.gates.context import GateContext
from gatewright.repo.git import Repo
from gatewright.workspace import variables
from support.repos import commit, make_repo


@pytest.fixture(autouse=True)
def no_unasked_plugins(request, monkeypatch):
    """Those that Gatewright's own tests need would be a third of each start of a sample's pytest."""
    if not request.node.get_closest_marker("with_plugins"):
        usual = variables.minimal
        monkeypatch.setattr(variables, "minimal", lambda given: usual(given) | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})


@pytest.fixture
def judged(tmp_path):
    """Run one gate on one change to a new repository."""

    def run(gate, base, files, policy=None, **asked):
        folder = make_repo(tmp_path / "project", base)
        candidate = commit(folder, files)
        with GateContext(
            Repo.find(folder), Change(base="HEAD~", candidate=candidate, **asked), policy or Policy()
        ) as context:
            return gate(context)

    return run
