"""Specs, replies and settings of any size: usual ones, and ones written to make a pattern backtrack."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise

from benchmarks.inputs.oversized import lines
from gatewright.domain.errors import UsageError
from gatewright.domain.settings.parsing import parse_settings
from gatewright.domain.sprint.briefing import Briefing
from gatewright.domain.sprint.events import Answered
from gatewright.engine.steps.reading_reply import with_reading
from gatewright.hosts.setup.jsonc import Jsonc
from gatewright.specs.reader import read_spec_in, tick

Work = Callable[[], object]


def _yaml(n: int) -> dict[str, str]:
    task = (
        "- id: R{next}\n  title: Add part {n}\n  depends_on: [R{n}]\n  acceptance_criteria: [It works, It is quick]\n"
    )
    return {"specification.yaml": "requirements:\n- {id: R1, title: Begin}\n" + lines(task, n)}


def _speckit(n: int) -> dict[str, str]:
    return {
        "tasks.md": lines("## Phase {n}: User Story {n}\n- [ ] T{n:03} [US{n}] Add part {n}\n", n),
        "spec.md": lines("### User Story {n}\n**Acceptance Scenarios**:\n1. Given a, Then b\n2. Given c, Then d\n", n),
    }


def _kiro(n: int) -> dict[str, str]:
    return {
        "tasks.md": lines("- [ ] {n}. Part\n  - [ ] {n}.1 Add it\n    - _Requirements: {n}.1, {n}.2_\n", n),
        "requirements.md": lines("### Requirement {n}\n#### Acceptance Criteria\n1. It works\n2. It is quick\n", n),
    }


def _openspec(n: int) -> dict[str, str]:
    delta = lines("### Requirement: Part {n}\nIt SHALL work.\n#### Scenario: Works\n- **WHEN** a\n- **THEN** b\n", n)
    return {
        "tasks.md": lines("## {n}. Part\n- [ ] {n}.1 Add it\n", n),
        "proposal.md": "## Why\n",
        "specs/a/spec.md": f"## ADDED Requirements\n{delta}",
    }


def _bmad(n: int) -> dict[str, str]:
    criteria, tasks = lines("{n}. **Given** a, **Then** b\n", n), lines("- [ ] Add it (AC: {n})\n  - [ ] Test it\n", n)
    return {"story.md": f"# Story 1\n## Acceptance Criteria\n{criteria}## Tasks\n{tasks}"}


def _superpowers(n: int) -> dict[str, str]:
    task = "### Task {n}: Add it\n**Files:**\n- Create: `a.py`\n- [ ] **Step 1: Write**\n**Done when:** it works\n"
    return {"plan.md": lines(task, n)}


def _checklist(n: int) -> dict[str, str]:
    return {"TODO.md": lines("## Part {n}\n- [ ] Run it\n  - Acceptance: it works\n", n)}


def _taskmaster(n: int) -> dict[str, str]:
    tasks = [{"id": k, "title": "Add it", "dependencies": [k + 1][: n - k], "testStrategy": "a"} for k in range(n + 1)]
    return {"tasks.json": json.dumps({"tasks": tasks}, indent=2)}


def _ralph(n: int) -> dict[str, str]:
    stories = [{"id": f"S{k}", "title": "Add", "priority": n - k, "acceptanceCriteria": ["a", "b"]} for k in range(n)]
    return {"prd.json": json.dumps({"userStories": stories}, indent=2)}


# In each of them every task waits for another, so the chain is as deep as the spec is long.
_MAKERS = (_yaml, _speckit, _kiro, _openspec, _bmad, _superpowers, _checklist, _taskmaster, _ralph)
FORMATS = {each.__name__[1:]: each for each in _MAKERS}
_RUNS = (
    *" \t*_#`~-[(\\\"'1aé{.:/",
    "1.",
    "a-",
    "a ",
    "- ",
    "[a]",
    "<!--",
    "/*",
    '\\"',
    "_requi",
    "given ",
    "\x1b[",
    "\n```a",
)


def read_and_tick(texts: dict[str, str]) -> None:
    files = {name: text.encode() for name, text in texts.items()}
    spec = read_spec_in(files.get, files, "")
    tick(files.get, spec.files[0], [item.id for item in spec.items])
    spec.continuing(spec, [])


def _with_file(files: dict[str, str], file: str, text: str) -> None:
    read_and_tick({**files, file: text})


def _reply(role: str, text: str) -> None:
    with_reading(Answered(role=role, agent=""), text, Briefing())


def _quietly(read: Callable[..., object], *given: object) -> None:
    with suppress(UsageError, ValueError, RecursionError):
        read(*given)


def _seams(text: str) -> list[int]:
    """The start, the middle and the end of each line."""
    starts = [0, *(at + 1 for at, each in enumerate(text) if each == "\n")]
    return sorted({at for a, b in pairwise(starts) for at in (a, (a + b) // 2, b - 1)})


def hostile() -> Iterator[tuple[str, str, Callable[[int], Work]]]:
    """The kind of input, what was done to it, and the work of reading it with a run of that many characters."""
    readers: list[tuple[str, str, Callable[[str], object]]] = [
        (name, text, partial(_with_file, make(1), file))
        for name, make in FORMATS.items()
        for file, text in make(1).items()
    ]
    plan = "## Triage\nTIER 1\n## Plan\n```\nrequirements: [Add it]\n```\n## Learnings\n- [context] a\n"
    readers += [
        ("reply", f"{plan}## Test Changes\n- a/b: c\n## Route\n## Verification Gates\n", partial(_reply, "planner")),
        ("reply", '{"verdict": "APPROVED",\n"positions": {"I1": "a"}}\n', partial(_reply, "expert")),
        ("settings", '[sprint]\nbudget = "2 USD"\nnone = 1\n', lambda text: parse_settings(text.encode(), "")),
        ("settings", '[sprint]\nbudget = "2222222222222222222 USD"\n', lambda text: parse_settings(text.encode(), "")),
        ("settings", '// a\n{"a": ["b"]}\n', lambda text: Jsonc(text).data),
    ]
    for kind, text, read in readers:
        for at in _seams(text):
            for run in _RUNS:

                def work(size: int, text: str = text, at: int = at, run: str = run, read: Callable = read) -> Work:
                    return partial(_quietly, read, text[:at] + run * (size // len(run)) + "!" + text[at:])

                yield kind, f"{run!r} after {text[:at][-30:]!r}", work
