"""The Python toolchain."""

from gatewright.languages.protocol import Role, Toolchain
from gatewright.languages.table import is_foreign_code
from gatewright.workspace.project import Project


def detect(project: Project) -> Toolchain | None:
    """A few scripts in a project of another language do not make it a Python project; a manifest or a test does."""
    paths = {*project.base.paths, *project.candidate.paths}
    if not any(path.endswith(".py") for path in paths):
        return None
    from gatewright.languages.python.layout import Layout
    from gatewright.languages.python.toolchain import Python

    layout = Layout(project.base, project.candidate)
    roles = (layout.role(path) for path in paths if path.endswith(".py"))  # worked out only as far as needed
    if project.policy.gates.tests.command:
        return Python(project, layout) if Role.TEST in roles else None
    if not paths.isdisjoint(("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt")) or Role.TEST in roles:
        return Python(project, layout)
    is_alone = not project.base.hidden and not any(is_foreign_code(path, "python") for path in paths)
    return Python(project, layout) if is_alone else None
