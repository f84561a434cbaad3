"""The real dashboard, and pages in real Chromium."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx2
import pytest

AXE = Path(__file__).parents[2] / ".tools" / "browser" / "axe.js"
PHONE = 375
VIEWS = ("Sprint", "Board", "Quality", "Delphi", "Proof", "Past sprints")
_SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter((each) => ["serious", "critical"].includes(each.impact))
    .map((each) => `${each.id}: ${each.nodes[0].html} ${each.nodes[0].failureSummary}`)"""

_ALL_OPENED = """() => {
    document.querySelectorAll("details").forEach((each) => { each.open = true });
    return [...document.querySelectorAll(".note")].every((each) => each.textContent !== "Loading…");
}"""
# A link within a sentence is exempt, as it is in WCAG.
_SMALL_TARGETS = """() => [...document.querySelectorAll("a, button, summary, textarea, input, .choice, .map span")]
    .filter((each) => each.checkVisibility() && !each.matches(".choice input"))
    .filter((each) => getComputedStyle(each).display !== "inline")
    .filter((each) => Math.min(each.offsetWidth, each.offsetHeight) < 44)
    .map((each) => each.outerHTML.slice(0, 200))"""


def hostile(name):
    """Would set `window.ran` if it were taken as markup, inside a script or outside."""
    return f"</script><script>ran='{name}'</script>"


def missing(text, *wanted):
    return [each for each in wanted if each not in text]


class Dashboard:
    def __init__(self, process):
        self.process, self.address = process, process.stdout.readline().strip()
        parts = urlsplit(self.address)
        self.origin, self.port, self.token = f"http://{parts.netloc}", parts.port, parse_qs(parts.query)["token"][0]

    def request(self, method, path, params=(), **more):
        query = {"token": self.token, **dict(params)}
        return httpx2.request(method, self.origin + path, params=query, timeout=120, trust_env=False, **more)

    def data(self, key):
        return self.request("GET", "/data", {"key": key}).raise_for_status().json()

    def act(self, action, **fields):
        return self.request("POST", "/action", json={"action": action, "sprint": self.data("sprint")["id"], **fields})

    def interrupt(self):
        """As Ctrl-C does, which reaches the whole process group."""
        os.killpg(self.process.pid, signal.SIGINT)
        _, errors = self.process.communicate(timeout=120)
        assert (self.process.returncode, "Traceback" in errors) == (0, False), errors


@contextmanager
def dashboard(folder, **variables):
    command = [sys.executable, "-P", "-m", "gatewright", "dashboard"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command, cwd=folder, env=os.environ | variables, text=True, start_new_session=True, **pipes
    ) as process:
        try:
            yield Dashboard(process)
        finally:
            process.kill()
        # The page would show no more of this than a broken stream.
        if not process.stderr.closed:
            os.set_blocking(process.stderr.fileno(), False)
            assert b"Traceback" not in (errors := process.stderr.buffer.read() or b""), errors.decode()


class Tab:
    """A page, with all that went wrong in it and all that it asked for."""

    def __init__(self, page):
        self.errors, self.requests = [], []
        self._watch(page)

    def leave(self):
        """Before its dashboard is killed. A page that only navigates away may linger, and see its stream break."""
        browser = self.page.context.browser
        self.page.close()
        self._watch(browser.new_page())
        return self.page

    def _watch(self, page):
        self.page = page
        page.set_default_timeout(120_000)
        page.on("console", lambda said: said.type in ("error", "warning") and self.errors.append(said.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))

    def sees(self, text, within="main"):
        self.page.locator(within).filter(has_text=text).first.wait_for()

    def go_to(self, view):
        self._wait_for_dialog()
        self.page.get_by_role("navigation").get_by_role("link", name=view).first.click()
        self.sees(view, "nav [aria-current]")

    def press(self, name, within="main"):
        if within != "dialog":
            self._wait_for_dialog()
        self.page.locator(within).get_by_role("button", name=name, exact=True).press("Enter")

    def _wait_for_dialog(self):
        """Behind one that waits for its answer the page is inert, and a key is lost."""
        self.page.locator("dialog").wait_for(state="detached")

    def text(self):
        """With every prompt, reply, diff and finding opened."""
        self.page.locator("main h1").wait_for()
        self.page.wait_for_function(_ALL_OPENED)
        assert self.page.evaluate("[window.ran, document.querySelectorAll('#gatewright script').length]") == [None, 0]
        return self.page.locator("main").inner_text()

    def check_access(self, theme, width):
        if not AXE.is_file():
            pytest.skip("axe-core is not installed; .ci/run installs it")
        self.page.emulate_media(color_scheme=theme)
        self.page.set_viewport_size({"width": width, "height": 800})
        if self.page.evaluate("typeof axe") == "undefined":
            self.page.evaluate(AXE.read_text() + "\n;null")
        assert self.page.evaluate(_SERIOUS) == []
        assert self.page.evaluate("document.documentElement.scrollWidth") <= width
        assert width > PHONE or self.page.evaluate(_SMALL_TARGETS) == []
