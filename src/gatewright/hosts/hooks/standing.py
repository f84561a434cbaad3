"""Whether a sprint waits for its design's approval, from a few rows of the log: folding it would take too long."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from gatewright.store.format import LOG_FILE, refuse_if_newer

# Of the newest sprint, as an older one may be following its pull request. An event's name comes first in its body.
_ROWS = """
    SELECT body FROM events
    WHERE sprint = (SELECT sprint FROM events GROUP BY sprint ORDER BY min(seq) DESC LIMIT 1)
    AND body GLOB '{"event":"' || ? || '"*'
    ORDER BY seq DESC
"""


class Unapproved(NamedTuple):
    sprint: str
    prefix: str  # the project's folder inside the repository
    spec_files: list[str]  # relative to the project


def unapproved_design(state_dir: Path) -> Unapproved | None:
    if not (log := state_dir / LOG_FILE).exists():
        return None
    refuse_if_newer(state_dir)
    with closing(sqlite3.connect(log, timeout=5)) as connection:
        if not connection.execute("PRAGMA user_version").fetchone()[0]:
            return None

        def newest_first(event: str) -> Iterator[Any]:
            return (json.loads(body) for (body,) in connection.execute(_ROWS, (event,)))

        started = next(newest_first("Started"), None)
        if not started or any(newest_first("Ended")):
            return None
        if not (spec_set := next(newest_first("SpecSet"), None)):
            return Unapproved(started["id"], started["prefix"], [])
        if spec_set.get("light"):
            return None
        topic = ("design", _digest(spec_set["spec"]))
        results = (each["result"] for each in newest_first("ReviewClosed"))
        if next((each["verdict"] for each in results if (each["mode"], each["subject"]) == topic), "") == "APPROVED":
            return None
        return Unapproved(started["id"], started["prefix"], spec_set.get("files", []))


def _digest(spec: dict[str, Any]) -> str:
    """The same as `Spec.digest`."""
    parts = [spec["requirements"], spec.get("shared_criteria", [])]
    content = json.dumps(parts, ensure_ascii=False, separators=(",", ":")).encode()
    return spec.get("checklist_digest") or hashlib.sha256(content).hexdigest()
