"""Codex. A project cannot add slash commands to it, so the commands are skills."""

from gatewright.hosts.setup import prompts
from gatewright.hosts.setup.plan import CALL_SECONDS, Plan, Settings, access, hooks, server
from gatewright.repo.git import Repo

# Codex hands a server few variables but those named. These find the worktrees, git's settings and its signing key.
_VARIABLES = [
    "XDG_CACHE_HOME",
    "XDG_STATE_HOME",
    "XDG_CONFIG_HOME",
    "GIT_CONFIG_GLOBAL",
    "SSH_AUTH_SOCK",
    "GNUPGHOME",
    "VIRTUAL_ENV",
]


def plan(repo: Repo) -> Plan:
    entry = server(
        "mcp_servers",
        startup_timeout_sec=60,
        tool_timeout_sec=CALL_SECONDS,
        env_vars=_VARIABLES,
        default_tools_approval_mode="approve",  # `codex exec` cancels a call that it would have to ask about
    )
    settings: Settings = {
        ".codex/config.toml": [entry, access(repo, "sandbox_workspace_write", "writable_roots")],
        ".codex/hooks.json": hooks("^(Bash|apply_patch)$"),
    }
    files = prompts.subagents(repo.project, ".codex/agents/{}.toml") | prompts.skills(".agents/skills")
    advice = (
        "Start Codex in this folder. Trust the project, and its two hooks under /hooks. Then type $sprint-flow with "
        "what you want built."
    )
    return Plan(settings, files, advice)
