"""One toolchain for each language. A project may have several."""

import importlib

from gatewright.gates.project import Project
from gatewright.gates.toolchains.protocol import Toolchain

# Modules of this package.
TABLE: tuple[str, ...] = ("python", "javascript", "go")


def detect_toolchains(project: Project) -> list[Toolchain]:
    names = (*TABLE, "command") if project.policy.gates.tests.command else TABLE
    found = (importlib.import_module(f"{__name__}.{name}").detect(project) for name in names)
    return [toolchain for toolchain in found if toolchain]
