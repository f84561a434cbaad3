"""The tools. A person's decisions (accept, reject, waive, skip) are not among them."""

import json
import os
import signal
from importlib.metadata import version
from itertools import count
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context, MCPServer
from mcp.types import ToolAnnotations
from pydantic import Field

from gatewright.domain.errors import Exit
from gatewright.domain.spec import TaskType
from gatewright.hosts.mcp.answers import answer
from gatewright.hosts.mcp.child import Report, gatewright
from gatewright.repo import process

_INSTRUCTIONS = """\
Gatewright runs a sprint and says what is due. Call `start`, or `next` if a sprint is under way. While the answer has
a `step`, do what its `prompt` says in its `worktree`, never in the person's checkout, and hand the reply to `submit`.
When `step` is null, tell the person the `message` and stop. Only a person can accept, reject, waive or skip."""
_HAND_IN = {
    "next": "Call `submit` with this `step` and the reply.",
    "review": "Call `review` again with the same `path` or `base`, this `step` and the reply.",
}
_ADDS_ONLY = ToolAnnotations(destructive_hint=False)  # a tool that says nothing counts as destructive
_OUTCOMES = {Exit.OK: "done", Exit.FAILED: "failed", Exit.WAITING: "waiting"}

Base = Annotated[str | None, Field(description="A branch, a tag or a commit.")]
SpecPath = Annotated[str | None, Field(description="The path of a spec's file or folder.")]

server: MCPServer[Any] = MCPServer(
    "gatewright", instructions=_INSTRUCTIONS, version=version("gatewright"), log_level="WARNING"
)


@server.tool(structured_output=False, annotations=_ADDS_ONLY)
async def start(
    context: Context[Any, Any],
    request: Annotated[str, Field(description="What to build, in the person's words.")] = "",
    spec: SpecPath = None,
    base: Base = None,
    type: Annotated[TaskType | None, Field(description="Only if the person triaged the request.")] = None,
    tier: Annotated[int | None, Field(ge=0, le=3, description="Only if the person triaged the request.")] = None,
    stop_at: Literal["plan", "build", "review"] | None = None,
) -> str:
    """Start a sprint from a request or from a spec. Returns the first step that is due, as `next` does."""
    options = _options(spec=spec, base=base, type=type, tier=tier, stop_at=stop_at)
    return await _move_on(context, "run", "--by-agent", *options, "--", request)


@server.tool(name="next", structured_output=False, annotations=_ADDS_ONLY)
async def next_step(context: Context[Any, Any]) -> str:
    """The step that is due: its `role`, its `prompt` and the `worktree` to do it in. `step` is null if none is."""
    return answer(await _asked(_reporter(context), "next", "--json"))


@server.tool(structured_output=False, annotations=_ADDS_ONLY)
async def submit(
    context: Context[Any, Any],
    step: Annotated[str, Field(description="The `step` that is due.")],
    reply: Annotated[str, Field(description="The role's whole reply, in the form that its prompt asks for.")],
) -> str:
    """Hand in a step. The gates judge its worktree, which can take minutes. Returns the step that is due then."""
    return await _move_on(context, "submit", "--", step, stdin=reply)


@server.tool(structured_output=False, annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
async def status(context: Context[Any, Any]) -> str:
    """Where the sprint stands: its phase, tasks, metrics and learnings."""
    return answer(await _asked(_reporter(context), "status", "--json"))


@server.tool(structured_output=False, annotations=_ADDS_ONLY)
async def check(context: Context[Any, Any], base: Base = None, spec: SpecPath = None, quick: bool = False) -> str:
    """Run the gates on the changes in the person's checkout. `quick` runs the cheap ones and the affected tests."""
    options = [*_options(base=base, spec=spec), *(["--quick"] if quick else [])]
    return answer(await _asked(_reporter(context), "check", "--format=json", *options))


@server.tool(structured_output=False, annotations=_ADDS_ONLY)
async def review(
    context: Context[Any, Any],
    path: Annotated[str | None, Field(description="A design or a spec. Without it, the changes are reviewed.")] = None,
    base: Base = None,
    step: Annotated[str | None, Field(description="The `step` that the last call answered with.")] = None,
    reply: Annotated[str, Field(description="The expert's whole reply to that step.")] = "",
) -> str:
    """Run a Delphi review alone, on a design file or on the changes since `base`.

    An answer with a `step` is an expert's turn: call again with the same `path` or `base`, the `step` and the `reply`.
    """
    arguments = [*_options(base=base), *(["--reply", step, "-"] if step else []), *(["--", path] if path else [])]
    return answer(await _asked(_reporter(context), "review", "--json", *arguments, stdin=reply))


def _options(**given: object) -> list[str]:
    """Joined with `=`, a value that starts with a dash stays a value."""
    return [f"--{name.replace('_', '-')}={value}" for name, value in given.items() if value not in (None, "")]


async def _asked(report: Report, *arguments: str, stdin: str = "") -> dict[str, Any]:
    fields = dict(json.loads((await gatewright(report, *arguments, stdin=stdin)).output))
    # The command line's advice would send the host to a shell.
    return {**fields, "message": _HAND_IN[arguments[0]]} if fields.get("step") else fields


async def _move_on(context: Context[Any, Any], *arguments: str, stdin: str = "") -> str:
    report = _reporter(context)
    done = await gatewright(report, *arguments, stdin=stdin)
    due = await _asked(report, "next", "--json")
    ending = {} if due["step"] else {"report": done.output}
    return answer({"outcome": _OUTCOMES[done.status], "log": done.progress, **ending, **due})


def _reporter(context: Context[Any, Any]) -> Report:
    """Progress must rise throughout a call, also one that runs two commands."""
    numbers = count(1)
    return lambda message: context.report_progress(next(numbers), message=message)


def serve() -> None:
    def leave(number: int, _frame: object) -> None:
        process.end_marked(process.RUN_MARK)
        os._exit(128 + number)  # the thread that reads standard input cannot be woken

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, leave)
    server.run("stdio")
