"""Simulated sprints from the request to the end, which stop for every reason, and a person who answers them."""

import random
from contextlib import suppress

from msgspec.structs import replace

from gatewright.domain.errors import UsageError
from gatewright.domain.rules import fixes, person
from gatewright.domain.rules.agenda import with_the_host
from gatewright.domain.rules.answers import WHOLE_BRANCH, Answer, open_answers
from gatewright.domain.rules.decide import with_consequences
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.settings.schema import RoleSettings, Settings
from gatewright.domain.spec import Requirement, Spec
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint import light_path
from gatewright.domain.sprint import steps as s
from gatewright.domain.sprint.fold import fold
from gatewright.domain.sprint.forge import Check, Comment
from gatewright.domain.sprint.holdups import needing_an_answer
from gatewright.domain.sprint.open_concerns import to_fix
from gatewright.domain.sprint.phases import Pause, Phase
from gatewright.domain.sprint.usage import Usage
from gatewright.engine.steps.reading_reply import with_reading
from support.scripted_agent import reply_of
from support.simulation import Simulation
from support.sprints import plan, req

# The engine pauses for these by itself, between any two steps.
FROM_OUTSIDE = (Pause.REQUESTED, Pause.INTERRUPTED, Pause.UNAVAILABLE, Pause.ERROR)


def at_a_limit(step, until):
    return e.Answered(role=step.role, agent=step.agent, task=step.task, outage="Usage limit reached.", until=until)


class Journey(Simulation):
    def __init__(self, seed):
        rng = random.Random(seed)
        self.planned = [
            req(number, *(other for other in range(number) if rng.random() < 0.5), tier=rng.choice([0, 0, 1]))
            for number in range(rng.randint(1, 4))
        ]
        roles = {name: RoleSettings(attempts=1) for name in ("coder", "planner", "brainstormer")}
        settings = Settings(roles=roles, agents={"default": AgentSettings(host=rng.random() < 0.1)})
        super().__init__([], random=rng, trouble=rng.choice([0.1, 0.25, 0.4]), settings=settings)
        self.more = lambda step: "- A negative amount grows.\n" * ((step.role, step.task) == ("coder", "REQ-1"))
        options = e.Options(
            stop_at=rng.choice([None, None, Phase.PLAN, Phase.BUILD]),
            jobs=rng.randint(1, 2),
            budget=f"{rng.choice([6, 20, 10**6])} tokens",
            confirm=rng.random() < 0.3,
        )
        target = rng.choice(["main", "main", "main", None])
        way = rng.choice(["request", "prose", "spec", "spec", "light"])
        tier = 0 if way == "light" else None
        start = replace(self.history[0], request="Do it", options=options, target=target, tier=tier)
        start = replace(start, must_confirm=way == "prose")
        self.sprint, self.history = fold([(0, start)]), [start]
        if way in ("spec", "light"):
            self.record(light_path.opening(self.spec(), ()) if way == "light" else [e.SpecSet(self.spec())])

    def spec(self):
        wording = f"Do it in way {next(self.numbers)}"
        return Spec(
            "test",
            tuple(
                Requirement(each["id"], wording, depends_on=tuple(each["depends_on"]), tier=each["tier"])
                for each in self.planned
            ),
        )

    def result_of(self, step):
        if self.goes_wrong() and self.random.random() < 0.1:
            yield e.Paused(self.random.choice(FROM_OUTSIDE), "Something came between.")
            return
        match step:
            case s.Ask() if self.goes_wrong() and self.random.random() < 0.05:
                yield at_a_limit(step, until=self.sprint.settings.sprint.limit_wait + 1)
            case s.Offer(ask=ask):
                yield e.Offered(step=step.name, key=ask.key, role=ask.role, task=ask.task, folder=step.name, prompt="")
            case s.Ship() if self.goes_wrong():
                yield e.BaseClashed("moved", self.new_work("moved"), "They conflict.")
            case s.Ship(how="pr"):
                yield e.PullRequestPushed(1, "url", "origin", "origin", "branch", step.head.commit)
            case s.Look():
                yield self.news()
            case s.Ship():
                yield e.Shipped(step.how)
            case s.CleanUp():
                yield e.CleanedUp()
            case _:
                yield from super().result_of(step)

    def news(self):
        """With no trouble, the pull request is merged."""
        head, number = self.sprint.pull_request.pushed.commit, str(next(self.numbers))
        if not self.trouble:
            return e.PullRequestSeen("merged", head)
        checks = (Check("CI", "failed" if self.goes_wrong() else "passed", "url", "path"),)
        comments = (Comment(number, "someone", "Not so."),) if self.goes_wrong() else ()
        return e.PullRequestSeen("open", head, checks=checks, comments=comments)

    def answer(self, step):
        if step.role not in ("brainstormer", "planner"):
            return replace(super().answer(step), usage=Usage(1))
        answered = e.Answered(role=step.role, agent=step.agent)
        if self.goes_wrong():
            return replace(answered, failure="it crashed")
        asks = "QUESTIONS" if self.goes_wrong() else None
        text = plan(*self.planned)["reply"] if step.role == "planner" else reply_of(step.role, asks)
        return with_reading(answered, text, step.briefing)

    def offered(self):
        """Each open answer with its task, in the order in which the person meets them."""
        sprint = self.sprint
        first = {task.id: task for task in needing_an_answer(sprint)}
        subjects = (*first.values(), None, *(task for task in sprint.tasks.values() if task.id not in first))
        return [(answer, task and task.id) for task in subjects for answer in open_answers(sprint, task)]

    def give(self, answer, name):
        """As its command does. One for a task leaves the sprint paused."""
        sprint = self.sprint
        task, options = sprint.tasks.get(name), replace(sprint.options, stop_at=None)
        self.record(self._events(answer, task))
        if name or answer is Answer.WAIVE:
            self.record([e.Paused(Pause.REQUESTED, "Your answer is recorded.")])
        elif not sprint.is_over:
            changed = {Answer.CONFIRM: {"confirm": False}, Answer.BUDGET: {"budget": "1M tokens"}}.get(answer, {})
            self.record([e.Resumed(sprint.settings, replace(options, **changed))])
            self.run()

    def change_of_mind(self):
        """What the person may do unasked, once work has landed: another spec, a rollback, or edits of their own."""
        sprint = self.sprint
        landed = self.random.choice(sprint.completed()).id
        choice = self.random.choice([(Answer.RESPEC, None), (Answer.ROLLBACK, landed), None])
        if choice:
            with suppress(UsageError):
                self.give(*choice)
        elif sprint.phase > Phase.BUILD and not sprint.shipped:
            self.record(person.take_edits(sprint, self.new_work(sprint.head.commit), None))
            self.give(Answer.RESUME, None)

    def _events(self, answer, task):
        sprint = self.sprint
        return {
            Answer.RESUME: list,
            Answer.CONFIRM: lambda: [e.PlanConfirmed(sprint.digest)],
            Answer.BUDGET: list,
            Answer.NEXT: self._submitted,
            Answer.REPLY: lambda: person.reply(sprint, "In cents."),
            Answer.RESPEC: lambda: person.change_spec(sprint, self.spec()),
            Answer.ACCEPT: self._accepted,
            Answer.REJECT: lambda: person.reject(sprint, "Not so."),
            Answer.FIX: lambda: fixes.from_concerns(sprint, to_fix(sprint)[:1]),
            Answer.ABORT: lambda: [e.Ended("failed", "Aborted by you.")],
            Answer.RETRY: lambda: person.retry(sprint, task, "", None),
            Answer.SKIP: lambda: person.skip(sprint, task, anyway=False),
            Answer.RELEASE: lambda: person.skip(sprint, task, anyway=True),
            Answer.DROP: lambda: person.skip_with_dependents(sprint, task),
            Answer.WAIVE: lambda: person.waive(sprint, task.id if task else WHOLE_BRANCH, (), "Fine.", every=True),
            Answer.OPEN: lambda: person.submit(sprint, task, self.new_work(sprint.head.commit)),
            Answer.ROLLBACK: lambda: person.rollback(sprint, task),
        }[answer]()

    def _accepted(self):
        how = self.random.choice(["pr", None]) if self.trouble and self.sprint.start.target else None
        person.check_may_accept(self.sprint, how)
        return person.accept(self.sprint, how)

    def _submitted(self):
        ask, offered = with_the_host(self.sprint)[0]
        return with_consequences(self.sprint, replace(self.answer(ask), step=offered.step))


def waiting_states(seed):
    """One journey, each time that it waits. The person gives any open answer but Abort."""
    journey = Journey(seed).run()
    for _ in range(journey.random.randint(1, 14)):
        if journey.sprint.is_over:
            return
        yield journey
        if journey.sprint.completed() and journey.random.random() < 0.2:
            journey.change_of_mind()
        else:
            journey.give(*journey.random.choice([each for each in journey.offered() if each[0] is not Answer.ABORT]))
