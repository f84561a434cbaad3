"""Which lines of a diff must not be shown. Git holds what the log was spared, also in work that no gate has read."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from gatewright.gates.static.secrets.reading import text_of
from gatewright.gates.static.secrets.search import secrets_in
from gatewright.repo import objects
from gatewright.web.sprint_index import SprintIndex

_LINES_OF_A_KEY = 200


class Secrets(NamedTuple):
    lines: set[int]  # to leave out whole, as a line may hold a second secret
    values: set[str]  # that the gate only warns of; the code around them stays readable


def in_file(path: str, content: bytes, shown: set[int]) -> Secrets:
    """By the secrets gate's own search, in the lines with these numbers."""
    text, found = text_of(path, content), Secrets(set(), set())
    numbered = enumerate(zip(text.lines, text.numbers, strict=True), 1)
    # The end of a private key may be in view while its header is not.
    wanted = {at for at, (line, number) in numbered if number in shown or "PRIVATE KEY" in line}
    for secret in secrets_in(path, text.lines, wanted):
        found.values.add(secret.value)
        below = text.lines[secret.line - 1 : secret.line + _LINES_OF_A_KEY]
        if secret.value not in below[0]:  # a key of many lines
            length = next((at for at, line in enumerate(below, 1) if "-END" in line), len(below))
            found.lines.update(text.numbers[secret.line - 1 : secret.line - 1 + length])
        elif secret.blocks or secret.is_issued:
            found.lines.add(text.numbers[secret.line - 1])
    return found


def reported(indexed: SprintIndex) -> Iterator[str]:
    """The lines at which the gate has pointed, which takes in the project's own gitleaks rules."""
    repo = indexed.places.repo
    for tree, path, number in indexed.secret_places:
        if blob := objects.at_path(repo, tree, os.path.normpath(repo.prefix + path)):
            lines = objects.blob(repo, blob).decode(errors="replace").split("\n")
            yield from filter(None, (line.strip() for line in lines[number - 1 : number]))
