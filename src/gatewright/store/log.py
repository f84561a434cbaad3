"""The SQLite log. Events are only ever appended."""

import functools
import operator
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from gatewright.domain.errors import UsageError
from gatewright.domain.events import EVENT_TYPES, Event

# Entry n takes a log from format n to format n + 1. Add to the list, and change no entry. A release with a new kind of
# event adds one too, if only an empty one, so that older versions refuse its logs.
MIGRATIONS = (
    """
    CREATE TABLE events (seq INTEGER PRIMARY KEY, sprint TEXT NOT NULL, at REAL NOT NULL, body TEXT NOT NULL);
    CREATE INDEX events_of_sprint ON events (sprint, seq);
    """,
)
FORMAT_VERSION = len(MIGRATIONS)
History = list[tuple[float, Event]]
_decoder = msgspec.json.Decoder(functools.reduce(operator.or_, EVENT_TYPES))


class Log:
    def __init__(self, state_dir: Path) -> None:
        self.path = state_dir / "log.sqlite"
        self._writer: sqlite3.Connection | None = None

    def sprints(self) -> list[str]:
        """Oldest first."""
        return [row[0] for row in self._rows("SELECT sprint FROM events GROUP BY sprint ORDER BY min(seq)")]

    def history(self, sprint: str) -> History:
        rows = self._rows("SELECT at, body FROM events WHERE sprint = ? ORDER BY seq", sprint)
        with self._explained():
            return [(float(at), _decoder.decode(body)) for at, body in rows]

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

    def refuse_if_newer(self) -> None:
        """Reads the file as it lies. The usual way of opening it would make files beside it, and fold them into it."""
        uri = f"{self.path.absolute().as_uri()}?immutable=1"
        with suppress(sqlite3.Error):  # it is not there, or is being written
            if self.path.exists():
                with closing(sqlite3.connect(uri, uri=True)) as connection:
                    self._version(connection)

    def close(self) -> None:
        if self._writer:
            self._writer.close()
            self._writer = None

    def _rows(self, query: str, *values: str) -> list[tuple[str, ...]]:
        if not self.path.exists():
            return []
        self.refuse_if_newer()
        with self._explained(), closing(sqlite3.connect(self.path, timeout=30)) as connection:
            return connection.execute(query, values).fetchall() if self._version(connection) else []

    def _open_for_writing(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.refuse_if_newer()
        connection = sqlite3.connect(self.path, timeout=30)
        version = self._version(connection)
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
        for reached, migration in enumerate(MIGRATIONS[version:], version + 1):
            connection.executescript(f"BEGIN; {migration} PRAGMA user_version = {reached}; COMMIT;")
            connection.execute("PRAGMA wal_checkpoint(FULL)")  # puts the number where `refuse_if_newer` looks
        return connection

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            problem = f"the log has format {version}, and this Gatewright reads up to format {FORMAT_VERSION}."
            raise UsageError(problem, "upgrade Gatewright. The log is untouched.", file=str(self.path))
        return version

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
