"""Takes a runner's command line apart."""

import re
from collections.abc import Sequence

_SWITCH_VALUE = re.compile(r"true|false|\d+")


def split_options(
    arguments: Sequence[str], takes_value: re.Pattern[str], takes_list: re.Pattern[str] | None = None
) -> tuple[list[str], list[str]]:
    """The options, each followed by its values, and the other arguments."""
    options: list[list[str]] = []
    others: list[str] = []
    last: list[str] = []  # the option that the next word may belong to
    for word in arguments:
        is_bare = len(last) == 1 and "=" not in last[0]
        is_list = last and takes_list and takes_list.fullmatch(last[0].partition("=")[0])
        if word == "--":
            last = []
        elif word.startswith("-"):
            options.append(last := [word])
        elif is_list or (is_bare and (takes_value.fullmatch(last[0]) or _SWITCH_VALUE.fullmatch(word))):
            last.append(word)
        else:
            others.append(word)
            last = []
    return [word for option in options for word in option], others
