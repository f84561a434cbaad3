"""What `doctor` says of [app]."""

from collections.abc import Iterator

from gatewright.domain.errors import UsageError
from gatewright.domain.settings.app import PORT
from gatewright.domain.settings.policy import Policy
from gatewright.engine.setup.first_settings import app_table
from gatewright.gates.browser import tools
from gatewright.languages.projects import apps
from gatewright.languages.protocol import Advice
from gatewright.languages.shared import axe
from gatewright.repo import ports
from gatewright.repo.git import Repo
from gatewright.workspace import isolation


def diagnose(repo: Repo, policy: Policy) -> Iterator[Advice]:
    """It starts nothing. A sprint tries `start` on its base before any agent is asked."""
    if not policy.gates.browser.enabled:
        return
    if not (app := policy.app):
        for found in apps.found(repo)[:1]:
            fix = f"add an [app] table with {', '.join(app_table(found).splitlines()[1:])}."
            yield Advice("warning", "app", "There is an application, and no gate opens its pages.", fix)
        return
    if not (repo.project / app.root).is_dir():
        yield Advice("problem", "app", f"There is no folder {app.root}.", "correct `root` under [app].")
    elif app.fixed_port and policy.gates.network and ports.answers(app.fixed_port):
        fix = f"stop it, or write {PORT} for the port in `start` and `url`."

        yield Advice(
            "warning" if isolation.can_seal(policy) else "problem",
            "app",
            f"Another server has port {app.fixed_port}.",
            fix,
        )
    else:
        yield Advice("ok", "app", f"`{app.shown_start}` is to serve {', '.join(app.pages)} at {app.url}.")
    try:
        yield Advice("ok", "browser", tools.browser(policy.gates.browser))
    except UsageError as error:
        yield Advice("problem", "browser", error.without_fix, error.fix)
    yield from axe.diagnose()
