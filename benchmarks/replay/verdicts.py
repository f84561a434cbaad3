"""Runs `gatewright check` on the clone's working tree."""

import json
import sys
import tempfile

from benchmarks.replay.clone import Clone

_NOT_REACHED = "not reached"


def judge(clone: Clone, base: str, *options: str) -> dict:
    done = clone.run([sys.executable, "-P", "-m", "gatewright", "check", "--format", "json", "--base", base, *options])
    if not done.stdout.strip():
        crash = "`gatewright check` did not end." if done.timed_out else done.stderr
        return {"verdict": "CRASH", "crash": crash, "gates": {}, "seconds": done.seconds}
    report = json.loads(done.stdout)
    record = report | {"verdict": report["overall"]["verdict"], "seconds": done.seconds}
    bugs = [each for gate in report["gates"].values() for each in gate["findings"] if each["rule"] == "gatewright-bug"]
    return record | {"verdict": "CRASH", "crash": bugs[0].get("detail", "")} if bugs else record


def judge_by_every_gate(clone: Clone, base: str) -> dict:
    """A failure keeps later gates from running, and would hide their alarms. The verdict is that of the first run."""
    record = last = judge(clone, base)
    silenced: set[str] = set()
    while _hides_gates(last) and (failed := {name for name, gate in last["gates"].items() if gate["status"] == "FAIL"}):
        silenced |= failed
        with tempfile.NamedTemporaryFile("w", suffix=".toml") as settings:
            settings.writelines(f"[gates.{name}]\nenabled = false\n" for name in silenced)
            settings.flush()
            last = judge(clone, base, "--config", settings.name)
        record["gates"] |= {name: gate for name, gate in last["gates"].items() if name not in silenced}
    return record | {"verdict": "CRASH", "crash": last["crash"]} if last["verdict"] == "CRASH" else record


def _hides_gates(record: dict) -> bool:
    return any(gate.get("summary", "").startswith(_NOT_REACHED) for gate in record["gates"].values())
