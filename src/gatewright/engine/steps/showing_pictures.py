"""Lays out the pictures that a role is shown, and takes up the images that its reply names."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from gatewright.agents.prompting import PICTURES_FOLDER
from gatewright.domain.pictures import Picture
from gatewright.domain.sprint.steps import Ask
from gatewright.domain.text import one_line
from gatewright.engine.steps.context import StepContext
from gatewright.repo import leftovers, objects, pictures
from gatewright.repo.folders import remove
from gatewright.repo.pictures import Image
from gatewright.repo.sandbox.walls import Sandbox

_MOST_TAKEN, _MOST_TRIED = 8, 100
_SUFFIX = r"\.(?:png|jpe?g|gif|webp)"
_NAMED = re.compile(
    rf"""(?i)(?<=[`"'<(])[^\n`"'<>()]{{1,300}}{_SUFFIX}(?=[`"'>)])|(?<![\w.~/%@+-])[\w.~/%@+-]{{1,300}}{_SUFFIX}\b"""
)
_OF_THE_PRODUCT = re.compile(r"(?i)(^|/)(src|app|public|static|assets|res|resources|icons|docs?|[^/]*snapshots_*)/")


class Named(NamedTuple):
    pictures: tuple[Picture, ...] = ()
    no_work: frozenset[str] = frozenset()  # the files that were made only to be shown, from the worktree's top


def given(context: StepContext, step: Ask) -> Iterator[tuple[str, Picture, Image]]:
    """Each with its path in the role's folder."""
    for number, picture in enumerate(step.briefing.pictures, 1):
        if image := pictures.read(context.repo, picture.hash):
            yield f"{PICTURES_FOLDER}/given-{number}.{image.kind}", picture, image


def lay_out(context: StepContext, step: Ask, folder: Path) -> None:
    """Those of the worktree's last user go, as a blind tester may be next."""
    if (place := folder / PICTURES_FOLDER).parent.resolve() != folder.resolve() / place.parent.name:
        return  # the project has a link there
    remove(place)
    for path, _, image in given(context, step):
        place.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(image.data)


def named_in(context: StepContext, step: Ask, top: Path, reply: str, sandbox: Sandbox | None = None) -> Named:
    """The sandbox's /tmp is the role's own. With no sandbox it is everyone's, and only the worktree counts."""
    found, no_work = dict[str, Picture](), set[str]()
    old = {each.hash for each in step.briefing.pictures}
    for name in list(dict.fromkeys(_names(reply)))[:_MOST_TRIED] if step.task else ():
        inside, file = _place_of(name, top, context.repo.prefix, sandbox)
        if not (image := pictures.image_in(inside, file)):
            continue
        if inside == top and not _is_work(context, step, top, path := os.path.relpath(file.resolve(), top.resolve())):
            no_work.add(path)
        if image.hash not in old and len(found) < _MOST_TAKEN:
            caption = one_line(context.redact(PurePosixPath(name).name))
            found.setdefault(pictures.keep(context.repo, image), Picture(caption, image.hash))
    pictures.hold(context.repo, found)
    return Named(tuple(found.values()), frozenset(no_work))


def _names(reply: str) -> Iterator[str]:
    """What stands in quotes or brackets may be one path with spaces, or words before a path."""
    for name in _NAMED.findall(reply):
        yield from (unquote(each.removeprefix("file:")) for each in (name, name.split()[-1]))


def _place_of(name: str, top: Path, prefix: str, sandbox: Sandbox | None) -> tuple[Path, Path]:
    """The folder that the file must lie in, and the file."""
    file = Path(re.sub(r"^/+", "/", os.path.normpath(top / prefix / name)))
    if sandbox and not file.is_relative_to(top):
        for temporary in filter(file.is_relative_to, [str(sandbox.temporary), "/tmp", "/var/tmp"]):
            return sandbox.temporary, sandbox.temporary / file.relative_to(temporary)
    return top, file


def _is_work(context: StepContext, step: Ask, top: Path, path: str) -> bool:
    """An image is part of the change if the task or a file names it, or if it lies where the project keeps such."""
    old, file = objects.entries(context.repo, step.work.tree), PurePosixPath(path)
    if path in old:
        return True
    if not step.may_change(own := context.in_project(path)):
        return False
    task = step.briefing.requirement
    asked = " ".join([task.description, *(each.text for each in task.criteria)]) if task else ""
    beside = (each for each in old if "/" in own and each.startswith(f"{file.parent}/"))
    return (
        file.name in asked
        or bool(_OF_THE_PRODUCT.search(own) or leftovers.is_fixture(own))
        or any(re.search(f"(?i){_SUFFIX}$", each) for each in beside)
        or leftovers.is_mentioned(top, path)
    )
