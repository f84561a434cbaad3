"""The shape of `gatewright.toml`."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from msgspec import Meta, field
from msgspec.structs import replace

from gatewright.domain.errors import UsageError
from gatewright.domain.files import Kind
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.settings.app import AppSettings
from gatewright.domain.settings.gate_table import GatesSettings
from gatewright.domain.settings.policy import EnvironmentSettings, Policy, ProjectSettings
from gatewright.domain.settings.section import Command, Seconds, Section
from gatewright.domain.sprint.budget import Budget
from gatewright.domain.sprint.roles import CODER, ROLES
from gatewright.domain.text import suggestion

SETTINGS_FILE = "gatewright.toml"
DEFAULT_AGENT = "default"
EXPERT_IDS = ("A", "B", "C")
Count = Annotated[int, Meta(ge=1, le=100)]
Patience = Annotated[float, Meta(ge=0)]


class SettingsProblem(UsageError):
    def __init__(self, keys: tuple[str, ...], problem: str, fix: str) -> None:
        super().__init__(problem, fix)
        self.keys = keys


class RoleSettings(Section, frozen=True, kw_only=True):
    agent: str = DEFAULT_AGENT
    attempts: Count | None = None
    timeout: Seconds = 1800
    escalate_to: str | None = None


class ExpertSettings(Section, frozen=True, kw_only=True):
    agent: str | None = None
    role: str | None = None
    focus: str | None = None


class DelphiSettings(Section, frozen=True, kw_only=True):
    experts: dict[str, ExpertSettings] = field(default_factory=dict)
    consensus_threshold: Annotated[float, Meta(gt=0, le=1)] = 0.95
    max_rounds: Count = 5
    providers_required: Annotated[int, Meta(ge=2, le=3)] = 2
    allow_degraded: bool = True
    forbidden_providers: tuple[str, ...] = ()


class SprintSettings(Section, frozen=True, kw_only=True):
    budget: str | None = None
    notify: Command | None = None
    outage_wait: Patience = 1800
    limit_wait: Patience = 8 * 24 * 3600  # enough for a weekly limit


class LimitsSettings(Section, frozen=True, kw_only=True):
    agents: Count | None = None
    gates: Count | None = None
    providers: dict[str, Count] = field(default_factory=dict)


class WorkersSettings(Section, frozen=True, kw_only=True):
    queue: Annotated[str, Meta(pattern=r"^[\w.-]{1,100}$")] = "gatewright"
    remote: str = "origin"
    heartbeat_timeout: Annotated[float, Meta(ge=1, le=86_400)] = 60


class LandSettings(Section, frozen=True, kw_only=True):
    forge: Literal["gh", "glab"] | None = None
    remote: str = "origin"
    upstream: str | None = None
    fix_rounds: Annotated[int, Meta(ge=0, le=100)] = 3
    push: bool = False
    wait_for_ci: bool = False
    ci_timeout: Seconds = 3600
    ignore_checks: tuple[str, ...] = ()
    deploy: Command | None = None
    rollback: Command | None = None
    deploy_timeout: Seconds = 1800
    canary: Annotated[str, Meta(pattern="^https?://")] | None = None
    canary_requests: Annotated[int, Meta(ge=1, le=100_000)] = 100
    canary_seconds: Patience = 60

    @property
    def pushes(self) -> bool:
        """Whether a merge goes to the remote."""
        return self.push or self.wait_for_ci


class Settings(Section, frozen=True, kw_only=True):
    agents: dict[str, AgentSettings] = field(default_factory=dict)
    roles: dict[str, RoleSettings] = field(default_factory=dict)
    own_delphi: DelphiSettings | None = field(default=None, name="delphi")
    gates: GatesSettings = field(default_factory=GatesSettings)
    environment: EnvironmentSettings = EnvironmentSettings()
    projects: dict[str, ProjectSettings] = field(default_factory=dict)
    app: AppSettings | None = None
    sprint: SprintSettings = SprintSettings()
    limits: LimitsSettings = field(default_factory=LimitsSettings)
    workers: WorkersSettings = WorkersSettings()
    land: LandSettings = LandSettings()

    @property
    def policy(self) -> Policy:
        """`pass_env` never passes on an agent's key, whatever that is called."""
        patterns, keys = self.environment.pass_env, {agent.api_key_env or "" for agent in self.agents.values()}
        withheld = sorted(f"!{key}" for key in keys if key and any(fnmatchcase(key, each) for each in patterns))
        return Policy(self.gates, replace(self.environment, pass_env=(*patterns, *withheld)), self.projects, self.app)

    @property
    def delphi(self) -> DelphiSettings:
        return self.own_delphi or DelphiSettings()

    def role(self, name: str) -> RoleSettings:
        """A specialist coder with no table of its own follows `[roles.coder]`."""
        fallback = self.roles.get(CODER) if Kind.CODE in ROLES[name].access.changes else None
        return self.roles.get(name) or fallback or RoleSettings()

    def agent_references(self) -> Iterator[tuple[tuple[str, ...], str]]:
        """Each agent that a role or an expert names, with the keys that name it."""
        for name, role in self.roles.items():
            yield ("roles", name, "agent"), role.agent
            if role.escalate_to:
                yield ("roles", name, "escalate_to"), role.escalate_to
        for name, expert in self.delphi.experts.items():
            if expert.agent:
                yield ("delphi", "experts", name, "agent"), expert.agent

    def check_references(self) -> None:
        for name in self.roles.keys() - ROLES.keys():
            raise SettingsProblem(("roles", name), f"there is no role `{name}`.", suggestion(name, ROLES))
        for name in self.delphi.experts.keys() - set(EXPERT_IDS):
            fix = suggestion(name.upper(), EXPERT_IDS)
            raise SettingsProblem(("delphi", "experts", name), f"there is no expert `{name}`.", fix)
        for keys, agent in self.agent_references():
            if agent not in (*self.agents, DEFAULT_AGENT):
                fix = f"add an [agents.{agent}] table, or {suggestion(agent, {*self.agents, DEFAULT_AGENT})}"
                raise SettingsProblem(keys, f"there is no agent `{agent}`.", fix)
        try:
            Budget.parse(self.sprint.budget)
        except UsageError as error:
            raise SettingsProblem(("sprint", "budget"), error.problem, error.fix) from None
        self._check_projects()
        for key, problem, fix in self.app.mistakes() if self.app else ():
            raise SettingsProblem(("app", key), problem, fix)

    def _check_projects(self) -> None:
        names: dict[str, str] = {}
        for name, project in self.projects.items():
            keys, root = ("projects", name), project.root or name
            if root.startswith(("/", "~")) or ".." in root.split("/"):
                fix = f"give a path from the folder of {SETTINGS_FILE} downwards."
                raise SettingsProblem((*keys, "root"), f"the root of `{name}`, {root}, lies outside.", fix)
            if (other := names.setdefault(project.folder(name), name)) != name:
                raise SettingsProblem(
                    (*keys, "root"), f"`{name}` has the root of `{other}`.", "make one table of them."
                )
            if bool(project.command) != bool(project.junit) or (project.coverage and not project.command):
                fix = "set `command` to what runs its tests, and `junit` to the JUnit XML file that this writes."
                raise SettingsProblem(keys, f"`{name}` needs `command` and `junit` together.", fix)
