import sqlite3
from contextlib import closing

import pytest

from gatewright.domain.errors import UsageError
from gatewright.domain.spec import Requirement
from gatewright.domain.sprint import events as e
from gatewright.store.format import FORMAT_VERSION, MIGRATIONS
from gatewright.store.log import Log
from support.simulation import Simulation


@pytest.fixture
def log(tmp_path):
    with closing(Log(tmp_path)) as opened:
        yield opened


def test_events_come_back_as_they_were_written(log, tmp_path):
    history = Simulation([Requirement("R", "Do it — 你好", type="refactor")]).run().history
    log.append("first", history, 12.5)
    log.append("second", [e.Noted("Another sprint.")], 13)
    assert Log(tmp_path).history("first") == [(12.5, event) for event in history]
    assert Log(tmp_path).sprints() == ["first", "second"]


def test_reading_makes_no_log(log, tmp_path):
    assert (log.sprints(), list(tmp_path.iterdir())) == ([], [])


def test_a_log_from_a_newer_version_is_refused_untouched(log, tmp_path):
    log.append("s", [e.Noted("x")], 0)
    log.close()
    with closing(sqlite3.connect(log.path)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = log.path.read_bytes()
    for use in (log.sprints, lambda: log.append("s", [e.Noted("y")], 1)):
        with pytest.raises(UsageError, match="upgrade Gatewright"):
            use()
    assert log.path.read_bytes() == before


def test_a_damaged_log_is_named(log):
    log.path.write_bytes(b"not a database" * 100)
    with pytest.raises(UsageError, match=r"log\.sqlite: cannot use the log"):
        log.sprints()


def test_a_warning_of_the_first_format_stays_one(log):
    with closing(sqlite3.connect(log.path)) as old, old:
        old.executescript(f"{MIGRATIONS[0]} PRAGMA user_version = 1;")
        for message in ("Warning: café changed.", "No Warning: here."):
            old.execute("INSERT INTO events VALUES (NULL, 's', 0, ?)", (f'{{"event":"Noted","message":"{message}"}}',))
    log.append("s", [e.CleanedUp()], 1)
    notes = [event for _, event in log.history("s")][:2]
    assert notes == [e.Noted("café changed.", is_warning=True), e.Noted("No Warning: here.")]
