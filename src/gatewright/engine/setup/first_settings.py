"""The `gatewright.toml` that `init` writes."""

import json
from collections.abc import Sequence
from textwrap import indent

import msgspec

from gatewright.agents.presets import PROGRAMS
from gatewright.agents.registry import provider_of
from gatewright.domain.settings.agents import AgentSettings
from gatewright.domain.settings.app import AppSettings
from gatewright.domain.settings.policy import EnvironmentSettings

_MOST_APPS = 5
_NO_AGENT = f"""\
# No agent was found. Install one, or set a provider's key, and fill in one of these.
# [agents.default]
# preset = "opencode"    # {", ".join(PROGRAMS)}
# model = "deepseek-v4-pro"
# command = ["my-agent"]"""
SECOND_EXPERT = """\
# [agents.second]
# provider = "deepseek"
# model = "deepseek-v4-pro"
#
# [delphi.experts.B]
# agent = "second\""""
_ONE_PROVIDER = f"""\
# Reviews are labelled [DEGRADED] until the experts come from two known providers. Any agent may name its `provider`.
{SECOND_EXPERT}"""
_ENVIRONMENT_HINTS = """\
# pass_env = ["DATABASE_URL"]    # variables that the tests need
# up = "docker compose up -d"    # and ready, down, reset: for a service that they need"""
_SPRINT = """\
[sprint]
budget = "20 USD, 8 h"    # the sprint pauses at either; or at tokens, as in "2M tokens"
# notify = ["notify-send"]    # run when it pauses or ends"""


def first_settings(
    agents: Sequence[AgentSettings], environment: EnvironmentSettings, apps: Sequence[AppSettings] = ()
) -> str:
    """The first agent does the work. One from another provider, if there is one, is the second expert."""
    blocks = [_table("agents.default", agents[0]) if agents else _NO_AGENT]
    first = provider_of(agents[0]) if agents else None
    if second := next((agent for agent in agents[1:] if first and provider_of(agent) not in (None, first)), None):
        blocks += [_table("agents.second", second), '[delphi.experts.B]\nagent = "second"']
    elif agents:
        blocks.append(_ONE_PROVIDER)
    blocks.append(f"{_table('environment', environment)}\n{_ENVIRONMENT_HINTS}")
    blocks += map(app_table, apps[:1])
    blocks += ("# Or, in its place:\n" + indent(app_table(other), "# ") for other in apps[1:_MOST_APPS])
    return "\n\n".join([*blocks, _SPRINT]) + "\n"


def app_table(app: AppSettings) -> str:
    """With the defaults too, as `pages` is there to be added to."""
    return _table("app", {"start": app.start, "url": app.url, "pages": app.pages} | msgspec.to_builtins(app))


def _table(name: str, section: object) -> str:
    # JSON's strings and lists are TOML's too.
    values = msgspec.to_builtins(section).items()
    return "\n".join([f"[{name}]", *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values)])
