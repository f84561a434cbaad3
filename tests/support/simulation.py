"""The domain's own rules, driven with no git and no processes, so that thousands of steps take a moment."""

import itertools
import json

from msgspec.structs import replace

from gatewright.domain.delphi.panel import Expert, Panel
from gatewright.domain.report import Depth, Finding, GateResult, Report, Status
from gatewright.domain.rules.agenda import Agenda
from gatewright.domain.rules.decide import with_consequences
from gatewright.domain.settings.schema import DelphiSettings, Settings
from gatewright.domain.spec import Spec
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import guards, light_path
from gatewright.domain.sprint import steps as s
from gatewright.domain.sprint.fold import apply, fold
from gatewright.domain.sprint.phases import Phase
from gatewright.domain.sprint.roles import ROLES
from gatewright.engine.steps.reading_reply import with_reading
from support.scripted_agent import reply_of

PANEL = Panel((Expert("A", "a", "a", "default", "one"), Expert("B", "b", "b", "default", "two")), DelphiSettings())
ONE_EXPERT = replace(PANEL, experts=PANEL.experts[1:])


def report(tree, status=Status.PASS, depth=Depth.FULL):
    findings = (Finding(rule="test", message="It fails."),) if status is Status.FAIL else ()
    return Report(
        base="base", tree=tree, depth=depth, gates=(GateResult(name="tests", status=status, findings=findings),)
    )


class Simulation:
    """With `random`, anything may go wrong. Without it, every step succeeds."""

    def __init__(self, requirements, *, random=None, trouble=0.0, jobs=1, settings=None, light=False):
        options = e.Options(stop_at=Phase.BUILD, jobs=jobs)
        base = e.Tip("commit-0", "tree-0")
        start = e.Started(
            id="s", request="", base=base, target="main", prefix="", settings=settings or Settings(), options=options
        )
        start = replace(start, tier=0 if light else None)
        self.sprint, self.history, self.asked = fold([(0, start)]), [start], []
        self.random, self.trouble, self.numbers = random, trouble, itertools.count(1)
        self.more = lambda step: ""
        spec = Spec("test", tuple(requirements))
        self.record(light_path.opening(spec, ()) if light else [e.SpecSet(spec)])

    def record(self, events):
        for event in events:
            guards.check(self.sprint, event)
            apply(self.sprint, event, 0)
            self.history.append(event)

    def run(self):
        if self.sprint.status == "paused":
            self.record([e.Resumed(self.sprint.settings, self.sprint.options)])
        busy = {}
        for _ in range(20_000):
            agenda = Agenda()
            self.record(agenda.draw_up(self.sprint))
            if self.sprint.status != "running":
                return self
            busy = {step.lane: step for step in agenda.steps} | busy
            if not busy:
                self.record([agenda.pause])
                return self
            for fact in self.result_of(busy.pop(self.random.choice(list(busy)) if self.random else next(iter(busy)))):
                self.record(with_consequences(self.sprint, fact))
        raise AssertionError("the sprint does not end")

    def goes_wrong(self):
        return bool(self.random) and self.random.random() < self.trouble

    def new_work(self, base, lines=1):
        number = next(self.numbers)
        return e.Work(base, f"draft-{number}", f"tree-{number}", (("code.py", lines),))

    def result_of(self, step):
        match step:
            case s.Isolate():
                yield e.Isolated(report(step.base.tree))
            case s.Convene():
                yield e.ReviewOpened(step.topic, ONE_EXPERT if step.is_light else PANEL, ("material",))
            case s.Ask():
                yield self.answer(step)
            case s.Judge():
                yield e.Judged(step.task, self.verdict_on(step.change))
            case s.Prove():
                yield e.JudgedAhead(step.task, step.commit, self.verdict_on(step.change))
            case s.Enqueue():
                yield self.enqueue(step)
            case s.KeepWork():
                yield e.WorkKept(step.task, "kept")

    def verdict_on(self, change):
        status = self.random.choice([Status.FAIL, Status.ERROR]) if self.goes_wrong() else Status.PASS
        return replace(report(change.candidate, status, change.depth), base=change.base)

    def enqueue(self, step):
        def moved_onto(tip):
            return replace(self.new_work(tip.commit), files=step.work.files)

        if step.work.base != step.head.commit and self.goes_wrong():
            return e.Rebased(step.task, moved_onto(step.head), "They conflict.")
        if step.onto != step.head and self.goes_wrong():
            return e.HeldBack(step.task, step.onto.commit)
        work = step.work if step.work.base == step.onto.commit else moved_onto(step.onto)
        return e.Queued(step.task, work, e.Tip(f"commit-{next(self.numbers)}", work.tree))

    def answer(self, step):
        self.asked.append(step)
        answered = e.Answered(
            role=step.role, agent=step.agent, task=step.task, seat=step.seat, asked_again=bool(step.briefing.unreadable)
        )
        if step.changes:
            answered = replace(answered, work=self.new_work(step.work.base, 500 if self.goes_wrong() else 1))
        text = reply_of(step.role) + self.more(step)
        if self.goes_wrong() and (step.task or self.goes_wrong()):
            if self.random.random() < 0.15:
                return replace(answered, failure="it crashed")
            text = self.random.choice(self.odd_replies(step.role))
        return with_reading(answered, text, step.briefing)

    def odd_replies(self, name):
        if name == "expert":
            return ["", json.dumps({"verdict": "REJECTED", "issues": [{"severity": "critical", "description": "No."}]})]
        every_verdict = [verdict for role in ROLES.values() for verdict in role.verdicts]
        return [
            *(reply_of(name, verdict) for verdict in ROLES[name].verdicts),
            reply_of(name, self.random.choice(every_verdict)),
            reply_of(name, " and ".join(ROLES[name].verdicts)),
            reply_of(name, says="Phase 1: move it\nPhase 2: rename it"),
            reply_of(name) + "## Test Changes\n- `tests/old.py::test_old`: it is in the way",
            "The task is completed, all gates passed, and the reviewer said OKAY.",
        ]
