"""Kills Gatewright, goes on as a person would, and checks the promise: `python -m benchmarks.crashes`.

First every story is told, again and again, with a kill at each boundary that has had none, until a telling meets no
new one. Then kills come at random until there have been enough.
"""

import argparse
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, repeat
from pathlib import Path

from benchmarks.crashes import aims
from benchmarks.crashes.checks import Broken
from benchmarks.crashes.person import PHASES, live
from benchmarks.crashes.stories import STORIES


class Campaign:
    def __init__(self, stories, seed, power_cuts):
        self.stories, self.seed, self.power_cuts, self.numbers = stories, seed, power_cuts, count()
        self.kills, self.boundaries, self.problems, self.sprints = [], set(), [], 0

    def tell(self, story, take_aim):
        dice, kills = random.Random(f"{self.seed} {next(self.numbers)}"), []
        home = Path(tempfile.mkdtemp(prefix="crashes-")).resolve()

        def on_kill(kill):
            kills.append(kill)
            self.kills.append(kill)
            self.boundaries.update(filter(None, [kill["boundary"]]))

        try:
            live(story, home, dice, lambda: take_aim(dice), on_kill, power_cuts=self.power_cuts)
            shutil.rmtree(home)
        except Broken as problem:
            self.problems.append(problem)
            print(f"BROKEN, see {home}/diary\n{problem}\n", file=sys.stderr)
        self.sprints += 1
        print(f"{type(story).__name__}: {len(kills)} kills, {len(self.kills)} in all", file=sys.stderr)
        return kills

    def walk(self, story, matching):
        while self.tell(story, lambda dice: aims.at_a_new_boundary(dice, self.boundaries.copy(), matching)):
            pass

    def scatter(self, wanted):
        while len(self.kills) < wanted:
            story = self.stories[self.sprints % len(self.stories)]
            self.tell(story, lambda dice: aims.at_random(dice) if len(self.kills) < wanted else None)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000, help="at least this many")
    parser.add_argument("--random-kills", type=int, default=200, help="of which at least this many at random")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--processes", type=int, default=3)
    parser.add_argument("--random-only", action="store_true")
    parser.add_argument("--matching", default="", metavar="PATTERN", help="walk only the boundaries so named")
    parser.add_argument("--story", choices=[type(story).__name__ for story in STORIES], help="tell only this one")
    parser.add_argument("--power-cuts", action="store_true", help="also lose what was not synced; needs root")
    parser.add_argument("--list", action="store_true", help="name each boundary")
    given, started = parser.parse_args(), time.monotonic()
    stories = [story for story in STORIES if given.story in (None, type(story).__name__)]
    campaign = Campaign(stories, given.seed, given.power_cuts)
    with ThreadPoolExecutor(given.processes) as threads:
        list(threads.map(campaign.walk, () if given.random_only else stories, repeat(given.matching)))
        walked = len(campaign.kills)
        list(threads.map(campaign.scatter, [max(given.kills, walked + given.random_kills)] * given.processes))
    kills = campaign.kills
    phases, commands = (Counter(kill[key] for kill in kills) for key in ("phase", "command"))
    print(*sorted(campaign.boundaries) if given.list else (), sep="\n")
    print(f"{len(kills)} kills in {campaign.sprints} sprints, in {time.monotonic() - started:.0f} s")
    print(f"{walked} in turn and {len(kills) - walked} at random, at {len(campaign.boundaries)} different boundaries")
    print("By phase:", ", ".join(f"{name} {phases[name]}" for name in PHASES))
    print("By command:", ", ".join(f"{name} {times}" for name, times in commands.most_common()))
    print(f"{sum(bool(kill['locks']) for kill in kills)} left a lock of git's")
    print(f"Sprints that broke the promise: {len(campaign.problems)}")
    return bool(campaign.problems)


if __name__ == "__main__":
    sys.exit(main())
