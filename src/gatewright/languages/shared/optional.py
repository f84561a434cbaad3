"""Installs that would make an environment exact, and that a change is not to blame for."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

from gatewright.domain.text import listed
from gatewright.workspace import environment
from gatewright.workspace.cache import Cache, digest
from gatewright.workspace.project import CannotRun, Checkout, Project

_RETRY_SECONDS = 3600


def built(
    project: Project, checkout: Checkout, key: str, build: Callable[[Checkout], None], what: Iterable[str]
) -> Path | None:
    """As `environment.built`, but a failure is a caveat, and is not tried again within the hour."""
    cache, failure = Cache(project.repo), digest("not built", key, time.time() // _RETRY_SECONDS)
    if not cache.get(failure, bool):
        try:
            return environment.built(project, checkout.tree, key, build)
        except CannotRun:
            cache.put(failure, True)
    checkout.caveats.append(f"Not installed as the project declares, and installing failed: {listed(sorted(what), 5)}.")
    return None
