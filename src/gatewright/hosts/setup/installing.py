"""Turns a host's plan into edits."""

import os
from functools import partial

from gatewright.domain.settings.schema import SETTINGS_FILE
from gatewright.engine.setup.first_settings import SECOND_EXPERT
from gatewright.hosts import edits
from gatewright.hosts.edits import Edit
from gatewright.hosts.setup import generated, settings
from gatewright.hosts.setup.plan import Plan, worktrees
from gatewright.repo.git import Repo

_FIRST_SETTINGS = f"""\
[agents.default]
host = true

# Reviews by the host itself are labelled [DEGRADED]. For independent ones, add experts from other providers:
{SECOND_EXPERT}
"""


def install(repo: Repo, plan: Plan) -> list[Edit]:
    found = [edit for name, entries in plan.settings.items() for edit in settings.merge(repo.project / name, entries)]
    found += [edit for name, text in plan.files.items() for edit in generated.write(repo.project / name, text)]
    if not os.path.lexists(repo.project / SETTINGS_FILE):
        found += edits.write(repo.project / SETTINGS_FILE, _FIRST_SETTINGS)
    if not (folder := worktrees(repo)).is_dir():  # a host ignores a folder that is not there when it starts
        found.append(Edit(f"create {folder}", partial(folder.mkdir, parents=True, exist_ok=True)))
    return found


def remove(repo: Repo, plan: Plan) -> list[Edit]:
    project = repo.project
    found = [edit for name, entries in plan.settings.items() for edit in settings.take_out(project / name, entries)]
    found += [edit for name in plan.files for edit in generated.remove(project / name)]
    coders = (path.relative_to(project).as_posix() for path in project.glob(".*/agents/gatewright-coder.*"))
    is_last_host, own = all(name in plan.files for name in coders), project / SETTINGS_FILE
    if found and is_last_host and own.is_file() and own.read_bytes() == _FIRST_SETTINGS.encode():
        found.append(edits.remove(own))
    return found
