import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from gatewright.agents.call import AgentFailed, Answer, Call, NeedsPerson, ProviderDown
from gatewright.agents.model.completion import Completion
from gatewright.agents.presets import PROVIDERS, Provider
from gatewright.agents.registry import ask_agent
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.sprint.usage import Usage
from gatewright.repo.process import Interrupted
from support.model_server import Failure, ModelServer, Reply, in_turn

KEY = "key-for-the-stand-in"


def ask(url, folder, settings=None, **call):
    agent = partial(ask_agent, "mine", AgentSettings(model="asked", base_url=url, **(settings or {})))
    return agent(Call(**{"prompt": "Judge it.", "folder": folder, "role": "expert", **call}))


@pytest.mark.parametrize("whole", [False, True])
def test_an_expert_gets_the_prompt_and_no_tools(tmp_path, monkeypatch, whole):
    monkeypatch.setenv("MINE", KEY)
    shown = []
    with ModelServer(in_turn(Reply("Très bien.", model="answered", whole=whole))) as server:
        answer = ask(server.url, tmp_path, {"api_key_env": "MINE"}, on_output=shown.append)
    assert answer == Answer("Très bien.", Usage(100, 20, estimated_usd=0.0006), "answered")
    assert "".join(shown) == "Très bien."
    (request,) = server.requests
    assert (request.prompt, request.tools, request.headers["authorization"]) == ("Judge it.", {}, f"Bearer {KEY}")


def test_openais_key_is_not_sent_to_another_server(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer(in_turn("Fine.")) as server:
        ask(server.url, tmp_path, prompt=f"The diff holds {KEY}.")
    assert KEY not in str(server.requests[0])


@pytest.mark.parametrize(
    ("reported", "usage"),
    [
        (None, Usage(100, 20, 0.0004)),
        ({"prompt_tokens": 10, "completion_tokens": 5, "cost": 0.5}, Usage(10, 5, 0.5)),
        ({"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 120}, Usage(100, 20, 0.0004)),
    ],
)
def test_a_reported_cost_outranks_the_prices(tmp_path, reported, usage):
    with ModelServer(in_turn(Reply("Fine.", usage=reported))) as server:
        assert ask(server.url, tmp_path, {"input_price": 2, "output_price": 10}).usage == usage


def test_tokens_are_estimated_where_the_server_counts_none(tmp_path):
    with ModelServer(in_turn(Reply("word " * 800, usage={}))) as server:
        assert 1000 <= ask(server.url, tmp_path).usage.output_tokens < 1100


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Failure(429, "You exceeded your quota for this minute."), ProviderDown),
        (Failure(500), ProviderDown),
        (Failure(503, "The authentication service is down."), ProviderDown),
        (Reply("## Verdict\nOKAY", cut_off=True), ProviderDown),
        (Failure(200, "The upstream server went away."), ProviderDown),
        (Failure(401, f"Incorrect API key: {KEY}"), NeedsPerson),
        (Failure(402), NeedsPerson),
        (Failure(403), NeedsPerson),
        (Failure(404, "No such model."), NeedsPerson),
        (Failure(429, "insufficient_quota"), NeedsPerson),
        (Failure(429, "insufficient_quota. See /model-studio/error-code#token-limit"), ProviderDown),
        (Failure(400, "Your credit balance is too low."), NeedsPerson),
        (Failure(400, "API key not valid."), NeedsPerson),
        (Failure(400, "The prompt is too long."), AgentFailed),
        (Reply("## Verdict\nOKAY, but", finish_reason="length"), AgentFailed),
        (Reply("## Verdict\nOKAY, but", finish_reason="content_filter"), AgentFailed),
        (Failure(403, "You've reached your usage limit for this billing cycle."), ProviderDown),
        (Reply("again " * 1000), AgentFailed),
    ],
)
def test_failures_are_told_apart(tmp_path, reply, error):
    settings = {"api_key_env": "MINE", "env": {"MINE": KEY}, "context_tokens": 1000}
    with ModelServer(in_turn(reply)) as server, pytest.raises(error, match="The agent `mine`") as raised:
        ask(server.url, tmp_path, settings)
    assert KEY not in str(raised.value)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("header", "seconds"), [("7", 7), ("Wed, 21 Oct 2015 07:28:00 GMT", 0), ("soon", None), ("inf", None)]
)
def test_retry_after_is_passed_on(tmp_path, header, seconds):
    with (
        ModelServer(in_turn(Failure(429, headers={"Retry-After": header}))) as server,
        pytest.raises(ProviderDown) as raised,
    ):
        ask(server.url, tmp_path)
    assert raised.value.retry_after == seconds


@pytest.mark.parametrize(
    ("failure", "seconds"),
    [
        (Failure(429, headers={"x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "6m0s"}), 360),
        (Failure(429, headers={"x-ratelimit-remaining-requests": "9", "x-ratelimit-reset-requests": "9h"}), None),
        (Failure(500, headers={"x-ratelimit-reset": "60"}), None),
        (Failure(429, "Slow down. " * 100 + "Please retry in 30s."), 30),
        (Failure(429, "Your quota will reset after 2h.", {"Retry-After": "1"}), 7200),
    ],
)
def test_the_end_of_a_limit_is_also_read_from_other_headers_and_the_body(tmp_path, failure, seconds):
    with ModelServer(in_turn(failure)) as server, pytest.raises(ProviderDown) as raised:
        ask(server.url, tmp_path)
    assert raised.value.retry_after == seconds


ONLY_IN_RESPONSES = Failure(400, "Function tools with reasoning are not supported here. Use /v1/responses.")


def completed(*items, **fields):
    usage = {"input_tokens": 100, "output_tokens": 20, "input_tokens_details": {"cached_tokens": 50}}
    response = {"status": "completed", "model": "answered", "output": items, "usage": usage, **fields}
    return {"type": f"response.{response['status']}", "response": response}


def test_a_model_that_calls_tools_only_through_the_responses_api_keeps_them(project):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
    reading = {"type": "function_call", "call_id": "c1", "name": "read_file", "arguments": '{"path": "README.md"}'}
    bodies, remarks = [], []

    def responses(body):
        bodies.append(body)
        yield {"type": "response.created", "response": {"status": "in_progress", "output": [], "error": None}}
        if bodies[1:]:
            yield from ({"type": "response.output_text.delta", "delta": half} for half in ("Do", "ne."))
            yield completed({"type": "message", "content": [{"type": "output_text", "text": "Done."}]})
        else:
            yield completed(thought, reading)

    with ModelServer(in_turn(ONLY_IN_RESPONSES), responses) as server:
        answer = ask(server.url, project, role="scout", on_remark=remarks.append)
    assert (answer.reply, answer.model, answer.usage.tokens, answer.usage.cached_tokens) == (
        "Done.",
        "answered",
        240,
        100,
    )
    assert (len(server.requests), remarks, bodies[0]["store"]) == (1, [], False)
    assert "read_file" in [tool["name"] for tool in bodies[0]["tools"]]
    result = {"type": "function_call_output", "call_id": "c1", "output": "# Calc\n"}
    assert bodies[1]["input"] == [*bodies[0]["input"], thought, reading, result]


@pytest.mark.parametrize(
    ("event", "error"),
    [
        (completed(status="incomplete", incomplete_details={"reason": "max_output_tokens"}), AgentFailed),
        (completed(status="failed", error={"code": "server_error"}), ProviderDown),
        ({"type": "error", "code": "insufficient_quota"}, NeedsPerson),
        ({"type": "response.output_text.delta", "delta": "## Verdict\nOKAY"}, ProviderDown),
    ],
)
def test_a_response_that_is_not_whole_is_no_reply(project, event, error):
    with ModelServer(in_turn(ONLY_IN_RESPONSES), lambda _: [event]) as server, pytest.raises(error):
        ask(server.url, project, role="scout")


@pytest.mark.parametrize("refusal", [ONLY_IN_RESPONSES, Failure(400, "This model does not support tools.")])
def test_going_on_without_tools_is_announced(project, refusal):
    remarks = []
    with ModelServer(lambda request: refusal if request.tools else "Done.") as server:
        assert ask(server.url, project, role="scout", on_remark=remarks.append).reply == "Done."
    assert ["without tools" in remark for remark in remarks] == [True]


def test_a_tool_call_that_the_provider_could_not_read_is_asked_for_again(project):
    malformed = Reply(finish_reason="function_call_filter: MALFORMED_FUNCTION_CALL")
    replies = iter([malformed, "Done.", *[malformed] * 3])
    with ModelServer(lambda request: next(replies)) as server:
        answer = ask(server.url, project, role="scout")
        assert (answer.reply, answer.usage.tokens) == ("Done.", 240)
        assert server.requests[1].messages == server.requests[0].messages
        with pytest.raises(AgentFailed):
            ask(server.url, project, role="scout")


def test_a_server_that_hangs_up_is_an_outage(tmp_path):
    with ModelServer(in_turn("Never sent.")) as server:
        server.verify_request = lambda *_: False
        with pytest.raises(ProviderDown, match="lost the connection"):
            ask(server.url, tmp_path)


def test_a_conversation_under_way_survives_a_short_outage(project):
    replies = iter([Reply(calls=[("list_files", {})]), Failure(429, headers={"Retry-After": "0"}), "Done."])
    with ModelServer(lambda request: next(replies)) as server:
        assert ask(server.url, project, role="scout").reply == "Done."
    assert server.requests[2].messages == server.requests[1].messages


def test_a_lasting_outage_still_reports_what_was_spent(project):
    script = in_turn(Reply(calls=[("list_files", {})]), Failure(500, headers={"Retry-After": "0"}))
    with ModelServer(script) as server, pytest.raises(ProviderDown) as raised:
        ask(server.url, project, role="scout")
    assert raised.value.usage == Usage(100, 20, estimated_usd=0.0006)


def test_a_silent_server_meets_the_deadline_and_ctrl_c(tmp_path, stop):
    released = threading.Event()
    with ModelServer(lambda request: released.wait() and "Late.") as server:
        with pytest.raises(AgentFailed, match="timed out"):
            ask(server.url, tmp_path, timeout=0.3)
        server.script = lambda request: stop() or (released.wait() and "Late.")
        with pytest.raises(Interrupted):
            ask(server.url, tmp_path)
        released.set()


def test_one_agent_serves_several_threads_at_once(tmp_path):
    together = threading.Barrier(3, timeout=60)

    def echo(request):
        together.wait()
        return request.prompt

    with ModelServer(echo) as server, ThreadPoolExecutor(3) as pool:
        agent = partial(ask_agent, "mine", AgentSettings(model="m", base_url=server.url))
        answers = pool.map(agent, [Call(prompt=name, folder=tmp_path, role="expert") for name in "ABC"])
        assert [answer.reply for answer in answers] == ["A", "B", "C"]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("<think>Verdict: OKAY?</think>\nREJECT", "REJECT"),
        ("Verdict: OKAY?\n</think>\n\nREJECT", "REJECT"),
        ("<think>Verdict: OKAY", ""),
        ("It drops <think>this</think>.", "It drops <think>this</think>."),
    ],
)
def test_thinking_is_not_the_reply(content, text):
    assert Completion({"content": content}).text == text


def test_tool_calls_that_come_without_an_index_stay_apart():
    completion = Completion()
    for name in ("first", "second"):
        call = {"id": name, "function": {"name": name, "arguments": {"path": "."}}}
        completion.add({"choices": [{"delta": {"tool_calls": [call]}}]})
    assert [call["function"] for call in completion.tool_calls] == [
        {"name": name, "arguments": '{"path": "."}'} for name in ("first", "second")
    ]


def test_a_makers_own_api_keeps_its_temperature_without_tools(project, monkeypatch):
    with ModelServer(lambda request: "Nothing to say.") as server:
        agent = partial(ask_agent, "mine", AgentSettings(model="any", base_url=server.url, tools=False))
        agent(Call(prompt="Look.", folder=project, role="scout"))
        monkeypatch.setitem(PROVIDERS, "maker", Provider(server.url, domains=("127.0.0.1",)))
        agent(Call(prompt="Look.", folder=project, role="scout"))
    assert [request.body.get("temperature") for request in server.requests] == [0.2, None]
