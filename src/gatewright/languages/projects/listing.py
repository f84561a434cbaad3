"""A repository as a list of projects: those that are found, and those that the settings name."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gatewright.domain.errors import UsageError
from gatewright.domain.files import Kind, kind_of
from gatewright.domain.settings.policy import Policy, ProjectSettings
from gatewright.domain.settings.schema import SETTINGS_FILE
from gatewright.domain.text import suggestion
from gatewright.languages.projects.classify import Classified, classify
from gatewright.languages.projects.reach import Reach
from gatewright.languages.projects.survey import Survey, nearest, root_of
from gatewright.languages.protocol import Toolchain
from gatewright.languages.table import LANGUAGES
from gatewright.repo.git import Repo
from gatewright.workspace import environment
from gatewright.workspace.environment import Installing
from gatewright.workspace.project import Checkout, Project
from gatewright.workspace.trees import Tree

TOP = "the top folder"


@dataclass(frozen=True)
class _FromAbove:
    """A project's toolchain, for the `setup` command that all share."""

    project: Project
    toolchain: Toolchain

    def dependencies(self, tree: Tree) -> str:
        return self.toolchain.dependencies(self.project.base.at(tree.id))


class Projects:
    """`whole` is the folder of the settings. With no other project in it, it is the only one."""

    def __init__(self, whole: Project) -> None:
        self.whole = whole
        self._base = Survey(whole.base)
        self._candidate = self._base if whole.base.id == whole.candidate.id else Survey(whole.candidate)
        self._named = {root_of(each.folder(name)): (name, each) for name, each in whole.policy.projects.items()}
        self._toolchains: dict[tuple[str, tuple[str, ...], bool], list[Toolchain]] = {}
        self.roots = sorted({"", *self._found(), *self._named})
        self._check_settings()

    @classmethod
    def at(cls, repo: Repo, policy: Policy, commit: str) -> "Projects":
        """With no change under judgement."""
        tree = Tree(repo, repo.tree_of(commit))
        return cls(Project(repo, policy, tree, tree))

    @property
    def is_single(self) -> bool:
        return self.roots == [""] and not self._named

    @cached_property
    def judged(self) -> dict[str, Project]:
        """By root, without those that the settings leave out."""
        if self.is_single:
            return {"": self.whole}
        return {root: self.project(root) for root in self.roots if self._settings(root).enabled}

    def name_of(self, root: str) -> str:
        return self._named[root][0] if root in self._named else root.rstrip("/") or TOP

    def root_of(self, path: str) -> str:
        """Of the project that owns this file."""
        return nearest(path, self.roots)

    def project(self, root: str, *, with_those_in: Collection[str] = ()) -> Project:
        """It sees no project inside it, apart from `with_those_in`."""
        whole, settings = self.whole, self._settings(root)
        inner = (each for each in self.roots if each != root and each.startswith(root) and each not in with_those_in)
        hidden = tuple(each.removeprefix(root) for each in inner)
        base, candidate = whole.base.inside(root, hidden), whole.candidate.inside(root, hidden)
        policy = whole.policy.for_project(settings, is_top=not root)
        return replace(whole, repo=base.repo, policy=policy, base=base, candidate=candidate, outer=whole, own=settings)

    def toolchains(self, project: Project) -> list[Toolchain]:
        key = (project.root, project.base.hidden, project is self.whole)
        if key not in self._toolchains:
            self._toolchains.setdefault(key, _detect_toolchains(project))
        return self._toolchains[key]

    def classify(self, path: str) -> Classified:
        project = self.judged.get(root := self.root_of(path))
        return classify(path, self.toolchains(project) if project else [], root)

    def installers(self, project: Project) -> Sequence[Installing]:
        """Those whose dependencies the `setup` command of this project installs."""
        if self.is_single or project.own.setup or not project.policy.environment.setup:
            return self.toolchains(project)
        sharing = (each for each in self.judged.values() if not each.own.setup)
        inner = (_FromAbove(each, toolchain) for each in sharing for toolchain in self.toolchains(each))
        return [*self.toolchains(self.whole), *inner]

    def prepare(self, project: Project, checkout: Checkout) -> Checkout:
        """Make a project's tools usable in a checkout of the whole, beside the others'. Returns its part of that."""
        with environment.inside(project, checkout, self.toolchains(project)) as own:
            for toolchain in self.toolchains(project):
                toolchain.prepare(own)
        return own

    def reached(self, changed: Sequence[str]) -> dict[str, list[str]]:
        """The root of each project that these files lie in or can break, with those of them that lie outside it."""
        reached: dict[str, list[str]] = {self.root_of(path): [] for path in changed}
        if self.is_single:
            return reached
        active = [path for path in changed if not self._reach.is_inert(path)] or changed
        for user, through in self._reach.dependents(changed):
            if (root := self.root_of(f"{user}*")) != self.root_of(f"{through}*"):
                reached[root] = [path for path in active if self.root_of(path) != root]
        return dict(sorted(reached.items()))

    def testing(self, root: str) -> list[str]:
        """For a project that has never had tests, those of its language whose tests use it."""
        is_untested = not self.is_single and root in self._base.projects and not self._reach.tested_in(root)
        return self.users_of(root) if is_untested else []

    def users_of(self, root: str) -> list[str]:
        """The projects that depend on this one, and have tests in its language."""
        if self.is_single or not root:
            return []
        users = {user for user, _ in self._reach.dependents([f"{root}*"]) if not user.startswith(root)}
        roots = {self.root_of(f"{user}*") for user in users if self._reach.is_alike(user, root)}
        return sorted(roots & self.judged.keys())

    @cached_property
    def _reach(self) -> Reach:
        roots = {self.name_of(root): root for root in self.roots} | {root.rstrip("/"): root for root in self.roots}
        declared = {root: [roots[name] for name in each.depends_on] for root, (_, each) in self._named.items()}
        return Reach(self._base, self._candidate, declared)

    def _settings(self, root: str) -> ProjectSettings:
        return self._named[root][1] if root in self._named else ProjectSettings()

    def _found(self) -> list[str]:
        """The base decides. A change can bring a project, but cannot make one of files that another may have tested."""
        if self.whole.policy.gates.tests.command:  # it answers for every folder
            return []
        new = (root for root in self._candidate.projects if root not in self._base.projects)
        brought = [
            root for root in new if all(kind_of(path) is Kind.DOCS for path in self.whole.base.inside(root).paths)
        ]
        named = tuple(root for root, (_, each) in self._named.items() if root and (each.command or not each.enabled))
        return [root for root in (*self._base.projects, *brought) if not root.startswith(named)]

    def _check_settings(self) -> None:
        names = {*map(self.name_of, self.roots), *(root.rstrip("/") for root in self.roots)} - {TOP, ""}
        languages = {language.name for language in LANGUAGES}
        for root, (name, settings) in self._named.items():
            if not any(tree.inside(root).entries for tree in (self.whole.base, self.whole.candidate)):
                raise _mistake(
                    name, f"git has no file in {root or './'}.", "set `root` to its folder, or remove the table."
                )
            if settings.language and settings.language not in languages:
                fix = f"{suggestion(settings.language, languages)} For any other, set `command` and `junit` instead."
                raise _mistake(name, f"there is no language `{settings.language}`.", fix)
            for other in set(settings.depends_on) - names:
                raise _mistake(name, f"it depends on `{other}`, which is no project.", suggestion(other, names))


def _mistake(name: str, problem: str, fix: str) -> UsageError:
    return UsageError(f"[projects.{name}]: {problem}", fix, file=SETTINGS_FILE)


def _detect_toolchains(project: Project) -> list[Toolchain]:
    asked = (language for language in LANGUAGES if project.own.language in (None, language.name))
    found = [(language, toolchain) for language in asked if (toolchain := language.module().detect(project))]
    if not (command := project.policy.gates.tests.command):
        return [toolchain for _, toolchain in found]
    from gatewright.languages.generic import AnyCommand

    # A project's own command is for that project's language.
    kept = [toolchain for language, toolchain in found if language.runs_beside_a_command and not project.own.command]
    replaced = next((toolchain for _, toolchain in found if toolchain not in kept), None)
    return [*kept, AnyCommand(project, command, replaced)]
