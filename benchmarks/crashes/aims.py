"""Where the next kill goes."""

from benchmarks.crashes.launcher import Aim

# Nothing, part of a ref, and enough for a small file but not for an index.
_TORN_SIZES = (0, 3, 20, 100)


def at_a_new_boundary(dice, spared, matching):
    return Aim(frozenset(spared), matching, whole_family=dice.random() < 0.5, torn_at=dice.choice(_TORN_SIZES))


def at_random(dice, within=120):
    """Counted in boundaries, so that a busy machine spreads them alike. Half come up to 10 ms later."""
    delay = dice.choice((0, dice.uniform(0, 0.01)))
    return Aim(None, "", dice.randint(1, within), delay, dice.random() < 0.5, dice.choice(_TORN_SIZES))
