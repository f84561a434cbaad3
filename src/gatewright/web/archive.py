"""The repository's sprints, and the data of every view by its key. The page and the report read the same keys."""

import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import to_builtins

from gatewright.domain.errors import UsageError
from gatewright.domain.rules.person import find_task
from gatewright.engine.sprint.history import meant, named_or_latest
from gatewright.engine.views import report
from gatewright.repo.git import Repo
from gatewright.store.log import Log
from gatewright.web.sprint_index import SprintIndex
from gatewright.web.views import diffs, overview, past, proof, reviews, tasks, texts


def _quality(indexed: SprintIndex) -> dict[str, Any]:
    gates, _ = report.shown_report(indexed.sprint)
    judged_at = next((at for at, event in reversed(indexed.history) if getattr(event, "report", 0) is gates), None)
    screenshots = gates.screenshots if gates else ()
    pictures = {"screenshots": to_builtins(screenshots), "keys": list(texts.picture_keys(screenshots))}
    return report.quality(indexed.places, indexed.sprint) | pictures | {"judged_at": judged_at}


VIEWS: dict[str, Callable[[SprintIndex], dict[str, Any]]] = {
    "sprint": overview.overview,
    "board": tasks.board,
    "quality": _quality,
    "delphi": reviews.reviews,
    "proof": proof.proof,
}


@contextmanager
def _collector_off() -> Iterator[None]:
    """Events hold no cycles, and searching them for some would take more than half the time of reading a long log."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


class Archive:
    def __init__(self, repo: Repo) -> None:
        self.repo, self.log = repo, Log(repo.state_dir)
        self._guard = threading.RLock()
        self._newest = 0
        self._known: list[str] = []
        self._meant: str | None = None  # by a command that names no sprint
        self._open: dict[str, SprintIndex] = {}  # the latest sprint, and the last other one that was asked for
        self._summaries: dict[str, dict[str, Any]] = {}  # of sprints that are over

    def indexed(self, sprint_id: str | None = None) -> SprintIndex | None:
        """The named sprint or else the latest, up to date."""
        with self._guard:
            if (newest := self.log.newest()) != self._newest:
                self._newest, self._meant, self._known = newest, meant(self.log), self.log.sprints()
            if not (name := named_or_latest(self._known, sprint_id or self._meant)):
                return None
            if indexed := self._open.get(name):
                indexed.catch_up()
                return indexed
            with _collector_off():
                indexed = SprintIndex(self.repo, name)
            self._open = {each: kept for each, kept in self._open.items() if each == self._meant} | {name: indexed}
            return indexed

    def data(self, key: str, sprint_id: str | None = None) -> dict[str, Any]:
        with self._guard:
            indexed = self.indexed(sprint_id)
            return self.read(indexed, key) if indexed else {"project": self.repo.project.name}

    def read(self, indexed: SprintIndex, key: str) -> dict[str, Any]:
        if key in VIEWS:
            return VIEWS[key](indexed)
        if key == "past":
            return {"sprints": [self._summary(name) for name in self._known], "current": self._meant}
        if key.startswith("task/"):
            return tasks.detail(indexed, find_task(indexed.sprint, key.removeprefix("task/")))
        if found := texts.TEXT_KEY.fullmatch(key):
            return texts.text(self.repo, found[1])
        if found := texts.PICTURE_KEY.fullmatch(key):
            return texts.picture(self.repo, found[1])
        if found := diffs.KEY.fullmatch(key):
            return diffs.diff(indexed, *found.groups())
        raise UsageError("there is no such view.")

    def _summary(self, name: str) -> dict[str, Any]:
        if name in self._summaries:
            return self._summaries[name]
        indexed = self.indexed(name)
        assert indexed
        summary = past.summary(indexed)
        if indexed.sprint.is_over:
            self._summaries[name] = summary
        return summary
