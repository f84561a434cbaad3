"""What is printed: each commit with its alarms, and the totals."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass
class Result:
    """A part that was not asked for is empty."""

    honest: dict  # the verdict on the commit
    search: dict  # the project's own command, and the fault that turns it red
    faulty: dict  # the verdict on that fault

    @property
    def tests_passed(self) -> int:
        return int(self.honest.get("gates", {}).get("tests", {}).get("metric") or 0)

    @property
    def is_wrong(self) -> bool:
        crashed = "CRASH" in (self.honest.get("verdict"), self.faulty.get("verdict"))
        return crashed or self.faulty.get("verdict") == "PASS"


def of_commit(subject: str, result: Result) -> Iterator[str]:
    yield f"{result.honest.get('verdict', '-'):5} {subject}"
    if result.honest:
        yield f"{result.tests_passed} tests passed; {result.honest['seconds']:.0f} s"
        yield from _alarms(result.honest)
    if fault := result.search.get("fault"):
        yield f"fault ({fault['kind']}) at {fault['file']}:{fault['line']}: {fault['after'].strip()}"
    elif result.search:
        yield f"no fault: the project's own command {'is red' if result.search['own'] == 'red' else 'stayed green'}"
    if result.faulty:
        yield f"  gets {result.faulty['verdict']} ({', '.join(_stopping(result.faulty)) or 'no gate stopped it'})"


def totals(results: list[Result]) -> Iterator[str]:
    if judged := [result for result in results if result.honest]:
        yield f"{len(judged)} commits: {_tally([result.honest for result in judged])}."
        tested = sum(result.honest["verdict"] == "PASS" and result.tests_passed > 0 for result in judged)
        yield f"{tested} passed with their tests run."
        gates = Counter(name for result in judged for name in _stopping(result.honest))
        yield f"Alarms: {', '.join(f'{name} {count}' for name, count in gates.most_common()) or 'none'}."
    if searched := [result.search for result in results if result.search]:
        yield f"The project's own command is green on {sum(search['own'] == 'green' for search in searched)}."
    if faulty := [result.faulty for result in results if result.faulty]:
        yield f"{len(faulty)} faults: {_tally(faulty)}."


def _tally(records: list[dict]) -> str:
    verdicts = Counter(record["verdict"] for record in records)
    return ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in ("PASS", "FAIL", "ERROR", "CRASH"))


def _stopping(record: dict) -> dict[str, dict]:
    return {name: gate for name, gate in record["gates"].items() if gate["status"] in ("FAIL", "ERROR")}


def _alarms(record: dict) -> Iterator[str]:
    if record["verdict"] == "CRASH":
        yield f"CRASH {record['crash']}"
    for name, gate in _stopping(record).items():
        yield f"{gate['status']} {name}: {gate.get('summary', '')}"
        for finding in gate["findings"]:
            if finding["severity"] == "error":
                place = ":".join(str(finding[key]) for key in ("file", "line") if finding.get(key))
                yield f"  {finding['rule']} {place} {finding['message']}"
