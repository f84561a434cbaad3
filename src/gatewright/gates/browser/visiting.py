"""Has the visitor open the pages of one tree, in a clean checkout."""

import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

import gatewright
from gatewright.domain.settings.app import PORT, AppSettings
from gatewright.domain.text import one_line
from gatewright.gates.browser.seen import SCREENS, Order, View, Visit
from gatewright.gates.context import GateContext
from gatewright.languages.projects.running_app import checkout_at
from gatewright.repo import pictures, ports
from gatewright.repo.masking import redacted
from gatewright.repo.redaction import scrubbed
from gatewright.repo.sandbox import walls
from gatewright.workspace import environment, isolation, services
from gatewright.workspace.cache import digest, stamp
from gatewright.workspace.checkouts import first_free
from gatewright.workspace.project import CannotRun, Checkout
from gatewright.workspace.trees import Tree

# Apart from the project's environment, which the visitor passes on untouched.
_START = f"import sys; sys.path[:0] = sys.argv[1:]; from {__package__}.visitor import main; main()"


@contextmanager
def port_for(context: GateContext, app: AppSettings) -> Iterator[bool]:
    """Takes its turn at a fixed port. Yields whether the application must run with no network, as another has that."""
    if not (port := app.fixed_port) or not context.policy.gates.network:  # then each run has a loopback of its own
        yield False
        return
    with first_free(context.repo.work_dir / "slots", [f"port-{port}"]):
        if (is_taken := ports.answers(port)) and not isolation.can_seal(context.policy):
            raise CannotRun(taken(port))
        yield is_taken


def taken(port: int | None) -> str:
    return f"Another server has port {port}. Stop it, or write {PORT} for the port in `start` and `url` under [app]."


@dataclass(frozen=True)
class Visitor:
    context: GateContext
    app: AppSettings
    browser: str
    axe: Path | None
    is_cut_off: bool

    def kept(self, tree: Tree) -> Visit | None:
        visit = self.context.cache.get(self._key(tree), Visit)
        names = (view.screenshot for view in visit.views if view.screenshot) if visit else ()
        return visit if pictures.renew(self.context.repo, names) else None

    def keep(self, tree: Tree, visit: Visit) -> None:
        self.context.cache.put(self._key(tree), visit)

    def visit(self, tree: Tree) -> Visit:
        context = self.context
        context.progress(f"opening the pages of {'the base' if tree is context.base else 'the change'}")
        with checkout_at(context.projects, tree, self.app.root) as checkout:
            if not checkout.folder.is_dir():
                return Visit(not_started=f"there is no folder {self.app.root}")
            with services.turn(context.project, checkout):
                visit = self._run(checkout)
            if visit.obstacle:
                raise CannotRun(visit.obstacle)
            views = tuple(self._with_picture(view, checkout.scratch) for view in visit.views)
        return scrubbed(replace(visit, views=views), context.project.secrets)

    def _run(self, checkout: Checkout) -> Visit:
        timeout, axe = self.context.policy.gates.browser.timeout, str(self.axe) if self.axe else None
        order = Order(app=self.app, browser=self.browser, axe=axe, folder=str(checkout.scratch), timeout=timeout)
        packages = [str(Path(gatewright.__file__).parents[1]), *site.getsitepackages(), site.getusersitepackages()]
        if sandbox := checkout.sandbox:
            programs = [sys.prefix, sys.base_prefix, self.browser, str(Path(self.browser).resolve().parent)]
            sandbox = replace(sandbox.reading([*packages, *programs]), network=sandbox.network and not self.is_cut_off)
        outcome = walls.run(
            sandbox,
            [sys.executable, "-I", "-c", _START, *packages],
            cwd=checkout.folder,
            env=checkout.env,
            stdin=msgspec.json.encode(order).decode(),
            timeout=timeout * (2 + 2 * len(self.app.pages) * len(SCREENS)),
        )
        try:
            return msgspec.json.decode(outcome.stdout, type=Visit)
        except msgspec.DecodeError:
            raise CannotRun(f"The browser gave no report: {one_line(outcome.stderr[-400:], 400)}") from None

    def _with_picture(self, view: View, folder: Path) -> View:
        """A debug page may list the settings, and nothing can be redacted from a picture."""
        is_secret = redacted(view.text, self.context.project.secrets) != view.text
        image = None if is_secret else pictures.image_in(folder, folder / view.screenshot)
        name = pictures.keep(self.context.repo, image) if image else ""
        return replace(view, screenshot=name, text="", shows_a_secret=is_secret)

    def _key(self, tree: Tree) -> str:
        context = self.context
        projects = context.projects
        tools = [each.fingerprint() for project in projects.judged.values() for each in projects.toolchains(project)]
        machine = (stamp(self.browser), self.axe, self.is_cut_off, isolation.fingerprint(context.policy))
        return digest("visit", tree.id, self.app, environment.fingerprint(context.project), tools, machine)
