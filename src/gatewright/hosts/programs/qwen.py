"""Qwen Code."""

from gatewright.hosts.setup import prompts
from gatewright.hosts.setup.plan import Plan, access, hooks, server
from gatewright.repo.git import Repo

_TOOLS = "^(write_file|edit|notebook_edit|run_shell_command|monitor)$"
_READ_ONLY = {"disallowedTools": ["write_file", "edit", "notebook_edit"]}


def plan(repo: Repo) -> Plan:
    entries = [server(), *hooks(_TOOLS), access(repo, "context", "includeDirectories")]
    files = prompts.subagents(repo.project, ".qwen/agents/{}.md", read_only=_READ_ONLY)
    files |= prompts.commands(".qwen/commands/{}.md", "{{args}}")
    advice = "Start Qwen Code in this folder, trust it, and type /sprint-flow with what you want built."
    return Plan({".qwen/settings.json": entries}, files, advice)
