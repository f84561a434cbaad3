import json
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pytest

from gatewright.agents.call import AgentFailed, BudgetSpent, Call, NeedsPerson, ProviderDown
from gatewright.agents.registry import ask_agent
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.sprint.budget import Budget
from gatewright.domain.sprint.usage import Usage
from gatewright.repo.process import Interrupted
from support.sprints import until

DONE = "## Verdict\nDONE"
TOOL = ["update", {"sessionUpdate": "tool_call", "toolCallId": "t", "title": "Look", "kind": "read"}]
KINDS = ("allow_always", "allow_once", "reject_always", "reject_once")


def say(text):
    return ["update", {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}]


def permission(kinds=KINDS, **tool_call):
    options = [{"optionId": kind, "name": kind, "kind": kind} for kind in kinds]
    return ["ask", "session/request_permission", {"toolCall": {"toolCallId": "t", **tool_call}, "options": options}]


def edit(*paths):
    return permission(kind="edit", locations=[{"path": path} for path in paths])


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Scripted:
    def __init__(self, project):
        self.project, self.file = project, project.parent / "script.json"

    def ask(self, *turns, methods=None, settings=None, **call):
        self.file.write_text(json.dumps({"session/prompt": turns, **(methods or {})}))
        argv = (sys.executable, "-I", str(Path(__file__).with_name("scripted_acp_agent.py")), str(self.file))
        call = {"prompt": "Do it.", "role": "tester", "may_change": lambda path: path.startswith("tests/"), **call}
        return ask_agent("mine", AgentSettings(acp=argv, **(settings or {})), Call(folder=self.project, **call))

    @property
    def heard(self):
        return [json.loads(line) for line in self.file.with_suffix(".heard").read_text().splitlines()]

    def params(self, method):
        return [message["params"] for message in self.heard if message.get("method") == method]

    def child_is_gone(self):
        return until(lambda: has_ended(int(self.file.with_suffix(".child").read_text())), seconds=30)


@pytest.fixture
def agent(project):
    return Scripted(project)


def test_the_agent_is_offered_no_file_system(agent, project):
    agent.ask([["ask", "fs/write_text_file", {"path": str(project / "new.py"), "content": ""}], say(DONE)])
    assert not any(agent.params("initialize")[0]["clientCapabilities"]["fs"].values())
    assert agent.params("session/new")[0]["cwd"] == str(project)
    assert agent.heard[-1]["error"]["message"] == "Method not found"


@pytest.mark.parametrize(
    ("steps", "reply"),
    [
        ([say("Let me look."), TOOL, say("## Ver"), say("dict\nDONE")], DONE),
        ([say("Let me look."), TOOL, say(DONE), TOOL, say("Goodbye.")], f"{DONE}\n\nGoodbye."),
        ([say("**Verdict:** PASS"), TOOL, say("## Verdict\nFAIL")], "## Verdict\nFAIL"),
        ([say("Hm."), TOOL, say("## Files\na.py"), TOOL, say(DONE)], f"## Files\na.py\n\n{DONE}"),
        ([say('{"verdict": "APPROVED"}'), TOOL], '{"verdict": "APPROVED"}'),
        ([say("Let me look."), TOOL, say("Nothing there.")], "Nothing there."),
        ([], ""),
    ],
)
def test_the_reply_is_the_final_message_and_keeps_its_verdict(agent, steps, reply):
    assert agent.ask(steps).reply == reply


def test_large_lines_and_noise_do_no_harm(agent, capfd):
    large = "é" * 2**20
    noise = [["stderr", "x" * 2**20], ["stdout", "Loaded cached credentials."], ["update", {"sessionUpdate": "new"}]]
    assert agent.ask([*noise, say(large)], prompt=large).reply == large
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("steps", "chosen"),
    [
        ([permission(kind="read", locations=[{"path": "calc.py"}])], "allow_once"),
        ([permission(kind="read", locations=[{"path": "../checkout/api/.env"}])], "reject_once"),
        ([permission(kind="execute", rawInput={"command": "pytest"})], "allow_once"),
        ([edit("tests/test_a.py")], "allow_once"),
        ([edit("tests/test_a.py", "calc.py")], "reject_once"),
        ([edit("tests/../../tests/a.py")], "reject_once"),
        ([edit("tests/.git/config")], "reject_once"),
        ([permission(kind="other", content=[{"type": "diff", "path": "calc.py"}])], "reject_once"),
        (
            [["update", {**TOOL[1], "kind": "delete", "rawInput": {"file_path": "calc.py"}}], permission()],
            "reject_once",
        ),
        ([permission(("allow_always", "reject_always"), kind="execute")], None),
    ],
)
def test_permission_follows_the_role(agent, steps, chosen):
    agent.ask([*steps, say(DONE)])
    assert agent.heard[-1]["result"]["outcome"].get("optionId") == chosen


def test_an_agent_that_reports_its_cost_while_it_works_is_stopped_at_the_budget(agent):
    spent = ["update", {"sessionUpdate": "usage_update", "cost": {"amount": 21, "currency": "USD"}}]
    with pytest.raises(BudgetSpent) as raised:
        agent.ask([spent, ["hang"]], timeout=60, over_budget=lambda usage: Budget(usd=20).spent(usage, 0))
    assert raised.value.usage.cost_usd == 21


def test_a_refusal_that_ends_the_turn_is_explained_in_the_same_session(agent):
    ended = [say("I will fix it."), permission(kind="edit"), ["result", {"stopReason": "cancelled"}]]
    assert agent.ask(ended, [say(DONE)], role="reviewer", may_change=None).reply == DONE
    assert "The reviewer may change nothing." in agent.params("session/prompt")[1]["prompt"][0]["text"]
    assert len(agent.params("session/new")) == 1


def test_usage_and_cost(agent):
    counts = ["result", {"usage": {"inputTokens": 10, "cachedReadTokens": 90, "outputTokens": 20, "totalTokens": 120}}]

    def cost(amount):
        return ["update", {"sessionUpdate": "usage_update", "cost": {"amount": amount, "currency": "USD"}}]

    assert agent.ask([cost(0.1), cost(0.3), counts]).usage == Usage(100, 20, 0.3, cached_tokens=90)
    assert agent.ask([cost(0), counts], settings={"input_price": 2, "output_price": 10}).usage.cost_usd == 0.0004


def test_the_model_that_wrote_most_is_the_one_that_answered(agent):
    used = [{"model": name, "token_count": {"outputTokens": count}} for name, count in (("small", 5), ("large", 50))]
    assert agent.ask([["result", {"_meta": {"quota": {"model_usage": used}}}]]).model == "large"


@pytest.mark.parametrize(
    ("session", "method", "chosen", "model"),
    [
        (
            {"configOptions": [{"id": "model", "currentValue": "a", "options": [{"options": [{"value": "zai/glm"}]}]}]},
            "session/set_config_option",
            {"configId": "model", "value": "zai/glm"},
            "zai/glm",
        ),
        (
            {"models": {"currentModelId": "a", "availableModels": [{"modelId": "glm(openai)"}]}},
            "session/set_model",
            {"modelId": "glm(openai)"},
            "glm",
        ),
    ],
)
def test_the_sessions_model_is_chosen(agent, session, method, chosen, model):
    offer = {"session/new": [[["result", session]]]}
    assert agent.ask([], methods=offer).model == "a"
    assert agent.ask([], methods=offer, settings={"model": "glm"}).model == model
    assert agent.params(method) == [{"sessionId": "s", **chosen}]
    with pytest.raises(NeedsPerson, match="does not take the model `gml`"):
        agent.ask(methods={**offer, method: [[["error", {"code": -32602}]]]}, settings={"model": "gml"})


@pytest.mark.parametrize(
    ("steps", "error"),
    [
        ([["error", {"code": -32000, "message": "Sign in."}]], NeedsPerson),
        ([["error", {"code": -32603, "data": {"details": "401 No."}}]], NeedsPerson),
        ([["error", {"code": -32603, "data": {"details": "503 No."}}]], ProviderDown),
        ([["error", {"code": 429, "message": "No."}]], ProviderDown),
        ([["error", {"code": -32603, "message": "Rate limit exceeded"}]], ProviderDown),
        ([["error", {"code": -32603, "message": "Internal error with key-of-the-agent"}]], AgentFailed),
        ([say("API Error: 529 Overloaded")], ProviderDown),
        ([say("Warning: an unknown model.\n\nstream disconnected before completion: closed")], ProviderDown),
        ([say("Working.\n\n"), say("We\u2019re currently experiencing high demand.")], ProviderDown),
        ([["error", {"code": -32603, "data": {"codexErrorInfo": "usageLimitExceeded"}}]], ProviderDown),
        ([["error", {"code": -32603, "message": "You've hit your weekly limit. /login to switch"}]], ProviderDown),
        ([["error", {"code": -32603, "message": "Sorry.", "data": {"errorKind": "server_error"}}]], ProviderDown),
        ([["error", {"code": -32603, "message": "Sorry.", "data": {"errorKind": "account_on_hold"}}]], NeedsPerson),
        ([say("Half of"), ["result", {"stopReason": "max_tokens"}]], AgentFailed),
        ([["stderr", "No API key was found."], ["exit", 1]], NeedsPerson),
    ],
)
def test_failures_are_told_apart(agent, steps, error):
    with pytest.raises(error, match="The agent `mine`") as raised:
        agent.ask(steps, settings={"env": {"API_KEY": "key-of-the-agent"}})
    assert "key-of-the-agent" not in str(raised.value)


def test_an_exceeded_quota_says_when_it_lifts(agent):
    end = time.time() + 5 * 3600
    # The field names the last of the full windows, and outranks the message.
    data = {"resetsAt": datetime.fromtimestamp(end, UTC).isoformat(), "rateLimit": {"resetsAt": 1}}
    with pytest.raises(ProviderDown) as raised:
        agent.ask([["error", {"code": -32003, "message": "Out of credits. Try again in 1 minute.", "data": data}]])
    assert time.time() + raised.value.retry_after == pytest.approx(end, abs=120)


def named(program):
    return {"initialize": [[["result", {"agentInfo": {"name": program}}]]]}


@pytest.mark.parametrize(
    ("program", "total", "written"),
    [("gemini-cli", 120, 35), ("opencode", 135, 35), ("@agentclientprotocol/codex-acp", 120, 20)],
)
def test_thinking_is_counted_once(agent, program, total, written):
    usage = {"inputTokens": 100, "outputTokens": 20, "thoughtTokens": 15, "totalTokens": total}
    spent = agent.ask([say(DONE), ["result", {"usage": usage}]], methods=named(program)).usage
    assert (spent.input_tokens, spent.output_tokens) == (100, written)


def test_codex_is_told_how_to_log_in_with_a_key(agent):
    refusal = {"session/new": [[["error", {"code": -32000, "message": "Authentication required"}]]]}
    with pytest.raises(NeedsPerson, match="DEFAULT_AUTH_REQUEST"):
        agent.ask(methods={**named("@agentclientprotocol/codex-acp"), **refusal})


def test_an_agent_that_outlives_a_kill_still_has_its_time_limit(project):
    # The agent kills its Gatewright once it is spoken to, and heeds no end of its input.
    program = ("sh", "-c", "read -r _; sleep 600 & echo $$ $! >pids; kill -9 $PPID; wait")
    asking = (
        "import pathlib, gatewright.agents.acp.agent as a; "
        f"a.ask(a.AgentSettings(acp={program}), a.Call(folder=pathlib.Path.cwd(), prompt='', role='coder', timeout=5))"
    )
    assert subprocess.run([sys.executable, "-c", asking], cwd=project).returncode == -9
    assert until(lambda: all(has_ended(int(pid)) for pid in (project / "pids").read_text().split()), seconds=30)


def test_no_descendant_outlives_a_reply(agent):
    remarks = []
    agent.ask([["child"], say(DONE)], on_remark=remarks.append)
    assert (agent.child_is_gone(), remarks) == (True, ["left processes running, which were ended: sleep."])


def test_a_report_that_ends_by_quoting_an_error_is_a_reply(agent):
    report = "## Files\nclient.py\n\nError: 503 Service Unavailable"
    assert agent.ask([say(report)]).reply == report


def test_another_version_of_the_protocol_is_refused(agent):
    with pytest.raises(NeedsPerson, match="speaks version 2"):
        agent.ask(methods={"initialize": [[["result", {"protocolVersion": 2}]]]})


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_flood_ends_the_call(agent, stream):
    with pytest.raises(AgentFailed, match="flooded its output"):
        agent.ask([["flood", stream]])


def test_bytes_that_are_not_utf_8_cost_no_message(agent):
    remarks = []
    assert agent.ask([["garbled", f"{DONE} caf?"]], on_remark=remarks.append).reply == f"{DONE} caf\ufffd"
    assert "not UTF-8" in remarks[0]


def test_a_crash_is_noticed_though_a_descendant_holds_the_output_open(agent):
    with pytest.raises(AgentFailed, match=r"ended before it replied\.\nOut of memory"):
        agent.ask([["child"], ["stderr", "Out of memory"], ["exit", 1]], timeout=120)
    assert agent.child_is_gone()


def test_the_deadline_ends_an_agent_that_hangs(agent):
    with pytest.raises(AgentFailed, match="timed out"):
        agent.ask([["hang"]], timeout=0.3)


@pytest.mark.parametrize("key", ["opencode/retry", "codex"])
def test_an_agent_that_is_still_retrying_at_the_deadline_is_an_outage(agent, key):
    retry = {"sessionUpdate": "session_info_update", "_meta": {key: {"error": {"status": 429}}}}
    with pytest.raises(ProviderDown, match="429"):
        agent.ask([["update", retry], ["hang"]], timeout=5)


def test_ctrl_c_ends_a_turn_and_every_descendant(agent, stop):
    with pytest.raises(Interrupted):
        agent.ask([["child"], say("Working."), ["hang"]], on_output=lambda text: stop())
    assert agent.child_is_gone()
