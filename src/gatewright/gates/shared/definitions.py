"""Matches the tests that a runner reports with the tests that a file defines."""

from gatewright.languages import syntax
from gatewright.languages.runs import TestCase
from gatewright.languages.shared.outline import Outline
from gatewright.languages.shared.test_ids import stem
from gatewright.languages.syntax import Definition, Source
from gatewright.workspace.trees import Tree


def source_of(test: TestCase, tree: Tree) -> Source | None:
    return syntax.parse(test.file, tree.read(test.file) or b"") if test.file else None


def definition_of(test: TestCase, tree: Tree) -> Definition | None:
    """Where the test is written in this tree, if its name stands there once."""
    source, place = source_of(test, tree), stem(test)
    named = [each for each in (source.tests if source else []) if each.is_run_as(test)]
    if len(named) > 1:
        named = [each for each in named if place.endswith(f"{each.group or test.file}::{each.name}")]
    return named[0] if len(named) == 1 else None


def definition_around(test: TestCase, tree: Tree) -> Definition | None:
    """Also by its line, where its title is filled in as it runs."""
    if (found := definition_of(test, tree)) or not (source := source_of(test, tree)):
        return found
    line = Outline(source.text).definition(test, source.path)
    return next((each for each in source.tests if line is not None and line + 1 in syntax.lines_of(each.node)), None)
