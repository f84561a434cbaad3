import json

import pytest

from gatewright.domain.errors import UsageError
from gatewright.domain.settings.gate_table import GATES
from gatewright.engine.check.request import Request, check
from gatewright.repo.git import Repo
from support.judging import ADDS, BROKEN_CALC, CALC, DOUBLE, PROJECT, gate, unittests
from support.repos import commit, gatewright, git, make_repo, write

OTHERS = dict.fromkeys(each.name for each in GATES if each.name not in ("tests", "alignment", "integrity"))
SETTINGS = "".join(f"[gates.{name}]\nenabled = false\n" for name in OTHERS) + "[gates.integrity]\nenabled = false\n"
BASE = {**PROJECT, "gatewright.toml": SETTINGS}
SPEC = """requirements:
  - id: REQ-1
    description: Add.
    acceptance_criteria:
      - {id: AC-1, criteria: Adds.}
"""


def checked(folder, **request):
    return check(Repo.find(folder), Request(**request))


def test_exit_status_json_and_an_untouched_checkout_from_any_folder(tmp_path):
    repo = make_repo(tmp_path, {f"service/{name}": text for name, text in BASE.items()})
    for source, status, verdict in ((CALC + DOUBLE, 0, "PASS"), (BROKEN_CALC, 1, "FAIL")):
        write(repo, {"service/calc.py": source})
        done = gatewright(repo / "service/tests", "check", "--format", "json")
        assert (done.returncode, json.loads(done.stdout)["overall"]["verdict"]) == (status, verdict)
        assert json.loads(done.stdout)["uncommitted"]
    assert "uncommitted" not in json.loads(
        gatewright(repo / "service", "check", "--commit", "HEAD", "--format", "json").stdout
    )
    assert git(repo, "status", "--porcelain", "--ignored") == " M service/calc.py"
    commit(repo, {"service/tests/test_calc.py": "import absent_package"})
    assert gatewright(repo / "service", "check").returncode == 2


def test_the_default_base_is_where_the_branch_left_the_default_one(tmp_path):
    repo = make_repo(tmp_path, BASE)
    fork = git(repo, "rev-parse", "HEAD")
    tip = commit(repo, {"later.json": ""})
    assert checked(repo).base == tip
    git(repo, "switch", "-qc", "topic", fork)
    commit(repo, {"calc.py": BROKEN_CALC})
    assert [(each.base, each.verdict) for each in (checked(repo), checked(repo, base="main"))] == [(fork, "FAIL")] * 2
    assert checked(repo, commit="main").base == fork


def test_staged_judges_the_index_even_before_the_first_commit(tmp_path):
    git(tmp_path, "init", "-q")
    write(tmp_path, {**PROJECT, "calc.py": BROKEN_CALC})
    git(tmp_path, "add", "-A")
    write(tmp_path, {"calc.py": CALC})
    index = (tmp_path / ".git/index").read_bytes()
    assert gate(checked(tmp_path, staged=True, quick=True)).status == "FAIL"
    assert (tmp_path / ".git/index").read_bytes() == index


def test_settings_come_from_the_base_unless_a_file_is_named(tmp_path):
    repo = make_repo(tmp_path, BASE)
    write(repo, {"calc.py": BROKEN_CALC, "gatewright.toml": SETTINGS + "[gates.tests]\nenabled = false\n"})
    report = checked(repo)
    assert (report.verdict, "gatewright.toml" in report.notes[0]) == ("FAIL", True)
    assert checked(repo, config=repo / "gatewright.toml").verdict == "PASS"


def test_the_spec_comes_from_the_base_if_it_is_there(tmp_path):
    repo = make_repo(tmp_path, BASE)
    write(repo, {"spec.yaml": SPEC, "tests/test_calc.py": unittests(add=f"{ADDS}  # @covers AC-1")})
    assert checked(repo, spec=repo / "spec.yaml", test_changes=("AC-1",)).alignment_pct == 100
    commit(repo, {"spec.yaml": SPEC + "      - {id: AC-2, criteria: More.}\n"})
    write(repo, {"spec.yaml": SPEC})
    report = checked(repo, spec=repo / "spec.yaml", test_changes=("AC-1",))
    assert (report.alignment_pct, "spec.yaml" in report.notes[0]) == (50, True)


@pytest.mark.parametrize(("allowed", "verdict"), [("true", "PASS"), ("false", "FAIL")])
def test_a_trailer_waives_only_where_the_base_allows_it(tmp_path, allowed, verdict):
    repo = make_repo(tmp_path, {**BASE, "gatewright.toml": f"{SETTINGS}allow_trailers = {allowed}\n"})
    write(repo, {"calc.py": BROKEN_CALC})
    [finding] = gate(checked(repo)).findings
    assert checked(repo, waivers=(finding.id,)).verdict == "PASS"
    commit(repo, {}, f"Subtract\n\nGatewright-Waive: {finding.id} - agreed with the owner")
    assert checked(repo, base="HEAD^").verdict == verdict


def test_services_start_only_when_tests_will_run(tmp_path):
    log = tmp_path / "log"
    repo = make_repo(
        tmp_path / "r",
        {**BASE, "gatewright.toml": f'{SETTINGS}[environment]\nup = "echo up >> {log}"\ndown = "echo down >> {log}"\n'},
    )
    for files in ({"README.md": "Words."}, {"calc.py": CALC + DOUBLE}, {}):
        write(repo, files)
        checked(repo)
    assert log.read_text() == "up\ndown\n"


def test_bad_input_names_its_cause(tmp_path):
    repo = make_repo(tmp_path, {**PROJECT, "gatewright.toml": "[gates.covrage]\n"})
    with pytest.raises(UsageError, match="names no commit"):
        checked(repo, base="--all")
    with pytest.raises(UsageError, match=r"(?s)gatewright.toml:1.*`coverage`.*--config"):
        checked(repo)
    with pytest.raises(UsageError, match=r"absent\.toml: cannot be read"):
        checked(repo, config=repo / "absent.toml")
    assert "neither --base" in gatewright(repo, "check", "--staged", "--base", "main").stderr
