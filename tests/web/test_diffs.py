"""A diff is a list of files. Each can be read, and none shows a secret."""

import base64
import random

import pytest

from benchmarks.dashboard_speed import long_log
from gatewright.domain.report import Depth, Finding, GateResult, Report, Status
from gatewright.domain.sprint import events as e
from gatewright.repo.git import Repo
from gatewright.store.log import Log
from gatewright.web.archive import Archive
from gatewright.web.views import diffs
from support.false_keys import AWS, PASSWORD
from support.pages import PHONE, dashboard, missing
from support.repos import commit, git, make_repo, write
from support.sprints import Project, req

KEY_BODY = [base64.b64encode(random.Random(line).randbytes(48)).decode() for line in range(12)]
KEY = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", *KEY_BODY, "-----END RSA PRIVATE KEY-----", ""])


def test_large_data_files_and_a_secret_that_is_gone_hide_no_source(tmp_path, tab):
    rows = "".join(f"{number},an item of the stock,{number % 97}\n" for number in range(9000))
    first = {"a.csv": rows, "m/settings.ini": f"region = north\naws = {AWS}\n", "z.csv": rows.upper(), "n.txt": "mid\n"}
    script = {"coder:REQ-1": [{"files": first}, {"files": {"m/settings.ini": "region = north\naws = $AWS_KEY\n"}}]}
    project = Project(tmp_path, req(1, tier=0), script=script)
    project.to_uat()
    write(tmp_path, {"report.html": project("report", "--format", "html").stdout})
    assert AWS not in (tmp_path / "report.html").read_text()

    with dashboard(project.folder) as served:
        for address in (served.address, (tmp_path / "report.html").as_uri()):
            page = tab.leave()
            page.goto(f"{address}#view=proof")
            tab.sees("z.csv", ".files")
            assert page.locator(".file .path").all_inner_texts() == sorted(first)
            tab.check_access("light", PHONE)
            assert not missing(tab.text(), "aws = $AWS_KEY", "mid", "0,an item", "0,AN ITEM", "6,000 lines")

            page.goto(f"{address}#view=board&task=REQ-1")
            tab.sees("Attempt 2")
            refused = page.locator(".card", has_text="Attempt 1")
            refused.get_by_text("Diff (").first.click()
            refused.locator(".file summary", has_text="settings.ini").first.click()
            assert not missing(said := refused.locator(".diff").inner_text(), "region = north", "secret is left out")
            assert AWS not in said
        tab.leave()


def shown(tmp_path, before, after, findings=()):
    repo = Repo.find(make_repo(tmp_path, before))
    long_log.write(repo, 2, "s")
    base, head = git(tmp_path, "rev-parse", "HEAD"), commit(tmp_path, after)
    gate = GateResult(name="secrets", status=Status.FAIL, findings=findings)
    report = Report(base=base, tree=repo.tree_of(head), depth=Depth.FULL, gates=(gate,))
    Log(repo.state_dir).append("s", [e.Judged("REQ-2", report)], 0)
    archive = Archive(repo)
    return [archive.data(file["key"]) for file in archive.data(diffs.key(base, head))["files"]]


FILLER = "".join(f"  step {number}\n" for number in range(9))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param("", f"one = {AWS}; password = '{PASSWORD}'\r\nplain\r\n", id="two in a line"),
        pytest.param(f"key = {AWS}\n", "plain\n", id="removed"),
        pytest.param(
            f"password = '{PASSWORD}'\n{FILLER}", f"password = '{PASSWORD}'\n{FILLER}plain\n", id="above a hunk"
        ),
        pytest.param(KEY, f"{KEY}plain\n", id="the end of a key"),
        pytest.param("", f"{KEY}plain\n", id="a whole key"),
    ],
)
def test_a_secret_that_no_gate_has_seen_is_left_out(tmp_path, before, after):
    said = str(shown(tmp_path, {"app.cfg": before}, {"app.cfg": after}))
    assert "plain" in said and not [each for each in (AWS, PASSWORD, *KEY_BODY) if each in said]


def test_a_line_that_only_the_projects_own_rules_know_is_left_out_of_every_file(tmp_path):
    finding = Finding(rule="secret", file="a.txt", line=2, message="This fits a gitleaks rule.")
    said = str(shown(tmp_path, {"a.txt": ""}, {"a.txt": "plain\nacme-77\n", "b.txt": "  acme-77\n"}, (finding,)))
    assert "plain" in said and "acme" not in said


def test_rows_keep_their_numbers_and_what_looks_like_a_header(tmp_path):
    [file] = shown(tmp_path, {"a.txt": f"{FILLER}-- old"}, {"a.txt": f"{FILLER}++ new\n@@ -1 +1 @@\n"})
    assert [tuple(row) for row in file["rows"][-4:]] == [
        (" ", 9, 9, "  step 8"),
        ("-", 10, None, "-- old"),
        ("+", None, 10, "++ new"),
        ("+", None, 11, "@@ -1 +1 @@"),
    ]
