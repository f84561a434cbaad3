"""Installs that would make an environment exact, and that a change is not to blame for."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

from gatewright.gates import environment
from gatewright.gates.cache import Cache, digest
from gatewright.gates.project import CannotRun, Project, Site

_RETRY_SECONDS = 3600
_NAMED = 5


def built(project: Project, site: Site, key: str, build: Callable[[Site], None], what: Iterable[str]) -> Path | None:
    """As `environment.built`, but a failure is a caveat, and is not tried again within the hour."""
    cache, failure = Cache(project.repo), digest("not built", key, time.time() // _RETRY_SECONDS)
    if not cache.get(failure, bool):
        try:
            return environment.built(project, site.tree, key, build)
        except CannotRun:
            cache.put(failure, True)
    names = sorted(set(what))
    listed = ", ".join(names[:_NAMED]) + (", …" if names[_NAMED:] else "")
    site.caveats.append(f"Not installed as the project declares, and installing failed: {listed}.")
    return None
