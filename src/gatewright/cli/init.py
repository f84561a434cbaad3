"""`gatewright init`."""

from pathlib import Path

import click

from gatewright.agents.registry import describe, installed_agents, settings_for
from gatewright.cli.terminal import say
from gatewright.domain.errors import UsageError
from gatewright.domain.settings.app import AppSettings
from gatewright.domain.settings.gates import BrowserSettings
from gatewright.domain.settings.schema import SETTINGS_FILE
from gatewright.engine.setup.first_settings import first_settings
from gatewright.gates.browser import tools
from gatewright.languages.projects import apps
from gatewright.repo.git import Repo
from gatewright.workspace.environment import detect


@click.command()
@click.option("--agent", metavar="NAME", help="Use this preset or provider, such as opencode or deepseek/MODEL.")
@click.option("--force", is_flag=True, help=f"Replace {SETTINGS_FILE}. The old one is kept as {SETTINGS_FILE}.bak.")
def init(agent: str | None, force: bool) -> None:
    """Write gatewright.toml in this folder, from what is installed."""
    repo = Repo.find(Path.cwd())
    path = repo.project / SETTINGS_FILE
    if path.exists() and not force:
        raise UsageError(
            "it exists already.", "edit it, or replace it with `gatewright init --force`.", file=SETTINGS_FILE
        )
    agents = [*([settings_for(agent)] if agent else []), *installed_agents().values()]
    text = first_settings(agents, detect(repo), found := apps.found(repo))
    if path.exists():
        path.replace(path.with_name(f"{SETTINGS_FILE}.bak"))
    path.write_text(text, encoding="utf-8")
    if agents:
        say(f"Wrote {SETTINGS_FILE}. The agent is {describe(agents[0])}.")
    else:
        say(f"Wrote {SETTINGS_FILE}, but found no agent program and no provider's key. Name yours in [agents.default].")
    if found:
        _tell_of(found[0])
    say('Next: `gatewright doctor`, then `gatewright run "what you want"` or `gatewright run --spec PATH`.')


def _tell_of(app: AppSettings) -> None:
    place = f" in {app.root}" if app.root else ""
    say(f"[app] starts the application{place}, for the browser gate. List the pages that matter under `pages`.")
    try:
        tools.browser(BrowserSettings())
    except UsageError as error:
        say(f"But {error}")
