from gatewright.domain.spec import Criterion, Requirement
from support.apps import tool
from support.judging import gate, judged, policy
from support.repos import make_repo, need

SITE = """def greeting(name):
    return "Hello"


def app(environ, respond):
    respond("200 OK", [("Content-Type", "text/html")])
    return [f"<h1>{greeting(environ['QUERY_STRING'])}</h1>".encode()]
"""
SERVING = """import threading
from wsgiref.simple_server import make_server

import pytest
from shop import app


@pytest.fixture
def site():
    with make_server("127.0.0.1", 0, app) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
"""
TEST = """# @test REQ-1
# @covers AC-1
def test_it_greets(page, site):
    page.goto(site + "?Ada")
    assert page.inner_text("h1") == "Hello, Ada"
"""


def test_a_test_in_the_browser_runs_is_measured_and_proves_its_criterion(tmp_path):
    need("chromium")
    plugins = tool("apps/python")
    make_repo(
        tmp_path, {"shop.py": SITE, "conftest.py": SERVING, "pytest.ini": f"[pytest]\npythonpath = . {plugins}\n"}
    )
    task = Requirement("REQ-1", "Greet.", (Criterion("AC-1", "The page greets by name."),))
    change = {"shop.py": SITE.replace('"Hello"', '"Hello, " + name'), "test_page.py": TEST}
    rules = policy("tests", "coverage", "alignment", environment={"readable": [str(plugins)]})

    report = judged(tmp_path, change, rules, requirements=(task,))

    assert report.verdict == "PASS" and gate(report, "coverage").metric == 100, report
    [proof] = report.proofs
    assert (proof.basis, proof.tests) == ("experiment", ("test_page.py::test_it_greets[chromium]",))
