"""Reads other tools' settings files. One that is broken has no tables; the tool that reads it will say why."""

import configparser
import io
import json
import tomllib
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from gatewright.domain.saved_text import strict_json


def read_jsonc(text: str) -> dict[str, Any] | None:
    """JSON with comments and trailing commas. None if it is broken."""
    try:
        value = json.loads(strict_json(text).strip() or "{}")
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def parsed(path: str, content: bytes | None) -> dict[str, Any]:
    """A TOML, JSON or INI file's tables."""
    text = (content or b"").decode("utf-8-sig", errors="replace")
    if path.endswith(".json"):
        return read_jsonc(text) or {}
    try:
        if path.endswith((".toml", ".lock", "Pipfile")):
            return tomllib.loads(text)
        ini = configparser.RawConfigParser(strict=False)
        ini.read_string(text)
        return {name: dict(ini[name]) for name in ini.sections()}
    except (tomllib.TOMLDecodeError, configparser.Error):
        return {}


def written(path: str, tables: dict[str, Any]) -> bytes:
    """The reverse of `parsed`."""
    if path.endswith(".json"):
        return json.dumps(tables, indent=2).encode() + b"\n"
    if path.endswith(".toml"):
        import tomlkit

        return tomlkit.dumps(tables).encode()
    ini, text = configparser.RawConfigParser(), io.StringIO()
    ini.read_dict(tables)
    ini.write(text)
    return text.getvalue().encode()


def with_keys(path: str, content: bytes | None, source: bytes | None, keys: Iterable[str]) -> bytes | None:
    """`content` with these keys as `source` has them; `content` itself if they agree."""
    own = parsed(path, content)
    copy_keys(parsed(path, source), own, keys)
    return content if own == parsed(path, content) else written(path, own)


def copy_keys(source: dict[str, Any], target: dict[str, Any], keys: Iterable[str]) -> None:
    """A key may lead through tables, with dots. One that `source` lacks is taken out."""
    for *outer, last in (key.split(".") for key in keys):
        if last in table(source, *outer):
            holder = target
            for name in outer:
                holder[name] = holder = table(holder, name)
            holder[last] = table(source, *outer)[last]
        else:
            table(target, *outer).pop(last, None)


def table(tables: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        tables = tables.get(key) if isinstance(tables, dict) else None
    return tables if isinstance(tables, dict) else {}


def words(value: object, separator: str | None = None) -> list[str]:
    """A setting that is a list in TOML, and lines of text in INI."""
    if isinstance(value, list):
        return [item for item in value if isinstance(item, str)]
    lines = value.splitlines() if isinstance(value, str) else []
    return [word.strip() for line in lines for word in line.split(separator) if word.strip()]


@lru_cache(maxsize=8)
def yaml_table(text: str) -> dict[str, Any]:
    """Every value is text, so that a version such as 1.10 stays whole."""
    import yaml

    try:
        return table(yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except yaml.YAMLError:
        return {}


def tables(value: object) -> list[dict[str, Any]]:
    """The tables of a list, with YAML's `<<` merged in."""
    found = [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
    return [each["<<"] | each if isinstance(each.get("<<"), dict) else each for each in found]
