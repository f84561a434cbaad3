"""Chooses the forge, and the two repositories on it."""

import shutil

from msgspec.structs import replace

from gatewright.domain.errors import UsageError
from gatewright.domain.settings.schema import LandSettings
from gatewright.domain.sprint.events import PullRequestPushed
from gatewright.engine.shipping.addresses import address_of, upstream_of
from gatewright.engine.shipping.api import Api
from gatewright.engine.shipping.github import GitHub
from gatewright.engine.shipping.gitlab import GitLab
from gatewright.engine.shipping.protocol import Forge
from gatewright.repo.git import Repo


def forge_for(repo: Repo, land: LandSettings) -> Forge:
    source, target = address_of(repo, land.remote), address_of(repo, upstream := upstream_of(repo, land))
    if source.host != target.host:
        problem = f"the remotes `{land.remote}` and `{upstream}` are on different hosts."
        raise UsageError(problem, "name a fork and its parent with `remote` and `upstream` under [land].")
    program = land.forge or ("glab" if "gitlab" in source.host else "gh")
    if not shutil.which(program):
        raise UsageError(f"`{program}` is not on PATH.", "install it and log in, or choose `forge` under [land].")
    return (GitLab if program == "glab" else GitHub)(Api(repo, program, source.host), source, target)


def with_remotes(repo: Repo, land: LandSettings, pushed: PullRequestPushed | None) -> LandSettings:
    """A pull request stays with the remotes that it was opened on: elsewhere, its number is another's."""
    if pushed:
        return replace(land, remote=pushed.remote, upstream=pushed.upstream)
    return replace(land, upstream=upstream_of(repo, land))
