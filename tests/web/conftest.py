import json

import pytest
from playwright.sync_api import sync_playwright

from support.pages import Tab
from support.repos import gatewright, make_repo, need, write

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
EDITOR_THEMES = {  # the defaults of VS Code
    "dark": ("#cccccc", "#1f1f1f", "#202020", "#89d185", "#f85149", "#cca700", "#4daafc"),
    "light": ("#3b3b3b", "#ffffff", "#f8f8f8", "#388a34", "#f85149", "#bf8803", "#005fb8"),
}
EDITOR_COLOURS = (
    "editor-foreground",
    "editor-background",
    "editorWidget-background",
    "charts-green",
    "errorForeground",
    "editorWarning-foreground",
    "textLink-foreground",
)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session, as Playwright keeps an event loop running in this thread."""
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=need("chromium-headless-shell"), args=OFFLINE)


@pytest.fixture
def tab(browser):
    opened = Tab(browser.new_page())
    yield opened
    opened.page.close()
    assert opened.errors == []


@pytest.fixture
def show(tmp_path, tab):
    """Opens an installed widget as the editor does, with a script and a style of its own put in."""
    project = make_repo(tmp_path / "editor", {"README.md": "# A project\n"})
    assert gatewright(project, "install", "qoder").returncode == 0

    def opened(name, data, theme=None):
        colours = zip(EDITOR_COLOURS, EDITOR_THEMES.get(theme, ()), strict=False)
        style = "".join(f"--vscode-{each}: {value};" for each, value in colours)
        given = "" if data is None else "window.__WIDGET_DATA__ = " + json.dumps(data).replace("<", "\\u003c")
        widget = (project / ".qoder" / "widgets" / f"gatewright-{name}.html").read_text()
        added = f"<style>:root {{{style}}}</style><script>{given}</script></head>"
        write(tmp_path, {"shown.html": widget.replace("</head>", added, 1)})
        tab.requests.clear()
        tab.page.goto((tmp_path / "shown.html").as_uri())
        text = " ".join(tab.text().split())
        assert not any(word in text for word in ("undefined", "NaN", "null", "[object"))
        assert tab.requests == [(tmp_path / "shown.html").as_uri()]
        return text

    return opened
