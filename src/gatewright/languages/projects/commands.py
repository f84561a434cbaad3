"""The commands by which the projects of a repository are tested, checked and built, for an agent's prompt."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence

from gatewright.domain.text import first_few
from gatewright.languages.projects.listing import Projects
from gatewright.languages.protocol import OwnCommand
from gatewright.workspace.project import Project

_MOST_LINES = 24
_MOST_FOLDERS = 12


def own_commands(projects: Projects, touched: Sequence[str] = ()) -> list[str]:
    """A line for each. Folders that share a command share its line, and the projects of `touched` files lead."""
    first = set(map(projects.root_of, touched))
    folders: dict[tuple[str, str], list[str]] = {}
    for root in sorted(projects.judged, key=lambda root: root not in first):
        for purpose, command, folder in _of_project(projects, projects.judged[root]):
            folders.setdefault((purpose, command), []).append(posixpath.normpath(root + folder))
    return first_few([f"{purpose}{_where(at)}: `{command}`" for (purpose, command), at in folders.items()], _MOST_LINES)


def _of_project(projects: Projects, project: Project) -> Iterator[OwnCommand]:
    gates = project.policy.gates
    for toolchain in projects.toolchains(project):
        for each in toolchain.commands():
            is_replaced = each.purpose == "build" and gates.build.command
            if getattr(gates, each.purpose).enabled and not is_replaced:
                yield each
    if gates.build.enabled and (command := gates.build.command):
        yield OwnCommand("build", command if isinstance(command, str) else shlex.join(command))


def _where(folders: list[str]) -> str:
    named = first_few([f"`{each}/`" for each in dict.fromkeys(folders)], _MOST_FOLDERS)
    return "" if named == ["`./`"] else f", in {', '.join(named)}"
