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
    files = {".qoder/widgets/gatewright-sprint.html": widget("sprint")}
    files[".qoder/widgets/gatewright-quality.html"] = widget("quality")
    for each in prompts.subagents(repo.project):
        files[f".qoder/agents/{each.name}.md"] = prompts.markdown(each.header, each.body)
    for each in prompts.commands(notes=prompts.text("qoder.md")):
        files[f".qoder/skills/{each.name}/SKILL.md"] = prompts.markdown(each.header, each.body)
    advice = (
        "Start Qoder in this folder, and type /sprint-flow with what you want built. If the IDE does not list the "
        "server, copy `mcpServers` from .qoder/settings.json into its MCP settings."
    )
    return Plan(settings, files, advice)
