"""The dashboard's views of one sprint or one check, as a file to keep."""

import time
from collections.abc import Iterator
from typing import Any

from msgspec import to_builtins

from gatewright.domain.report import Report
from gatewright.engine.check.formats import Origin, json
from gatewright.repo.git import Repo
from gatewright.web import documents
from gatewright.web.archive import VIEWS, Archive
from gatewright.web.sprint_index import SprintIndex
from gatewright.web.views import texts

# So that the file opens quickly however long the sprint was.
SIZE_LIMITS = {"text": 8 * 2**20, "diff": 8 * 2**20, "picture": 16 * 2**20}
DIFFS_LIMIT = 200
FILES_LIMIT = 600


def render(archive: Archive, indexed: SprintIndex) -> str:
    sprint = indexed.sprint
    data: dict[str, Any] = {key: archive.read(indexed, key) for key in (*VIEWS, "past")}
    details = {f"task/{name}": archive.read(indexed, f"task/{name}") for name in sprint.tasks}
    keys = dict.fromkeys(
        filter(None, [*data["proof"]["keys"], *data["quality"]["keys"], *_task_keys(list(details.values()))])
    )
    diffs = [key for key in keys if key.startswith("diff/")]
    lists = {key: archive.read(indexed, key) for key in diffs[:DIFFS_LIMIT]}
    files = [key for listed in lists.values() for key in _smallest_first(listed)][:FILES_LIMIT]
    room = dict(SIZE_LIMITS)
    for key in (*files, *(key for key in keys if not key.startswith("diff/"))):
        if room[kind := key.partition("/")[0]] > 0:
            data[key] = archive.read(indexed, key)
            room[kind] -= len(str(data[key]))
    return documents.page(f"Gatewright sprint {sprint.id}", data | details | lists | {"written_at": time.time()})


def of_check(repo: Repo, report: Report, origin: Origin) -> str:
    quality = json.as_dict(report, origin) | {"screenshots": to_builtins(report.screenshots)}
    pictures = {key: texts.picture(repo, name) for key, name in texts.picture_keys(report.screenshots).items()}
    return documents.page(f"Gatewright check of {origin.project}", {"quality": quality, **pictures})


def _task_keys(tasks: list[dict[str, Any]]) -> Iterator[str | None]:
    """Those of the tasks that had trouble come first."""
    for task in sorted(tasks, key=lambda task: (task["lane"] != "stuck", -len(task["attempts"]))):
        for attempt in task["attempts"]:
            yield from (step.get(name) for step in attempt["steps"] for name in ("reply", "diff", "prompt"))


def _smallest_first(diff: dict[str, Any]) -> list[str]:
    """So that data files do not take the room of the source."""
    files = sorted(diff.get("files", ()), key=lambda file: (file["added"] or 0) + (file["removed"] or 0))
    return [file["key"] for file in files]
