"""Pictures, as reports and replies name them. `repo/pictures.py` keeps their bytes."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from msgspec import Meta, Struct

Hash = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]  # it becomes part of a path


class Picture(Struct, frozen=True):
    caption: str
    hash: Hash


class Screenshots(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One page at one width. A side is missing where that tree has no such page, or did not start."""

    page: str
    width: str  # desktop or phone
    before: Hash | None = None
    after: Hash | None = None

    @property
    def title(self) -> str:
        return f"{self.page} at {self.width} width"

    @property
    def is_unchanged(self) -> bool:
        return self.before == self.after


def one_by_one(screenshots: Iterable[Screenshots]) -> Iterator[Picture]:
    """A page that looks as it did is shown once."""
    for each in screenshots:
        sides = {"unchanged": each.after} if each.is_unchanged else {"before": each.before, "after": each.after}
        yield from (Picture(f"{each.title}, {side}", name) for side, name in sides.items() if name)
