"""Tells which variables and values are secrets, and takes them out of text."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")
MASK = "[redacted]"

_SECRET_NAME = re.compile(r"(KEY|KEY_BASE|TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|_PASS|_PAT|CREDENTIALS?)$", re.IGNORECASE)
_PROVIDER_KEY = re.compile(
    r"(ANTHROPIC|CLAUDE|OPENAI|AZURE_OPENAI|CODEX|GEMINI|GOOGLE|DEEPSEEK|DASHSCOPE|BAILIAN|QWEN|MOONSHOT|KIMI|ZAI"
    r"|ZHIPU(AI)?|GLM|MINIMAX|OPENROUTER|OPENCODE|QODER|MISTRAL|GROQ|XAI|OLLAMA|TOGETHER|FIREWORKS|CEREBRAS)"
    r"_\w*(API_KEY|TOKEN)|AWS_BEARER_TOKEN_BEDROCK"
)
_SETTING = re.compile(r"""(?m)^\s*(?:export )?["']?([\w.-]+)["']?\s*[=:]\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_PASSWORD_IN_URL = re.compile(r"://[^\s:/@]*:([^\s@/]{12,})@")
# A shorter value is a placeholder such as "none" or "postgres", and hiding it would garble ordinary text.
SHORTEST_KEY, _SHORTEST_SECRET = 8, 12
_SHORTEST_PART = 16
_FILE_LIMIT = 2**20


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def is_provider_key(name: str) -> bool:
    return bool(_PROVIDER_KEY.fullmatch(name))


def has_password(value: str) -> bool:
    return bool(_PASSWORD_IN_URL.search(value))


def secrets_around(project: Path, copied: Iterable[str]) -> set[str]:
    """Providers' keys, and what looks like a secret among the variables and in the files that tests are given."""
    matches = (path for pattern in copied for path in _matching(project, pattern))
    files = (file for path in matches for file in (path, *path.glob("*")) if file.is_file())
    texts = [file.read_text(errors="replace") for file in files if file.stat().st_size < _FILE_LIMIT]
    settings = [
        *os.environ.items(),
        *((name, "".join(value)) for text in texts for name, *value in _SETTING.findall(text)),
    ]
    values = (value for name, value in settings if is_secret_name(name) and not value.startswith(os.sep))
    lines = (line.strip() for value in values for line in value.splitlines())
    keys = (value.strip() for name, value in settings if is_provider_key(name))
    return {
        *(line for line in lines if len(line) >= _SHORTEST_SECRET and not line.startswith("-----")),
        *(key for key in keys if len(key) >= SHORTEST_KEY),
        *_PASSWORD_IN_URL.findall("\n".join([*os.environ.values(), *texts])),
    }


def _matching(project: Path, pattern: str) -> list[Path]:
    from glob import glob

    return [project / name for name in glob(pattern, root_dir=project, recursive=True, include_hidden=True)]  # noqa: PTH207


def redacted(text: str, secrets: Iterable[str]) -> str:
    """Also takes out the start or the end of a secret, which is what is left where output was cut."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MASK)
        if secret[:_SHORTEST_PART] in text or secret[-_SHORTEST_PART:] in text:
            for length in range(len(secret) - 1, _SHORTEST_PART - 1, -1):
                text = text.replace(secret[:length], MASK).replace(secret[-length:], MASK)
    return text


def scrubbed(value: T, secrets: Collection[str]) -> T:
    """A struct with every text in it redacted."""

    def clean(part: object) -> object:
        if isinstance(part, dict):
            return {key: clean(item) for key, item in part.items()}
        if isinstance(part, list | tuple):
            return [clean(item) for item in part]
        return redacted(part, secrets).encode(errors="replace").decode() if isinstance(part, str) else part

    return msgspec.convert(clean(msgspec.to_builtins(value)), type(value))
