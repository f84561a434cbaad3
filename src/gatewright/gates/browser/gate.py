"""The browser gate: the application still starts, and its pages show no trouble that the base's did not."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from gatewright.domain.errors import UsageError
from gatewright.domain.pictures import Screenshots
from gatewright.domain.report import Finding, GateResult, Status
from gatewright.domain.settings.app import AppSettings
from gatewright.domain.settings.parsing import parse_settings
from gatewright.domain.settings.schema import SETTINGS_FILE
from gatewright.domain.text import counted, ending, one_line
from gatewright.gates.browser import comparing, tools
from gatewright.gates.browser.seen import Visit
from gatewright.gates.browser.visiting import Visitor, is_crowded_out, taken
from gatewright.gates.context import GateContext
from gatewright.gates.shared.results import conclude, errored, skipped
from gatewright.languages.shared import axe
from gatewright.workspace.project import CannotRun

NAME, NOT_STARTED = "browser", "app-does-not-start"
_NO_APP = f"{SETTINGS_FILE} has no [app]"


def check(context: GateContext) -> GateResult:
    if not context.policy.app:
        return skipped(NAME, _NO_APP)
    visitor, caveats = _visitor(context, app := _with_new_pages(context, context.policy.app))
    then, now = visitor.kept(context.base), visitor.kept(context.candidate) or visitor.visit(context.candidate)
    # The machine may be what has changed, so only a fresh look at the base can blame the candidate.
    if not then or any(each.blocks for each in _findings(app, then, now)):
        then = now if context.base.id == context.candidate.id else visitor.visit(context.base)
        visitor.keep(context.base, then)
    if now.not_started and then.not_started:
        return _cannot_start(visitor, now, "with or without the change")
    result = _result(app, then, now, [*caveats, *_unseen(then, now)])
    if result.status is Status.PASS:
        visitor.keep(context.candidate, now)
    return result


def starts(context: GateContext) -> GateResult:
    """What is asked of a sprint's base, so that no agent is paid under settings that cannot work."""
    if not (app := context.policy.app):
        return skipped(NAME, _NO_APP)
    visitor, _ = _visitor(context, app)
    if (visit := visitor.kept(context.base) or visitor.visit(context.base)).not_started:
        return _cannot_start(visitor, visit, "on the base")
    visitor.keep(context.base, visit)
    return conclude(NAME, [], "the application starts")


def _visitor(context: GateContext, app: AppSettings) -> tuple[Visitor, list[str]]:
    """With what it must do without."""
    browser, caveats = tools.browser(context.policy.gates.browser), []
    try:
        script = axe.script(context.project)
    except CannotRun as error:
        script = None
        caveats.append(f"No page was checked for accessibility, as axe-core could not be fetched: {error}")
    if is_cut_off := is_crowded_out(context, app):
        caveats.append(f"The application ran with no network and no services. {taken(app.fixed_port)}")
    return Visitor(context, app, browser, script, is_cut_off), caveats


def _with_new_pages(context: GateContext, app: AppSettings) -> AppSettings:
    """The one setting that a change may add to, as that can only make the gate stricter."""
    if any(file.path == SETTINGS_FILE for file in context.all_changes):
        with suppress(UsageError):
            own = parse_settings(context.candidate.read(SETTINGS_FILE) or b"", SETTINGS_FILE).app
            return replace(app, pages=tuple(dict.fromkeys((*app.pages, *(own.pages if own else ())))))
    return app


def _findings(app: AppSettings, then: Visit, now: Visit) -> list[Finding]:
    if not now.not_started:
        return comparing.findings(then, now)
    message = f"The application started on the base, and now does not: {now.not_started}. Mend what it reports."
    return [Finding(rule=NOT_STARTED, message=message, subject=app.shown_start, detail=now.output)]


def _cannot_start(visitor: Visitor, visit: Visit, where: str) -> GateResult:
    fix = "Correct `start` and `url` under [app]. They must work in a clean checkout."
    fix = taken(visitor.app.fixed_port) if visitor.is_cut_off else fix
    said = f" It said: {one_line(ending(visit.output, 400), 400)}" if visit.output else ""
    return errored(NAME, f"The application does not start {where}: {visit.not_started}. {fix}{said}")


def _result(app: AppSettings, then: Visit, now: Visit, caveats: list[str]) -> GateResult:
    findings, shown = _findings(app, then, now), {view.page for view in now.views if view.is_shown}
    summary = "" if findings else f"nothing new on {counted(len(shown), 'page')}, at desktop and phone width"
    tool = f"Chromium {now.browser or then.browser}"
    result = conclude(NAME, findings, summary, tool=tool, caveats=dict.fromkeys(caveats))
    if not shown and result.status is Status.PASS:
        result = replace(result, status=Status.SKIP, summary="no page could be seen")
    return replace(result, screenshots=tuple(_screenshots(then, now)))


def _unseen(then: Visit, now: Visit) -> Iterator[str]:
    old = {(view.page, view.width): view for view in then.views}
    if then.not_started:
        yield f"The base does not start ({then.not_started}), so the pages were judged alone."
    for view in now.views:
        before = old.get((view.page, view.width))
        if not view.is_shown and before and not before.is_shown:
            state = f"has status {view.status}" if view.status >= 400 else "shows nothing"
            yield f"The page {view.page} {state}, and the base does not show it either."
        elif view.led_to:
            yield f"The page {view.page} leads to {one_line(view.led_to)}, which was judged in its place."
        if view.unchecked:
            yield f"axe could not check the page {view.page}: {view.unchecked}"
        if view.shows_a_secret or (before and before.shows_a_secret):
            yield f"The page {view.page} shows a secret, so a screenshot of it was not kept."


def _screenshots(then: Visit, now: Visit) -> Iterator[Screenshots]:
    before = {(view.page, view.width): view.screenshot for view in then.views if not view.is_absent}
    after = {(view.page, view.width): view.screenshot for view in now.views}
    for key in after or before:
        if before.get(key) or after.get(key):
            yield Screenshots(page=key[0], width=key[1], before=before.get(key) or None, after=after.get(key) or None)
