"""Which repository on which host a git remote is, and which remote takes pull requests."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from gatewright.domain.errors import UsageError
from gatewright.domain.settings.schema import LandSettings
from gatewright.repo import process, remotes
from gatewright.repo.git import Repo

_SSH_SECONDS = 10
_LIKE_SCP = re.compile(r"(?:[^@/]+@)?([^:/]+):(?!//)(.+)")
_HOST = re.compile(r"\w[\w.-]*")
_PATH = re.compile(r"[\w.-]+(/[\w.-]+)+")
_OTHER_NAMES = {"ssh.github.com": "github.com", "www.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}


class Address(NamedTuple):
    host: str
    path: str  # OWNER/NAME, and on GitLab any groups between


def address_of(repo: Repo, remote: str) -> Address:
    """`insteadOf` may spell an abbreviation out, or lead from the forge's address to a local mirror."""
    urls = remotes.url_of(repo, remote), repo.git("config", "--get", f"remote.{remote}.url", check=False)
    if found := next(filter(None, (_parsed(repo, url) for url in urls)), None):
        return found
    fix = "name one that is with `remote` under [land]."
    raise UsageError(f"the remote `{remote}` is not a repository on GitHub or GitLab.", fix)


def upstream_of(repo: Repo, land: LandSettings) -> str:
    """As gh and glab choose: the remote that the person has made their default, or else the one called `upstream`."""
    if land.upstream:
        return land.upstream
    marked = repo.git("config", "--get-regexp", r"^remote\..*\.(gh|glab)-resolved$", "^base$", check=False)
    named = [*re.findall(r"(?m)^remote\.(.*)\.\w+-resolved ", marked), *{"upstream"} & set(repo.git("remote").split())]
    host = address_of(repo, land.remote).host
    return next((name for name in named if _is_on(repo, name, host)), land.remote)


def _is_on(repo: Repo, remote: str, host: str) -> bool:
    try:
        return address_of(repo, remote).host == host
    except UsageError:
        return False


def _parsed(repo: Repo, url: str) -> Address | None:
    parts = urlsplit(f"ssh://{scp[1]}/{scp[2]}" if (scp := _LIKE_SCP.fullmatch(url)) else url)
    host, path = parts.hostname or "", unquote(parts.path).strip("/").removesuffix(".git")
    if not (_HOST.fullmatch(host) and _PATH.fullmatch(path)):
        return None
    if "ssh" in parts.scheme:  # people with two accounts give the host an alias
        settings = process.run(["ssh", "-G", host], cwd=repo.top, timeout=_SSH_SECONDS).stdout
        host = next(iter(re.findall(r"(?m)^hostname (\S+)", settings)), host)
    return Address(_OTHER_NAMES.get(host, host), path)
