"""Claude Code."""

from gatewright.hosts.setup import prompts
from gatewright.hosts.setup.plan import NAME, Plan, Settings, hooks, local_permissions, server
from gatewright.hosts.setup.settings import Listed
from gatewright.repo.git import Repo

_READ_ONLY = {"disallowedTools": "Write, Edit, NotebookEdit"}


def plan(repo: Repo) -> Plan:
    settings: Settings = {
        ".mcp.json": [server()],
        ".claude/settings.json": hooks("Write|Edit|MultiEdit|NotebookEdit|Bash|Monitor"),
        ".claude/settings.local.json": [Listed(("enabledMcpjsonServers",), NAME), *local_permissions(repo)],
    }
    files = prompts.subagents(repo.project, ".claude/agents/{}.md", read_only=_READ_ONLY)
    files |= prompts.commands(".claude/commands/{}.md", "$ARGUMENTS")
    return Plan(settings, files, "Start Claude Code in this folder, and type /sprint-flow with what you want built.")
