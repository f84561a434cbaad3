"""Inputs for code that no longer asks about a field. No test need have set it, so they set it both ways."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from gatewright.gates.behaviour.targets import Target
from gatewright.gates.shared.edits import mentions, words
from gatewright.languages import syntax
from gatewright.languages.behaviour import Reshaping
from gatewright.languages.syntax import Source

_FIELD = r"""(?:\.(\w+)|\[['"](\w+)['"]\]|\.get\(['"](\w+)['"][^()]*\))"""
_ASKED = re.compile(
    rf"(?:\b(?:if|not|and|or) |if \(|!|&& |\|\| |=> )[\w.]+?{_FIELD}(?=:|\)|\]|$| (?:and|or|else|&&|\|\||\?) )", re.M
)


def no_longer_asked(targets: Sequence[Target]) -> list[str]:
    kept = set[str]().union(*(words(each.new.node.text()) for each in targets))
    asked = ("".join(found) for each in targets if each.old for found in _ASKED.findall(each.old.node.text()))
    return sorted(set(asked) - kept)


def flagged(source: Source, names: Sequence[str], values: Sequence[str]) -> Iterator[Reshaping]:
    """In each table, and in each call of a class."""
    kinds, keyword = source.kinds, source.idioms.keyword
    made = (each for each in source.find(*kinds.call) if keyword and source.syntax.called_name(each)[:1].isupper())
    places = [(each, "'{}': {}") for each in source.find(*kinds.table)]
    places += [(each.field("arguments") or each, keyword) for each in made]
    for (holder, form), name, value in product(places, names, values):
        if not mentions(holder.text(), name):
            items = syntax.parts(holder)
            at = syntax.span(items[-1])[1] if items else syntax.span(holder)[1] - 1
            yield Reshaping((at, at, ", " * bool(items) + form.format(name, value)))
