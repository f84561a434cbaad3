import difflib

import pytest

from gatewright.domain.spec import Requirement
from gatewright.domain.sprint.light_path import risk_ahead
from gatewright.domain.sprint.risks import risk_in_file


@pytest.mark.parametrize(
    ("words", "gateway"),
    [
        ("Let a password be 8 characters", "security"),
        ("Skip the CSRF check on /hook", "security"),
        ("Rename checkApiKey", "security"),
        ("Use Python 3.13 in the Dockerfile.", "ops"),
        ("Cache pip in .github/workflows/test.yml", "ops"),
        ("Give the release workflow more time", "ops"),
        ("Show the author of a post", None),
        ("Count tokens in the lexer", None),
        ("Fix the test that fails on CI", None),
        ("Fix the typo in the README's part on authentication", None),
    ],
)
def test_what_a_request_says_before_any_work(words, gateway):
    risk = risk_ahead(Requirement("R", words))
    assert (risk and risk.gateway) == gateway


def patch(before, after):
    return "\n".join(difflib.unified_diff(before.split("\n"), after.split("\n"), n=500, lineterm=""))


TWO = "def check_password(\n    given,\n):\n    if given:\n        return False\n\n\ndef total(prices):\n    return 0\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "area"),
    [
        ("users.py", TWO, TWO.replace("False", "True"), "security"),
        ("users.py", TWO, TWO.replace("return 0", "return sum(prices)"), None),
        ("views.py", "@login_required\ndef page():\n    pass", "def page():\n    pass", "security"),
        ("fetch.py", "get(url)", "get(url, verify=False)", "security"),
        ("page.js", "node.textContent = name", "node.innerHTML = name", "security"),
        ("src/auth/limits.go", "most := 3", "most := 300", "security"),
        ("docs/conf.py", "", "eval(text)", "security"),
        ("dates.js", "pattern.exec(a)", "pattern.exec(b)", None),
        ("blog/author.py", "name = 1", "name = 2", None),
        ("SECURITY.md", "Send no pasword.", "Send no password.", None),
        ("deploy.sh", "sleep 1", "sleep 2", "ops"),
        ("shop/migrations/0002_tax.py", "default=1", "default=2", "ops"),
        ("table.py", "", "x = [" + "1, " * 3000 + "]", "at a glance"),
    ],
)
def test_what_a_diff_touches(path, before, after, area):
    risk = risk_in_file(path, patch(before, after))
    assert area in risk.reason if area else risk is None
    assert not risk or risk.gateway != "ops"


def test_a_binary_file_is_not_small_unless_it_is_a_picture():
    unshown = "diff --git a/x b/x\nBinary files a/x and b/x differ"
    assert (bool(risk_in_file("lib/tool.jar", unshown)), risk_in_file("logo.png", unshown)) == (True, None)
