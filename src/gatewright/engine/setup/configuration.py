"""Loads the person's settings, and refuses what could not work before any agent is paid for."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from gatewright.agents.presets import canonical_provider
from gatewright.agents.prompting import override
from gatewright.agents.registry import check_agent, provider_of
from gatewright.domain.errors import UsageError
from gatewright.domain.settings.parsing import SIZE_LIMIT, located, parse_settings
from gatewright.domain.settings.schema import DEFAULT_AGENT, SETTINGS_FILE, Settings, SettingsProblem
from gatewright.domain.sprint.roles import EXPERT, ROLES
from gatewright.engine.review.seating import seat_panel
from gatewright.engine.setup import qoder_config
from gatewright.repo.git import Repo
from gatewright.repo.saved_files import read_within
from gatewright.workspace.isolation import is_sandboxed


def read_settings(repo: Repo) -> Settings:
    """From the person's checkout, committed or not."""
    if not (repo.project / SETTINGS_FILE).is_file():
        raise UsageError(f"there is no {SETTINGS_FILE} in {repo.project}.", "run `gatewright init` to write one.")
    return qoder_config.applied(parse_settings(_data(repo), SETTINGS_FILE), repo.project)


def load_settings(
    repo: Repo, *, with_third_expert: bool = False, for_review_only: bool = False, on_workers: bool = False
) -> Settings:
    """With `on_workers`, the agents' programs and keys need not be on this machine."""
    settings = read_settings(repo)
    with at_its_line(repo):
        for name in agents_in_use(settings, for_review_only):
            if not (on_workers and name in settings.agents):
                check_agent_named(repo, settings, name)
        seat_panel(settings, with_third_expert)
        _check_limits(settings)
    if not (for_review_only or on_workers):
        is_sandboxed(settings.policy)  # refuses what this machine cannot do
    for role in ROLES:
        override(role, repo.project)
    return settings


def agents_in_use(settings: Settings, for_review_only: bool = False) -> list[str]:
    seats = (settings.delphi.experts.get(name) for name in ("A", "B"))
    experts = [(seat and seat.agent) or settings.role(EXPERT).agent for seat in seats]
    named = [agent for keys, agent in settings.agent_references() if keys[0] == "delphi" or not for_review_only]
    others = [] if for_review_only else [settings.role(role).agent for role in ROLES if role != EXPERT]
    return list(dict.fromkeys([*others, *experts, *named]))


def check_agent_named(repo: Repo, settings: Settings, name: str) -> None:
    if name not in settings.agents:
        fix = (
            "add one, or run `gatewright init --force`." if name == DEFAULT_AGENT else f"add an [agents.{name}] table."
        )
        raise SettingsProblem(("agents",), f"there is no [agents.{name}] table.", fix)
    try:
        check_agent(name, settings.agents[name], repo.project)
    except UsageError as error:
        raise SettingsProblem(("agents", name), error.problem, error.fix) from None


def _check_limits(settings: Settings) -> None:
    providers = set(map(provider_of, settings.agents.values()))
    for name in (name for name in settings.limits.providers if canonical_provider(name) not in providers):
        fix = f'correct the name, or set `provider = "{name}"` on an agent.'
        raise SettingsProblem(("limits", "providers", name), f"no agent has the provider `{name}`.", fix)


@contextmanager
def at_its_line(repo: Repo) -> Iterator[None]:
    try:
        yield
    except SettingsProblem as problem:
        raise located(problem, problem.keys, _data(repo), SETTINGS_FILE) from None


def for_the_log(settings: Settings) -> Settings:
    """An agent's variables may hold keys."""
    return replace(settings, agents={name: replace(agent, env={}) for name, agent in settings.agents.items()})


def _data(repo: Repo) -> bytes:
    return read_within(repo.project / SETTINGS_FILE, SIZE_LIMIT)
