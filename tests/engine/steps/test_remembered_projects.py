"""The turns of a task share what was found out about their base."""

from msgspec.structs import replace

from gatewright.domain.settings.policy import EnvironmentSettings
from gatewright.domain.settings.schema import Settings
from gatewright.engine.sprint.places import Places
from gatewright.engine.steps.context import StepContext
from gatewright.languages.projects.equipping import equip
from gatewright.repo.git import Repo
from gatewright.store.blobs import Blobs
from support.repos import commit, make_repo


def context_in(folder, **environment):
    repo = Repo.find(make_repo(folder, {".gitignore": "made\n"}))
    settings = Settings(environment=EnvironmentSettings(**environment))
    return StepContext(Places(repo, "sprint"), settings, Blobs(repo.state_dir))


def test_projects_are_found_anew_for_another_tree_or_other_settings(tmp_path):
    context = context_in(tmp_path)
    first = context.projects_at(base := context.repo.resolve("HEAD"))
    commit(tmp_path, {"api/pyproject.toml": "[project]\nname = 'api'\n", "api/api.py": ""})
    assert context.projects_at("HEAD").roots == ["", "api/"]
    assert context.projects_at(base) is first
    context.settings = replace(context.settings, environment=EnvironmentSettings(setup="make"))
    assert context.projects_at(base).whole.policy.environment.setup == "make"


def test_a_setup_that_failed_in_one_turn_is_tried_in_the_next(tmp_path):
    context = context_in(tmp_path / "app", setup=f"cp {tmp_path}/app/late made")
    worktree = make_repo(tmp_path / "worktree", {})
    equip(context.projects_at("HEAD"), worktree)
    assert not (worktree / "made").exists()
    (tmp_path / "app/late").touch()
    equip(context.projects_at("HEAD"), worktree)
    assert (worktree / "made").exists()
