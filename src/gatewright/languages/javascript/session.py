"""What the runners share: one start of one runner, and what came of it."""

import glob
import json
import re
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from string import Template
from typing import TypeVar

import msgspec

from gatewright.domain.text import printable
from gatewright.languages.javascript import manifest
from gatewright.languages.javascript.layout import Layout
from gatewright.languages.javascript.script import Launch, Step
from gatewright.languages.runs import Result, Selection, TestCase
from gatewright.languages.shared.running import no_report, run_runner
from gatewright.repo.process import Outcome
from gatewright.workspace.project import Checkout

T = TypeVar("T")
NODE_FILES = Path(__file__).resolve().with_name("node")
_TITLE = r"\(\s*(['\"`])(.+?)\1\s*,"
_PLACEHOLDER = re.compile(r"%[sdifjop#$]|\$\{[^}]*\}|\$[\w.#]+")
_OWN_FRAMES = re.compile(r"^\s+at .*(node:|/node_modules/|<anonymous>\)).*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Session:
    checkout: Checkout
    layout: Layout
    launch: Launch
    selection: Selection
    files: Sequence[str]  # the chosen test files; none for the whole suite
    scratch: Path
    deadline: float
    live: "Live | None" = None

    @property
    def folder(self) -> Path:
        return self.checkout.folder / self.launch.folder

    @property
    def paths(self) -> list[str]:
        """Of the chosen test files, in full."""
        return [str(self.checkout.folder / path) for path in self.files]

    @property
    def report(self) -> Path:
        return self.scratch / "report.json"

    @property
    def lines(self) -> Path:
        return self.scratch / "lines"

    def run(self, command: Sequence[str], env: Mapping[str, str] | None = None) -> Outcome:
        if self.live:
            return self.live(self, command)
        return run_runner(
            self.checkout, command, self.deadline - time.monotonic(), self.env() | dict(env or {}), self.launch.folder
        )

    def is_before(self, *version: int) -> bool:
        """Whether the installed runner is known to be older. Most refuse an option that they do not have."""
        return (0, 0) < self.version < version

    @property
    def version(self) -> tuple[int, int]:
        """The runner's, or (0, 0)."""
        places = (
            each / "node_modules" / self.launch.runner / manifest.NAME for each in (self.folder, *self.folder.parents)
        )
        version = next((manifest.parse(place.read_bytes()).get("version") for place in places if place.exists()), None)
        return (int(found[1]), int(found[2])) if (found := re.match(r"(\d+)\.(\d+)", str(version))) else (0, 0)

    def env(self) -> dict[str, str]:
        return env_of(self.checkout, self.launch) | {"GATEWRIGHT_ARGUMENTS": json.dumps(self.launch.arguments)}

    def probe(self) -> dict[str, str]:
        return probe(self.checkout, self.env(), self.lines) if self.selection.coverage else {}

    def read_report(self, outcome: Outcome, kind: type[T]) -> T:
        try:
            # Not msgspec's reader, which refuses the half of a surrogate pair that a test's name may hold.
            return msgspec.convert(json.loads(self.report.read_bytes()), kind)
        except (OSError, ValueError):
            raise no_report(self.launch.runner, outcome) from None

    def case(
        self, file: str, titles: Sequence[str], result: Result, message: str, line: int | None = None, ms: float = 0
    ) -> TestCase:
        """With no titles, the case stands for the whole file."""
        name = printable("::".join(titles)).replace(f"{self.checkout.folder}/", "")
        said = _OWN_FRAMES.sub("", printable(message)).replace("file://", "").replace(f"{self.checkout.folder}/", "")
        return TestCase(
            id=f"{file}::{name}" if titles else file,
            name=name,
            result=result,
            file=file,
            line=line,
            message=said.strip(),
            seconds=ms / 1000,
            unloadable=not titles and result is Result.FAILED,
        )


# Hands a command to a runner that is alive already.
Live = Callable[[Session, Sequence[str]], Outcome]


def env_of(checkout: Checkout, step: Step) -> dict[str, str]:
    folder = checkout.folder / step.folder
    # With CI set, a missing snapshot fails instead of being written.
    env = checkout.env | {
        "CI": "true",
        "NO_COLOR": "1",
        "PATH": f"{folder / 'node_modules/.bin'}:{checkout.env['PATH']}",
    }
    known = defaultdict(str, env, PWD=str(folder))
    return env | {name: Template(value).safe_substitute(known) for name, value in step.env.items()}


def probe(checkout: Checkout, env: Mapping[str, str], lines: Path) -> dict[str, str]:
    """The variables that make every Node.js process record its lines."""
    script = str(NODE_FILES / "probe.cjs")
    return {
        "NODE_OPTIONS": f"--require {json.dumps(script, ensure_ascii=False)} {env.get('NODE_OPTIONS', '')}",
        "GATEWRIGHT_PROBE": script,
        "GATEWRIGHT_ROOT": f"{checkout.folder}/",
        "GATEWRIGHT_LINES": str(lines),
    }


def line_of(text: str, title: str, *, only_templates: bool = False) -> int | None:
    """Where the title is written, as it is or with placeholders."""
    calls = sorted(re.finditer("`" * only_templates + _TITLE, text), key=lambda call: call[2] != title)
    for call in calls:
        pieces = _PLACEHOLDER.split(call[2])
        if (only_templates or any(pieces)) and fnmatchcase(title, "*".join(map(glob.escape, pieces))):
            return text.count("\n", 0, call.start()) + 1
    return None
