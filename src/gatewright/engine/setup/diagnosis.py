"""What `doctor` finds."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from gatewright.agents.presets import CODEX_LOGIN, known_program, lacks_codex_login
from gatewright.agents.registry import describe
from gatewright.agents.sandbox import sandbox_mode
from gatewright.domain.delphi.panel import ADVICE
from gatewright.domain.errors import UsageError
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.settings.policy import EnvironmentSettings, Policy
from gatewright.domain.settings.schema import Settings
from gatewright.domain.sprint.budget import Budget
from gatewright.engine.review.seating import seat_panel
from gatewright.engine.setup import app_advice
from gatewright.engine.setup.configuration import agents_in_use, at_its_line, check_agent_named, read_settings
from gatewright.engine.shipping.forges import forge_for
from gatewright.languages.projects import advice
from gatewright.languages.protocol import Advice
from gatewright.repo import readiness
from gatewright.repo.git import Repo
from gatewright.repo.sandbox import bubblewrap
from gatewright.repo.sandbox.walls import named
from gatewright.workspace import isolation


def diagnose(repo: Repo) -> Iterator[Advice]:
    try:
        yield from _repository(repo)
    except UsageError as error:
        yield _problem("git", error)
        return
    try:
        settings = read_settings(repo)
    except UsageError as error:
        yield _problem("settings", error)
        policy = Policy()
    else:
        yield from _settings(repo, settings)
        policy = settings.policy
    yield _tried(repo, "sandbox", partial(_gates_sandbox, policy))
    try:
        yield from advice.diagnose(repo, policy)
        yield from app_advice.diagnose(repo, policy)
    except UsageError as error:
        yield _problem("environment", error)


def _repository(repo: Repo) -> Iterator[Advice]:
    yield Advice("ok", "git", readiness.check_version(repo))
    if commit := repo.resolve("HEAD"):
        yield Advice(
            "ok", "base", f"A sprint would start from {repo.current_branch() or 'a detached HEAD'}, at {commit[:8]}."
        )
        yield from (Advice("warning", "git", note) for note in readiness.check_checkout(repo, repo.tree_of(commit)))
        readiness.check_commits(repo, repo.tree_of(commit))
    else:
        yield Advice("problem", "base", "There is no commit yet.", "make one: `git commit --allow-empty -m Start`.")


def _settings(repo: Repo, settings: Settings) -> Iterator[Advice]:
    agents = [_tried(repo, f"agent {name}", partial(_agent, repo, settings, name)) for name in agents_in_use(settings)]
    yield from agents
    if all(row.level != "problem" for row in agents):
        yield _tried(repo, "experts", partial(_experts, settings))
    yield from _missing_paths(repo, settings)
    if settings.land.wait_for_ci:
        yield _tried(repo, "land", partial(_forge, repo, settings))
    yield Advice("ok", "budget", f"A sprint pauses at {Budget.parse(settings.sprint.budget)}.")


def _agent(repo: Repo, settings: Settings, name: str) -> Advice:
    check_agent_named(repo, settings, name)
    agent, subject = settings.agents[name], f"agent {name}"
    if agent.host:
        return Advice("ok", subject, describe(agent))
    if lacks_codex_login(agent):
        return Advice("warning", subject, "No login of Codex's was found, and a key alone is not one.", CODEX_LOGIN)
    if sandbox_mode(agent) == "off" or bubblewrap.obstacle():
        return Advice("ok", subject, f"{describe(agent)}, with no sandbox")
    program = known_program(agent)
    login = f", with its login in {program.login.place(agent.env)}" if program else ""
    return Advice("ok", subject, f"{describe(agent)}, in the sandbox{login}")


def _gates_sandbox(policy: Policy) -> Advice:
    if not isolation.is_sandboxed(policy):
        exposed = "The gates run with your rights, and can reach your files and keys"
        if policy.gates.sandbox == "off" or not (error := bubblewrap.obstacle()):
            return Advice("warning", "sandbox", f"{exposed}.", 'remove `sandbox = "off"` from [gates].')
        return Advice("warning", "sandbox", f"{exposed}: {error.problem}", error.fix)
    settings, network = policy.environment, "open" if policy.gates.network else "cut off, except for installs"
    writable = ", ".join(["their checkout", "a /tmp and a home of their own", *settings.writable])
    but = f", apart from {', '.join(settings.readable)}" if settings.readable else ""
    text = f"The gates can write only {writable}. Your keys and the log are hidden{but}. The network is {network}."
    return Advice("ok", "sandbox", text)


def _missing_paths(repo: Repo, settings: Settings) -> Iterator[Advice]:
    tables: list[EnvironmentSettings | AgentSettings] = [settings.environment, *settings.agents.values()]
    for table in tables:
        for path in named([*table.readable, *table.writable], repo.project):
            if not Path(path).exists():
                fix = "create it, or take it out of `readable` or `writable`."
                yield Advice("warning", "sandbox", f"{path} does not exist, so no sandbox has it.", fix)


def _experts(settings: Settings) -> Advice:
    panel = seat_panel(settings, with_third=False)
    if panel.degradation:
        return Advice("warning", "experts", f"[DEGRADED] {panel.degradation}.", ADVICE)
    return Advice(
        "ok", "experts", ", ".join(f"{each.id} is `{each.agent}` ({each.provider})" for each in panel.experts)
    )


def _forge(repo: Repo, settings: Settings) -> Advice:
    forge_for(repo, settings.land)
    return Advice("ok", "land", f"CI is awaited on {settings.land.remote}.")


def _tried(repo: Repo, subject: str, check: Callable[[], Advice]) -> Advice:
    try:
        with at_its_line(repo):
            return check()
    except UsageError as error:
        return _problem(subject, error)


def _problem(subject: str, error: UsageError) -> Advice:
    return Advice("problem", subject, error.without_fix, error.fix)
