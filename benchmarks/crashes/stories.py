"""What the person does in each sprint, going only by what `status` and `log` say, and how it must end."""

import json

BY_HAND = "written by hand"


class Story:
    tasks = 2
    jobs = 1
    attempts = 1
    failing = ()  # tasks, or attempts at them, whose work the gate refuses
    waived = ()
    breaks_the_service = False
    edits_by_hand = False
    ending = "completed"
    on_main = ()  # the subjects of its new commits, up to a colon, in any order
    on_branch = None  # None if the branch must be gone
    kept = ()  # tasks whose unfinished work must be on a branch
    deploys = 0
    pushes = 0
    posts = ()  # what the forge is asked to change
    on_request = ()  # the commits of a pull request that is merged

    def spec(self):
        numbers = range(1, self.tasks + 1)
        return json.dumps({"requirements": [{"id": f"REQ-{n}", "description": f"Do part {n}"} for n in numbers]})

    def start(self):
        return ["run", "--spec", "spec.yaml", "--jobs", str(self.jobs)]

    def ci(self, forge, commit):
        return "passed"

    def answer(self, person, status, states):
        """The next command, for a sprint that waits."""
        raise NotImplementedError


class Merged(Story):
    """From a sentence, with a question, a refused attempt, a rejection and a base that moves."""

    attempts = 2
    failing = ("REQ-2-1",)
    ending = "merged"
    on_main = ("REQ-1", "REQ-2", "FIX-1", "Keep the", "Mine", "Merge main")
    deploys = pushes = 1

    def start(self):
        return ["run", "Do two parts"]

    def answer(self, person, status, states):
        if status["reason"] == "questions":
            return ["resume", "--answer", "Two."]
        if "FIX-1" not in states:
            return ["reject", "One more."]
        if not (person.world.top / "mine.txt").exists():
            if not person.is_settled:
                return ["resume"]
            person.commit("mine.txt", "Mine")
        return ["accept"]


class Reverted(Story):
    """Side by side, edited at UAT, merged, deployed, and taken back when the canary fails."""

    tasks = 4
    jobs = 3
    breaks_the_service = edits_by_hand = True
    ending = "failed"
    on_branch = ("REQ-1", "REQ-2", "REQ-3", "REQ-4", "Edit by", "Keep the")
    on_main = (*on_branch, "Revert sprint")
    deploys = pushes = 2

    def answer(self, person, status, states):
        if not person.has_edited:
            if not person.is_settled:
                return ["resume"]
            person.edit(status["outputs"]["worktree"], {"hand.txt": f"{BY_HAND}\n"})
        return ["accept"]


class Stuck(Story):
    """Every `task` command, and then a pull request that the person takes over."""

    tasks = 5
    jobs = 2
    failing = ("REQ-2", "REQ-3", "REQ-4", "REQ-5")
    waived = ("REQ-5",)
    edits_by_hand = True
    on_branch = ("REQ-1", "REQ-2", "REQ-3", "REQ-5", "Keep the")
    kept = ("REQ-4",)
    pushes = 1
    posts = ("create",)

    def answer(self, person, status, states):
        if status["reason"] == "acceptance":
            return ["accept", "--ship", "pr"]
        if status["reason"] == "pull-request":
            return ["accept", "--ship", "keep"]
        if states["REQ-2"] == "failed":
            (person.world.home / "fails-REQ-2").unlink(missing_ok=True)
            return ["task", "retry", "REQ-2"]
        if states["REQ-3"] == "failed":
            return ["task", "submit", "REQ-3"] if mended(person, "REQ-3") else ["task", "open", "REQ-3"]
        if "Before the rollback" not in person.ask("log"):
            return ["task", "rollback", "REQ-1"]
        if states["REQ-4"] == "failed":
            return ["task", "skip", "REQ-4"]
        return ["task", "waive", "REQ-5", "--reason", "It may say so."]


class Followed(Story):
    """From an issue to a squashed pull request, through a red run, a colleague's commit, a comment and a conflict."""

    tasks = 1
    ending = "merged"
    on_request = ("REQ-1", "Keep the", "FIX-1", "Theirs", "FIX-2", "Elsewhere", "FIX-3")
    pushes = 4
    posts = ("create", *["update"] * 4)

    def start(self):
        return ["run", "--issue", "1"]

    def ci(self, forge, commit):
        return "passed" if forge.holds(commit, "FIX-1.txt") else "failed"

    def answer(self, person, status, states):
        if status["reason"] == "questions":
            return ["resume", "--answer", "One."]
        if status["reason"] == "acceptance":
            return ["accept", "--ship", "pr"]
        forge = person.world.forge
        if status["reason"] != "pull-request" or forge.request.state != "open":
            return ["resume"]
        if not forge.request.comments:
            person.world.push_as_colleague(forge.request.branch, "theirs.txt", "Theirs")
            forge.comment(forge.request, "writer", "One more thing.")
        elif "FIX-2" in states and not forge.holds("main", "FIX-2.txt"):
            person.world.push_as_colleague("main", "FIX-2.txt", "Elsewhere")
        elif "FIX-3" in states:
            forge.merge(squash=True)
        return ["resume"]


class Aborted(Story):
    failing = ("REQ-2",)
    edits_by_hand = True
    ending = "failed"
    on_branch = ("REQ-1",)
    kept = ("REQ-2",)

    def answer(self, person, status, states):
        return ["abort"] if mended(person, "REQ-2") else ["task", "open", "REQ-2"]


class Discarded(Story):
    tasks = 1

    def answer(self, person, status, states):
        return ["accept", "--ship", "discard"]


def mended(person, task):
    if not person.has_edited and person.is_settled and person.last[:2] == ["task", "open"]:
        folder = next(line for line in person.output.splitlines() if line.startswith("/"))
        person.edit(folder, {f"{task}.txt": f"{BY_HAND}\n"})
    return person.has_edited


STORIES = (Merged(), Reverted(), Stuck(), Followed(), Aborted(), Discarded())
