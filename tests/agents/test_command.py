import os
import signal
import sys
from functools import partial

import pytest

from gatewright.agents import relay
from gatewright.agents.call import AgentFailed, Call, NeedsPerson, ProviderDown
from gatewright.agents.registry import ask_agent
from gatewright.domain.settings.agents import AgentSettings
from gatewright.repo import process


def ask(folder, *command, **call):
    agent = partial(ask_agent, "mine", AgentSettings(command=command, env={"MINE": "set"}))
    return agent(Call(**{"prompt": "Do it.", "folder": folder, "role": "coder", **call}))


def test_a_command_gets_the_prompt_and_is_told_who_it_is(project):
    script = "cat; echo noise >&2; echo $GATEWRIGHT_ROLE $GATEWRIGHT_TASK $GATEWRIGHT_ATTEMPT $MINE $TOOL *.py"
    prompt = "$(é) " * 100_000
    answer = ask(project, "sh", "-c", script, prompt=prompt, task="REQ-1", attempt=2, env={"TOOL": "given"})
    assert answer.reply == f"{prompt}coder REQ-1 2 set given calc.py\n"


@pytest.mark.parametrize(
    ("command", "error", "said"),
    [
        (("sh", "-c", "echo DONE; echo broken >&2; exit 3"), AgentFailed, "exited with 3.\nDONE\nbroken"),
        (("sh", "-c", "exit 75"), ProviderDown, "tried later"),
        (("sh", "-c", "echo Working; echo 'API Error: 529 Overloaded'; exit 1"), ProviderDown, "529"),
        (("sh", "-c", "echo Claude AI usage limit reached >&2; exit 1"), ProviderDown, "usage limit"),
        (("sh", "-c", "echo Invalid API key. Please run /login; exit 1"), NeedsPerson, "/login"),
        (("sh", "-c", "echo test_authentication failed: status 503; exit 1"), AgentFailed, "exited with 1"),
        (("./not-committed.sh",), NeedsPerson, "absolute path"),
    ],
)
def test_how_a_command_fails(project, command, error, said):
    with pytest.raises(error, match=said):
        ask(project, *command)


def test_a_limit_is_found_above_a_stack_trace(project):
    with pytest.raises(ProviderDown) as raised:
        ask(project, "sh", "-c", "echo Your quota will reset after 2h5m. >&2; echo '    at main' >&2; exit 1")
    assert raised.value.retry_after == 7500


def test_a_command_runs_out_of_time(project):
    with pytest.raises(AgentFailed, match="timed out"):
        ask(project, "sleep", "600", timeout=0.1)


@pytest.mark.parametrize("spooled", [False, True])
@pytest.mark.parametrize("flood", ["yes", "yes >&2"])
def test_a_flood_ends_the_call(project, tmp_path, flood, spooled):
    with pytest.raises(AgentFailed, match="flooded its output with more than 16 MiB"):
        ask(project, "sh", "-c", flood, reply_file=tmp_path / "reply" if spooled else None)


def test_a_command_may_open_its_streams_by_name(project, tmp_path):
    script = "echo one; echo two >/dev/stdout; sleep 600 & echo three >/dev/stderr"
    assert ask(project, "sh", "-c", f"exec 2>&1; {script}", reply_file=tmp_path / "reply").reply == "one\ntwo\nthree\n"


@pytest.mark.parametrize(("limits", "script"), [("0.1 1000", "sleep 600"), ("600 1000", "yes")])
def test_a_command_that_nobody_watches_any_more_still_has_its_limits(tmp_path, limits, script):
    argv = [sys.executable, relay.__file__, str(tmp_path / "reply"), "sh", "-c", script]
    outcome = process.run(argv, cwd=tmp_path, env={**os.environ, relay.LIMITS: limits}, timeout=20)
    assert (outcome.code, outcome.timed_out) == (-signal.SIGKILL, False)
