"""The subagents and the commands, which every host gets from the same prompts."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from string import Template

import tomlkit
import yaml

from gatewright.agents.prompting import instructions
from gatewright.domain.sprint.roles import ROLES

Header = Mapping[str, object]
_COMMANDS = {
    "sprint-flow": "Run a Gatewright sprint on a request or a spec, up to the person's acceptance.",
    "delphi-review": "Have Gatewright's independent experts review a design, a spec or the current changes.",
    "ralph-loop": "Build a spec's tasks one by one through Gatewright's gates, each with a clean context.",
}


def text(name: str) -> str:
    return (files("gatewright.hosts.setup") / "texts" / name).read_text(encoding="utf-8")


def subagents(project: Path, place: str, *, read_only: Header | None = None, **more: object) -> dict[str, str]:
    """By path: `place` has `{}` for the name. A role that changes nothing also gets `read_only` in its header."""
    found = {}
    for role, rules in ROLES.items():
        name = f"gatewright-{role}"
        description = f"Gatewright's {role}. Use it only for a step of that role that Gatewright hands out."
        limits = {} if rules.access.changes else read_only or {}
        body = f"{instructions(role, project).strip()}\n\n{text('subagent.md')}"
        header = {"name": name, "description": description, **more, **limits}
        found[place.format(name)] = _file(place, header, "developer_instructions", body)
    return found


def commands(place: str, arguments: str) -> dict[str, str]:
    """`arguments` is how the host names what the person typed after a command."""
    return {
        place.format(name): _file(place, {"description": description}, "prompt", _command(name, arguments))
        for name, description in _COMMANDS.items()
    }


def skills(folder: str, notes: str = "") -> dict[str, str]:
    """The commands, for a host to which a project can add none."""
    return {
        f"{folder}/{name}/SKILL.md": _markdown(
            {"name": name, "description": description}, _command(name, "what they wrote with this command") + notes
        )
        for name, description in _COMMANDS.items()
    }


def _command(name: str, arguments: str) -> str:
    return Template(text(f"{name}.md")).substitute(arguments=arguments, steps=text("steps.md").strip()) + "\n"


def _file(place: str, header: Header, body_key: str, body: str) -> str:
    header = {key: value for key, value in header.items() if value is not None}
    if place.endswith(".toml"):
        return tomlkit.dumps({**header, body_key: tomlkit.string(f"\n{body}", multiline=True)})
    return _markdown(header, body)


def _markdown(header: Header, body: str) -> str:
    return f"---\n{yaml.safe_dump(header, sort_keys=False, width=1000)}---\n\n{body}"
