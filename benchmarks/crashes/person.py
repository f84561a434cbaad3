"""Takes one story to its end, through whatever kills come."""

import json
import shutil
import time
from contextlib import nullcontext, suppress

import psutil

from benchmarks.crashes import disks
from benchmarks.crashes import world as worlds
from benchmarks.crashes.checks import Broken, Checks, processes_in, require, stale_locks
from benchmarks.crashes.launcher import launch

PHASES = ("ISOLATE", "THINK", "PLAN", "BUILD", "REVIEW", "UAT", "FEEDBACK", "SHIP", "LAND", "CLEANUP")
_MISHAP_SHARE = 0.03
_MOST_COMMANDS_WITHOUT_A_KILL = 30


class Person:
    def __init__(self, world, dice, sabotage="", disk=None):
        self.disk = disk  # if there is one, each kill is a power cut
        self.world, self.dice, self.sabotage, self.checks = world, dice, sabotage, Checks(world)
        self.last, self.output, self.diary, self.kills = [], "", [], []
        self.is_settled, self.has_edited = True, False  # settled: the last command ended by itself
        self.recorded_calls, self.has_unsaved_work = 0, True

    def see_it_through(self, take_aim, on_kill):
        calm = 0
        while command := self._next(status := json.loads(self.ask("status", "--json"))):
            calm += 1
            require(calm <= _MOST_COMMANDS_WITHOUT_A_KILL, "ending", "the sprint does not get on")
            if kill := self._run(command, status, take_aim()):
                calm = 0
                self.kills.append(kill)
                on_kill(kill)
                self._meanwhile()
        self.checks.at_the_end(status)

    def ask(self, *args):
        ending = launch(args, self.world.top, self.world.env, self.world.home)
        require(ending.code == 0, "error", f"`{args[0]}` exits with {ending.code}:\n{ending.output}")
        return ending.output

    def commit(self, name, subject):
        worlds.write(self.world.top, {name: "mine\n"})
        self.world.git("add", name)
        self.world.git("commit", "-qm", subject, "--only", name)
        self.has_unsaved_work = True

    def edit(self, folder, files):
        worlds.write(folder, files)
        self.has_edited = self.has_unsaved_work = True

    def _next(self, status):
        if status["id"] is None:
            return self.world.story.start()
        if status["status"] != "paused":
            return None if self.is_settled else ["resume"]
        if status["reason"] in ("interrupted", "requested") or (not self.is_settled and self.dice.random() < 0.3):
            return ["resume"]
        command = self.world.story.answer(self, status, {task["id"]: task["state"] for task in status["tasks"]})
        if command != ["resume"]:  # the person's answer may rightly lead to the same question again
            worlds.write(self.world.home, {"turn": f"{len(self.diary)}\n"})
        return command

    def _run(self, command, status, aim):
        world, phase = self.world, PHASES[(-1 if status["id"] is None else status["phase"]) + 1]
        self.checks.doubtful |= {group for group in self._groups_at_work() if _is_alive(group)}
        if self.disk and self.has_unsaved_work:
            self.disk.sync()
        self.has_unsaved_work = False
        ending = launch(command, world.top, world.env, world.home, phase, aim, self.sabotage)
        self.last, self.output, self.is_settled = command, ending.output, ending.kill is None
        self.diary.append(f"$ gatewright {' '.join(command)}\n{ending.output}[{ending.kill or ending.code}]")
        if ending.kill:
            self.checks.doubtful.update(ending.kill["groups"])
            phase = ending.kill["phase"]
            if self.disk:
                self._lose_power()
        else:
            is_fine = ending.code in (0, 1, 3) or (ending.code == 2 and " is over (" in ending.output)
            require(is_fine and "Traceback" not in ending.output, "error", f"exit {ending.code}:\n{ending.output}")
            self.recorded_calls = len(world.lines("calls"))
        self.checks.after_command(self.is_settled, may_be_shipping=phase in ("SHIP", "LAND"))
        return ending.kill and {**ending.kill, "command": command[0], "locks": len(stale_locks(world))}

    def _lose_power(self):
        """Calls and deploys that the log does not hold yet may be made again."""
        end_processes_in(self.world.home)
        self.checks.forfeited |= {line[1] for line in self.world.lines("calls")[self.recorded_calls :]}
        self.checks.doubtful |= {int(line[2]) for line in self.world.lines("deploys")}
        self.disk.cut_the_power()

    def _groups_at_work(self):
        return {int(line[2]) for line in self.world.lines("calls")[self.recorded_calls :]}

    def _meanwhile(self):
        """Sometimes the person comes back at once, sometimes later, and sometimes after tidying up."""
        world, has_mishap = self.world, self.dice.random() < _MISHAP_SHARE and not self.disk
        if has_mishap or self.dice.random() < 0.5 or self.kills[-1]["groups"] or self.disk:
            self._await_orphans()
            for lock in world.remote.glob("**/*.lock"):  # a real remote's git does not die with this machine
                lock.unlink()
        if has_mishap and not stale_locks(world) and not processes_in(world.home):
            self.diary.append("(the branch and the cache folder are deleted, and git prunes)")
            now = json.loads(self.ask("status", "--json"))
            if now["status"] == "paused" and now["phase"] < PHASES.index("CLEANUP") - 1:  # later, it is the person's
                with suppress(AssertionError):  # git may stumble over a half-made worktree
                    world.git("branch", "-D", now["branch"])
            if not world.story.edits_by_hand:
                self.checks.forfeited |= {line[1] for line in world.lines("calls")[self.recorded_calls :]}
                shutil.rmtree(world.cache, ignore_errors=True)
            with suppress(AssertionError):
                world.git("-c", "gc.reflogExpire=never", "gc", "-q", "--prune=now")

    def _await_orphans(self):
        deadline = time.monotonic() + 10
        while time.monotonic() < deadline and any(map(_will_end, processes_in(self.world.home))):
            time.sleep(0.01)


def _will_end(process):
    with suppress(psutil.Error):
        return not any(each.name() == "sleep" for each in (process, *process.children(recursive=True)))
    return False


def _is_alive(pid):
    with suppress(psutil.Error):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def end_processes_in(home):
    while found := processes_in(home):
        for process in found:
            with suppress(psutil.Error):
                process.kill()


def live(story, home, dice, take_aim, on_kill=lambda kill: None, sabotage="", power_cuts=False):
    """Returns the kills. What went wrong comes with the last that the person saw."""
    with disks.mounted(home / "disk") if power_cuts else nullcontext() as disk, worlds.opened(home, story) as world:
        person = Person(world, dice, sabotage, disk)
        try:
            person.see_it_through(take_aim, on_kill)
        except (Broken, AssertionError) as problem:
            (home / "diary").write_text("\n".join(person.diary))
            raise Broken("\n".join([str(problem), "", *person.diary[-4:]])) from None
        finally:
            end_processes_in(home)
    return person.kills
