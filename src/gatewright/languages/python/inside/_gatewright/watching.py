"""Runs one input, and notes what it came to and which of the changed functions it reached."""

from __future__ import annotations

import ast
import dis
import io
import os
import re
import selectors
import sys
import threading
import traceback
import zlib
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from types import CodeType, FrameType, TracebackType
from typing import Any

from .describing import PLAIN, described, other_looks, simple_fields

_INPUT = "<input>"
_MOST_RESULTS, _CALLS_A_SECOND = 20, 100_000
_OF_THE_LOOP = {selectors.__file__, selectors.__file__.replace("selectors.py", "asyncio/tasks.py")}
_OF_THE_OBJECT = ("unhashable type", "cannot pickle")
_RAISES = dis.opmap["RAISE_VARARGS"]


class Watcher:
    def __init__(self, project: str, watched: list[tuple[str, int, int]]) -> None:
        self._project = project
        self._watched = [(os.path.join(project, path), first, last) for path, first, last in watched]  # noqa: PTH118
        self._digests = re.compile("|".join(set(re.findall("[0-9a-f]{24}", " ".join([sys.prefix, *sys.path])))))
        self._files = {path for path, _, _ in self._watched}
        # Code goes by its id, as its hash is worked out anew each time. It is held, so that no other gets that id.
        self._numbers: dict[int, tuple[int | None, CodeType]] = {}
        self._looked_at: set[object] = set()

    def observe(self, code: str, is_patient: bool = False) -> dict[str, Any]:
        self._calls, self._is_patient = 0, is_patient
        self._called: dict[int, CodeType] = {}
        self._lines: set[tuple[int, int]] = set()
        self._results: dict[int, set[int]] = {}
        printed, names = io.StringIO(), {"__name__": "__main__"}
        try:
            with redirect_stdout(printed), redirect_stderr(io.StringIO()):
                seen: dict[str, Any] = self._evaluate(code, names)
        except MemoryError:
            os._exit(1)
        except BaseException as error:
            seen = self._raised(error)
        for value in list(names.values()):
            if type(value).__name__ == "MonkeyPatch":
                with suppress(Exception):  # it cannot undo what it could not do, such as a variable with no name
                    value.undo()  # type: ignore[attr-defined]
        seen |= {} if "error" in seen else {"printed": printed.getvalue()[:10_000]}
        said = {key: self._tidy(value) if isinstance(value, str) else value for key, value in seen.items()}
        called = sorted(each.co_name for each in self._called.values() if each.co_filename.startswith(self._project))
        route = zlib.crc32(ascii((sorted(self._lines), called)).encode())
        reached = [(number, sorted(digests)[:_MOST_RESULTS]) for number, digests in self._results.items()]
        cost = 1 + self._calls // 1000
        return {**said, "reached": reached, "lines": sorted(self._lines), "route": str(route), "cost": cost}

    def _evaluate(self, code: str, names: dict[str, Any]) -> dict[str, Any]:
        *steps, last = ast.parse(code).body
        assert isinstance(last, ast.Expr)
        before = compile(ast.Module(steps, []), _INPUT, "exec", dont_inherit=True)  # as when it is pasted
        looked_at = compile(ast.Expression(last.value), _INPUT, "eval")
        sys.settrace(self._on_call)
        try:
            exec(before, names)
            result = eval(looked_at, names)
            value = described(result)  # a generator runs as it is described
        finally:
            sys.settrace(None)
        members = self._other_looks(result, names) if self._results else ()
        return {"value": value, "members": [(name, zlib.crc32(self._tidy(said).encode())) for name, said in members]}

    def _other_looks(self, result: object, names: dict[str, Any]) -> Iterator[tuple[str, str]]:
        """At the result, and once for each way through the changed lines at the objects that led to it."""
        yield from other_looks(result) if self._is_own(result) else ()
        for name, value in names.items():
            sort = type(value), frozenset(self._lines)
            if value is not result and self._is_own(value):
                looks = [*simple_fields(value), *(() if sort in self._looked_at else other_looks(value))]
                self._looked_at.add(sort)
                yield from (("{}\n" + look.replace("{}", name), said) for look, said in looks)

    def _is_own(self, value: object) -> bool:
        home = getattr(sys.modules.get(type(value).__module__), "__file__", None) or ""
        return home.startswith(self._project) and "site-packages" not in home and not isinstance(value, type)

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        self._calls += 1
        code = frame.f_code
        self._called[id(code)] = code
        if code.co_filename not in self._files:
            if code.co_filename in _OF_THE_LOOP:
                self._on_waiting(code.co_name, frame)
            return None
        if id(code) not in self._numbers:
            self._numbers[id(code)] = self._number_of(code), code
        return None if self._numbers[id(code)][0] is None else self._inside

    def _on_waiting(self, name: str, frame: FrameType) -> None:
        """A pause counts as work. A loop that nothing can wake soon would only sit out the limit of time."""
        if name == "sleep" and isinstance(delay := frame.f_locals["delay"], (int, float)) and 0 < delay < 10:
            self._calls += int(delay * _CALLS_A_SECOND)
        elif name == "select" and not self._is_patient and frame.f_back and frame.f_back.f_code.co_name == "_run_once":
            seconds, selector = frame.f_locals["timeout"], frame.f_locals["self"]
            if (seconds is None or seconds > 1) and len(selector.get_map()) == threading.active_count() == 1:
                os._exit(1)

    def _number_of(self, code: CodeType) -> int | None:
        last = max(line or 0 for _, line in dis.findlinestarts(code))
        places = enumerate(self._watched)
        around = (at for at, (path, start, end) in places if path == code.co_filename and start <= last <= end)
        return next(around, None) if code.co_name != "<module>" else None

    def _inside(self, frame: FrameType, event: str, result: object) -> Any:
        number = self._numbers[id(frame.f_code)][0] or 0
        if event == "line":
            self._lines.add((number, frame.f_lineno))
        elif event == "return" and not frame.f_code.co_name.startswith("<"):
            # Looking at any other value could run the project's code.
            said = ascii(result) if type(result) in PLAIN and not _is_huge(result) else type(result).__name__
            self._results.setdefault(number, set()).add(zlib.crc32(said.encode()))
        return self._inside

    def _raised(self, error: BaseException) -> dict[str, Any]:
        last = error.__traceback__
        while last and last.tb_next:
            last = last.tb_next
        assert last
        is_in_input = last.tb_frame.f_code.co_filename == _INPUT
        is_misuse = isinstance(error, (ImportError, NameError, TypeError)) and is_in_input
        is_misuse = is_misuse and not (isinstance(error, TypeError) and str(error).startswith(_OF_THE_OBJECT))
        return {
            "error": [each.__name__ for each in type(error).__mro__[:-1]],
            "message": traceback.format_exception_only(type(error), error)[-1].partition(": ")[2].strip()[:500],
            "is_refusal": self._is_refusal(error, last) or isinstance(error, SystemExit),
            "is_misuse": is_misuse or (is_in_input and str(error).startswith(("module ", "type object "))),
        }

    def _is_refusal(self, error: BaseException, last: TracebackType) -> bool:
        code = last.tb_frame.f_code
        is_own = code.co_filename.startswith(self._project) and "site-packages" not in code.co_filename
        is_handed_in = code.co_filename == _INPUT and not isinstance(error, AssertionError)  # as by a failing callback
        return (is_own or is_handed_in) and code.co_code[last.tb_lasti] == _RAISES

    def _tidy(self, text: str) -> str:
        """The two trees lie in different folders, and may each have an environment that is named by a digest."""
        return self._digests.sub("", text.replace(self._project, ".")).encode(errors="backslashreplace").decode()


def _is_huge(value: object) -> bool:
    return isinstance(value, int) and value.bit_length() > 10_000
