"""The constants, tables and imports that an edit gives another meaning."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from gatewright.gates.shared.edits import Edit, words
from gatewright.languages import syntax
from gatewright.languages.syntax import Source


def edited_settings(edit: Edit) -> Iterator[tuple[str, SgNode, str]]:
    """The names outside any function that had a value, and now have another, with both statements."""
    if not edit.before:
        return
    old = dict(_settings(edit.before))
    for name, node in _settings(edit.source):
        if name in old and edit.touches(node) and shape(edit.source, node) != shape(edit.before, old[name]):
            is_import = node.kind() in edit.source.kinds.imports
            if not is_import or _origin(node, name) != _origin(old[name], name):
                yield name, node, old[name].text()


def _settings(source: Source) -> Iterator[tuple[str, SgNode]]:
    kinds = source.kinds
    for node in source.find(*kinds.assignment, *kinds.declaration, *kinds.imports):
        value = node.field("right") or node.field("value")
        if node.kind() in kinds.imports:
            yield from ((name, node) for name in words(node.text()) & source.names_in(node))
        elif value and value.kind() not in kinds.function and not source.function_around(node):
            name = syntax.field_text(node, "left") or syntax.field_text(node, "name")
            yield name.rpartition(".")[2], node


def _origin(imported: SgNode, name: str) -> tuple[str, list[str]]:
    """Where an imported name comes from. What else the statement imports does not matter."""
    module = imported.field("module_name") or imported.field("source")
    return module.text() if module else "", re.findall(rf"(\w+)\s+as\s+{re.escape(name)}\b", imported.text())


def shape(source: Source, node: SgNode) -> object:
    """What comments, annotations and layout leave as it is."""
    if node.kind() in source.kinds.string or node.is_leaf():
        return node.text().replace("'", '"') if node.kind() in source.kinds.string else node.text()
    idle = (*source.kinds.comment, *source.kinds.types)
    inner = (
        each
        for each in node.children()
        if each.kind() not in (*idle, ",", ";", ":", "->") and not source.syntax.is_docstring(each)
    )
    shapes = tuple(shape(source, each) for each in inner)
    return shapes[0] if len(shapes) == 1 else shapes
