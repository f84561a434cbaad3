"""OpenCode. Version 2 also reads the settings of version 1, so those are written unless the file has the newer form."""

import json
from string import Template

from gatewright.hosts.setup import prompts
from gatewright.hosts.setup.plan import CALL_SECONDS, NAME, Plan, command, worktrees
from gatewright.hosts.setup.settings import Own, read
from gatewright.repo.git import Repo

_READ_ONLY = {"permission": {"edit": "deny"}}


def plan(repo: Repo) -> Plan:
    config = "opencode.jsonc" if (repo.project / "opencode.jsonc").exists() else "opencode.json"
    entry, limit = {"type": "local", "command": command("mcp"), "codemode": False}, CALL_SECONDS * 1000
    match read(repo.project / config).data:
        case {"mcp": {"servers": _} as servers} if NAME not in servers:
            server = Own(("mcp", "servers", NAME), {**entry, "timeout": {"execution": limit}})
        case _:
            server = Own(("mcp", NAME), {**entry, "timeout": limit})
    access = Own(("permission", "external_directory", f"{worktrees(repo)}/*"), "allow")
    plugin = Template(prompts.text("opencode.js")).substitute(command=json.dumps(command("hook", "pre-edit")))
    files = {".opencode/plugins/gatewright.js": plugin}
    files |= prompts.subagents(repo.project, ".opencode/agents/{}.md", read_only=_READ_ONLY, name=None, mode="subagent")
    files |= prompts.commands(".opencode/commands/{}.md", "$ARGUMENTS")
    advice = "Start OpenCode in this folder, and type /sprint-flow with what you want built."
    return Plan({config: [server], ".opencode/opencode.json": [access]}, files, advice)
