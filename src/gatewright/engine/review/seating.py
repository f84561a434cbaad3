"""Chooses the agent behind each expert, by the rules on providers."""

from msgspec.structs import replace

from gatewright.agents.presets import canonical_provider, provider_of_model
from gatewright.agents.registry import provider_of
from gatewright.domain.delphi.panel import EXPERTS, Expert, Panel, shortfall
from gatewright.domain.settings.schema import ExpertSettings, Settings, SettingsProblem
from gatewright.domain.sprint.roles import EXPERT


def seat_panel(settings: Settings, with_third: bool) -> Panel:
    barred = tuple(map(canonical_provider, settings.delphi.forbidden_providers))
    rules = replace(settings.delphi, forbidden_providers=barred)
    count = max(3 if with_third else 2, rules.providers_required)
    experts = [_expert(settings, name, barred) for name in list(EXPERTS)[:count]]
    hosted = _hosted(settings, experts)
    if not (reason := hosted or shortfall([expert.provider for expert in experts], rules.providers_required)):
        return Panel(tuple(experts), rules)
    if not rules.allow_degraded:
        fix = "set `agent` under [delphi.experts.B] to one from another provider. Any agent may name its `provider`."
        raise SettingsProblem(("delphi", "allow_degraded"), f"{reason}, and allow_degraded is false.", fix)
    if not hosted and len({expert.provider for expert in experts} - {None}) < 2:
        one = experts[0]
        experts = [replace(each, agent=one.agent, provider=one.provider, model=one.model) for each in experts]
        reason += f", so `{one.agent}` plays every role"
    return Panel(tuple(experts), rules, reason)


def seat_one(settings: Settings) -> Panel:
    """For the light path. A project that allows no review by fewer providers keeps its panel there too."""
    whole = seat_panel(settings, with_third=False)
    if not whole.rules.allow_degraded:
        return whole
    expert = _expert(settings, "B", whole.rules.forbidden_providers)
    return Panel((expert,), replace(whole.rules, max_rounds=1), _hosted(settings, [expert]))


def _hosted(settings: Settings, experts: list[Expert]) -> str:
    hosted = [expert.id for expert in experts if settings.agents[expert.agent].host]
    return f"the host agent reviews its own work, as expert {' and '.join(hosted)}" if hosted else ""


def _expert(settings: Settings, name: str, barred: tuple[str, ...]) -> Expert:
    given = settings.delphi.experts.get(name, ExpertSettings())
    agent = given.agent or settings.role(EXPERT).agent
    if agent not in settings.agents:
        raise SettingsProblem(
            ("delphi",), f"expert {name} has no agent.", f"set `agent` under [delphi.experts.{name}]."
        )
    model, provider = settings.agents[agent].model, provider_of(settings.agents[agent])
    if forbidden := next((each for each in (provider, provider_of_model(model or "")) if each in barred), None):
        problem = f"expert {name} would be `{agent}`, and {forbidden} is a forbidden provider."
        fix = f"name another `agent` under [delphi.experts.{name}], or change `forbidden_providers`."
        raise SettingsProblem(("delphi", "forbidden_providers"), problem, fix)
    role, focus = EXPERTS[name]
    return Expert(name, given.role or role, given.focus or focus, agent, provider, model)
