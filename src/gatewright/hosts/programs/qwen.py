"""Qwen Code."""

from gatewright.hosts.setup import prompts
from gatewright.hosts.setup.plan import Plan, access, hooks, server
from gatewright.repo.git import Repo

_TOOLS = "^(write_file|edit|notebook_edit|run_shell_command|monitor)$"


def plan(repo: Repo) -> Plan:
    entries = [server(), *hooks(_TOOLS), access(repo, "context", "includeDirectories")]
    files = {}
    for each in prompts.subagents(repo.project):
        limits = {} if each.writes else {"disallowedTools": ["write_file", "edit", "notebook_edit"]}
        files[f".qwen/agents/{each.name}.md"] = prompts.markdown({**each.header, **limits}, each.body)
    for each in prompts.commands("{{args}}"):
        files[f".qwen/commands/{each.name}.md"] = prompts.markdown({"description": each.description}, each.body)
    advice = "Start Qwen Code in this folder, trust it, and type /sprint-flow with what you want built."
    return Plan({".qwen/settings.json": entries}, files, advice)
