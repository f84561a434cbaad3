"""Keeps Vitest or Jest alive between experiments. The other runners start about as fast as Node.js does."""

import re
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

import msgspec

from gatewright.languages.javascript import jest_like
from gatewright.languages.javascript.layout import Layout
from gatewright.languages.javascript.session import NODE_FILES, Session
from gatewright.languages.javascript.testing import ScriptRun
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Problem, Selection, TestRun
from gatewright.languages.shared.resident import Resident, resident
from gatewright.languages.shared.running import NoResults
from gatewright.languages.warm import Limits, Patch, on_disk
from gatewright.repo.process import Outcome
from gatewright.workspace.project import Checkout

# What the tests print, or read, must not mix with the questions and answers.
_APART = ("sh", "-c", 'exec "$@" 3>&1 4<&0 >/dev/null </dev/null', "sh")
_LOADED_MEGABYTES = 1024
_RUNS_ONCE = re.compile(r"global-?[sS]etup")


class _Answer(msgspec.Struct, rename="camel"):
    code: int
    said: str = ""
    was_reused: bool = False  # a worker had run another file before
    is_spent: bool = False  # the tests left something behind in the process


class _NeedsAFreshOne(Exception):
    """The live runner cannot say what a fresh one would."""


def can_be_kept(layout: Layout) -> bool:
    """A global set-up may load the project's code, and would never see a patch."""
    settings = [*layout.files(Role.SETTINGS), *(path for path in layout.files(Role.MANIFEST) if "lock" not in path)]
    launches = [each for each in layout.launches if each.runner != "playwright"]  # which is always started afresh
    is_known = all(each.runner in ("vitest", "jest") and each.program == "node" for each in launches)
    return bool(launches) and is_known and not any(_RUNS_ONCE.search(layout.tree.text(path)) for path in settings)


class LiveRunner(ExitStack):
    def __init__(self, checkout: Checkout, layout: Layout) -> None:
        super().__init__()
        self._checkout, self._layout = checkout, layout
        self._residents: dict[int, Resident] = {}  # by the launch's place in the script
        self._reuses = True

    def run(self, patches: Sequence[Patch], selection: Selection, limits: Limits) -> TestRun | None:
        """What a used worker says is confirmed: a failure by the unchanged code in it, and a pass by a new one."""
        try:
            run, was_reused = self._attempt(patches, selection, limits, reuse=self._reuses)
            if not was_reused or run.problem or not (patches or run.failures):
                return run
            if run.failures:
                failed = Selection(tests=tuple(run.failures))
                control = self._attempt((), failed, limits, reuse=True)[0] if patches and not failed.is_whole else run
                if control.tests and not (control.problem or control.failures):
                    return run
            again = self._attempt(patches, selection, limits, reuse=False)[0]
            self._reuses = bool(again.failures) == bool(run.failures)
            return again
        except _NeedsAFreshOne:
            return None

    def _attempt(
        self, patches: Sequence[Patch], selection: Selection, limits: Limits, *, reuse: bool
    ) -> tuple[TestRun, bool]:
        patched = [str(self._checkout.folder / patch.path) for patch in patches]
        question = {"patched": patched, "reuse": reuse, "stopAtFailure": selection.stop_at_failure}
        answers: list[_Answer] = []

        def start(session: Session, command: Sequence[str]) -> Outcome:
            answers.append(self._ask(session, {**question, "command": command, "report": str(session.report)}, limits))
            return Outcome(answers[-1].code, "", answers[-1].said)

        script = ScriptRun(self._checkout, self._layout, selection, time.monotonic() + limits.seconds, live=start)
        try:
            with on_disk(self._checkout, patches):
                script.run()
        except NoResults as failure:
            return TestRun(problem=failure.cause), False
        return TestRun(tests=tuple(script.tests.values())), any(answer.was_reused for answer in answers)

    def _ask(self, session: Session, question: Mapping[str, object], limits: Limits) -> _Answer:
        if not session.files or not jest_like.can_stay_alive(session):
            raise _NeedsAFreshOne
        try:
            said = self._resident(session, limits).ask(question, session.deadline - time.monotonic())
        except TimeoutError:
            self.close()
            raise NoResults(Problem("timeout", "The tests did not end in time.")) from None
        except EOFError:
            said = None
        if said is None:
            self.close()
            raise _NeedsAFreshOne
        if (answer := msgspec.convert(said, _Answer)).is_spent:
            self.close()
        return answer

    def _resident(self, session: Session, limits: Limits) -> Resident:
        if (place := self._layout.launches.index(session.launch)) not in self._residents:
            env, megabytes = session.env(), _LOADED_MEGABYTES + limits.memory // 2**20
            env["NODE_OPTIONS"] = f"--max-old-space-size={megabytes} {env.get('NODE_OPTIONS', '')}"
            command = [*_APART, "node", str(NODE_FILES / "live.mjs"), session.launch.runner]
            inside = replace(self._checkout, folder=session.folder)
            self._residents[place] = self.enter_context(resident(inside, command, env))
            self.callback(self._residents.pop, place)
        return self._residents[place]
