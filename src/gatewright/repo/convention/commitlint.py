"""What commitlint's settings require. Those in JavaScript are read as text, so a computed rule is not seen."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

import yaml
from msgspec.structs import replace

from gatewright.domain.convention import USUAL_TYPES, Case, Convention
from gatewright.repo.convention.requiring import with_types

_RULE = re.compile(r"""["']([a-z]+(?:-[a-z]+)+)["']\s*:\s*(\[(?:[^\[\]]|\[[^\[\]]*\])*+\])""")
_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|//[^\n]*|/\*.*?\*/""", re.S)
_NO_CAPITAL = ("never", ["sentence-case"])
_PRESETS: dict[str, dict[str, tuple[object, ...]]] = {
    "config-conventional": {
        "type-enum": ("always", list(USUAL_TYPES)),
        "subject-case": _NO_CAPITAL,
        "subject-full-stop": ("never",),
    },
    "config-angular": {
        "type-enum": ("always", [each for each in USUAL_TYPES if each != "chore"]),
        "subject-case": _NO_CAPITAL,
        "subject-full-stop": ("never",),
    },
}


def required(convention: Convention, text: str) -> Convention:
    if re.search(r"(?m)^(?:extends|rules):", text):  # YAML. Its aliases are dropped, as they can be made to explode.
        with suppress(yaml.YAMLError, TypeError, RecursionError):
            text = json.dumps(yaml.safe_load(re.sub(r"(?<!\S)\*\w+", "", text)))
    text = _COMMENT.sub(lambda found: found[1] or "", text)
    rules = {name: rule for preset, own in _PRESETS.items() if preset in text for name, rule in own.items()}
    rules.update(_rules(text))
    if re.search(r"""["'](?:commitlint-config-)?gitmoji["']""", text):
        convention = replace(convention, header=("{code} ", "{type}", "({scope})", ": ", "{subject}"))
        rules.setdefault("type-enum", ("always", list(USUAL_TYPES)))
    for name, rule in rules.items():
        convention = _applied(convention, name, rule)
    return convention


def _rules(text: str) -> Iterator[tuple[str, tuple[object, ...]]]:
    """Each without its level. One that is switched off is empty."""
    for name, listed in _RULE.findall(text):
        match _literal(listed):
            case [0 | "RuleConfigSeverity.Disabled", *_]:
                yield name, ()
            case [_, when, str(word)] if own := re.search(rf"\b{re.escape(word)}\s*=\s*(\[[^\[\]]*\]|\d+)", text):
                yield name, (when, _literal(own[1]))
            case [_, *rule]:
                yield name, tuple(rule)


def _literal(javascript: str) -> object:
    """A list of strings and numbers is YAML too."""
    with suppress(yaml.YAMLError):
        return yaml.safe_load(" ".join(javascript.replace("`", "'").replace("*", "").split()))
    return None


def _applied(convention: Convention, name: str, rule: tuple[object, ...]) -> Convention:
    match name, *rule:
        case "type-enum", "always", list(types):
            return with_types(convention, _names(types))
        case "type-empty", "never" if not convention.types:
            return with_types(convention, USUAL_TYPES)
        case "scope-enum", "always", list(scopes) if _names(scopes):
            used = [each for each in convention.scopes if each in scopes]
            return replace(convention, scopes=tuple(dict.fromkeys([*used, *_names(scopes)])))
        case "scope-empty", when:
            return replace(convention, needs_scope=when == "never", scopes=convention.scopes * (when == "never"))
        case "subject-case" | "header-case", when, cases:
            return replace(convention, case=_case(convention.case, when == "always", str(cases)))
        case "subject-full-stop" | "header-full-stop", when, *_:
            return replace(convention, full_stop=when == "always")
        case "header-max-length" | "subject-max-length", _, int(limit):
            return replace(convention, header_limit=min(limit, convention.header_limit))
        case "body-max-line-length" | "footer-max-line-length", _, int(limit):
            return replace(convention, line_limit=min(limit, convention.line_limit))
        case "signed-off-by" | "trailer-exists", "always", *value if "signed-off" in f"{name}{value}".lower():
            return replace(convention, signs_off=True)
    return convention


def _names(values: list[object]) -> list[str]:
    return [
        each for each in values if isinstance(each, str) and each and each.isprintable() and not each.startswith("...")
    ]


def _case(usual: Case, is_wanted: bool, cases: str) -> Case:
    if not is_wanted:
        return "lower-first" if "sentence" in cases else "upper-first" if "lower" in cases else usual
    if "sentence" in cases and (usual == "upper-first" or "lower" not in cases):
        return "upper-first"
    return "lower" if "lower" in cases else usual
