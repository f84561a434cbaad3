"""Gives a call an option that another test of its file gives to the same function."""

from collections.abc import Iterator, Mapping, Sequence

from ast_grep_py import SgNode

from gatewright.domain.grouping import grouped
from gatewright.languages import syntax
from gatewright.languages.behaviour import Reshaping
from gatewright.languages.syntax import Source

_MOST_OF_A_CALL = 6
_PLAIN = ("string", "number", "true", "false")
Place = tuple[str, int]  # the name of what is called, and the number of an argument
Option = tuple[str, str]


def options_in(source: Source) -> dict[Place, list[Option]]:
    """The first argument is left alone, as it is data more often than not."""
    found = (
        ((_name(call), at), (syntax.field_text(pair, "key"), value.text()))
        for call in source.find("arguments")
        for at, given in enumerate(syntax.parts(call))
        for pair in (syntax.parts(given) if at and given.kind() == "object" else ())
        if (value := pair.field("value")) and value.kind() in _PLAIN
    )
    return grouped(dict.fromkeys(found))


def with_options(source: Source, options: Mapping[Place, Sequence[Option]], changed: str) -> Iterator[Reshaping]:
    """Those that the changed code names come first."""
    for call in source.find("arguments"):
        if not (given := syntax.parts(call)):
            continue
        is_there = len(given) > 1 and given[-1].kind() == "object"
        has = {syntax.field_text(each, "key") for each in syntax.parts(given[-1]) if is_there}
        others = (each for each in options.get((_name(call), len(given) - is_there), ()) if each[0] not in has)
        start, end = syntax.span(given[-1])
        for key, value in sorted(others, key=lambda each: each[0].strip("'\"") not in changed)[:_MOST_OF_A_CALL]:
            pair = f"{key}: {value}"
            yield Reshaping((start + 1, start + 1, f" {pair},") if is_there else (end, end, f", {{ {pair} }}"))


def _name(arguments: SgNode) -> str:
    return (arguments.prev() or arguments).text().rpartition(".")[2]
