"""What `doctor` says of the projects and their environment."""

from collections.abc import Iterator

from gatewright.domain.files import SOURCE_CODE
from gatewright.domain.settings.policy import EnvironmentSettings, Policy
from gatewright.languages import proposals
from gatewright.languages.projects.listing import TOP, Projects
from gatewright.languages.protocol import Advice, Role
from gatewright.repo.git import Repo
from gatewright.repo.redaction import is_provider_key
from gatewright.repo.scratch import persons_tree, scratch_objects
from gatewright.workspace import copies, environment, variables
from gatewright.workspace.project import Project
from gatewright.workspace.trees import Tree


def diagnose(repo: Repo, policy: Policy) -> list[Advice]:
    with scratch_objects(repo):
        tree = Tree(repo, persons_tree(repo)[0])
        projects = Projects(Project(repo, policy, tree, tree))
        rows = [row for root in projects.roots for row in _of_project(projects, root)]
    return [*rows, *_advice_on(repo, policy.environment)]


def _of_project(projects: Projects, root: str) -> Iterator[Advice]:
    name = projects.name_of(root)
    if root not in projects.judged:
        yield Advice("ok", "project", f"{name} is left out by the settings.")
        return
    toolchains = projects.toolchains(project := projects.judged[root])
    roles = {each.role(path) for each in toolchains for path in project.candidate.paths}
    is_a_frame = bool(project.base.hidden) and Role.TEST not in roles  # around projects that have the tests
    if not projects.is_single and (toolchains or root):
        place = f" in {root or './'}" if root.rstrip("/") != name and name != TOP else ""
        spoken = ", ".join(each.language + f" with {each.runner}" * (not is_a_frame) for each in toolchains)
        fix = "" if toolchains else f"set `command` and `junit` under {proposals.table_for(project.base)}."
        yield Advice("ok" if toolchains else "warning", "project", f"{name}{place}: {spoken or 'no runner'}", fix)
    for toolchain in toolchains:
        yield from (row for row in toolchain.diagnose() if not (is_a_frame and row[:2] == ("warning", "tests")))
    has_code = any(map(SOURCE_CODE.search, project.candidate.paths))
    if not project.policy.gates.tests.command and (projects.is_single or has_code):
        yield from proposals.advice(project.candidate, toolchains)


def _advice_on(repo: Repo, settings: EnvironmentSettings) -> Iterator[Advice]:
    for pattern in settings.copy:
        if not copies.matching(repo, pattern):
            yield Advice("warning", "copy", f"Nothing matches {pattern}.", "create it, or take it out of `copy`.")
    for name in environment.detect(repo).copy:
        if repo.project / name not in copies.sources(repo, settings):
            fix = f'if they need it, set copy = ["{name}"] under [environment].'
            yield Advice("warning", "copy", f"{name} is ignored by git, so the tests will not see it.", fix)
    for name in (name for name in settings.pass_env if not name.startswith("!")):
        if is_provider_key(name) or f"!{name}" in settings.pass_env:
            fix = "give the tests a key of their own, under another name."
            yield Advice("warning", "pass_env", f"{name} is a model provider's key, and is never passed on.", fix)
        elif not variables.passed_on(EnvironmentSettings(pass_env=(name,))):
            yield Advice("warning", "pass_env", f"{name} is not set.", "export it before you run Gatewright.")
