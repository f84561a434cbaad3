"""Edits TOML in place, with the same methods as `Jsonc`."""

from functools import reduce
from operator import getitem
from typing import Any

import tomlkit

from gatewright.domain.saved_text import has_deep_key
from gatewright.hosts.setup.jsonc import Keys


class Toml:
    def __init__(self, text: str) -> None:
        if has_deep_key(text):
            raise RecursionError
        self._document = tomlkit.parse(text)
        self._ending = text[len(text.rstrip("\n")) :] or "\n"

    @property
    def text(self) -> str:
        return self._document.as_string().rstrip("\n") + self._ending

    @property
    def data(self) -> Any:
        return self._document.unwrap()

    def put(self, keys: Keys, value: object) -> None:
        holder = self._holder(keys)
        if isinstance(holder, list) and keys[-1] == len(holder):
            holder.append(value)
        else:
            holder[keys[-1]] = value

    def delete(self, keys: Keys) -> None:
        del self._holder(keys)[keys[-1]]

    def _holder(self, keys: Keys) -> Any:
        document: Any = self._document
        return reduce(getitem, keys[:-1], document)
