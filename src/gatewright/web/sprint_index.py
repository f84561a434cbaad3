"""Follows one sprint in the log. Each event is read, folded and indexed once."""

from collections import defaultdict

from gatewright.domain.delphi.review import Review
from gatewright.domain.report import GateResult, Status
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.fold import apply, fold
from gatewright.domain.sprint.phases import Phase
from gatewright.engine.sprint.history import as_of_now, places_of
from gatewright.repo.git import Repo
from gatewright.store.lock import Lock
from gatewright.store.log import History, Log


class SprintIndex:
    def __init__(self, repo: Repo, sprint_id: str) -> None:
        self._log, self._lock = Log(repo.state_dir), Lock(repo.state_dir)
        was_locked = self._lock.is_held()
        self._seq, history = self._log.since(sprint_id, 0)
        self._folded = fold(history[:1])
        self.places = places_of(repo, self._folded)
        self.history = history[:1]
        self.started_at = history[0][0]
        self.by_task: dict[str, History] = defaultdict(list)
        self.catches: list[tuple[str, GateResult]] = []  # each gate that refused work, with the task
        self.secret_places: set[tuple[str, str, int]] = set()  # tree, file and line
        self.reviews: list[Review] = []  # also those that the sprint has set aside
        self.phases = {Phase.ISOLATE}
        self._take(history[1:], was_locked)

    def catch_up(self) -> None:
        was_locked = self._lock.is_held()
        self._seq, news = self._log.since(self._folded.id, self._seq)
        self._take(news, was_locked)

    def _take(self, news: History, was_locked: bool) -> None:
        for entry in news:
            at, event = entry
            apply(self._folded, event, at)
            if task := getattr(event, "task", ""):
                self.by_task[task].append(entry)
            self._index(at, event)
        self.history += news
        self.sprint = as_of_now(self._folded, self._lock, was_locked)

    def _index(self, at: float, event: e.Event) -> None:
        match event:
            case e.Judged():
                for gate in event.report.gates:
                    if gate.status is Status.FAIL:
                        self.catches.append((event.task, gate))
                self.secret_places |= event.report.secret_places
            case e.ReviewOpened():
                self.reviews.append(self._folded.reviews[event.topic])
            case e.PhaseEntered():
                self.phases.add(event.phase)
