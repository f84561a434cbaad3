"""An input and its result, as a test for pytest."""

import ast
import re
import zlib
from contextlib import suppress
from textwrap import indent

from gatewright.languages.behaviour import Observed


def as_test(function: str, code: str, seen: Observed) -> tuple[str, ...]:
    *steps, call = code.split("\n")
    if seen.has_died:
        return ()
    if seen.error:
        steps, check = [], ["with pytest.raises(BaseException) as raised:", indent(code, "    ")]
        check.append(f"assert raised.typename == {seen.error[0]!r}")
    else:
        check = [f"result = {call}", _asserting(seen.value)]
    if seen.printed:
        check.append(f"assert capsys.readouterr().out == {seen.printed!r}")
    name = f"test_{re.sub(r'[^A-Za-z0-9]+', '_', function).strip('_').lower()}_{zlib.crc32(ascii(code).encode()):08x}"
    body = indent("\n".join([*steps, *check]), "    ")
    test = f"def {name}({'capsys' * bool(seen.printed)}):\n{body}"
    return ("import pytest", test) if "pytest." in "".join(check[:2]) and "import pytest" not in code else (test,)


def _asserting(value: str) -> str:
    """Results are spelled as code where they are plain, and otherwise by their `repr`."""
    listed = re.fullmatch(r"iter\((.*)\)", value, re.DOTALL)
    subject, value = ("list(result)", listed[1]) if listed else ("result", value)
    with suppress(ValueError, SyntaxError):
        plain = ast.literal_eval(value)
        if isinstance(plain, float):
            return f"assert {subject} == pytest.approx({value})"
        return f"assert {subject} {'is' if plain is None or isinstance(plain, bool) else '=='} {value}"
    if kind := re.fullmatch(r"<(\w+)>", value):
        return f"assert type({subject}).__name__ == {kind[1]!r}"
    return f"assert repr({subject}) == {value!r}"
