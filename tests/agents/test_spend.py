import pytest

from gatewright.agents.call import BudgetSpent, Call
from gatewright.agents.registry import ask_agent
from gatewright.agents.spend import priced
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.sprint.budget import Budget
from gatewright.domain.sprint.usage import Usage
from gatewright.engine.sprint.budget_meter import Meter
from support.model_server import ModelServer, Reply, in_turn
from support.scripted_agent import reply_of
from support.sprints import Project

LONG = Usage(20_000_000, 300_000)
LONG_BUT_CACHED = Usage(20_000_000, 300_000, cached_tokens=19_000_000)


@pytest.mark.parametrize(
    ("usage", "settings", "is_spent"),
    [
        (LONG, {}, True),
        (LONG_BUT_CACHED, {}, False),
        (Usage(20_000_000, 300_000, cost_usd=1), {}, False),
        (LONG, {"provider": "ollama"}, False),
        (LONG, {"input_price": 0.5, "output_price": 2}, False),
        (LONG_BUT_CACHED, {"input_price": 2, "output_price": 2}, True),
        (LONG_BUT_CACHED, {"input_price": 2, "output_price": 2, "cached_price": 0.2}, False),
    ],
)
def test_tokens_count_towards_a_money_budget(usage, settings, is_spent):
    assert bool(Budget.parse(None).spent(priced(usage, AgentSettings(**settings)), 0)) == is_spent


@pytest.mark.parametrize(
    ("cached", "requests"),
    [({}, 2), ({"prompt_tokens_details": {"cached_tokens": 10**6}}, 14), ({"prompt_cache_hit_tokens": 10**6}, 14)],
)
def test_a_tool_loop_stops_once_all_calls_together_have_spent_the_budget(project, cached, requests):
    meter, turn = Meter(), Reply(calls=[("list_files", {})], usage={"prompt_tokens": 10**6, **cached})
    meter.recorded = lambda: (Budget(usd=10), Usage(cost_usd=3))
    with ModelServer(in_turn(turn)) as server, meter.call() as other, meter.call() as own:
        other(Usage(cost_usd=3))
        call = Call(prompt="", folder=project, role="scout", over_budget=own)
        with pytest.raises(BudgetSpent) as raised:
            ask_agent("mine", AgentSettings(model="any", base_url=server.url), call)
    assert (len(server.requests), raised.value.usage.input_tokens) == (requests, requests * 10**6)


def test_the_default_budget_stops_a_coder_midway_and_resume_has_its_work(tmp_path):
    writes = Reply(
        calls=[("write_file", {"path": "half.txt", "content": "so far"})], usage={"prompt_tokens": 4 * 10**6}
    )
    replies = [writes, writes, reply_of("coder")]
    with ModelServer(lambda request: replies.pop(0)) as server:
        coder = f'[agents.api]\nmodel = "m"\nbase_url = "{server.url}"\n[roles.coder]\nagent = "api"\nattempts = 1'
        sprint = Project(tmp_path, settings=coder)
        sprint.build(expect=3)
        assert (sprint.status()["reason"], len(server.requests)) == ("budget", 2)
        sprint("resume", "--budget", "50 USD")
    assert sprint.show("half.txt") == "so far"
