"""Syntax trees, and the contract by which a language tells the gates how to read them."""

from gatewright.languages.syntax.contract import WRONG, Syntax
from gatewright.languages.syntax.inline import Slot
from gatewright.languages.syntax.nodes import (
    Span,
    Splice,
    enclosing,
    field_text,
    first_line,
    last_line,
    lines_of,
    operator_of,
    parts,
    span,
    spliced,
    squeezed,
    top_level,
)
from gatewright.languages.syntax.source import Definition, Function, Source, grammar_of, parse, sources_in
from gatewright.languages.syntax.vocabulary import Idioms, Kinds

__all__ = [
    "WRONG", "Definition", "Function", "Idioms", "Kinds", "Slot", "Source", "Span", "Splice", "Syntax", "enclosing",
    "field_text", "first_line", "grammar_of", "last_line", "lines_of", "operator_of", "parse", "parts", "sources_in",
    "span", "spliced", "squeezed", "top_level",
]  # fmt: skip
