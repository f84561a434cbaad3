"""The way in for every spec."""

import codecs
import posixpath
from collections.abc import Iterable
from pathlib import Path

from gatewright.domain.errors import UsageError
from gatewright.domain.spec import Spec
from gatewright.specs import requirements_yaml
from gatewright.specs.finding import USUAL_FILES, WHAT_TO_GIVE, main_file
from gatewright.specs.source import Document, Read, Source, in_tree, on_disk


class OnlyProse(UsageError):
    """A text in which code finds no tasks. The planner can make some of it."""

    def __init__(self, document: Document) -> None:
        fix = "write them as `- [ ] Add the cart`, or let `gatewright run --spec` hand it to the planner."
        super().__init__("it holds no tasks that can be read.", fix, file=document.file, line=1)
        self.document = document


def read_spec(path: Path) -> Spec:
    """`path` is the spec's folder, or any of its files."""
    return _read(on_disk(), str(path), 1)


def read_spec_in(read: Read, paths: Iterable[str], path: str) -> Spec:
    """Out of a git tree, whose files are `paths`."""
    return _read(in_tree(read, paths), _normal(path), 1)


def holds_spec(paths: Iterable[str], path: str) -> bool:
    place = _normal(path)
    return any(not place or each == place or each.startswith(f"{place}/") for each in paths)


def parse_spec(data: bytes, file: str, default_tier: int = 1) -> Spec:
    """A spec that is one file."""
    return _read(in_tree(lambda _: data, [file]), file, default_tier)


def tick(read: Read, path: str, item_ids: Iterable[str]) -> dict[str, bytes]:
    """The files that change when these items are marked as done."""
    from gatewright.specs.formats import steps_to_tick
    from gatewright.specs.ticking import ticked

    path = _normal(path)
    is_file = bool(path) and read(path) is not None
    folder, names = (posixpath.dirname(path), ("tasks.md",)) if is_file else (path, USUAL_FILES)
    guesses = [path, *(posixpath.join(folder, name) for name in (*names, "proposal.md", "requirements.md"))]
    present = {name: data for name in guesses if name and (data := read(name)) is not None}
    if not holds_spec(present, path):
        return {}
    source = in_tree(present.get, present)
    document = main_file(source, path)
    if requirements_yaml.recognises(document):
        return {}
    text = ticked(document.text, steps_to_tick(source, document), set(item_ids))
    mark = codecs.BOM_UTF8 if present[document.file].startswith(codecs.BOM_UTF8) else b""
    return {} if text == document.text else {document.file: mark + text.encode()}


def _normal(path: str) -> str:
    return "" if (normal := posixpath.normpath(path)) == "." else normal


def _read(source: Source, path: str, tier: int) -> Spec:
    document = main_file(source, path)
    if not requirements_yaml.recognises(document):
        # The other formats' patterns take longer to load than a YAML spec takes to read.
        from gatewright.specs.assembly import assemble
        from gatewright.specs.formats import read_plan

        if found := read_plan(source, document):
            return assemble(*found, tier)
        if not document.name.endswith((".json", ".yaml", ".yml")):
            raise OnlyProse(document)
        if document.name.endswith(".json") and '"requirements"' not in document.text.lower():
            raise UsageError('it holds no list of "tasks" or "userStories".', WHAT_TO_GIVE, file=document.file, line=1)
    return requirements_yaml.read(document, tier)
