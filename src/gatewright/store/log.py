"""The SQLite log. Events are only ever appended."""

import functools
import operator
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from gatewright.domain.errors import UsageError
from gatewright.domain.sprint.events import EVENT_TYPES, Event
from gatewright.store.format import LOG_FILE, MIGRATIONS, refuse_if_newer, version_of

History = list[tuple[float, Event]]
_decoder = msgspec.json.Decoder(functools.reduce(operator.or_, EVENT_TYPES))


class Log:
    def __init__(self, state_dir: Path) -> None:
        self.path = state_dir / LOG_FILE
        self._writer: sqlite3.Connection | None = None

    def sprints(self) -> list[str]:
        """Oldest first."""
        return [row[0] for row in self._rows("SELECT sprint FROM events GROUP BY sprint ORDER BY min(seq)")]

    def sprints_with(self, kind: type[Event]) -> list[str]:
        """Those that hold an event of this kind, oldest first. It reads the whole log."""
        query = "SELECT sprint FROM events WHERE body LIKE ? GROUP BY sprint ORDER BY min(seq)"
        return [row[0] for row in self._rows(query, f'{{"event":"{kind.__name__}"%')]

    def last_written(self) -> str | None:
        """The sprint that the holder of the lock works on, or the last holder did."""
        return next((row[0] for row in self._rows("SELECT sprint FROM events ORDER BY seq DESC LIMIT 1")), None)

    def history(self, sprint: str) -> History:
        return self.since(sprint, 0)[1]

    def newest(self) -> int:
        """The number of the last event of any sprint, or 0. It is cheap enough to poll."""
        return max((int(row[0]) for row in self._rows("SELECT seq FROM events ORDER BY seq DESC LIMIT 1")), default=0)

    def since(self, sprint: str, seq: int) -> tuple[int, History]:
        """The events after number `seq`, and the number to ask from next time."""
        query = "SELECT seq, at, body FROM events WHERE sprint = ? AND seq > ? ORDER BY seq"
        rows = self._rows(query, sprint, str(seq))
        with self._explained():
            return int(rows[-1][0]) if rows else seq, [(float(at), _decoder.decode(body)) for _, at, body in rows]

    def append(self, sprint: str, events: Sequence[Event], at: float) -> None:
        """All of them or none. Only the holder of the lock calls this."""
        rows = [(sprint, at, msgspec.json.encode(event).decode()) for event in events]
        with self._explained():
            self._writer = self._writer or self._open_for_writing()
            with self._writer:
                self._writer.executemany("INSERT INTO events (sprint, at, body) VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        if self._writer:
            self._writer.close()
            self._writer = None

    def _rows(self, query: str, *values: str) -> list[tuple[str, ...]]:
        if not self.path.exists():
            return []
        refuse_if_newer(self.path.parent)
        with self._explained(), closing(sqlite3.connect(self.path, timeout=30)) as connection:
            return connection.execute(query, values).fetchall() if version_of(connection, self.path) else []

    def _open_for_writing(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        refuse_if_newer(self.path.parent)
        connection = sqlite3.connect(self.path, timeout=30)
        version = version_of(connection, self.path)
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
        for reached, migration in enumerate(MIGRATIONS[version:], version + 1):
            connection.executescript(f"BEGIN; {migration} PRAGMA user_version = {reached}; COMMIT;")
            connection.execute("PRAGMA wal_checkpoint(FULL)")  # puts the number where `refuse_if_newer` looks
        return connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise UsageError(f"cannot use the log: {error}.", _fix_for(error), file=str(self.path)) from None


def _fix_for(error: Exception) -> str:
    if isinstance(error, msgspec.ValidationError):
        return "a newer version may have written it, so upgrade Gatewright."
    if isinstance(error, sqlite3.OperationalError):
        return "see that its disk has room and can be written, then run `gatewright resume`. Nothing recorded is lost."
    return "it is damaged. Restore it, or move it away; the branches and refs/gatewright/ keep the work."
