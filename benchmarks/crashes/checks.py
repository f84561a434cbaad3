"""The promise, checked from outside: by git, by the witnesses' own records, and by the list of processes."""

import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.crashes.stories import BY_HAND
from benchmarks.crashes.world import UNCOMMITTED


class Broken(Exception):
    pass


def require(holds, promise, detail):
    if not holds:
        raise Broken(f"{promise}: {detail}")


class Checks:
    def __init__(self, world):
        self.world, self.story = world, world.story
        self.own, self.state = self._persons_own(), self._state_of_checkout()
        self.proven = set()
        self.doubtful = set()  # process groups that may have been killed between their last word and their exit
        self.forfeited = set()  # calls whose worktree the person deleted

    def after_command(self, is_settled, may_be_shipping):
        """While a fast-forward is cut off, the sprint's own files may be half there. The person's never differ."""
        require(self._persons_own() == self.own, "checkout", "the person's files, index, stash or settings changed")
        if is_settled or not may_be_shipping:
            require((now := self._state_of_checkout()) == self.state, "checkout", f"git status says\n{now}")
        for name, commit in self._refs().items():
            if re.fullmatch(r"main|gatewright/\d+-\d+-\d+-\d+", name) and commit not in self.proven:
                self._history(commit)
        self._calls()

    def at_the_end(self, status):
        world, story, refs = self.world, self.story, self._refs()
        require(status["status"] == story.ending, "ending", f"{status['status']}: {status['message']}")
        for name, wanted in (("main", story.on_main), (status["branch"], story.on_branch)):
            found = sorted(self._subjects(name)) if name in refs else None
            require(found == (wanted if wanted is None else sorted(wanted)), "lost", f"{name} has {found}")
        pushed = world.git("--git-dir", world.remote, "rev-parse", "main")
        if story.on_request:
            require(pushed == world.forge.request.merged_as, "lost", "the remote's main is not the merge")
            found = sorted(self._subjects(head := world.forge.request.ended_at))
            require(found == sorted(story.on_request), "lost", f"the pull request has {found}")
            require(head[:12] in world.forge.request.body, "unproven", "the evidence is of another commit")
        else:
            require(pushed == refs["main"], "lost", "the remote's main is not ours")
        if story.breaks_the_service:
            require(not world.git("diff", "--stat", world.start, "main"), "unproven", "the revert is not whole")
        self._work(status["branch"], refs)
        self._effects()
        self._leftovers()

    def _persons_own(self):
        top = self.world.top
        files = [*UNCOMMITTED, ".git/HEAD", ".git/config", ".git/logs/refs/stash"]
        contents = [(top / name).is_file() and (top / name).read_bytes() for name in files]
        return contents, self.world.git("ls-files", "--stage", "--", *UNCOMMITTED)

    def _state_of_checkout(self):
        return self.world.git("status", "--porcelain", "--ignored")

    def _refs(self):
        rows = self.world.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
        return dict(row.split() for row in rows.splitlines())

    def _subjects(self, tip):
        return [name for _, name in self._commits(tip)]

    def _commits(self, tip):
        rows = self.world.git("log", "--format=%H %s", f"{self.world.start}..{tip}").splitlines()
        return [(commit, " ".join(subject.partition(":")[0].split()[:2])) for commit, subject in map(_split, rows)]

    def _history(self, tip):
        commits = self._commits(tip)
        twice = [name for name, times in Counter(name for _, name in commits).items() if times > 1]
        require(not twice, "twice", f"{twice} landed more than once")
        for commit, name in commits:
            if commit not in self.proven and name not in ("Mine", "Revert sprint", "Elsewhere"):
                rows = self.world.git("grep", "", commit, "--", "*.txt", "*.md").splitlines()
                content = frozenset(line for row in rows if (line := row.partition(":")[2].strip()))
                require(content in self.world.judged, "unproven", f"the gate never saw the files of {name}")
                refused = {line.partition(".")[0] for line in content if "BROKEN" in line} - set(self.story.waived)
                require(not refused, "unproven", f"{name} holds work that the gate refused")
            self.proven.add(commit)

    def _calls(self):
        finished = {}
        for what, call, group, question in self.world.lines("calls"):
            require(what != "started" or question not in finished, "paid twice", f"{question} was asked again")
            if what == "finished" and int(group) not in self.doubtful and call not in self.forfeited:
                finished[question] = call

    def _work(self, branch, refs):
        merged = [each.ended_at for each in self.world.forge.requests.values() if each.ended_at]
        everything = self.world.git("log", "--branches", *merged, "--patch", "--format=")
        steps = defaultdict(set)
        for what, call, _, _ in self.world.lines("calls"):
            steps[call].add(what)
        for call in (call for call, done in steps.items() if done == {"started", "wrote"}):
            require(call in everything or call in self.forfeited, "lost", f"the files of the cut-off call {call}")
        require(not self.story.edits_by_hand or BY_HAND in everything, "lost", "the person's edit")
        for task in self.story.kept:
            require(f"{branch}-{task}" in refs, "lost", f"the unfinished work of {task}")

    def _effects(self):
        deploys = self.world.lines("deploys")
        sure = Counter(commit for _, commit, group in deploys if int(group) not in self.doubtful)
        require(max(sure.values(), default=0) <= 1, "twice", "a deploy that had ended was run again")
        require(len({commit for _, commit, _ in deploys}) == self.story.deploys, "lost", f"the deploys: {deploys}")
        is_live = "REQ-1.txt" in (self.world.home / "live").read_text()
        require(is_live == (self.story.deploys == 1), "unproven", "the wrong version is deployed")
        posts, pushes = self.world.forge.writes, self.world.lines("pushes")
        require(posts == list(self.story.posts), "twice", f"the forge was sent {posts}")
        require(len(pushes) <= self.story.pushes, "twice", f"the pushes {pushes}")

    def _leftovers(self):
        world = self.world
        require(not (left := processes_in(world.home)), "left over", f"the processes {left}")
        require(not (locks := stale_locks(world)), "left over", f"the locks {locks}")
        require(not (entries := list(world.top.glob(".git/worktrees/*"))), "left over", f"the worktrees {entries}")
        require(not (refs := world.git("for-each-ref", "refs/gatewright")), "left over", refs)
        world.git("fsck", "--no-dangling")


def stale_locks(world):
    """Unlike `Path.glob`, a walk bears a git that has outlived the kill and is removing a folder."""
    found = (Path(folder, name) for folder, _, names in os.walk(world.top / ".git") for name in names)
    return [path for path in found if path.suffix == ".lock"]


def processes_in(home):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            found += [process] if process.cwd().startswith(f"{home}/") else []
    return found


def _split(row):
    return row.split(" ", 1)
