"""Gemini CLI."""

from gatewright.hosts.setup import prompts
from gatewright.hosts.setup.plan import Plan, access, hooks, server
from gatewright.repo.git import Repo


def plan(repo: Repo) -> Plan:
    guards = hooks("^(write_file|replace|run_shell_command)$", ("BeforeTool", "AfterAgent"), per_second=1000)
    entries = [server(), *guards, access(repo, "context", "includeDirectories")]
    # Its defaults end a subagent too early for a coder.
    files = prompts.subagents(repo.project, ".gemini/agents/{}.md", max_turns=100, timeout_mins=30)
    files |= prompts.commands(".gemini/commands/{}.toml", "{{args}}")
    advice = "Start Gemini CLI in this folder, trust it, and type /sprint-flow with what you want built."
    return Plan({".gemini/settings.json": entries}, files, advice)
