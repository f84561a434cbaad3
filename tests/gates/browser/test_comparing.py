import pytest

from gatewright.gates.browser.comparing import findings
from gatewright.gates.browser.seen import Trouble, View, Visit

BLANK = Trouble(rule="blank-page", what="nothing is drawn")


def error(text):
    return Trouble(rule="uncaught-error", what=text)


def request(text):
    return Trouble(rule="failed-request", what=text)


def faint(text, selector="p"):
    return Trouble(rule="accessibility", what="contrast", element=f"<p>{text}</p>", selector=selector)


def view(*troubles, status=200, page="/"):
    return View(page=page, width="desktop", status=status, troubles=troubles)


GONE = view(request("GET / gets status 404"), faint("Not found"), status=404)
CASES = {
    "another id": ([view(error("no order 17 (3fa85f64)"))], view(error("no order 204 (9bc01e77)")), []),
    "another bundle": (
        [view(request("GET /assets/logo-Bx_3kQ9z.svg gets status 404"))],
        view(request("GET /assets/logo-D7fa-1Lm.svg gets status 404")),
        [],
    ),
    "another status": ([view(request("GET /a gets status 404"))], view(request("GET /a gets status 500")), ["error"]),
    "another file": (
        [view(request("GET /img/big-portrait.png gets status 404"))],
        view(request("GET /img/big-panorama.png gets status 404")),
        ["error"],
    ),
    "a second error": ([view(error("a"))], view(error("a"), error("b")), ["error"]),
    "an edited element": ([view(faint("Old"))], view(faint("New")), []),
    "a moved element": ([view(faint("Old"))], view(faint("Old", "div > p")), []),
    "edited and moved": ([view(faint("Old"))], view(faint("New", "div > p")), ["warning"]),
    "one element more": ([view(faint("Old"))], view(faint("Old"), faint("Old", "div > p")), ["error"]),
    "absent on both": ([GONE], GONE, []),
    "removed": ([view()], GONE, ["error"]),
    "new, and blank": ([GONE], view(BLANK), ["error"]),
    "new, with the error page's fault": ([GONE], view(faint("Not found")), ["error"]),
    "a new route that crashes": ([view(BLANK)], view(BLANK, error("a")), ["error"]),
    "new, in the old frame": ([GONE, view(faint("Menu"), page="/old")], view(faint("Menu")), []),
    "mended": ([view(BLANK, error("a"))], view(faint("Old")), ["warning"]),
}


@pytest.mark.parametrize(("before", "after", "severities"), CASES.values(), ids=CASES)
def test_what_counts_as_new(before, after, severities):
    assert [each.severity for each in findings(Visit(views=tuple(before)), Visit(views=(after,)))] == severities
