"""The sets of features that a package is tested with. One is not enough, as a feature can also take code away."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gatewright.languages.rust import manifests
from gatewright.languages.rust.habits import TESTING, Habits
from gatewright.languages.shared.tables import table
from gatewright.workspace.trees import Tree

_MOST_SETS = 4  # each costs a build in every experiment
_TARGETS = frozenset({"lib", "bin", "test", "example", "bench"})
_EVERYTHING = _TARGETS | {"doc"}
_CHOOSES = {
    "--lib": {"lib"},
    "--bins": {"bin"},
    "--doc": {"doc"},
    "--tests": {"lib", "bin", "test"},
    "--all-targets": _TARGETS,
}
_ONLY_SOME = re.compile(r"--(test|bin|example|bench|no-run|skip|manifest-path)(?![\w-])")
# A negation, or a condition with an `else`.
_TAKES_AWAY = re.compile(r"(?:\bnot\(|\bcfg!\(|\bif\s+#\[cfg\()((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)")
_FEATURE = re.compile(r'feature\s*=\s*"([^"]+)"')


class Features(NamedTuple):
    named: tuple[str, ...] = ()
    with_default: bool = True
    kinds: frozenset[str] = _EVERYTHING  # of target; "doc" stands for the documentation's examples

    def __str__(self) -> str:
        return " ".join(self.options) or "the default features"

    @property
    def options(self) -> list[str]:
        named = [f"--features={','.join(self.named)}"] * bool(self.named)
        return [*["--no-default-features"] * (not self.with_default), *named]

    def turned_on(self, manifest: manifests.Tables) -> set[str]:
        return manifests.turned_on(manifest, [*["default"] * self.with_default, *self.named]) - {"default"}


def tested(before: Habits, now: Habits) -> list[Features]:
    """First the most that the base's commands turn on. Then each other set that compiles code which these do not."""
    manifest, negated = manifests.manifest_in(now.tree), _negated(before.tree) | _negated(now.tree)

    def holds(one: Features, other: Features) -> bool:
        ours, theirs = one.turned_on(manifest), other.turned_on(manifest)
        return ours >= theirs and negated.isdisjoint(ours - theirs) and one.kinds >= other.kinds

    called = [*_called(before, before), *_called(before, now), *_called(now, now)]
    known = set(before.stable_features).union(*(each.turned_on(manifest) for each in called))
    new = (name for name in now.stable_features if name not in known)
    chosen = [Features(tuple(before.tested_features))]
    for each in (Features(), *(Features((name,)) for name in new), *called):
        if not any(holds(one, each) for one in chosen):
            chosen = [chosen[0], *(one for one in chosen[1:] if not holds(each, one)), each]
    return chosen[:_MOST_SETS]


def _called(calling: Habits, offering: Habits) -> Iterator[Features]:
    """The fullest first. An old `--all-features` also turns on a new one."""
    own = (arguments for arguments in calling.calls(*TESTING) if _is_for(offering.tree, arguments))
    found = (
        Features(tuple(offering.features_of(each)), "--no-default-features" not in each, _kinds(each)) for each in own
    )
    yield from sorted(found, key=lambda each: -len(each.named))


def _is_for(tree: Tree, arguments: Sequence[str]) -> bool:
    """Whether a call tests all of this package. With none named, it tests the one at the top."""
    text, package = " ".join(arguments), table(manifests.manifest_in(tree), "package").get("name")
    named, excluded = (re.findall(rf" (?:{option})[ =](\S+)", text) for option in ("-p|--package", "--exclude"))
    at_the_top = table(manifests.manifest_in(tree.whole), "package").get("name", package)
    default = package if {"--workspace", "--all"}.intersection(arguments) else at_the_top
    return package in (named or [default]) and package not in excluded and not _ONLY_SOME.search(text)


def _kinds(arguments: Sequence[str]) -> frozenset[str]:
    chosen = frozenset(kind for word in arguments for kind in _CHOOSES.get(word, ()))
    return chosen or (_EVERYTHING if "test" in arguments else _TARGETS)


def _negated(tree: Tree) -> set[str]:
    """`#![cfg_attr(not(feature = "std"), no_std)]` counts, too."""
    texts = tree.read_many(path for path in tree.paths if path.endswith(".rs")).values()
    conditions = (
        each for text in texts if b"feature" in text for each in _TAKES_AWAY.findall(text.decode(errors="replace"))
    )
    return {name for condition in conditions for name in _FEATURE.findall(condition)}
