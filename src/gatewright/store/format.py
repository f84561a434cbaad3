"""The log's format and its version. Hooks import this, so it loads little."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from gatewright.domain.errors import UsageError

LOG_FILE = "log.sqlite"
# Entry n takes a log from format n to format n + 1. Add to the list, and change no entry. A release with a new kind of
# event adds one too, if only an empty one, so that older versions refuse its logs.
MIGRATIONS = (
    """
    CREATE TABLE events (seq INTEGER PRIMARY KEY, sprint TEXT NOT NULL, at REAL NOT NULL, body TEXT NOT NULL);
    CREATE INDEX events_of_sprint ON events (sprint, seq);
    """,
    """
    UPDATE events
    SET body = json_set(body, '$.message', substr(json_extract(body, '$.message'), 10), '$.is_warning', json('true'))
    WHERE body GLOB '{"event":"Noted","message":"Warning: *';
    """,
)
FORMAT_VERSION = len(MIGRATIONS)


def refuse_if_newer(state_dir: Path) -> None:
    """Reads the file as it lies. The usual way of opening it would make files beside it, and fold them into it."""
    if (path := state_dir / LOG_FILE).exists():
        uri = f"{path.absolute().as_uri()}?immutable=1"
        with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as connection:  # it may be half written
            version_of(connection, path)


def version_of(connection: sqlite3.Connection, path: Path) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        problem = f"the log has format {version}, and this Gatewright reads up to format {FORMAT_VERSION}."
        raise UsageError(problem, "upgrade Gatewright. The log is untouched.", file=str(path))
    return version
