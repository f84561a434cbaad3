"""Whether an agent works in a sandbox, and what it has there."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from gatewright.agents.presets import known_program, program_argv
from gatewright.domain.agent_settings import AgentSettings
from gatewright.domain.policy import EnvironmentSettings, SandboxMode
from gatewright.repo import process
from gatewright.repo.branches import safe_name
from gatewright.repo.git import Repo
from gatewright.repo.redaction import has_password, is_provider_key, is_secret_name
from gatewright.repo.sandbox import bubblewrap
from gatewright.repo.sandbox.own_git import with_own_git
from gatewright.repo.sandbox.walls import Sandbox

# Without these an agent could reach neither its provider nor a registry.
_ROUTES = ("_PROXY", "INDEX_URL", "_REGISTRY", "_INDEX", "GOPROXY")


def sandbox_mode(settings: AgentSettings) -> SandboxMode:
    """Nobody knows which files another program needs, so that is sandboxed only on request."""
    is_known = not settings.command if known_program(settings) else not (program_argv(settings) or settings.host)
    return settings.sandbox or ("auto" if is_known else "off")


@contextmanager
def enclosure(
    repo: Repo, top: Path, name: str, settings: AgentSettings, environment: EnvironmentSettings
) -> Iterator[tuple[Sandbox, Path] | None]:
    """The sandbox for one call in the worktree at `top`, and the folder that git uses in there."""
    if not bubblewrap.is_used(sandbox_mode(settings)):
        yield None
        return
    with tempfile.TemporaryDirectory(prefix="gatewright-") as scratch:
        sandbox = Sandbox.around(repo, f"agent-{safe_name(name)}", Path(scratch, "tmp")).writing([top])
        if program := known_program(settings):
            sandbox = program.login.opened_in(sandbox, {**os.environ, **settings.env})
        for table in (environment, settings):
            sandbox = sandbox.granting(table.readable, table.writable, repo.project)
        own_git = Path(scratch, "git")
        yield with_own_git(sandbox, repo, top, own_git), own_git


def inherited_by(settings: AgentSettings) -> Mapping[str, str]:
    """The person's variables without their secrets, apart from those that this agent logs in with."""
    env, program = process.inherited_environment(), known_program(settings)

    def is_kept(name: str, value: str) -> bool:
        if name == settings.api_key_env or (program and program.login.needs(name, {**env, **settings.env})):
            return True
        is_login = has_password(value) and not name.upper().endswith(_ROUTES)
        return not (is_secret_name(name) or is_provider_key(name) or is_login)

    return {name: value for name, value in env.items() if is_kept(name, value)}
