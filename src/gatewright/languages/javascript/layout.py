"""Which files of a JavaScript project are source, tests and settings, and how its tests are started."""

import posixpath
import re
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import PurePosixPath

from gatewright.domain.files import BESIDE_THE_PRODUCT, SOURCE_CODE, Kind, kind_of
from gatewright.languages.javascript import manifest, playwright_layout, prepared, siblings
from gatewright.languages.javascript.imports import CODE, imported
from gatewright.languages.javascript.script import Command, Launch, Runner, Step, steps, steps_of_the_tests
from gatewright.languages.protocol import Role
from gatewright.languages.shared.folders import innermost
from gatewright.languages.shared.shell import COMPUTED
from gatewright.workspace.trees import Tree

_RUNNER_SETTINGS = re.compile(
    r"(^|/)((jest|vitest|vite|ava|playwright)([.-][\w.-]+)?\.(config|workspace)(\.[\w-]+)?\.\w+|\.mocharc\.\w+|node\.config\.json)$"
)
_HELPER = re.compile(
    r"(^|/)((jest|vitest)[.-]setup|setup[.-]?(tests?|jest|vitest)|test(ing)?[._-]?(setup|utils?|helpers?))[./]"
    r"|\.(snap|snapshot)$|(^|/)\.env\.test$",
    re.IGNORECASE,
)
_DATA = re.compile(r"(^|/)(_*fixtures?_*|testdata|__mocks__|__snapshots__)/")
_TEST_NAME = re.compile(r"\.(test|spec)(-d)?\.\w+$")
_MAYBE_TEST = re.compile(r"(^|/)(specs?/|tests?[._-][^/]*$)")
_DECLARES_TESTS = re.compile(r"^\s*(await |void )?(test|it|describe|suite)(\.\w+)*\s*[(`]", re.MULTILINE)
_TYPE_TEST_NAME = re.compile(r"\.((test|spec)-d|tst)\.\w+$")
_TYPE_TESTER = re.compile(r"""from ['"](tsd|tstyche)['"]""")
_EXPORTS = re.compile(r"^\s*export\b|\bexports\b", re.MULTILINE)
_SET_ASIDE = re.compile(r"(^|/)(dist|vendor|coverage|examples?|bench(marks?)?|\.[^/]+)/|^(build|scripts|playground)/")
_OUTPUT = re.compile(r"(^|/)(dist|build)/")
_FROM_ELSEWHERE = re.compile(r"copyright|licen[cs]e|generated|do not edit|sourceMappingURL|^/\*!", re.I | re.MULTILINE)
_PAPERS = ("LICENSE", "LICENSE.md", "LICENSE.txt", manifest.NAME)
_NOT_SOURCE = re.compile(
    r"(^|/)node_modules/|(^|/)(\.[^/]+|[gG](ulp|runt)file\.\w+)$|^[^/]*\.conf(ig)?\.[^/]+$|\.(min|stories|bench)\.\w+$|\.d\.[cm]?ts$"
)
_NEVER_SOURCE = re.compile(r"(^|/)node_modules/|\.min\.\w+$|\.d\.[cm]?ts$")
_PRODUCT = re.compile(r"(^|/)(src|lib|bin|app)/|^(index|main|cli|server|app)\.\w+$")
# The top of a workspace starts its packages' test scripts, which are read directly.
HANDS_ON = re.compile(r"\b(npm|pnpm|yarn|bun|turbo|lerna|nx|wsrun)\b.*\btest\b")
_OTHER_RUNNERS = re.compile(r"\b(tape?|jasmine|uvu|karma|qunit|borp|playwright|cypress|(ng|bun|deno) test)\b")
# A file for these is a program that runs its own tests, and fails if one does.
_RUNS_ITSELF = re.compile(r"""(require\(|from )['"](tape?|uvu)['"]""")
_IMPORTED: dict[Runner, str] = {
    "node:test": "node:test",
    "vitest": "vitest",
    "jest": "@jest/globals",
    "ava": "ava",
    "mocha": "mocha",
}
_PRELOADED = re.compile(r"(?:--import|--require|(?<!\S)-r|--test-global-setup|--test-reporter)[= ]+['\"]?([@\w./-]+)")
_SETUP_FILES = re.compile(r"(?:setupFiles\w*|globalSetup|globalTeardown)['\"]?\s*:\s*(\[[^\]]*\]|\S+)")


class Layout:
    """One tree."""

    def __init__(self, tree: Tree, outputs: siblings.Outputs | None = None) -> None:
        self.tree, self.outputs = tree, outputs or siblings.Outputs()

    def role(self, path: str) -> Role | None:
        name = posixpath.basename(path)
        among_tests = kind_of(path) is Kind.TESTS
        if name in (manifest.NAME, *manifest.INSTALL_FILES) and not among_tests:
            return Role.MANIFEST
        if path in self._test_files:
            return Role.TEST
        if not among_tests and self._looks_like_a_tool(path) and path in self._misnamed:
            return Role.SOURCE
        if _RUNNER_SETTINGS.search(path) and not _DATA.search(path):
            return Role.SETTINGS
        if path in self._test_scripts:
            return Role.SUPPORT
        if _HELPER.search(path) or path in self._setup_files or among_tests:
            return None if SOURCE_CODE.search(path) and not CODE.search(path) else Role.SUPPORT
        is_source = self._may_be_source(path) and (not _SET_ASIDE.search(path) or path in self._in_use)
        return Role.SOURCE if is_source else None

    def files(self, role: Role) -> list[str]:
        return [path for path in self.tree.paths if self.role(path) is role]

    @cached_property
    def steps(self) -> list[Step]:
        """By the project's test script, else by its packages', else by what the tests import."""
        own = self._own_steps()
        has_a_build = any(isinstance(step, Command) and step.kind == "build" for step in own)
        on_install = prepared.builds(self.tree, self._test_files) if _launches(own) and not has_a_build else []
        found = [*siblings.builds(self.tree), *on_install, *own]
        if any(launch.runner == "playwright" for launch in _launches(found)):
            return found
        owners = {innermost(path, self._packages) or "" for path in self.browser_tests}
        beside = (playwright_layout.steps_beside(self.tree, folder) for folder in sorted(owners))
        return [*found, *chain(*beside)]

    @cached_property
    def browser_tests(self) -> frozenset[str]:
        return playwright_layout.test_files(self.tree, self._test_files)

    def _own_steps(self) -> list[Step]:
        own = self._scripted.get("", [])
        if runners := {launch.runner for launch in _launches(own)}:
            return [*self._guessed(), *own] if runners == {"playwright"} else own
        if self.tree.hidden:  # the projects inside run their own tests
            own = [step for step in own if isinstance(step, Command) and not HANDS_ON.search(step.text)]
            own = [] if self._only_builds(own) else own
        inner = [step for folder, each in self._scripted.items() if folder for step in each]
        if _launches(inner):
            return [*inner, *(step for step in own if isinstance(step, Command) and not HANDS_ON.search(step.text))]
        if any(_RUNS_ITSELF.search(self.tree.text(path)) for path in self._test_files):
            texts = [step.text for step in own if isinstance(step, Command) and _OTHER_RUNNERS.search(step.text)]
            preloads = [word for text in texts for found in _PRELOADED.finditer(text) for word in _option(found)]
            return [*map(_only_judging, own or inner), Launch("node:test", arguments=(*preloads, COMPUTED))]
        return [*self._guessed(), *(own or inner)]

    def _only_builds(self, own: list[Step]) -> bool:
        """Whether these do nothing but what the build gate does."""
        building = steps(manifest.scripts(manifest.read(self.tree)), "", "build")
        texts = {step.text for step in building if isinstance(step, Command)}
        return all(isinstance(step, Command) and step.text in texts for step in own)

    @property
    def launches(self) -> list[Launch]:
        return _launches(self.steps)

    def is_scripted(self, folder: str) -> bool:
        """Whether the test script of this package starts a runner."""
        return bool(_launches(self._scripted.get(folder, [])))

    @property
    def runs_its_own(self) -> bool:
        """Whether the test script runs a file of the project's, which may be its whole test runner."""
        return any(isinstance(step, Command) and step.file in self.tree.entries for step in self.steps)

    @cached_property
    def _scripted(self) -> dict[str, list[Step]]:
        return {
            folder: steps_of_the_tests(manifest.scripts(manifest.read(self.tree, folder)), folder)
            for folder in self._packages
        }

    @cached_property
    def _test_scripts(self) -> set[str]:
        """The files that the test script runs by name, apart from the package's own programs."""
        named = {step.file for each in self._scripted.values() for step in each if isinstance(step, Command)}
        entries = [
            posixpath.normpath(posixpath.join(folder, path))
            for folder in self._packages
            for key in ("main", "module", "bin", "exports")
            for path in re.findall(r"[\w./-]+", str(manifest.read(self.tree, folder).get(key, "")))
        ]
        return {path for path in named if path and path not in entries and not _PRODUCT.search(path)}

    @cached_property
    def other_runner(self) -> str | None:
        """A runner that the test script names, and that is not built in."""
        scripts = manifest.scripts(manifest.read(self.tree))
        named = _OTHER_RUNNERS.search(" ".join(text for name, text in scripts.items() if re.match(r"test|unit", name)))
        return named[0] if named else None

    def _guessed(self) -> list[Launch]:
        if self.browser_tests and self.browser_tests == self._test_files:
            return []
        if self.tree.outer is not self.tree and not self._test_files:  # the runner may be another project's
            return []
        texts = [self.tree.text(path) for path in self._test_files - self.browser_tests]
        used = (
            runner for runner, module in _IMPORTED.items() if any(re.search(f"['\"]{module}['\"]", t) for t in texts)
        )
        installed = (
            runner for runner in _IMPORTED if not self.other_runner and manifest.depends_on(self.tree.around, runner)
        )
        runner = next(used, None) or next(installed, None)
        plain_scripts = texts and "" in self._packages and not any(map(_DECLARES_TESTS.search, texts))
        if runner is None and plain_scripts and not self.other_runner:
            runner = "node:test"
        return [Launch(runner, arguments=(COMPUTED,) if runner == "node:test" else ())] if runner else []

    @cached_property
    def _packages(self) -> list[str]:
        return manifest.packages(self.tree)

    def _may_be_source(self, path: str) -> bool:
        is_code = CODE.search(path) and kind_of(path) is Kind.CODE
        return bool(is_code) and not _NOT_SOURCE.search(path) and not self._configures_a_tool(path)

    @cached_property
    def _in_use(self) -> set[str]:
        """The project's own code in folders such as `scripts` and `vendor` that its source or its tests import."""
        code = list(filter(self._may_be_source, self.tree.paths))
        aside = [path for path in code if _SET_ASIDE.search(path) and not self._is_built(path)]
        importers = [*(path for path in code if not _SET_ASIDE.search(path)), *self._test_files]
        return {path for path in imported(self.tree, importers, aside) if not self._is_from_elsewhere(path)}

    def _looks_like_a_tool(self, path: str) -> bool:
        if not CODE.search(path) or _NEVER_SOURCE.search(path) or _SET_ASIDE.search(path):
            return False
        is_named_so = _HELPER.search(path) or _RUNNER_SETTINGS.search(path) or not self._may_be_source(path)
        return bool(is_named_so) or path in self._test_scripts

    @cached_property
    def _misnamed(self) -> set[str]:
        """What the source imports is source, though it is named like a tool's settings or a test's helper."""
        code = [path for path in self.tree.paths if CODE.search(path) and kind_of(path) is not Kind.TESTS]
        suspects = set(filter(self._looks_like_a_tool, code))
        plain = (path for path in code if self._may_be_source(path) and not _SET_ASIDE.search(path))
        return imported(self.tree, set(plain) - suspects - self._test_files - self._setup_files, suspects)

    def _is_built(self, path: str) -> bool:
        return bool(_OUTPUT.search(path)) and self._has_a_build

    @cached_property
    def _has_a_build(self) -> bool:
        scripts = (manifest.scripts(manifest.read(self.tree, folder)) for folder in self._packages)
        return any(re.match(r"build|compile|bundle|prepare|prepack", name) for each in scripts for name in each)

    def _is_from_elsewhere(self, path: str) -> bool:
        """A copy of another project's code comes with its licence or its manifest."""
        folders = [f"{folder}/" for folder in PurePosixPath(path).parents if _SET_ASIDE.search(f"{folder}/")]
        papers = (folder + name for folder in folders for name in _PAPERS)
        return any(paper in self.tree for paper in papers) or bool(_FROM_ELSEWHERE.search(self.tree.text(path)))

    def _configures_a_tool(self, path: str) -> bool:
        return ".config." in posixpath.basename(path) and posixpath.dirname(path) in self._packages

    @cached_property
    def _test_files(self) -> frozenset[str]:
        code = (path for path in self.tree.paths if CODE.search(path) and not _DATA.search(path))
        likely = [
            path for path in code if kind_of(path) is Kind.TESTS or _MAYBE_TEST.search(path) or _TEST_NAME.search(path)
        ]
        if self.tree.hidden:  # the top of a workspace has no runner for the tests of its examples and templates
            likely = [path for path in likely if not BESIDE_THE_PRODUCT.search(path)]
        run = (path for path in likely if not self._is_only_compiled(path))
        return frozenset(path for path in run if _TEST_NAME.search(path) or _holds_tests(self.tree.text(path)))

    def _is_only_compiled(self, path: str) -> bool:
        """A test of types is judged by a command of its own. Of the runners, only Vitest takes one."""
        is_named_so = _TYPE_TEST_NAME.search(path) and not manifest.depends_on(self.tree, "vitest")
        text = self.tree.text(path)
        return bool(
            is_named_so or (_TYPE_TESTER.search(text) and ("tstyche" in text or not _DECLARES_TESTS.search(text)))
        )

    @cached_property
    def _setup_files(self) -> frozenset[str]:
        """What the test script and the runner's settings load before the tests."""
        found: set[str] = set()
        for path in self.tree.paths:
            if posixpath.basename(path) == manifest.NAME or _RUNNER_SETTINGS.search(path):
                text = self.tree.text(path).replace("<rootDir>", ".")
                scripts = manifest.scripts(manifest.parse(text.encode()))
                names = _PRELOADED.findall(" ".join(script for name, script in scripts.items() if "test" in name))
                names += re.findall(r"[\w./-]+", " ".join(_SETUP_FILES.findall(text)))
                found.update(posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in names)
        return frozenset(filter(CODE.search, found))


def _launches(found: list[Step]) -> list[Launch]:
    return [step for step in found if isinstance(step, Launch)]


def _option(preload: re.Match[str]) -> tuple[str, str]:
    return "--import" if preload[0].startswith("--import") else "--require", preload[1]


def _only_judging(step: Step) -> Step:
    """Another runner's own command prepares nothing, so it need not run before each mutant."""
    return replace(step, kind="check") if isinstance(step, Command) and _OTHER_RUNNERS.search(step.text) else step


def _holds_tests(text: str) -> bool:
    """A helper exports something. A test declares tests, or is a plain script of assertions."""
    if _RUNS_ITSELF.search(text) and not re.search(r"^(export\b|(module\.)?exports\b)", text, re.MULTILINE):
        return True
    if _EXPORTS.search(text):
        return re.search(r"^(test|it|describe|suite)\b[.(]", text, re.MULTILINE) is not None
    return bool(_DECLARES_TESTS.search(text) or re.search(r"\bassert(\.\w+)*\(|['\"]node:test['\"]", text))
