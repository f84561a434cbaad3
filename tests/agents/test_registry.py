import subprocess
import sys

import pytest

from gatewright.agents import keys, presets, registry
from gatewright.agents.endpoint import Endpoint, endpoint_of
from gatewright.agents.presets import PROGRAMS, PROVIDERS
from gatewright.domain.errors import UsageError
from gatewright.domain.settings.agents import AgentSettings

LOCAL = "http://127.0.0.1:8000/v1"


def install(folder, name):
    (folder / name).write_text("#!/bin/sh\n")
    (folder / name).chmod(0o755)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({}, "no back end"),
        ({"provider": "deepseek"}, "no back end"),
        ({"acp": ("a",), "command": ("b",)}, "`acp` and `command` are set together"),
        ({"command": ("sh",), "model": "m"}, "`command` and `model` are set together"),
        ({"preset": "opencod"}, "did you mean `opencode`"),
        ({"preset": "qwen"}, "did you mean `qwen-code`"),
        ({"preset": "deepseek"}, 'provider = "deepseek"'),
        ({"preset": "codex"}, "npm install --global @agentclientprotocol/codex-acp"),
        ({"command": ("./missing.sh",)}, "`./missing.sh` was not found"),
        ({"acp": ("a",), "base_url": LOCAL}, "no effect"),
        ({"model": "m"}, "nothing says who serves"),
        ({"model": "m", "provider": "depseek"}, "did you mean `deepseek`"),
        ({"model": "deepseek-v4-pro"}, "DEEPSEEK_API_KEY is not set"),
        ({"model": "m", "base_url": LOCAL, "api_key_env": "MY_KEY"}, "MY_KEY is not set"),
        ({"model": "m", "base_url": LOCAL, "api_key_env": "K", "env": {"K": "a\nb"}}, "characters that no key has"),
        ({"model": "m", "base_url": "localhost:8000"}, "not an HTTP address"),
        ({"model": "m", "base_url": "http://localhost:port"}, "not an HTTP address"),
        ({"model": "m", "base_url": "http://me:word@localhost"}, "holds a login"),
        ({"model": "m", "base_url": LOCAL, "input_price": 1}, "only one price"),
    ],
)
def test_an_agent_that_could_not_be_asked_is_refused(settings, said, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError) as refusal:
        registry.check_agent("second", AgentSettings(**settings), tmp_path)
    assert said in str(refusal.value)
    assert refusal.value.problem.startswith("[agents.second]")
    assert refusal.value.fix


def test_a_key_pasted_in_place_of_its_variable_is_not_shown(tmp_path):
    with pytest.raises(UsageError, match="not the name of a variable") as refusal:
        registry.check_agent("a", AgentSettings(model="gpt-5.5", api_key_env="sk-pasted-123"), tmp_path)
    assert "sk-pasted" not in str(refusal.value)


def test_all_that_is_found_installed_passes_the_check(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert registry.installed_agents() == {}
    for program in PROGRAMS.values():
        install(tmp_path, program.argv[0])
    keyed = [name for name, provider in PROVIDERS.items() if provider.key_variable]
    for name in keyed:
        monkeypatch.setenv(PROVIDERS[name].key_variable, "some-key")

    found = registry.installed_agents()

    assert list(found) == [*PROGRAMS, *keyed]
    for name, settings in found.items():
        registry.check_agent(name, settings, tmp_path)
    assert [presets.provider_of_model(found[name].model) for name in keyed] == keyed


@pytest.mark.parametrize(
    ("settings", "provider"),
    [
        ({"command": ("x",), "provider": "Acme"}, "acme"),
        ({"model": "gpt-5.5", "provider": "Moonshot"}, "kimi"),
        ({"preset": "claude"}, "anthropic"),
        ({"acp": ("/opt/bin/codex-acp",)}, "openai"),
        ({"preset": "qwen-code", "model": "glm-5.2"}, "glm"),
        ({"preset": "opencode"}, None),
        ({"model": "m", "base_url": "https://open.bigmodel.cn/api/paas/v4"}, "glm"),
        ({"model": "m", "base_url": "https://notdeepseek.com"}, None),
    ],
)
def test_the_provider_of_an_agent(settings, provider):
    assert registry.provider_of(AgentSettings(**settings)) == provider


@pytest.mark.parametrize(
    ("model", "maker"),
    [
        ("openrouter/anthropic/claude-sonnet-5", "anthropic"),
        ("us.anthropic.claude-opus-4-8", "anthropic"),
        ("openai/DeepSeek-R1-Distill-Qwen-32B", "deepseek"),
        ("o3-mini", "openai"),
        ("qwen3:8b", "qwen"),
        ("olmo3", None),
    ],
)
def test_the_maker_of_a_model(model, maker):
    assert presets.provider_of_model(model) == maker


def test_a_providers_key_goes_only_to_its_own_hosts():
    china = "https://api.moonshot.cn/v1"
    assert endpoint_of(AgentSettings(model="m", base_url=china)) == Endpoint(china, "MOONSHOT_API_KEY")
    assert endpoint_of(AgentSettings(model="m", provider="kimi", base_url=LOCAL)) == Endpoint(LOCAL, None)


def test_agents_by_name():
    assert registry.describe(registry.settings_for("opencode/zai/glm-5.2")) == "opencode acp over ACP, with zai/glm-5.2"
    assert registry.describe(registry.settings_for("ollama/qwen3:8b")) == "qwen3:8b at http://localhost:11434/v1"
    with pytest.raises(UsageError, match="ollama/MODEL"):
        registry.settings_for("ollama")
    with pytest.raises(UsageError, match="did you mean `claude`"):
        registry.settings_for("claud")


def test_the_room_in_a_prompt_follows_the_context_window():
    local, usual = registry.settings_for("ollama/m"), registry.settings_for("deepseek")
    stated = AgentSettings(provider="ollama", model="m", context_tokens=32_000)
    assert presets.context_chars(local) < presets.context_chars(stated) < presets.context_chars(usual)


def test_secret_values_are_keys_and_not_placeholders(monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "key-of-a-provider")
    monkeypatch.setenv("MINE", "key-that-is-named")
    env = {"AUTH_TOKEN": "key-in-the-table", "OTHER_KEY": "none", "EDITOR": "not-a-secret"}
    found = keys.secret_values([AgentSettings(api_key_env="MINE"), AgentSettings(env=env)])
    assert found == {"key-of-a-provider", "key-that-is-named", "key-in-the-table"}


def test_the_registry_loads_no_heavy_library():
    code = "import sys, gatewright.agents.registry; print(*{'acp', 'httpx2', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
