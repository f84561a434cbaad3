"""What a language may tell the gates that read code. Its `conventions` module lists its answers as `CONVENTIONS`.

Each is optional: `Design`, `Reach` and `Errors` have defaults, and a `Scanner` or `ImportRules` adds a check.
"""

from functools import cache
from typing import TypeVar

from gatewright.languages.table import LANGUAGES, Language
from gatewright.workspace.trees import Tree

T = TypeVar("T")


@cache
def _offered(name: str) -> tuple[object, ...]:
    module = next(each for each in LANGUAGES if each.name == name).optional("conventions")
    return tuple(module.CONVENTIONS) if module else ()


def of_language(language: Language, contract: type[T]) -> T:
    return next((each for each in _offered(language.name) if isinstance(each, contract)), None) or contract()


def of_tree(tree: Tree, contract: type[T]) -> list[T]:
    """What the languages with code in this tree offer."""
    present = (language for language in LANGUAGES if any(map(language.is_code, tree.entries)))
    return [each for language in present for each in _offered(language.name) if isinstance(each, contract)]
