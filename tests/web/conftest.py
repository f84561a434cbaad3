import pytest
from playwright.sync_api import sync_playwright

from support.pages import Tab
from support.repos import need

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session, as Playwright keeps an event loop running in this thread."""
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=need("chromium"), args=OFFLINE)


@pytest.fixture
def tab(browser):
    opened = Tab(browser.new_page())
    yield opened
    opened.page.close()
    assert opened.errors == []
