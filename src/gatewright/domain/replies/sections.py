"""Finds the named sections of a reply, as models really write them: in Markdown of any style, or in JSON."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from gatewright.domain.grouping import grouped
from gatewright.domain.saved_text import MAX_DEPTH
from gatewright.domain.text import ESCAPES

_MAX_JSON_STARTS = 200
_MAX_LABEL = 60
_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)\s*+([\w+-]*+)\s*+$")
_DECORATION = re.compile(r"^[\W_]*(?:\d+[.)][\W_]*)?")


def key_of(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


def without_thinking(text: str) -> str:
    text = ESCAPES.sub("", text).lstrip("\ufeff")
    is_thinking = text.lstrip().startswith("<think>")
    return (text.partition("</think>")[2] if is_thinking else text).replace("\r\n", "\n")


def json_objects(text: str) -> Iterator[dict[str, list[Any]]]:
    """The outermost JSON objects in a text, with keys as `key_of` spells them and every value of a repeated key."""
    top: list[tuple[str, Any]] = []

    def remember(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        top[:] = pairs  # the outermost object is the last to close
        return dict(pairs)

    decoder, position = json.JSONDecoder(object_pairs_hook=remember, strict=False), 0
    for _ in range(_MAX_JSON_STARTS):
        if not (start := re.compile(r'\{\s*"').search(text, position)):
            return
        try:
            position = decoder.raw_decode(text, start.start())[1]
        except (ValueError, RecursionError):
            position = start.end()
            continue
        if _is_shallow([value for _, value in top]):
            yield grouped((key_of(key), value) for key, value in top)


def _is_shallow(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        holders = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for holder in holders for item in holder if isinstance(item, list | dict)]
    return not level


def as_text(value: Any) -> str:
    """JSON can spell half of a character, which could not be stored."""
    return _written(value).encode(errors="replace").decode()


def _written(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(f"- {_written(item)}" for item in value)
    if isinstance(value, dict) and "category" in value:
        return f"[{value['category']}] {value.get('summary') or value.get('text') or ''}"
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def find_sections(text: str, names: Sequence[str], short: Sequence[str]) -> dict[str, str]:
    """The sections that were found, by name. One of the `short` ones ends at any heading, not only a known one."""
    text = without_thinking(text)
    readings = (
        _from_markdown(text.split("\n"), names, short),
        _from_json(text, names),
        _from_markdown(_unwrapped(text.split("\n")), names, short),
    )
    best = max(readings, key=len)
    # A verdict outside a fenced reply is still a verdict, and may contradict the one inside.
    for name in ("Verdict", "Triage"):
        if best is not readings[0] and name in best and name in readings[0]:
            best[name] += "\n" + readings[0][name].partition("\n")[0]
    return best


def _from_json(text: str, names: Sequence[str]) -> dict[str, str]:
    said = ((name, value) for fields in json_objects(text) for name in names for value in fields.get(key_of(name), ()))
    return {name: "\n".join(map(as_text, values)) for name, values in grouped(said).items()}


def _unwrapped(lines: list[str]) -> list[str]:
    """Drop the first and the last fence, for a reply that is all inside one."""
    fences = [number for number, line in enumerate(lines) if _FENCE.match(line)]
    return [line for number, line in enumerate(lines) if number not in fences[:1] + fences[-1:]]


def _outside_fences(lines: list[str]) -> Iterator[bool]:
    opened = ""
    for line in lines:
        fence = _FENCE.match(line)
        yield not opened and not fence
        if fence and not opened:
            opened = fence[1]
        elif fence and not fence[2] and fence[1].startswith(opened):
            opened = ""


def _label(line: str, by_key: dict[str, str]) -> tuple[str, str, bool] | None:
    """The section that this line opens, the rest of the line, and whether it is marked as a heading."""
    if line.lstrip()[:1] in ("", ">", '"', "{"):
        return None
    head, *rest = re.split(r"[:\uff1a]| [-\u2013\u2014] |(?<=\w)\*\*", line, maxsplit=1)
    words = key_of(re.sub(r"\(.*\)|(?i:^final )", "", _DECORATION.sub("", head[:_MAX_LABEL])))
    marked = line.lstrip().startswith(("#", "**", "__"))
    name = by_key.get(words) or by_key.get(words + "s") or by_key.get(re.sub("(changed|modified)$", "", words))
    return (name, "".join(rest).lstrip("*_: "), marked) if name else None


def _from_markdown(lines: list[str], names: Sequence[str], short: Sequence[str]) -> dict[str, str]:
    by_key = {key_of(name): name for name in names}
    outside = list(_outside_fences(lines))
    labels = [_label(line, by_key) if plain else None for line, plain in zip(lines, outside, strict=True)]
    with_heading = {label[0] for label in labels if label and label[2]} - {"Verdict"}
    found: dict[str, list[str]] = {}
    current, has_text = None, False
    for line, plain, label in zip(lines, outside, labels, strict=True):
        # The verdict BRIEF is spelled like the section that follows it.
        is_verdict = current == "Verdict" and not has_text and not line.lstrip().startswith("#")
        if label and (label[2] or label[0] not in with_heading) and not (is_verdict and label[:2] == ("Brief", "")):
            current, line, has_text = label[0], label[1], False
        elif current in short and has_text and plain and line.lstrip().startswith("#"):
            current = None
        if current:
            found.setdefault(current, []).append(line)
            has_text = has_text or any(character.isalnum() for character in line)
    return {name: "\n".join(body).strip() for name, body in found.items()}
