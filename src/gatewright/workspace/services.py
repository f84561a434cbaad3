"""What the tests need running, such as a database: `up`, `ready`, `down`, `reset` and `slots`."""

import fcntl
import shlex
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace

from gatewright.domain.errors import UsageError
from gatewright.domain.settings.policy import EnvironmentSettings
from gatewright.domain.settings.section import Command
from gatewright.repo import process
from gatewright.repo.git import Repo
from gatewright.repo.locks import try_lock
from gatewright.repo.masking import redacted
from gatewright.repo.redaction import secrets_around
from gatewright.workspace.checkouts import first_free
from gatewright.workspace.project import CannotRun, Checkout, Project
from gatewright.workspace.variables import without_provider_keys

COMMAND_SECONDS = 600
PROBE_SECONDS = 30
START_SECONDS = 60


class NotReady(UsageError):
    """A service is down, which is no fault of the change."""


def failure_of(key: str, command: Command, outcome: process.Outcome) -> str:
    shown = command if isinstance(command, str) else shlex.join(command)
    ending = "did not end in time" if outcome.timed_out else f"exited with {outcome.code}"
    return f"`{key}` under [environment] ({shown}) {ending}" + (f": {said}" if (said := outcome.tail(600)) else ".")


def is_shared(settings: EnvironmentSettings) -> bool:
    """Whether test runs may meet outside their checkouts."""
    return bool(settings.reset or settings.up or settings.ready or settings.copy or settings.pass_env)


def ensure_ready(repo: Repo, settings: EnvironmentSettings) -> None:
    if problem := _why_not_ready(repo, settings):
        raise _not_ready(repo, settings, problem, "start the service that the tests need, or correct `up` and `ready`.")


def _why_not_ready(repo: Repo, settings: EnvironmentSettings) -> str:
    if not settings.ready:
        return ""
    outcome = process.run(settings.ready, cwd=repo.project, env=without_provider_keys(), timeout=PROBE_SECONDS)
    return "" if outcome.ok else failure_of("ready", settings.ready, outcome)


@contextmanager
def services(repo: Repo, settings: EnvironmentSettings) -> Iterator[None]:
    """Run `up` and wait for `ready`. The last Gatewright to leave runs `down`, so a check can run beside a sprint."""
    repo.work_dir.mkdir(parents=True, exist_ok=True)
    with (repo.work_dir / "services.lock").open("w") as users:
        fcntl.flock(users, fcntl.LOCK_SH)
        try:
            _start(repo, settings)
            yield
        finally:
            fcntl.flock(users, fcntl.LOCK_UN)
            stop_if_unused(repo, settings)


def stop_if_unused(repo: Repo, settings: EnvironmentSettings) -> None:
    with suppress(OSError, subprocess.TimeoutExpired):
        repo.work_dir.mkdir(parents=True, exist_ok=True)
        with (repo.work_dir / "services.lock").open("w") as users:
            if try_lock(users):
                _stop(repo, settings)


@contextmanager
def turn(project: Project, checkout: Checkout, *, alone: bool = False, slot: int | None = None) -> Iterator[None]:
    """Surrounds each test run. Runs that may share something outside their checkouts take turns.

    A process that stays for many runs asks for the same `slot` each time.
    """
    repo = project.whole.repo
    with _admitted(repo, alone), _slot(repo, project.policy.environment, checkout, slot):
        yield


@contextmanager
def _admitted(repo: Repo, alone: bool) -> Iterator[None]:
    """A run that must be alone holds the door while it waits, so that later ones cannot starve it."""
    folder = repo.work_dir / "slots"
    with ExitStack() as inside:
        with first_free(folder, ["door"]):
            running = inside.enter_context((folder / "running.lock").open("w"))
            while not try_lock(running, fcntl.LOCK_EX if alone else fcntl.LOCK_SH):
                process.wait(0.05)
        yield


@contextmanager
def _slot(repo: Repo, settings: EnvironmentSettings, checkout: Checkout, wanted: int | None) -> Iterator[None]:
    if not (slots := settings.slots or int(is_shared(settings))):
        yield
        return
    with first_free(repo.work_dir / "slots", range(slots) if wanted is None else [wanted % slots]) as slot:
        checkout.env["GATEWRIGHT_SLOT"] = slot
        ensure_ready(repo, settings)
        at_the_top = replace(checkout, folder=checkout.outer_folder)
        if settings.reset and not (outcome := at_the_top.run(settings.reset, timeout=COMMAND_SECONDS)).ok:
            ensure_ready(repo, settings)
            raise CannotRun(f"{failure_of('reset', settings.reset, outcome)} It must work in a clean checkout.")
        # A run that is killed leaves its data behind. With no `reset`, that would fail the runs after it.
        with nullcontext() if settings.reset else process.cancelled_by(threading.Event()):
            yield


def _start(repo: Repo, settings: EnvironmentSettings) -> None:
    deadline = 0.0
    if settings.up:
        env = without_provider_keys()
        outcome = process.run_service(settings.up, cwd=repo.project, env=env, timeout=COMMAND_SECONDS)
        # Many commands refuse to start what is running already.
        if not outcome.ok and (not settings.ready or _why_not_ready(repo, settings)):
            fix = "make it start the service and then return."
            raise _not_ready(repo, settings, failure_of("up", settings.up, outcome), fix)
        deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline and _why_not_ready(repo, settings):
        process.wait(0.25)
    ensure_ready(repo, settings)


def _not_ready(repo: Repo, settings: EnvironmentSettings, problem: str, fix: str) -> NotReady:
    return NotReady(redacted(problem, secrets_around(repo.project, settings.copy)), fix)


def _stop(repo: Repo, settings: EnvironmentSettings) -> None:
    # Not through `process.run`, which refuses to wait once Gatewright is stopping.
    if settings.down:
        subprocess.run(
            process.as_argv(settings.down),
            cwd=repo.project,
            env=without_provider_keys(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=COMMAND_SECONDS,
            start_new_session=True,
        )
