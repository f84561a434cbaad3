"""The build that `npm install` runs for a package, where its tests import the output."""

import posixpath
import re
from collections.abc import Iterable

from gatewright.languages.javascript import manifest
from gatewright.languages.javascript.script import Command, builds_on_install
from gatewright.workspace.trees import Tree


def builds(tree: Tree, test_files: Iterable[str]) -> list[Command]:
    own = manifest.read(tree)
    missing = manifest.missing_entries(tree, "")
    if not missing or not (found := builds_on_install(manifest.scripts(own), "")):
        return []
    folders = "|".join(re.escape(posixpath.normpath(each).partition("/")[0]) for each in missing)
    ways = [rf"{re.escape(str(own.get('name')))}['\"/]", rf"(\.\.?/)+({folders})['\"/]"]
    ways += [r"(\.\.?/)*\.\.?/?['\"]"] * (own.get("main") in missing)
    imports = re.compile(rf"(from|import|require)[ (]+['\"]({'|'.join(ways)})")
    return found if any(imports.search(tree.text(path)) for path in test_files) else []
