"""LAND: a bare remote, the real `gh` and `glab` on stand-in APIs, and a real service on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from gatewright.domain.settings.schema import LandSettings
from gatewright.engine.shipping import canary
from support.repos import commit, write
from support.sprints import Project


@pytest.fixture
def service():
    """Answers with whatever `status()` returns at the time."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(server.status())
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/health"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_ci_that_never_starts_has_not_passed_and_ci_that_fails_reverts(hosted, tmp_path):
    project, forge = hosted("gh", f'wait_for_ci = true\nci_timeout = 0.1\ndeploy = "touch {tmp_path}/deployed"')
    project.to_uat()
    before = project.git("rev-parse", "main^{tree}")
    assert "CI has not started" in project("accept", expect=3).stdout
    assert forge.holds("main", "REQ-1.txt")
    forge.ci = lambda commit: "failed"
    assert "CI failed" in project("resume", expect=1).stdout
    assert forge.git("rev-parse", "main^{tree}") == project.git("rev-parse", "main^{tree}") == before
    assert not (tmp_path / "deployed").exists()


@pytest.mark.parametrize("program", ["gh", "glab"])
def test_neither_a_cancelled_run_nor_the_failure_of_another_reverts(hosted, program):
    project, forge = hosted(program, "wait_for_ci = true")
    project.to_uat()
    forge.ci = lambda commit: "cancelled"
    assert forge.host in project("accept", expect=3).stdout
    forge.ci = lambda commit: "passed"
    project("resume")
    assert (project.status()["status"], forge.holds("main", "REQ-1.txt")) == ("merged", True)
    assert project.git("rev-parse", "main") == forge.tip("main")


@pytest.mark.parametrize("program", ["gh", "glab"])
def test_another_services_failure_holds_the_deploy_and_reverts_nothing(hosted, tmp_path, program):
    project, forge = hosted(program, f'wait_for_ci = true\ndeploy = "touch {tmp_path}/deployed"')
    project.to_uat()
    forge.ci, forge.reports = lambda commit: "passed", lambda commit: {"codecov/project": "failed"}
    assert "codecov/project" in project("accept", expect=3).stdout
    assert (forge.holds("main", "REQ-1.txt"), (tmp_path / "deployed").exists()) == (True, False)
    settings = project.top / "gatewright.toml"
    settings.write_text(settings.read_text().replace("[land]", '[land]\nignore_checks = ["codecov/*"]'))
    project("resume")
    assert (project.status()["status"], (tmp_path / "deployed").exists()) == ("merged", True)


def test_a_revert_keeps_commits_that_were_not_the_sprints(hosted):
    project, _ = hosted("gh", 'push = true\ndeploy = "test ! -e REQ-1.txt"')
    project.to_uat()
    project.push_as_colleague("main", {"theirs.txt": "theirs\n"})
    commit(project.top, {"unpushed.txt": "mine\n"})
    assert "The service is back" in project("accept", expect=1).stdout
    assert [name for name in project.files("main") if name.endswith(".txt")] == ["theirs.txt", "unpushed.txt"]


def test_a_commit_between_the_push_and_the_fast_forward_stays_the_persons(hosted):
    project, forge = hosted("gh", 'push = true\ndeploy = "test ! -e REQ-1.txt"')
    project.to_uat()
    write(project.top, {"REQ-1.txt": "in the way\n"})
    assert "REQ-1.txt" in project("accept", expect=2).stderr
    mine = commit(project.top, {})
    project("resume", expect=1)
    assert (project.git("rev-parse", "main"), forge.holds("main", "REQ-1.txt")) == (mine, False)


@pytest.mark.parametrize("healthy", [True, False])
def test_a_service_that_starts_to_return_500_is_reverted(tmp_path, service, healthy):
    live, answers = tmp_path / "live", iter([200] * 20 + [200 if healthy else 500] * 200)
    service.status = lambda: next(answers) if "REQ-1.txt" in live.read_text() else 200
    land = f'[land]\ndeploy = "ls > {live}"\ncanary = "{service.url}"\ncanary_seconds = 0'
    project = Project(tmp_path, settings=land)
    project.to_uat()
    write(project.top, {"README.md": "my edit\n"})
    done = project("accept", expect=0 if healthy else 1)
    assert project.status()["status"] == ("merged" if healthy else "failed")
    assert ("REQ-1.txt" in live.read_text(), Path(project.top, "REQ-1.txt").exists()) == (healthy, healthy)
    assert project.git("status", "--porcelain") == " M README.md"
    if not healthy:
        assert "200 x20, 500 x1" in done.stdout
        assert project.git("log", "-1", "--format=%s").startswith("Revert sprint")
        assert "REQ-1.txt" in project.files()


@pytest.mark.parametrize(
    ("statuses", "healthy"), [([503] + [200] * 199, True), ([503] * 2 + [200] * 198, False), ([404] * 200, False)]
)
def test_the_canary_wants_200_and_under_one_percent_of_5xx(service, statuses, healthy):
    service.status = iter(statuses).__next__
    assert canary.watch(service.url, LandSettings(canary_requests=200, canary_seconds=0))[0] is healthy


def test_a_slow_service_fails_the_canary(service):
    service.status = lambda: threading.Event().wait(canary.MAX_P99_SECONDS) or 200
    healthy, said = canary.watch(service.url, LandSettings(canary_requests=10, canary_seconds=0))
    assert (healthy, "failed: 200 x1;" in said) == (False, True)
