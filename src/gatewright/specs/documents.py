"""Finds a spec's design documents on the disk: those that its tool keeps beside it, and those that it names."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from gatewright.specs.finding import GUIDES
from gatewright.specs.source import MAX_FILES, SIZE_LIMIT

_NAMED = re.compile(r"(?<![\w./@-])@?((?:[\w.-]{1,100}/){0,12}[\w.@-]{1,150}\.(?:md|markdown|context\.xml))\b")
_OF_A_CONTRACT = (".md", ".yaml", ".yml", ".json", ".graphql", ".proto")


def design_documents(files: Sequence[Path], format_name: str, top: Path) -> list[Path]:
    """The spec's own `files` too, with the one that holds the tasks last, as the coder has the most of that already.

    A name in a text, or a link, leads to nothing outside the repository at `top` and the spec's own folder.
    """
    main, *others = (file.resolve() for file in files)
    found = (path.resolve() for path in (*_beside(main, format_name), *_named_in(main, top)))
    inside = (path for path in found if path.is_relative_to(top) or path.is_relative_to(main.parent))
    documents = dict.fromkeys(path for path in (*inside, *others) if path != main and path.is_file())
    return [*islice(documents, MAX_FILES), main]


def _beside(main: Path, format_name: str) -> Iterator[Path]:
    for name in GUIDES.get(format_name, ("design.md",)):
        if name == "contracts":
            yield from (path for path in sorted(main.parent.glob("contracts/*")) if path.suffix in _OF_A_CONTRACT)
        yield main.parent / name
    topic = re.sub(r"-(?:implementation(?:-plan)?|plan)$", "", main.stem)
    yield from (folder / f"{topic}-design.md" for folder in (main.parent, main.parent.parent / "specs"))
    yield main.with_suffix(".context.xml")


def _named_in(main: Path, top: Path) -> Iterator[Path]:
    """A name counts from the file's folder, or from the nearest above it that has such a file."""
    with main.open(encoding="utf-8", errors="replace") as stream:
        names = dict.fromkeys(_NAMED.findall(stream.read(SIZE_LIMIT)))
    folders = [main.parent, *(folder for folder in main.parent.parents if folder.is_relative_to(top)), top]
    for name in islice(names, MAX_FILES):
        yield from islice((folder / name for folder in folders if (folder / name).is_file()), 1)
