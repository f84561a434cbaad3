"""What Maven and Gradle have in common."""

import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gatewright.domain.text import printable, shortened
from gatewright.languages.shared.running import run_runner
from gatewright.repo.process import Outcome
from gatewright.workspace.project import Checkout

INSIDE = Path(__file__).with_name("inside")


class Request(NamedTuple):
    left_out: Sequence[str] = ()  # patterns for class files. Choosing this way keeps the project's own exclusions.
    agent: str = ""  # an option for the tests' JVM
    checks_style: bool = False  # planted faults and old tests are not written to please a formatter
    only_fetches: bool = False  # get all that the tests need, and run none
    offline: bool = True


class BuildTool(ABC):
    name: str
    program: str
    wrapper: str
    unattended: str  # the option for a run that nobody watches
    compiles: str  # the goal or task
    started: re.Pattern[str]  # in its output, unless a wrapper could not get it
    lacks: re.Pattern[str]  # a dependency or a plugin is not on this machine
    broke: re.Pattern[str]  # something other than a test has failed
    complaint: re.Pattern[str]  # what went wrong, without the advice around it

    @abstractmethod
    def test(self, checkout: Checkout, request: Request, timeout: float) -> Outcome:
        """Go on after a failure, and leave JUnit's reports."""

    @abstractmethod
    def fetch(self, checkout: Checkout, artifacts: Sequence[str], into: Path, timeout: float) -> Outcome:
        """Put the jars of each "GROUP:NAME:VERSION", and of what it needs, somewhere under a folder."""

    @abstractmethod
    def with_settings(self, path: str, content: bytes, settings_from: bytes) -> bytes:
        """A build file with the test settings of another version of it."""

    def failure(self, outcome: Outcome) -> Outcome:
        """The outcome as a failure, with only its cause as output."""
        said = "\n".join(dict.fromkeys(self.complaint.findall(output(outcome))))
        return Outcome(outcome.code or 1, shortened(said, 1900) or outcome.tail(), "")

    def run(self, checkout: Checkout, arguments: Sequence[str], timeout: float, env: dict[str, str]) -> Outcome:
        """By the project's wrapper, unless that cannot get its version of the tool."""
        if (wrapper := checkout.folder / self.wrapper).is_file():
            start = [f"./{self.wrapper}"] if os.access(wrapper, os.X_OK) else ["sh", self.wrapper]
            outcome = run_runner(checkout, [*start, *arguments], timeout, env)
            if self.started.search(output(outcome)) or not shutil.which(self.program):
                return outcome
        return run_runner(checkout, [self.program, *arguments], timeout, env)


def output(outcome: Outcome) -> str:
    return printable(f"{outcome.stdout}\n{outcome.stderr}")
