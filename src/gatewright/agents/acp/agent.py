"""A program that speaks the Agent Client Protocol, started afresh for each call."""

import asyncio
import json
import logging
import re
import subprocess
import sys
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from acp import RequestError
from acp.connection import Connection

from gatewright.agents.acp import watchdog
from gatewright.agents.acp.session import converse
from gatewright.agents.acp.transcript import Transcript
from gatewright.agents.acp.wire import FLOOD_BYTES, Wire
from gatewright.agents.call import (
    GARBLED,
    AgentError,
    AgentFailed,
    Answer,
    BudgetSpent,
    Call,
    NeedsPerson,
    ProviderDown,
)
from gatewright.agents.command import cannot_start, launch
from gatewright.agents.failures import kind_of_failure
from gatewright.agents.presets import CODEX_LOGIN, is_codex_adapter
from gatewright.agents.resets import reset_in_text
from gatewright.agents.sandbox import hint
from gatewright.agents.spend import priced
from gatewright.agents.waiting import run_until
from gatewright.domain.settings.agents import AgentSettings
from gatewright.repo import process
from gatewright.repo.sandbox import walls

_AUTH_REQUIRED = RequestError.auth_required().code
_QUOTA_EXCEEDED = -32003
_GRACE_SECONDS = _BUDGET_SECONDS = 1
_TAIL_BYTES = 2000
# Some agents end the turn as usual, with their provider's error for a reply.
_ERROR_AS_REPLY = re.compile(
    r"\W*(API Error|Error:|unexpected status|exceeded retry limit|stream disconnected|Connection failed|Quota exceeded"
    r"|[Rr]ate limit (exceeded|reached)|You.ve (hit|reached) your|Selected model is at capacity"
    r"|We.re currently experiencing high demand).{0,1000}",
    re.DOTALL,
)
# Qwen Code adds the kind of API to a model's name, which would pass for its maker.
_MODEL_LABEL = re.compile(r"^\$runtime\|[^|]*\||\([\w-]+\)$")

# The library logs a traceback for each odd message, which Python would otherwise print.
logging.getLogger("acp").addHandler(logging.NullHandler())


def ask(settings: AgentSettings, call: Call) -> Answer:
    transcript = Transcript(call)
    try:
        _run(settings, call, transcript)
    except AgentError as error:
        error.usage = priced(transcript.usage, settings)
        error.met_images = transcript.got_images and not (transcript.has_worked or error.usage.tokens)
        raise
    return _answer(settings, transcript)


def _answer(settings: AgentSettings, transcript: Transcript) -> Answer:
    model = transcript.model and _MODEL_LABEL.sub("", transcript.model)
    return Answer(transcript.reply, priced(transcript.usage, settings), model)


def _run(settings: AgentSettings, call: Call, transcript: Transcript) -> None:
    wires: list[Wire] = []
    try:
        run_until(_host(settings, call, transcript, wires), time.monotonic() + call.timeout)
    except TimeoutError:
        # Agents retry an outage for longer than any deadline.
        kind = ProviderDown if transcript.retrying else AgentFailed
        said = transcript.retrying or "".join(wire.last_words for wire in wires)
        raise kind(f"timed out after {call.timeout:g} s.\n{said}") from None
    except ConnectionError:
        raise _gone(settings, wires[0], call) from None
    except RequestError as error:
        raise _reported(settings, error, call, transcript.program) from None
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise AgentFailed(f"does not keep to the Agent Client Protocol: {error!r}") from None
    if wires[0].is_garbled:
        call.on_remark(GARBLED)
    if error_as_reply := _error_in(transcript):
        raise error_as_reply


async def _host(settings: AgentSettings, call: Call, transcript: Transcript, wires: list[Wire]) -> None:
    argv, plain = launch(settings, call)
    child = None
    try:
        with process.family(plain) as env:
            try:
                child = await asyncio.create_subprocess_exec(
                    *argv, cwd=call.folder, env=env, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True
                )
            except OSError as error:
                raise NeedsPerson(f"cannot start {argv[0]}: {error.strerror}.") from None
            wires.append(Wire(child))
            with _watched(child, call):
                await _talk(settings, child, wires[0], call, transcript)
            if child.returncode is not None and not call.sandbox:
                call.note_leftovers(process.left_running(env))
    finally:
        if child:
            process.signal_group(child.pid)
            with suppress(TimeoutError):
                await asyncio.wait_for(_last_words(child, wires[0]), _GRACE_SECONDS)


@contextmanager
def _watched(child: Process, call: Call) -> Iterator[None]:
    if call.sandbox:  # which dies with Gatewright
        yield
        return
    argv = [sys.executable, "-I", "-S", watchdog.__file__, str(child.pid), str(call.timeout)]
    env, quiet = process.of_this_run(process.inherited_environment()), subprocess.DEVNULL
    with subprocess.Popen(argv, env=env, stdin=PIPE, stdout=quiet, stderr=quiet, start_new_session=True) as watching:
        try:
            yield
        finally:
            watching.kill()


async def _talk(settings: AgentSettings, child: Process, wire: Wire, call: Call, transcript: Transcript) -> None:
    async with Connection(transcript.handle, wire) as connection:
        watcher = asyncio.create_task(_close_after_exit(child, connection))
        try:
            await _within_budget(settings, connection, call, transcript)
            if not _error_in(transcript):
                call.on_reply(_answer(settings, transcript))
            await wire.close()  # lets it save its state, a refreshed login for one
            await asyncio.wait([watcher], timeout=_GRACE_SECONDS)
        finally:
            watcher.cancel()


async def _within_budget(settings: AgentSettings, connection: Connection, call: Call, transcript: Transcript) -> None:
    """Some agents report what they have used while they work."""
    task = asyncio.create_task(converse(connection, transcript, call, settings.model))
    try:
        while not (await asyncio.wait([task], timeout=_BUDGET_SECONDS))[0]:
            if (transcript.usage.tokens or transcript.usage.cost_usd) and not transcript.has_verdict:
                BudgetSpent.check(call, priced(transcript.usage, settings))
        await task
    finally:
        task.cancel()


def _gone(settings: AgentSettings, wire: Wire, call: Call) -> AgentError:
    said = wire.last_words
    if wire.is_flooded:
        return AgentFailed(f"flooded its output with more than {FLOOD_BYTES // 2**20} MiB.")
    if call.sandbox and (cause := walls.not_started(said)):
        return NeedsPerson(cannot_start(settings, cause))
    fix = hint(settings, said) if call.sandbox else ""
    return kind_of_failure(said.rpartition("\n")[2])(f"ended before it replied.\n{said}{fix}")


def _reported(settings: AgentSettings, error: RequestError, call: Call, program: str) -> AgentError:
    said = f"{error} {json.dumps(error.data, ensure_ascii=False) if error.data else ''}"[:_TAIL_BYTES]
    status = error.code if error.code in range(400, 600) else None  # Gemini CLI and its kin pass HTTP's on
    if error.code == _QUOTA_EXCEEDED and reset_in_text(said):
        return ProviderDown(f"reported: {said.strip()}")
    if error.code == _AUTH_REQUIRED and ("codex" in program or is_codex_adapter(settings)):
        return NeedsPerson(f"reported: {said.strip()}\n  Fix: {CODEX_LOGIN}")
    kind = NeedsPerson if error.code == _AUTH_REQUIRED else kind_of_failure(said, status)
    fix = "\nStart that agent by hand, and check its login and its credit." if kind is NeedsPerson else ""
    if fix and call.sandbox:
        fix += " In the sandbox, it gets another key or file only if `api_key_env` or `readable` names it."
    return kind(f"reported: {said.strip()}{fix}")


def _error_in(transcript: Transcript) -> AgentError | None:
    endings = (transcript.reply, transcript.reply.rpartition("\n\n")[2])
    if transcript.has_verdict or not (said := next(filter(_ERROR_AS_REPLY.fullmatch, endings), None)):
        return None
    kind = kind_of_failure(said)
    # A role with no verdict may end its report by quoting an error of the project's.
    is_quoted = said != transcript.reply and (kind is AgentFailed or transcript.has_sections)
    return None if is_quoted else kind(f"reported: {said}")


async def _close_after_exit(child: Process, connection: Connection) -> None:
    """A descendant may keep the agent's output open after the agent has gone."""
    while child.returncode is None:
        await asyncio.sleep(0.02)
    await asyncio.sleep(0.1)  # for its last words
    await connection.close()


async def _last_words(child: Process, wire: Wire) -> None:
    await asyncio.wait([wire.drained])  # which may have been cancelled
    await child.communicate()
