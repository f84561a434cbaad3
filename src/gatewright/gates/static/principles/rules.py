"""The rules, and what `.principlesrc` makes of them."""

import json
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from gatewright.domain.errors import UsageError
from gatewright.domain.report import Finding
from gatewright.domain.saved_text import TOO_DEEP, strict_json, without_title

FILE = ".principlesrc"
_Limit = Annotated[int, Meta(ge=0)]
_THRESHOLDS = {
    "long-function": 50,
    "large-file": 650,
    "god-class": 15,
    "deep-nesting": 4,
    "too-many-params": 7,
    "many-exports": 10,
    "srp": 15,
    "isp": 10,
    "ocp": 3,
}
_PLAIN_NUMBERS = (0, 1, -1, 2, 10, 100, 1000, 60, 24, 7, 30, 365, 256, 1024)


class Rule(Struct, frozen=True, rename="camel"):
    enabled: bool = True
    severity: Literal["error", "warning", "info"] = "warning"
    threshold: _Limit | None = None
    method_threshold: _Limit | None = None
    exclude: tuple[float | str, ...] = _PLAIN_NUMBERS


class Rules(Struct, frozen=True):
    """Other tools read the file too, so what is unknown here is passed over."""

    rules: dict[str, dict[str, Rule]] = msgspec.field(default_factory=dict)

    def __getitem__(self, name: str) -> Rule:
        return next((group[name] for group in self.rules.values() if name in group), Rule())

    def limit(self, name: str) -> int:
        rule = self[name]
        return next(each for each in (rule.threshold, rule.method_threshold, _THRESHOLDS[name]) if each is not None)

    def finding(self, name: str, path: str, line: int, subject: str, message: str) -> Finding:
        severity: Literal["error", "warning"] = "error" if self[name].severity == "error" else "warning"
        return Finding(rule=name, file=path, line=line, subject=subject, severity=severity, message=message)


def parse_rules(text: str) -> Rules:
    try:
        return msgspec.convert(json.loads(strict_json(without_title(text))), Rules)
    except json.JSONDecodeError as error:
        raise UsageError(f"this is not JSON: {error.msg}.", "correct it.", file=FILE, line=error.lineno) from None
    except RecursionError:
        raise UsageError(TOO_DEEP, "flatten it.", file=FILE) from None
    except (msgspec.ValidationError, ValueError) as error:
        raise UsageError(f"{error}.", "correct that value.", file=FILE) from None
