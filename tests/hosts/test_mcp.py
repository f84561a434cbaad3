"""The real server, through the official client."""

import json
import os
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import psutil
from mcp import ClientSession, StdioServerParameters, stdio_client

from gatewright.repo.git import Repo
from support.repos import make_repo, write
from support.sprints import Project, until

HOST = "[agents.default]\nhost = true\n"


@asynccontextmanager
async def connected(folder):
    command = StdioServerParameters(
        command=sys.executable, args=["-P", "-m", "gatewright", "mcp"], cwd=folder, env=dict(os.environ)
    )
    async with stdio_client(command, errlog=sys.__stderr__) as streams, ClientSession(*streams) as client:
        await client.initialize()
        yield client


async def answer(client, tool, on_progress=None, **arguments):
    result = await client.call_tool(tool, arguments, progress_callback=on_progress)
    assert not result.is_error, result.content
    return json.loads(result.content[0].text)


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


def test_a_host_drives_a_sprint_and_its_text_stays_text(tmp_path):
    repo = make_repo(tmp_path / "repo", {"gatewright.toml": HOST, "README.md": "# Till\n" + "Le thé. " * 2000})
    progress = []

    async def note(number, _total, message):
        progress.append((number, message))

    async def scenario():
        async with connected(repo) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert set(tools) == {"start", "next", "submit", "status", "check", "review"}
            assert all(
                tool.annotations.read_only_hint or tool.annotations.destructive_hint is False for tool in tools.values()
            )
            assert set(tools["check"].input_schema["properties"]) == {"base", "spec", "quick"}
            assert "`--waive=x` names no commit" in await refusal(client, "check", base="--waive=x")
            assert "'--help' does not exist" in await refusal(client, "review", path="--help")
            assert "cannot be passed on" in await refusal(client, "start", request="a\0b")
            assert (await answer(client, "check", quick=True))["overall"]["verdict"] == "PASS"

            due = await answer(client, "start", note, request="--help me; $(date)")
            assert (due["outcome"], due["role"]) == ("waiting", "brainstormer")
            assert "--help me; $(date)" in due["prompt"]
            assert (await answer(client, "next"))["step"] == due["step"]
            after = await answer(client, "submit", step=due["step"], reply="## Verdict\nBRIEF\n## Brief\nLe café.")
            assert (after["role"], "Le café." in after["prompt"]) == ("planner", True)
            assert due["step"] in await refusal(client, "submit", step=due["step"], reply="Again.")
            assert (await answer(client, "status"))["phase"] == 1

            turn = await answer(client, "review", path="README.md")
            kept = Path(re.search(r"is the file (.*\.md)\.", turn["prompt"])[1])
            assert kept.is_relative_to(Repo.find(repo).work_dir / "sprints") and "Le thé. " * 1999 in kept.read_text()
            assert "Call `review` again" in turn["message"]
            assert "`--base=x` is not due" in await refusal(client, "review", path="README.md", step="--base=x")
            turn = await answer(client, "review", path="README.md", step=turn["step"], reply='{"verdict": "APPROVED"}')
            assert turn["step"].endswith("expert-B")

    anyio.run(scenario)
    numbers = [number for number, _ in progress]
    assert numbers and numbers == sorted(set(numbers))


def test_cancelling_a_call_ends_its_children(tmp_path):
    project, noted = Project(tmp_path), tmp_path / "pid"
    sleeper = ["sh", "-c", f"echo $$ > {noted}; exec sleep 600"]
    write(project.top, {"gatewright.toml": f"[agents.default]\ncommand = {json.dumps(sleeper)}\n{project.reach}"})

    async def scenario():
        async with connected(project.top) as client:
            async with anyio.create_task_group() as calls:
                calls.start_soon(client.call_tool, "start", {"request": "Add a till."})
                pid = int(await anyio.to_thread.run_sync(until, lambda: noted.exists() and noted.read_text()))
                calls.cancel_scope.cancel()
            await anyio.to_thread.run_sync(until, lambda: not psutil.pid_exists(pid))
            await anyio.to_thread.run_sync(until, lambda: project.status()["status"] == "paused")
            assert (await answer(client, "status"))["phase"] == 0

    anyio.run(scenario)
