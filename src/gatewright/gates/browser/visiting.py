"""Has the visitor open the pages of one tree, in a clean checkout."""

import site
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec.structs import replace

import gatewright
from gatewright.domain.settings.app import PORT, AppSettings
from gatewright.domain.text import ending, one_line
from gatewright.gates.browser.seen import SCREENS, Order, View, Visit
from gatewright.gates.context import GateContext
from gatewright.languages.projects.running_app import checkout_at
from gatewright.repo import browsers, pictures, secret_files, secret_values
from gatewright.repo.masking import redacted
from gatewright.repo.redaction import scrubbed
from gatewright.repo.sandbox import walls
from gatewright.workspace import environment, isolation, services
from gatewright.workspace.cache import digest, stamp
from gatewright.workspace.fixed_ports import turn_at
from gatewright.workspace.project import CannotRun, Checkout
from gatewright.workspace.trees import Tree

# Apart from the project's environment, which the visitor passes on untouched.
_START = f"import sys; sys.path[:0] = sys.argv[1:]; from {__package__}.visitor import main; main()"


def is_crowded_out(context: GateContext, app: AppSettings) -> bool:
    """Whether another server has its port, so that it must run with a network of its own."""
    with turn_at(context.repo, _shared_ports(context, app)) as others:
        if others and not isolation.can_seal(context.policy):
            raise CannotRun(taken(app.fixed_port))
        return bool(others)


def _shared_ports(context: GateContext, app: AppSettings) -> list[int]:
    """With no network, each run has a loopback of its own."""
    return [app.fixed_port] if app.fixed_port and context.policy.gates.network else []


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
        """Not one in which something was down, as that may have been the machine's fault."""
        if visit.views and all(view.is_shown or view.is_absent for view in visit.views):
            self.context.cache.put(self._key(tree), visit)

    def visit(self, tree: Tree) -> Visit:
        context = self.context
        context.progress(f"opening the pages of {'the base' if tree is context.base else 'the change'}")
        with checkout_at(context.projects, tree, self.app.root) as checkout:
            if not checkout.folder.is_dir():
                return Visit(not_started=f"there is no folder {self.app.root}")
            shared = [] if self.is_cut_off else _shared_ports(context, self.app)
            with services.turn(context.project, checkout), turn_at(context.repo, shared):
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
            programs = [sys.prefix, sys.base_prefix, *browsers.files_of(self.browser)]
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
            raise CannotRun(f"The browser gave no report: {one_line(ending(outcome.stderr, 400), 400)}") from None

    def _with_picture(self, view: View, folder: Path) -> View:
        """A debug page may list the settings, and nothing can be redacted from a picture."""
        is_secret = redacted(view.text, self._never_shown) != view.text
        image = None if is_secret else pictures.image_in(folder, folder / view.screenshot)
        name = pictures.keep(self.context.repo, image) if image else ""
        return replace(view, screenshot=name, text="", shows_a_secret=is_secret)

    @cached_property
    def _never_shown(self) -> set[str]:
        """Every value in a file such as `.env` counts as a secret, but some are there to be on a page."""
        project = self.context.project
        return project.secrets - secret_values.wording_in(secret_files.untracked(project.repo.project))

    def _key(self, tree: Tree) -> str:
        context = self.context
        projects = context.projects
        tools = [each.fingerprint() for project in projects.judged.values() for each in projects.toolchains(project)]
        machine = (stamp(self.browser), self.axe, self.is_cut_off, isolation.fingerprint(context.policy))
        return digest("visit", tree.id, self.app, environment.fingerprint(context.project), tools, machine)
