"""Qoder: its command line and its IDE, which has names of its own for the tools."""

from gatewright.hosts.setup import prompts
from gatewright.hosts.setup.plan import Plan, hooks, local_permissions, server
from gatewright.repo.git import Repo
from gatewright.web.documents import widget

_TOOLS = "Write|Edit|NotebookEdit|Bash|create_file|search_replace|edit_file|delete_file|run_in_terminal"


def plan(repo: Repo) -> Plan:
    settings = {
        ".qoder/settings.json": [server(), *hooks(_TOOLS)],
        ".qoder/settings.local.json": local_permissions(repo),
    }
    files = {f".qoder/widgets/gatewright-{name}.html": widget(name) for name in ("sprint", "quality")}
    files |= prompts.subagents(repo.project, ".qoder/agents/{}.md")
    files |= prompts.skills(".qoder/skills", notes=prompts.text("qoder.md"))
    advice = (
        "Start Qoder in this folder, and type /sprint-flow with what you want built. If the IDE does not list the "
        "server, copy `mcpServers` from .qoder/settings.json into its MCP settings."
    )
    return Plan(settings, files, advice)
