"""Runs the project's own build back end."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from gatewright.languages.python.fit import applies, state_of
from gatewright.languages.python.installs import PIP_OPTIONS, pip_for
from gatewright.languages.python.interpreter import Interpreter
from gatewright.languages.python.manifests import Manifests, name_in
from gatewright.languages.shared.tables import table, words
from gatewright.repo.process import Outcome
from gatewright.workspace import variables
from gatewright.workspace.environment import INSTALL_SECONDS, online
from gatewright.workspace.project import Checkout


def wheels_of(checkout: Checkout) -> Path:
    return checkout.scratch / "wheels"


def build_wheel(checkout: Checkout, interpreter: Interpreter, folder: str, timeout: float) -> Outcome:
    """Into `wheels_of(checkout)`. The index is asked only if the environment lacks what the build needs."""
    return _first_that_works(
        checkout, interpreter, folder, list(_wheel_commands(checkout, interpreter, folder)), timeout
    )


def build_extensions(checkout: Checkout, interpreter: Interpreter, folder: str) -> Outcome:
    """In place where setuptools can, as that needs no `wheel`. Otherwise as `build_wheel`."""
    own, commands = Manifests(checkout.tree, folder), list(_wheel_commands(checkout, interpreter, folder))
    backend = str(table(own.pyproject, "build-system").get("build-backend", "setuptools"))
    if backend.startswith("setuptools") and _is_equipped(own, interpreter):
        script = (
            ["setup.py"] if own.path("setup.py") in checkout.tree else ["-c", "import setuptools; setuptools.setup()"]
        )
        commands = [[interpreter.executable, *script, "build_ext", "--inplace"], commands[-1]]
    return _first_that_works(checkout, interpreter, folder, commands, INSTALL_SECONDS)


def _is_equipped(own: Manifests, interpreter: Interpreter) -> bool:
    needed = words(table(own.pyproject, "build-system").get("requires")) or ["setuptools"]
    lines = (line for line in needed if applies(line, interpreter) and name_in(line) != "wheel")
    return all(state_of(line, interpreter) == "met" for line in lines)


def _wheel_commands(checkout: Checkout, interpreter: Interpreter, folder: str) -> Iterator[list[str]]:
    python, out, has_pip = interpreter.executable, wheels_of(checkout), interpreter.version_of("pip")
    if not has_pip and (uv := shutil.which("uv")):
        command = [uv, "build", "--wheel", f"--python={python}", f"--out-dir={out}"]
    else:
        command = [
            *pip_for(python, interpreter),
            "wheel",
            "--no-deps",
            "--use-pep517",
            *PIP_OPTIONS,
            f"--wheel-dir={out}",
        ]
    if _is_equipped(Manifests(checkout.tree, folder), interpreter):
        yield [*command, "--no-build-isolation", "."]
    yield [*command, "."]


def _first_that_works(
    checkout: Checkout, interpreter: Interpreter, folder: str, commands: list[list[str]], timeout: float
) -> Outcome:
    """If none does, the first says best why: a later one may only have failed to reach the index."""
    there = online(checkout)
    there.env.pop("PYTHONPATH", None)
    variables.first_on_path(there.env, interpreter.bin)
    outcomes = []
    for command in commands:
        outcomes.append(there.run(command, timeout=timeout, at=folder))
        if outcomes[-1].ok:
            return outcomes[-1]
    return outcomes[0]
