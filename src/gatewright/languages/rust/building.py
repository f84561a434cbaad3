"""`cargo test` compiles a program only as its tests see it, and only with some sets of features."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from gatewright.languages import syntax
from gatewright.languages.protocol import Build
from gatewright.languages.rust import manifests
from gatewright.languages.rust.cargo import Cargo
from gatewright.languages.rust.features import Features
from gatewright.languages.rust.habits import Habits
from gatewright.languages.rust.items import marks_around
from gatewright.repo.process import Outcome
from gatewright.workspace.project import Checkout
from gatewright.workspace.trees import Tree

_NEEDS_A_FEATURE = re.compile(r'cfg\((?:all\((?:[^()]|\([^()]*\))*?)?feature\s*=\s*"([^"]+)"')
_NEEDS_IT_OFF = re.compile(r'cfg\((?:all\([^\]]*?)?not\((?:any\()?feature\s*=\s*"([^"]+)"')


def builds(tree: Tree, habits: Habits) -> Iterator[Build]:
    def build(variant: str, *words: str, features: Sequence[str] = ()) -> Build:
        name = " ".join(["cargo", *words, *["with every feature"] * bool(features)])
        return Build(manifests.MANIFEST, name, partial(_run, words, features), variant=variant)

    manifest = manifests.manifest_in(tree)
    is_locked = manifests.lock_of(tree) in tree.whole and habits.mentions(r"cargo .*--(locked|frozen)")
    yield build("", "build", *["--locked"] * is_locked)
    if set(habits.stable_features) - manifests.turned_on(manifest, ["default", *habits.tested_features]):
        yield build("all", "check", features=habits.stable_features)
    if "default" in manifests.features(manifest) and habits.mentions("--no-default-features"):
        yield build("none", "check", "--no-default-features")


def left_out(base: Tree, tree: Tree, tested: Sequence[Features], conditions: Mapping[str, str]) -> list[str]:
    """A caveat for each feature that a changed function needs on, or off, and that is never so in the tests."""
    sets, caveats = [each.turned_on(manifests.manifest_in(tree)) for each in tested], dict[str, str]()
    changed = (path for path in conditions if tree.entries[path] != base.entries.get(path))
    for source in syntax.sources_in(tree, changed):
        path, old = source.path, base.text(source.path)
        for function in (each for each in source.functions() if each.node.text() not in old):
            marks = conditions[path] + marks_around(function.node)
            for name in set(_NEEDS_A_FEATURE.findall(marks)).difference(*sets, ["default"]):
                caveats[name] = f"The tests are built without the feature `{name}`, which changed code in {path} needs."
            for name in set(_NEEDS_IT_OFF.findall(marks)).intersection(*sets):
                caveats[name] = (
                    f"The tests are built with the feature `{name}`, which leaves out changed code in {path}."
                )
    return sorted(caveats.values())


def _run(words: Sequence[str], features: Sequence[str], checkout: Checkout, timeout: float) -> Outcome:
    cargo = Cargo(checkout, Features(tuple(features)), timeout)
    cargo.fetch()
    if "--locked" in words:  # fetching has brought it up to date
        cargo.lock.unlink(missing_ok=True)
        cargo.lock.write_bytes(checkout.tree.whole.read(manifests.lock_of(checkout.tree)) or b"")
    return cargo.run(*words, "--quiet")
