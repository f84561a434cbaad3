import pytest

from gatewright.domain.errors import UsageError
from gatewright.domain.settings.schema import LandSettings
from gatewright.engine.shipping.addresses import address_of, upstream_of
from gatewright.repo.git import Repo
from support.repos import git, make_repo


def with_remotes(folder, **urls):
    make_repo(folder, {})
    for name, url in urls.items():
        git(folder, "remote", "add", name, url)
    return Repo.find(folder)


@pytest.mark.parametrize(
    "url",
    [
        "https://someone:word@git.example/acme/team/shop.git/",
        "git@git.example:acme/team/shop.git",
        "ssh://git@git.example:2222/acme/team/shop",
        "short:team/shop",
    ],
)
def test_a_remote_is_read_in_each_of_gits_spellings(tmp_path, url):
    repo = with_remotes(tmp_path, origin=url)
    git(tmp_path, "config", "url.https://git.example/acme/.insteadOf", "short:")
    assert address_of(repo, "origin") == ("git.example", "acme/team/shop")


def test_a_folder_is_no_forge(tmp_path):
    with pytest.raises(UsageError):
        address_of(with_remotes(tmp_path, origin="/srv/acme/shop.git"), "origin")


def test_pull_requests_go_where_gh_would_send_them(tmp_path):
    repo = with_remotes(tmp_path, origin="https://git.example/me/shop", upstream="https://other.example/acme/shop")
    assert upstream_of(repo, LandSettings()) == "origin"
    git(tmp_path, "remote", "set-url", "upstream", "https://git.example/acme/shop")
    assert upstream_of(repo, LandSettings()) == "upstream"
    git(tmp_path, "config", "remote.origin.gh-resolved", "base")
    assert upstream_of(repo, LandSettings()) == "origin"
    assert upstream_of(repo, LandSettings(upstream="upstream")) == "upstream"
