"""What travels with a message, between real clones."""

import random
from functools import partial

import msgspec
import pytest
from msgspec.structs import replace

from gatewright.domain.errors import UsageError
from gatewright.domain.pictures import Picture
from gatewright.engine.sprint.places import Places
from gatewright.engine.workers.executor import RunningStep
from gatewright.engine.workers.messages import Pulse
from gatewright.engine.workers.transfer import INLINE_LIMIT, Transfer, opened
from gatewright.repo import commits, pictures
from gatewright.repo.git import Repo
from gatewright.store.blobs import Blobs
from gatewright.workspace.trees import Tree
from support.cluster import Cluster
from support.images import png
from support.repos import commit, git, make_repo, need


@pytest.fixture
def cluster(tmp_path):
    return Cluster(make_repo(tmp_path / "repo", {"README.md": "# A project\n"}), address=None)


@pytest.fixture
def transfers(cluster):
    repos = map(Repo.find, (cluster.top, cluster.clone("one")))
    return [Transfer(Places(repo, "sprint"), Blobs(repo.state_dir), "origin", "channel") for repo in repos]


def test_commits_trees_and_texts_of_any_size_arrive_and_only_once(cluster, transfers):
    here, there = transfers
    hook = cluster.top / ".git/hooks/pre-push"
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    git(cluster.top, "config", "push.followTags", "true")
    git(cluster.top, "switch", "-qc", "private")
    private = commit(cluster.top, {"private.txt": "mine\n"})
    git(cluster.top, "switch", "-q", "main")
    head = commit(cluster.top, {"a.txt": "a\n"})
    git(cluster.top, "tag", "-am", "A tag", "v1")
    tree = Tree(here.repo, here.repo.tree_of(head)).with_files({"b.txt": b"b\n"}).id
    earlier = commits.commit(
        here.repo, Tree(here.repo, here.repo.tree_of(head)).with_files({"c.txt": b"c\n"}).id, [head], "Earlier"
    )
    reply = random.Random(0).randbytes(3 * 2**20).hex()
    said = f"See {private}."
    message, sent = [head, tree, here.blobs.put(reply), said, earlier, "f" * 40], {}

    payload = msgspec.msgpack.encode(here.pack(message, "first", sent))
    assert len(payload) < INLINE_LIMIT
    assert there.unpack(opened(payload), list[str]) == message
    assert there.blobs.get(message[2]) == reply
    assert (there.repo.read(tree, "b.txt"), there.repo.read(earlier, "c.txt")) == (b"b\n", b"c\n")
    assert not there.repo.resolve(private)

    pushed = cluster.refs()
    assert [ref for ref in pushed if not ref.startswith("refs/gatewright/transit/channel/")] == ["refs/heads/main"]
    again = here.pack([head, tree], "second", sent)
    assert cluster.refs() == pushed and here.is_there(again)
    here.sweep()
    assert cluster.refs() == ["refs/heads/main"] and not here.is_there(again)


def test_a_file_in_lfs_arrives(cluster, transfers):
    need("git-lfs")
    here, there = transfers
    git(cluster.top, "lfs", "install", "--skip-repo")
    head = commit(cluster.top, {".gitattributes": "*.bin filter=lfs -text\n", "new.bin": b"\0large"})
    there.unpack(here.pack([head], "first", {}), list[str])
    git(there.repo.top, "switch", "-q", "--detach", head)
    assert there.repo.read(head, "new.bin").startswith(b"version")
    assert (there.repo.top / "new.bin").read_bytes() == b"\0large"


@pytest.mark.parametrize(
    "wrong", [{"version": "0.0.1"}, {"channel": "../up"}, {"refs": {"a" * 40: "x:refs/heads/main"}}]
)
def test_a_message_of_another_version_or_with_a_bad_name_is_refused(transfers, wrong):
    envelope = transfers[0].pack([], "first", {})
    assert opened(msgspec.msgpack.encode(envelope)) == envelope
    with pytest.raises(UsageError, match="install the same version"):
        opened(msgspec.msgpack.encode(replace(envelope, **wrong)))


def test_heartbeats_carry_only_the_new_output():
    running = RunningStep()
    write = partial(running.output, "REQ-1")
    write("Using ")
    first = running.pulse
    write("it now.\n")
    assert (first.output_since(Pulse()), running.pulse.output_since(first)) == ("Using ", "it now.\n")
    assert running.pulse.output_since(running.pulse) == ""
    write("word " * 100_000)
    assert 0 < len(running.pulse.output_since(first)) < 10_000


def test_a_picture_travels_with_the_message_that_names_it(transfers):
    here, there = transfers
    named = Picture("a page", pictures.keep(here.repo, pictures.image_of(png())))

    assert there.unpack(here.pack(named, "first", {}), Picture) == named
    assert pictures.read(there.repo, named.hash).data == png()
