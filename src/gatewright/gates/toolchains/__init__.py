"""One toolchain for each language. A project may have several."""

import importlib

from gatewright.gates.project import Project
from gatewright.gates.toolchains.protocol import Toolchain

# Modules of this package. The last is loaded only where a test command is set.
TABLE: tuple[str, ...] = ("python", "javascript", "go", "command")


def detect_toolchains(project: Project) -> list[Toolchain]:
    names = TABLE if project.policy.gates.tests.command else TABLE[:-1]
    found = (importlib.import_module(f"{__name__}.{name}").detect(project) for name in names)
    return [toolchain for toolchain in found if toolchain]
