"""What must not be shown, by the gate's own search. Git holds what the log was spared, also where no gate has read."""

import os
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from gatewright.gates.static.secrets.reading import text_of
from gatewright.gates.static.secrets.search import key_body, secrets_in
from gatewright.repo import objects
from gatewright.repo.git import Repo

LEFT_OUT = "[… a line that looks like a secret is left out …]"
_LINES_OF_A_KEY = 200
_PROSE = "notes.md"  # where most values are examples, so that only one that looks real counts


class Secrets(NamedTuple):
    lines: set[int]  # to leave out whole, as a line may hold a second secret
    values: set[str]  # to mask wherever they stand; the code around one that only warns stays readable


def in_file(path: str, content: bytes, shown: Set[int] | None = None) -> Secrets:
    """In the lines with these numbers, or in all."""
    text, found = text_of(path, content), Secrets(set(), set())
    numbered = enumerate(zip(text.lines, text.numbers, strict=True), 1)
    # The end of a private key may be in view while its header is not.
    wanted = {at for at, (line, number) in numbered if shown is None or number in shown or "PRIVATE KEY" in line}
    for secret in secrets_in(path, text.lines, wanted):
        found.values.add(secret.value)
        below = text.lines[secret.line - 1 : secret.line + _LINES_OF_A_KEY]
        if secret.value not in below[0]:  # a key of many lines
            length = next((at for at, line in enumerate(below, 1) if "-END" in line), len(below))
            found.lines.update(text.numbers[secret.line - 1 : secret.line - 1 + length])
            found.values.update(key_body("\n".join(below[:length])))
        elif secret.blocks or secret.is_issued:
            found.lines.add(text.numbers[secret.line - 1])
            found.values.update(key_body(below[0].partition("PRIVATE KEY")[2]))
    return found


def quoted_in(text: str) -> set[str]:
    """The secrets in a reply, or in scraps of code, where no line can be left out."""
    unescaped = text.replace("\\n", "\n").replace("\\", "")  # it may be JSON, and must stay that
    return in_file(_PROSE, unescaped.encode(errors="replace")).values


def reported(repo: Repo, places: Iterable[tuple[str, str, int]]) -> Iterator[str]:
    """The lines at which the gate has pointed, by tree, file and number. That takes in a project's gitleaks rules."""
    for tree, path, number in places:
        if blob := objects.at_path(repo, tree, os.path.normpath(repo.prefix + path)):
            lines = objects.blob(repo, blob).decode(errors="replace").split("\n")
            yield from filter(None, (line.strip() for line in lines[number - 1 : number]))
