"""How an agent runs a package's tests, checkers and build in its worktree.

Always by npm, which runs a script whichever manager installed the packages, and never installs first.
"""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence

from gatewright.languages.javascript import manifest
from gatewright.languages.javascript.checkers import tsconfig
from gatewright.languages.javascript.layout import Layout
from gatewright.languages.javascript.script import Launch, reached, steps
from gatewright.languages.protocol import Analyser, OwnCommand
from gatewright.languages.shared.shell import COMPUTED
from gatewright.workspace.trees import Tree

_SCRIPTS = {
    "lint": ("lint:check", "check:lint", "lint"),
    "types": ("typecheck", "type-check", "check-types", "check:types", "test:types", "lint:types", "types", "tsc"),
}
_ALONE = {"eslint": "eslint .", "biome": "biome lint", "oxlint": "oxlint"}
# It would never end, change files, or start a package manager that may not be there.
_UNFIT = re.compile(r"--(watch(All)?|fix|write|apply)\b(?!=false)|\bvitest (watch|dev)\b|\b(pnpm|yarn|bun)\b")


def commands(layout: Layout, types: Sequence[Analyser], linters: Sequence[Analyser]) -> Iterator[OwnCommand]:
    tree = layout.tree
    for folder in dict.fromkeys(launch.folder for launch in layout.launches):
        own = manifest.scripts(manifest.read(tree, folder))
        launches, scripts = [each for each in layout.launches if each.folder == folder], reached(own)
        if scripts and layout.is_scripted(folder) and not any(map(_UNFIT.search, scripts)):
            yield OwnCommand("tests", "CI=true npm test", folder)
            launches = [each for each in launches if each not in steps(own, folder)]
        yield from (OwnCommand("tests", _started(each), folder) for each in launches)
    scripts_by_name = manifest.scripts(manifest.read(tree))
    fit = [name for name, text in scripts_by_name.items() if not _UNFIT.search(text)]
    lint, typed = ([f"npm run {name}" for name in _SCRIPTS[purpose] if name in fit][:1] for purpose in _SCRIPTS)
    yield from (OwnCommand("lint", each) for each in lint or [_ALONE[linter.name] for linter in linters])
    yield from (OwnCommand("types", each) for each in typed)
    yield from _type_checks(tree) if types and not typed else ()
    built = [folder for folder in manifest.packages(tree) if "build" in manifest.scripts(manifest.read(tree, folder))]
    yield from (OwnCommand("build", "npm run build", folder) for folder in ([""] if "" in built else built))


def _started(launch: Launch) -> str:
    if launch.runner == "node:test":
        start = [launch.program, "--test"]
    elif launch.program == "react-scripts":
        start = [launch.program, "test"]
    else:
        start = [launch.runner, *{"vitest": ["run"], "playwright": ["test"]}.get(launch.runner, [])]
    arguments = (word for word in launch.arguments if word not in (COMPUTED, *start) and not _UNFIT.match(word))
    variables = (f"{name}={shlex.quote(value)}" for name, value in {**launch.env, "CI": "true"}.items())
    return " ".join([*variables, shlex.join([*start, *arguments])])


def _type_checks(tree: Tree) -> Iterator[OwnCommand]:
    for config in tsconfig.entries(tree):
        folder, name = posixpath.split(config)
        program = tsconfig.checker_of(tree, config)
        mode = ["--build"] if tsconfig.references(tree, config) else ["--noEmit", "-p"]
        words = ["--tsconfig"] if program == "svelte-check" else mode
        yield OwnCommand("types", shlex.join([program, *words, name]), folder)
