"""The cap on what a sprint may spend."""

import re

from msgspec import Struct

from gatewright.domain.errors import UsageError
from gatewright.domain.sprint.usage import Usage
from gatewright.domain.text import one_line

_UNITS = {
    "usd": ("usd", 1),
    "dollar": ("usd", 1),
    "$": ("usd", 1),
    "token": ("tokens", 1),
    "ktoken": ("tokens", 10**3),
    "mtoken": ("tokens", 10**6),
    **dict.fromkeys(("h", "hr", "hour"), ("seconds", 3600)),
    **dict.fromkeys(("m", "min", "minute"), ("seconds", 60)),
    **dict.fromkeys(("s", "sec", "second"), ("seconds", 1)),
}
_AMOUNT = re.compile(r"(\$?)(\d{1,3}(?:[,_]\d{3}){1,5}|\d{0,15}\.?\d{1,15})([a-z$]*)")


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    parts = ((hours, "h"), (minutes, "m")) if hours else ((minutes, "m"), (rest, "s"))
    return " ".join(f"{number}{unit}" for number, unit in parts if number) or "0s"


def spend(usage: Usage) -> str:
    """Only what was reported: an agent that reports nothing is not shown as free."""
    parts = [f"{usage.tokens:,} tokens"] if usage.tokens else []
    if usage.cost_usd is not None:
        parts.append(f"{usage.cost_usd:.2f} USD")
    return ", ".join(parts)


def used_up(spent: str) -> str:
    return f"The budget is spent: {spent}."


class Budget(Struct, frozen=True):
    usd: float | None = None
    tokens: float | None = None
    # Not every agent reports tokens or money, so a cap on time always holds.
    seconds: float = 8 * 3600

    @classmethod
    def parse(cls, text: str | None) -> "Budget":
        if text is None:
            return cls(usd=20)
        caps: dict[str, float] = {}
        for part in re.split(r",(?!\d{3}\b)|;|\band\b", text.lower()):
            found = _AMOUNT.fullmatch("".join(part.split()))
            unit = found and (found[1] + found[3])
            measure = unit and (_UNITS.get(unit) or (len(unit) > 2 and _UNITS.get(unit.removesuffix("s"))))
            amount = float(re.sub("[,_]", "", found[2])) if found else 0
            if not measure or not amount or measure[0] in caps:
                fix = 'give an amount above 0 with its unit, such as "20 USD", "2M tokens", "90 min" or "5 USD, 2 h".'
                raise UsageError(f"cannot read the budget `{one_line(text)}`.", fix)
            caps[measure[0]] = amount * measure[1]
        return cls(**caps)

    def spent(self, usage: Usage, seconds: float) -> str | None:
        """Which cap has been reached, in words."""
        if self.usd is not None and (usd := (usage.cost_usd or 0) + usage.estimated_usd) >= self.usd:
            how = " (estimated from tokens; `input_price` and `output_price` set an agent's real prices)"
            return f"{usd:.2f} of {self.usd:g} USD{how if usage.estimated_usd else ''}"
        if self.tokens is not None and usage.tokens >= self.tokens:
            return f"{usage.tokens:,} of {self.tokens:,.0f} tokens"
        return f"{duration(seconds)} of {duration(self.seconds)}" if seconds >= self.seconds else None

    def __str__(self) -> str:
        caps = [self.usd and f"{self.usd:g} USD", self.tokens and f"{self.tokens:,.0f} tokens", duration(self.seconds)]
        return " or ".join(cap for cap in caps if cap)
