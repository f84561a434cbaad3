"""A static site in real Chromium."""

import json
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from gatewright.domain.settings.app import AppSettings
from gatewright.gates.browser import tools
from gatewright.gates.runner import baseline
from gatewright.repo import ports
from gatewright.repo.git import Repo
from support.apps import STATIC, page, registry, serve  # noqa: F401
from support.judging import gate, judged, policy, rules_of
from support.repos import gatewright, make_repo, need, write

THROWS = page(script="null.total")
LOGS = "try { null.total } catch (error) { console.error(%s) }"


def rules(start=STATIC, gates=None, **app):
    return replace(policy("browser", **gates or {}), app=AppSettings(start=tuple(start), **app))


def test_only_new_trouble_fails(tmp_path):
    old = page("<h1>Old</h1><img src='gone.png'>", "throw new Error('at ' + Date.now())")
    pages = {
        "old.html": old.replace("<h1>Old</h1>", "<h1>Older</h1><p>More</p>"),
        "phone.html": page(script="if (innerWidth < 500) Promise.reject(new Error('narrow'))"),
        "request.html": page("<h1>Shop</h1><button></button>", "fetch('/api/cart')"),
        "blank.html": page("<div><p hidden>Shop</p></div>"),
        "new.html": page("<input>"),
        "boundary.html": page(script=LOGS % "'%o\\n\\n%s', error, 'The above error occurred in the <Cart> component.'"),
        "logged.html": page(script=LOGS % "'No banner:', error" + "; console.error('Warning: no key')"),
    }
    before = dict.fromkeys(("phone.html", "request.html", "blank.html"), page()) | {"old.html": old}
    make_repo(tmp_path, before)

    report = judged(tmp_path, pages, rules(pages=tuple(f"/{name}" for name in pages), gates={"network": False}))

    findings = gate(report, "browser").findings
    assert sorted((each.subject.split()[0], each.rule, each.blocks) for each in findings) == [
        ("/blank.html", "blank-page", True),
        ("/boundary.html", "uncaught-error", True),
        ("/logged.html", "uncaught-error", False),
        ("/new.html", "accessibility", True),
        ("/phone.html", "uncaught-error", True),
        ("/request.html", "accessibility", True),
        ("/request.html", "failed-request", True),
    ]
    assert [each.rule for each in findings if "phone width" in each.message] == ["uncaught-error"]
    assert len(report.screenshots) == 14 and all(each.after for each in report.screenshots)
    assert {each.page for each in report.screenshots if not each.before} == {
        "/new.html",
        "/boundary.html",
        "/logged.html",
    }


def test_check_goes_by_the_bases_settings_and_names_the_screenshots(tmp_path):
    # The whole browser, where the other tests find its headless shell.
    settings = f'[app]\nstart = {json.dumps(STATIC)}\n[gates.browser]\nprogram = "chromium"\n'
    make_repo(tmp_path, {"gatewright.toml": settings, "index.html": page(), ".gitignore": ".env\n"})
    own = '[app]\nstart = "true"\npages = ["/debug.html"]\n[gates.browser]\nenabled = false\n'
    secret = "kq83jd0a7hx91mzp4w6v"
    titled = page(script="document.body.append(['My', 'Fine', 'Shop'].join(' ')); null.total")
    debug = page(script=f"document.body.append({list(secret)}.join(''))")
    write(tmp_path, {"gatewright.toml": own, "index.html": titled, "debug.html": debug})
    write(tmp_path, {".env": f"API_TOKEN={secret}\nTITLE='My Fine Shop'\n"})

    done = gatewright(tmp_path, "check", "--format", "json")

    said = json.loads(done.stdout)
    assert done.returncode == 1 and [each["rule"] for each in said["gates"]["browser"]["findings"]] == [
        "uncaught-error"
    ]
    assert [(each["page"], each["width"]) for each in said["screenshots"]] == [("/", "desktop"), ("/", "phone")]
    assert all(Path(each["after"]).read_bytes().startswith(b"\x89PNG") for each in said["screenshots"])
    assert any("/debug.html" in caveat for caveat in said["overall"]["caveats"])


def test_the_persons_own_server_on_that_port_is_never_judged(tmp_path):
    need("bwrap")
    make_repo(tmp_path, {"index.html": page()})
    asked = []
    for port in serve(lambda path, _: asked.append(path) or page().encode()):
        app = {"start": [*STATIC[:-1], str(port)], "url": f"http://localhost:{port}"}
        apart = judged(tmp_path, {"index.html": THROWS}, rules(**app))
        exposed = judged(tmp_path, {}, rules(**app, gates={"sandbox": "off"}))

    assert rules_of(apart, "browser") == ["uncaught-error"] and apart.caveats
    assert gate(exposed, "browser").status == "ERROR" and not asked


def test_a_server_that_takes_the_port_meanwhile_is_not_judged(tmp_path, monkeypatch):
    make_repo(tmp_path, {"index.html": page()})
    monkeypatch.setattr(ports, "answers", lambda port: False)  # as it was a moment before the start
    for port in serve(lambda *_: page().encode()):
        report = judged(tmp_path, {"index.html": THROWS}, rules(["sleep", "600"], url=f"http://127.0.0.1:{port}"))

    assert gate(report, "browser").status == "ERROR"


def test_an_application_that_does_not_start_has_not_passed(tmp_path, monkeypatch):
    monkeypatch.setenv("npm_config_offline", "true")  # so axe cannot be had either
    repo = Repo.find(make_repo(tmp_path, {"web/index.html": page(), "web/start.sh": 'exec "$@"\n'}))

    broken = judged(
        tmp_path, {"web/start.sh": "echo no such module; exit 3\n"}, rules(["sh", "start.sh", *STATIC], root="web")
    )

    [finding] = gate(broken, "browser").findings
    assert finding.blocks and finding.rule == "app-does-not-start" and "no such module" in finding.detail
    assert any("axe-core" in caveat for caveat in broken.caveats)
    assert [(bool(each.before), each.after) for each in broken.screenshots] == [(True, None)] * 2
    assert judged(tmp_path, {}, rules(["false"])).verdict == "ERROR"
    assert baseline(repo, "HEAD", rules(["false"])).verdict == "ERROR"


@pytest.mark.parametrize("missing", ["playwright", "browser"])
def test_a_missing_tool_is_an_error_with_its_fix(tmp_path, monkeypatch, missing):
    make_repo(tmp_path, {"index.html": page()})
    if missing == "playwright":
        monkeypatch.setattr(tools, "find_spec", lambda name: None)

    result = gate(
        judged(tmp_path, {"index.html": THROWS}, rules(gates={"browser": {"program": "/no/chrome"}})), "browser"
    )

    assert result.status == "ERROR"
    named = (sys.executable, "gatewright[browser]") if missing == "playwright" else ("/no/chrome", "`program`")
    assert all(word in result.summary for word in named)
