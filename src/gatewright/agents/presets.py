"""The agent programs and the model providers that are known by name."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct

from gatewright.agents.logins import Login
from gatewright.domain.settings.agents import AgentSettings

_USUAL_CONTEXT_TOKENS = 128_000
_STARTERS = ("sh", "bash", "zsh", "env", "timeout", "nice", "npx", "bunx", "pnpx")
CODEX_LOGIN = (
    "run `codex login`. Or, to have Codex log in with the key in CODEX_API_KEY or OPENAI_API_KEY, give its table "
    """`env = { DEFAULT_AUTH_REQUEST = '{"methodId":"api-key"}' }`."""
)


class Program(Struct, frozen=True):
    argv: tuple[str, ...]
    package: str  # on npm
    login: Login
    provider: str | None = None  # whose models it uses unless it is told otherwise
    variables: tuple[tuple[str, str], ...] = ()  # set unless the person has set them
    also: tuple[str, ...] = ()  # other programs and packages that use the same login


class Provider(Struct, frozen=True):
    base_url: str
    key_variable: str | None = None
    model: str | None = None  # what `init` proposes
    domains: tuple[str, ...] = ()
    model_names: str | None = None  # a pattern for the start of a word in the names of the models that it makes
    aliases: tuple[str, ...] = ()
    context_tokens: int = _USUAL_CONTEXT_TOKENS


_AWS = (r"AWS_\w+", ".aws")
_GOOGLE_CLOUD = (r"GOOGLE_\w+|CLOUDSDK_\w+", ".config/gcloud")

PROGRAMS = {
    "opencode": Program(
        ("opencode", "acp"),
        "@opencode/cli",
        Login(".local/share/opencode", "", (".config/opencode", ".opencode"), r"OPENCODE_\w+", any_provider=True),
    ),
    "claude": Program(
        ("claude-agent-acp",),
        "@agentclientprotocol/claude-agent-acp",
        Login(
            ".claude",
            "CLAUDE_CONFIG_DIR",
            (".claude.json",),
            r"(ANTHROPIC|CLAUDE)_\w+",
            clouds=(("CLAUDE_CODE_USE_BEDROCK", *_AWS), ("CLAUDE_CODE_USE_VERTEX", *_GOOGLE_CLOUD)),
        ),
        "anthropic",
        also=("claude", "claude-code-acp", "@anthropic-ai/claude-code"),
    ),
    "codex": Program(
        ("codex-acp",),
        "@agentclientprotocol/codex-acp",
        Login(".codex", "CODEX_HOME", (".agents",), r"(CODEX|OPENAI|AZURE_OPENAI)_\w+|DEFAULT_AUTH_REQUEST"),
        "openai",
        also=("codex", "@openai/codex"),
    ),
    "gemini": Program(
        ("gemini", "--acp"),
        "@google/gemini-cli",
        Login(
            ".gemini",
            "GEMINI_CLI_HOME",
            (),
            r"GEMINI_(?!CLI_HOME)\w+|GOOGLE_API_KEY",
            clouds=(("GOOGLE_CLOUD_LOCATION", *_GOOGLE_CLOUD),),
        ),
        "google",
        # A worktree is new to it, and in an untrusted folder it reads neither GEMINI.md nor the key in ~/.gemini/.env.
        (("GEMINI_CLI_TRUST_WORKSPACE", "true"),),
    ),
    "qwen-code": Program(
        ("qwen", "--acp", "--approval-mode", "default"),
        "@qwen-code/qwen-code",
        Login(".qwen", "QWEN_HOME", (), r"QWEN_\w+", any_provider=True),
        "qwen",
    ),
    "qoder": Program(
        ("qodercli", "--acp"), "@qoder-ai/qodercli", Login(".qoder", "QODER_CONFIG_DIR", (), r"QODER_\w+")
    ),
}

PROVIDERS = {
    "deepseek": Provider(
        "https://api.deepseek.com", "DEEPSEEK_API_KEY", "deepseek-v4-pro", ("deepseek.com",), "deepseek"
    ),
    "qwen": Provider(
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        "DASHSCOPE_API_KEY",
        "qwen3.7-plus",
        ("dashscope.aliyuncs.com", "dashscope-intl.aliyuncs.com", "dashscope-us.aliyuncs.com"),
        "qwen|qwq",
        ("alibaba", "dashscope"),
    ),
    "kimi": Provider(
        "https://api.moonshot.ai/v1",
        "MOONSHOT_API_KEY",
        "kimi-k2.7-code",
        ("moonshot.ai", "moonshot.cn"),
        "kimi|moonshot",
        ("moonshot", "moonshotai"),
    ),
    "glm": Provider(
        "https://api.z.ai/api/paas/v4",
        "ZAI_API_KEY",
        "glm-5.2",
        ("z.ai", "bigmodel.cn"),
        "glm|chatglm",
        ("zhipu", "zhipuai", "zai", "z.ai"),
    ),
    "minimax": Provider(
        "https://api.minimax.io/v1", "MINIMAX_API_KEY", "MiniMax-M3", ("minimax.io", "minimaxi.com"), "minimax"
    ),
    "openai": Provider(
        "https://api.openai.com/v1", "OPENAI_API_KEY", "gpt-5.5", ("openai.com",), r"gpt|chatgpt|codex|o[134]\b"
    ),
    "anthropic": Provider(
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        "claude-sonnet-5",
        ("anthropic.com",),
        "claude|sonnet|opus|haiku",
        ("claude",),
    ),
    "google": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        "gemini-flash-latest",
        ("generativelanguage.googleapis.com",),
        "gemini|gemma",
        ("gemini",),
    ),
    "ollama": Provider("http://localhost:11434/v1", context_tokens=4096),
}


def canonical_provider(name: str) -> str:
    wanted = name.strip().lower()
    return next((known for known, provider in PROVIDERS.items() if wanted in provider.aliases), wanted)


def provider_of_model(model: str) -> str | None:
    """The maker of a model. In `gateway/model` the last part counts, and in that the first maker named."""
    name = model.lower().rpartition("/")[2]
    found = [
        (match.start(), maker)
        for maker, provider in PROVIDERS.items()
        if provider.model_names and (match := re.search(rf"\b(?:{provider.model_names})", name))
    ]
    return min(found)[1] if found else None


def provider_of_url(url: str) -> str | None:
    host = f".{urlsplit(url).hostname}"
    return next((name for name, one in PROVIDERS.items() if host.endswith(tuple(f".{d}" for d in one.domains))), None)


def program_argv(settings: AgentSettings) -> tuple[str, ...]:
    """Empty for a model API."""
    return PROGRAMS[settings.preset].argv if settings.preset else settings.acp or settings.command or ()


def known_program(settings: AgentSettings) -> Program | None:
    """Also where the settings spell out its command line, or start it through a shell or `npx`."""
    argv = program_argv(settings)
    words = argv[:1]
    if argv and Path(argv[0]).name in _STARTERS:  # but `--model claude` starts nothing
        words = tuple(re.sub(r"(--(?!yes)[\w-]+|-m) +\w\S*", "", " ".join(argv)).split())
    names = {re.sub(r"(?<=\w)@[\w.-]+$", "", word if word.startswith("@") else Path(word).name) for word in words}
    return next((known for known in PROGRAMS.values() if names & {known.argv[0], known.package, *known.also}), None)


def is_codex_adapter(settings: AgentSettings) -> bool:
    return not settings.command and known_program(settings) is PROGRAMS["codex"]


def lacks_codex_login(settings: AgentSettings) -> bool:
    """Codex takes no key from the environment unless it is told to. A login in the system's keyring cannot be seen."""
    is_told = "DEFAULT_AUTH_REQUEST" in {**os.environ, **settings.env}
    login = PROGRAMS["codex"].login.place(settings.env) / "auth.json"
    return is_codex_adapter(settings) and not is_told and not login.exists()


def context_chars(settings: AgentSettings) -> int:
    """How much material safely fits one prompt: half the window, at three characters to a token."""
    provider = PROVIDERS.get(canonical_provider(settings.provider or ""))
    return (settings.context_tokens or (provider.context_tokens if provider else _USUAL_CONTEXT_TOKENS)) * 3 // 2
