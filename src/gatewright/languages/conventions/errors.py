"""How a language's tools say that something is missing or broken."""

from collections.abc import Sequence

from gatewright.languages.syntax import Source, first_line
from gatewright.languages.syntax.vocabulary import NEVER


class Errors:
    missing_package = NEVER  # the words for one that is not installed
    missing_module = NEVER  # other words for code that is not there
    unset = NEVER  # the words for a variable that is not set, with its name as the group
    installed = NEVER  # the paths that its tools make

    def spelled_out(self, said: str, ignored: Sequence[str]) -> str:
        """A failure's words, with the name of what they only hint at. It may be among the files that git ignores."""
        return said

    def broken_line(self, source: Source) -> int | None:
        """Of a sure syntax error. A grammar refuses some good code, so it needs a second witness."""
        is_unbalanced = any(source.text.count(left) != source.text.count(right) for left, right in ("()", "[]", "{}"))
        return refused_line(source) if is_unbalanced else None


def refused_line(source: Source) -> int | None:
    # The grammar supplies a missing bracket as a node of no width.
    faults = [*source.find("ERROR"), *source.root.find_all(regex="^$")]
    return min((first_line(each) for each in faults if each != source.root or each.text()), default=None)
