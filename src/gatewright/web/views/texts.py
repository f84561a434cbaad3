"""Prompts, replies and pictures, which are read only when they are asked for."""

import re
from collections.abc import Iterable
from typing import Any

from gatewright.domain.errors import UsageError
from gatewright.domain.pictures import Picture, Screenshots, one_by_one
from gatewright.domain.text import printable, shortened
from gatewright.repo import pictures
from gatewright.repo.git import Repo
from gatewright.store.blobs import Blobs

TEXT_LIMIT = 200_000
TEXT_KEY = re.compile(r"text/([0-9a-f]{64})")
PICTURE_KEY = re.compile(r"picture/([0-9a-f]{64})")


def text(repo: Repo, name: str) -> dict[str, Any]:
    try:
        return {"text": shortened(printable(Blobs(repo.state_dir).get(name)), TEXT_LIMIT)}
    except UsageError:
        return {"note": "This text is no longer kept."}


def picture_keys(screenshots: Iterable[Screenshots], others: Iterable[Picture] = ()) -> dict[str, str]:
    """Each with its hash."""
    return {f"picture/{each.hash}": each.hash for each in (*one_by_one(screenshots), *others)}


def picture(repo: Repo, name: str) -> dict[str, Any]:
    """As a data address, so that no route serves an agent's file as a document of the dashboard's origin."""
    image = pictures.read(repo, name)
    return {"url": image.data_url} if image else {"note": "This picture is no longer kept."}
