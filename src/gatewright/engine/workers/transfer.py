"""Packs a message with the commits, trees, texts and pictures that it names. Git's objects go by way of the remote."""

import re
import threading
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import msgspec

from gatewright.domain.errors import UsageError
from gatewright.engine.sprint.places import Places
from gatewright.engine.workers.messages import Envelope, own_version
from gatewright.repo import commits, pictures, remote_refs
from gatewright.repo.git_calls import call_git
from gatewright.store.blobs import Blobs

# Temporal warns of a payload over 256 KiB, and refuses one over 2 MiB.
INLINE_LIMIT = 200_000
_NAMED = re.compile(rb'(?<=")(?:[0-9a-f]{40}|[0-9a-f]{64})(?=")')  # a whole value


class _Body(msgspec.Struct):
    message: msgspec.Raw
    texts: list[str]
    images: list[bytes]


class Transfer:
    def __init__(self, places: Places, blobs: Blobs, remote: str, channel: str) -> None:
        self.repo, self.blobs, self.remote, self.channel = places.repo, blobs, remote, channel
        self._here, self._there = f"{places.refs}received/", remote_refs.folder(channel)
        self._have: set[str] = set()
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def pack(
        self, message: object, label: str, sent: dict[str, str], patience: float = remote_refs.PATIENCE
    ) -> Envelope:
        """Pushes, under refs that begin with `label`, what `sent` does not place on the remote, and adds it there."""
        text = msgspec.json.encode(message)
        names = {name.decode() for name in _NAMED.findall(text)}
        stored = {name for name in names if (self.blobs.folder / name).is_file()}
        images = {name: image.data for name in sorted(names - stored) if (image := pictures.read(self.repo, name))}
        whole = _Body(msgspec.Raw(text), list(map(self.blobs.get, sorted(stored))), list(images.values()))
        body, names, blob = zlib.compress(msgspec.json.encode(whole)), names - stored - images.keys(), None
        if len(body) > INLINE_LIMIT:
            blob, body = self.repo.git("hash-object", "-w", "--stdin", stdin=body), b""
        names |= {blob} if blob else set()
        with self._alone(names - sent.keys()):
            if names - sent.keys():
                carriers = self._carriers(names, blob, sent)
                refs = {commit: f"{label}-{number}" for number, commit in enumerate(dict.fromkeys(carriers.values()))}
                targets = {self._there + ref: commit for commit, ref in refs.items()}
                remote_refs.push(self.repo, self.remote, targets, patience)
                self._have.update(refs.values())
                sent.update({name: refs[commit] for name, commit in carriers.items()})
        placed = {name: sent[name] for name in names if name in sent}
        return Envelope(own_version(), self.channel, placed, body, blob)

    def unpack(self, envelope: Envelope, kind: Any) -> Any:
        wanted = set(envelope.refs.values())
        with self._alone(wanted - self._have):
            missing = wanted - self._have
            remote_refs.fetch(self.repo, self.remote, {self._there + ref: self._here + ref for ref in missing})
            self._have.update(missing)
        packed = envelope.body or call_git(self.repo.top, "cat-file", "blob", str(envelope.body_blob)).stdout
        try:
            body = msgspec.json.decode(zlib.decompress(packed), type=_Body)
            message = msgspec.json.decode(body.message, type=kind)
        except (msgspec.DecodeError, zlib.error) as error:
            raise unreadable(error) from None
        for text in body.texts:
            self.blobs.put(text)
        images = filter(None, map(pictures.image_of, body.images))
        pictures.hold(self.repo, [pictures.keep(self.repo, image) for image in images])
        return message

    def is_there(self, envelope: Envelope) -> bool:
        there = remote_refs.listed(self.repo, self.remote, self._there)
        return all(self._there + ref in there for ref in envelope.refs.values())

    def sweep(self, label: str = "") -> None:
        remote_refs.delete(self.repo, self.remote, self._there + label)

    def _carriers(self, names: set[str], blob: str | None, sent: Mapping[str, str]) -> dict[str, str]:
        """For each object that must go, a commit that holds it: hosts accept refs only to commits."""
        by_tree = {self.repo.tree_of(name): name for name in sorted(names) if self.repo.resolve(name) == name}
        carriers = {}
        for name in names - sent.keys():
            if self.repo.resolve(name) == name:
                carriers[name] = name
            elif self.repo.resolve(name, "tree") == name:  # with parents, so that git sends only what differs from them
                carriers[name] = by_tree.get(name) or self._carrier(name, by_tree.values())
            elif name == blob:
                carriers[name] = self._carrier(self.repo.git("mktree", stdin=f"100644 blob {blob}\tbody\n".encode()))
        return carriers

    def _carrier(self, tree: str, parents: Iterable[str] = ()) -> str:
        return commits.draft(self.repo, tree, list(parents), "In transit to or from a worker\n")

    @contextmanager
    def _alone(self, names: Iterable[str]) -> Iterator[None]:
        """Steps that start together need the same commit, and only the first need move it."""
        with ExitStack() as stack:
            for name in sorted(names):
                stack.enter_context(self._locks[name])
            yield


def opened(payload: bytes) -> Envelope:
    try:
        envelope = msgspec.msgpack.decode(payload, type=Envelope)
    except msgspec.DecodeError as error:
        raise unreadable(error) from None
    if envelope.version != own_version():
        raise unreadable(f"it is from Gatewright {envelope.version}, and this is {own_version()}")
    return envelope


def unreadable(cause: object) -> UsageError:
    fix = "install the same version on the coordinator and on every worker."
    return UsageError(f"a message cannot be read: {cause}.", fix)
