"""Which of a project's tests are Playwright's, and how they are started."""

import posixpath
import re
from collections.abc import Collection, Iterator

from gatewright.languages.javascript import manifest
from gatewright.languages.javascript.imports import CODE, imported
from gatewright.languages.javascript.script import Launch, Step, steps
from gatewright.workspace.trees import Tree

_SETTINGS = re.compile(r"(^|/)playwright\.config\.[cm]?[jt]s$")
_ITS_OWN = re.compile(r"""['"]@?playwright/test['"]""")
_OF_ANOTHER = re.compile(r"""['"](vitest|@jest/globals|node:test|mocha|ava)['"]""")
_COMMENT = re.compile(r"(?ms)^\s*(//[^\n]*|/\*.*?\*/)")
_FOR_A_PERSON = re.compile(r"--(ui|debug|headed|update-snapshots|list)\b|-u$")
_PORT = re.compile(r"(?i)\b(?:port|(?:base_?)?url)\b[^\n,;]*?\b(\d{4,5})\b")


def test_files(tree: Tree, tests: Collection[str]) -> frozenset[str]:
    """Those that import it, also by way of a file of fixtures."""
    if not manifest.depends_on(tree.around, "@playwright/test") and not any(map(_SETTINGS.search, tree.paths)):
        return frozenset()
    direct = {
        path for path in tree.files_with("playwright/test") if CODE.search(path) and _ITS_OWN.search(tree.text(path))
    }
    fixtures = direct.difference(tests)
    plain = (path for path in tests if not _OF_ANOTHER.search(tree.text(path)))
    return frozenset(path for path in plain if path in direct or imported(tree, [path], fixtures))


def steps_beside(tree: Tree, folder: str) -> Iterator[Step]:
    """For a package whose `test` script leaves them out. Tests that need a server from elsewhere are not started."""
    settings = _settings_in(tree, folder)
    text = _without_comments(tree, settings)
    if "baseURL" in text and "webServer" not in text:
        return
    scripts = manifest.scripts(manifest.read(tree, folder))
    for name in sorted(scripts, key=len):
        found = steps(scripts, folder, name)
        launches = [step for step in found if isinstance(step, Launch)]
        is_plain = all(
            each.runner == "playwright" and not any(map(_FOR_A_PERSON.match, each.arguments)) and not _aims(each)
            for each in launches
        )
        if launches and is_plain:
            yield from found
            return
    chosen = ("--config", posixpath.relpath(settings[0], folder or ".")) if settings else ()
    yield Launch("playwright", folder, chosen)


def _aims(launch: Launch) -> bool:
    """At another site, maybe, as a script for staging does."""
    return bool(launch.env.keys() - {"CI", "NODE_ENV", "NODE_OPTIONS", "TZ"}) or any(
        re.search(r"playwright[.-]\w+\.config", word) for word in launch.arguments
    )


def ports_of(tree: Tree, launch: Launch) -> list[int]:
    """Where its settings say that the application listens."""
    named = [posixpath.normpath(posixpath.join(launch.folder, word.rpartition("=")[2])) for word in launch.arguments]
    settings = [path for path in named if ".config." in path] or _settings_in(tree, launch.folder)
    return [port for port in map(int, _PORT.findall(_without_comments(tree, settings))) if port < 2**16]


def _settings_in(tree: Tree, folder: str) -> list[str]:
    """The outermost."""
    inside = (path for path in tree.paths if _SETTINGS.search(path) and path.startswith(f"{folder}/".lstrip("/")))
    return sorted(inside, key=len)[:1]


def _without_comments(tree: Tree, paths: list[str]) -> str:
    return "\n".join(_COMMENT.sub("", tree.text(path)) for path in paths)
