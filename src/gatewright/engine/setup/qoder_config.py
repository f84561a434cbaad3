"""Reads `.qoder/delphi-config.json`, which stands in where `gatewright.toml` has no `[delphi]`."""

import json
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from gatewright.agents.presets import provider_of_model
from gatewright.agents.registry import installed_agents, provider_of
from gatewright.domain.errors import UsageError
from gatewright.domain.replies.sections import key_of
from gatewright.domain.saved_text import TOO_DEEP, strict_json, without_title
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.settings.parsing import SIZE_LIMIT
from gatewright.domain.settings.schema import EXPERT_IDS, Count, DelphiSettings, ExpertSettings, Settings
from gatewright.domain.text import decoded
from gatewright.repo.saved_files import read_within

FILE = ".qoder/delphi-config.json"


class _Expert(Struct):
    role: str | None = None
    focus: str | list[str] | None = None
    model_hint: str | None = None


class _Config(Struct):
    experts: dict[str, _Expert] = field(default_factory=dict)
    consensus_threshold: Annotated[float, Meta(gt=0, le=100)] = 0.95
    max_rounds: Count = 5
    providers_required: Annotated[int, Meta(ge=1, le=3)] = 2
    allow_degraded: bool = True
    forbidden_providers: tuple[str, ...] = ("anthropic", "openai", "google")


_KEYS = {key_of(name): name for name in (*_Config.__struct_fields__, *_Expert.__struct_fields__)}


def applied(settings: Settings, project: Path) -> Settings:
    if settings.own_delphi is not None or not (project / FILE).is_file():
        return settings
    config = _read(project / FILE)
    agents, experts = dict(settings.agents), {}
    for name, expert in config.experts.items():
        if name.upper() not in EXPERT_IDS:
            raise UsageError(f"there is no expert `{name}`.", f"use {', '.join(EXPERT_IDS)}.", file=FILE)
        focus = ", ".join(expert.focus) if isinstance(expert.focus, list) else expert.focus
        experts[name.upper()] = ExpertSettings(
            agent=_agent_for(expert.model_hint, agents), role=expert.role, focus=focus
        )
    threshold = config.consensus_threshold
    delphi = DelphiSettings(
        experts=experts,
        consensus_threshold=threshold / 100 if threshold > 1 else threshold,
        max_rounds=config.max_rounds,
        providers_required=max(2, config.providers_required),
        allow_degraded=config.allow_degraded,
        forbidden_providers=config.forbidden_providers,
    )
    return replace(settings, agents=agents, own_delphi=delphi)


def _read(path: Path) -> _Config:
    text = strict_json(without_title(decoded(read_within(path, SIZE_LIMIT), FILE, SIZE_LIMIT)))
    fix = "correct it, or write a [delphi] table in gatewright.toml."
    try:
        return msgspec.convert(json.loads(text, object_pairs_hook=_spelled), _Config, strict=False)
    except json.JSONDecodeError as error:
        raise UsageError(f"not valid JSON: {error.msg}.", fix, file=FILE, line=error.lineno) from None
    except (msgspec.ValidationError, ValueError) as error:
        raise UsageError(f"{error}.", fix, file=FILE) from None
    except RecursionError:
        raise UsageError(TOO_DEEP, fix, file=FILE) from None


def _spelled(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Unknown keys pass, as the file is another tool's, so `MaxRounds` must not be taken for one."""
    return {_KEYS.get(key_of(key), key): value for key, value in pairs if value is not None}


def _agent_for(hint: str | None, agents: dict[str, AgentSettings]) -> str | None:
    """An agent with that name or model, else one of its maker. If only the maker's key is there, one is added."""
    if not hint:
        return None
    maker = provider_of_model(hint)
    exact = [name for name, agent in agents.items() if hint.lower() in (name.lower(), (agent.model or "").lower())]
    if found := exact or [name for name, agent in agents.items() if maker and provider_of(agent) == maker]:
        return found[0]
    if maker and (preset := installed_agents().get(maker)) and preset.model:
        agents[maker] = preset
        return maker
    return None
