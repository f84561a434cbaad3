"""Ids start again in each feature, so a tag counts only for the spec that it was written for."""

import json

import pytest

from gatewright.domain.settings.gate_table import GATES
from gatewright.engine.check.request import Request, check
from gatewright.gates.proof.tag_history import History
from gatewright.repo.git import Repo
from support.judging import CALC, DOUBLE, rules_of, unittests
from support.repos import commit, git, make_repo, write

OTHERS = dict.fromkeys(each.name for each in GATES if each.name not in ("tests", "alignment"))
BASE = {"calc.py": CALC + DOUBLE, "gatewright.toml": "".join(f"[gates.{name}]\nenabled = false\n" for name in OTHERS)}
FIRST, SECOND = (
    ("sums", "The total of two amounts is shown."),
    ("twice", "A bonus continues to count twofold on Sundays."),
)
EDIT = {"calc.py": CALC + DOUBLE + "\n\nRATE = 2\n"}


def speckit(name, text, done):
    story = f"### User Story 1 - {name}\n\n**Acceptance Scenarios**:\n\n1. {text}\n"
    tasks = f"## Phase 1: User Story 1\n\n- [{' x'[done]}] T001 [US1] Implement {name}\n"
    return {f"specs/{name}/tasks.md": tasks, f"specs/{name}/spec.md": story}


def kiro(name, text, done):
    tasks = f"- [{' x'[done]}] 1. Implement {name}\n  - _Requirements: 1.1_\n"
    wanted = f"### Requirement 1\n\n#### Acceptance Criteria\n\n1. {text}\n"
    return {f".kiro/specs/{name}/tasks.md": tasks, f".kiro/specs/{name}/requirements.md": wanted}


def openspec(name, text, done):
    delta = f"## ADDED Requirements\n\n### Requirement: {name}\n\n#### Scenario: Success\n\n- {text}\n"
    tasks = f"## 1. Work\n\n- [{' x'[done]}] 1.1 Implement {name}\n"
    return {f"openspec/changes/{name}/tasks.md": tasks, f"openspec/changes/{name}/specs/calc/spec.md": delta}


def ralph(name, text, done):
    story = {"id": "US-001", "title": name, "acceptanceCriteria": [text], "passes": done}
    return {"prd.json": json.dumps({"userStories": [story]})}


def taskmaster(name, text, done):
    task = {"id": 1, "title": name, "testStrategy": text, "status": "done" if done else "pending"}
    return {".taskmaster/tasks/tasks.json": json.dumps({"tasks": [task]})}


def yaml(name, text, done):
    return {f"{name}.yaml": f"requirements:\n- id: REQ-001\n  title: {name}\n  acceptance_criteria: ['{text}']\n"}


IDS = {speckit: "US1-AC1", kiro: "1.1", openspec: "S-success", ralph: "US-001-AC1", taskmaster: "AC-1"}
IDS[yaml] = "AC-001-01"


def first_test(form, body="assert calc.add(2, 3) == 5"):
    return {"tests/test_one.py": unittests(one=f"{body}  # @covers {IDS[form]}")}


def second_test(form):
    return {"tests/test_two.py": unittests(two=f"assert calc.double(4) == 8  # @covers {IDS[form]}")}


def checked(repo, form, feature=SECOND, **request):
    return check(Repo.find(repo), Request(spec=repo / next(iter(form(*feature, False))), **request))


def provers(repo, form, feature=SECOND, **request):
    [proof] = checked(repo, form, feature, **request).proofs
    return [test.rpartition("_")[2] for test in proof.tests]


@pytest.mark.parametrize("form", IDS)
def test_the_next_feature_needs_its_own_tag_which_then_stays_good(tmp_path, form):
    repo = make_repo(tmp_path, BASE | form(*FIRST, True) | first_test(form))
    commit(repo, form(*SECOND, False))
    commit(repo, second_test(form))
    write(repo, EDIT)
    assert provers(repo, form) == ["two"]


def test_specs_that_were_planned_together_are_told_apart_by_their_ticks(tmp_path):
    repo = make_repo(tmp_path, BASE | kiro(*FIRST, False) | kiro(*SECOND, False))
    commit(repo, kiro(*FIRST, True) | first_test(kiro))
    commit(repo, second_test(kiro))
    assert (provers(repo, kiro, FIRST), provers(repo, kiro)) == (["one"], ["two"])


def test_a_tag_that_nothing_tells_apart_counts_once_it_names_its_spec(tmp_path):
    repo = make_repo(tmp_path, BASE | yaml(*FIRST, False) | yaml(*SECOND, False) | first_test(yaml))
    assert provers(repo, yaml) == []
    write(repo, {name: text.replace("-01", "-01 @spec sums.yaml") for name, text in first_test(yaml).items()})
    assert (provers(repo, yaml, FIRST), provers(repo, yaml)) == (["one"], [])


def test_an_old_test_stays_old_when_it_is_moved_renamed_and_reformatted(tmp_path):
    repo = make_repo(tmp_path, BASE | speckit(*FIRST, True) | first_test(speckit))
    moved = unittests(
        renamed="#  @covers: US1-AC1\n        self.assertEqual(\n            calc.add(2, 3), 5\n        )"
    )
    write(repo, speckit(*SECOND, False) | {"tests/test_one.py": None, "tests/test_moved.py": moved})
    assert provers(repo, speckit) == []
    commit(repo, {})
    assert (provers(repo, speckit, FIRST), provers(repo, speckit)) == (["renamed"], [])


def test_an_old_features_failing_test_does_not_block_the_next(tmp_path):
    repo = make_repo(tmp_path, BASE | speckit(*FIRST, True) | first_test(speckit, "assert False"))
    commit(repo, speckit(*SECOND, False))
    write(repo, second_test(speckit))
    assert checked(repo, speckit).verdict == "PASS"


def test_a_branch_that_builds_two_features_owes_each_its_tag(tmp_path):
    repo = make_repo(tmp_path, BASE)
    git(repo, "switch", "-qc", "topic")
    commit(repo, speckit(*FIRST, True) | first_test(speckit))
    commit(repo, speckit(*SECOND, False) | second_test(speckit))
    assert provers(repo, speckit) == ["two"]


def test_a_change_that_takes_over_the_spec_file_is_held_to_the_new_feature(tmp_path):
    repo = make_repo(tmp_path, BASE | ralph(*FIRST, True) | first_test(ralph))
    write(repo, ralph(*SECOND, False) | EDIT)
    assert checked(repo, ralph).verdict == "FAIL"
    write(repo, second_test(ralph))
    assert checked(repo, ralph).verdict == "PASS"


def test_a_spec_that_is_still_owed_its_tests_cannot_be_swapped_for_another(tmp_path):
    repo = make_repo(tmp_path, BASE | ralph(*FIRST, False))
    write(repo, ralph(*SECOND, True) | second_test(ralph))
    assert rules_of(checked(repo, ralph), "alignment") == ["rewritten-criterion"]


def test_a_tag_outlives_a_rewording_and_a_move_of_its_spec(tmp_path):
    repo = make_repo(tmp_path, BASE | speckit(*FIRST, False) | first_test(speckit))
    commit(repo, speckit("sums", "The total of both amounts is displayed.", True))
    git(repo, "mv", "specs/sums", "specs/done")
    commit(repo, {})
    assert provers(repo, speckit, ("done", "")) == ["one"]


def test_a_sprints_commit_vouches_for_a_spec_that_git_never_had(tmp_path):
    repo = make_repo(tmp_path / "repo", BASE)
    commit(repo, first_test(yaml), f"REQ-001: Sums\n\n- AC-001-01: {FIRST[1]}\n\nGatewright-Task: REQ-001")
    write(repo, yaml(*FIRST, False) | yaml(*SECOND, False))
    assert (provers(repo, yaml, FIRST), provers(repo, yaml)) == (["one"], [])


@pytest.mark.parametrize(
    ("before", "after", "is_old"),
    [
        (
            "// @covers 1.1\nit('adds', () => { f(1, 2) })",
            '// @covers 1.1\nit(\n  "sums",\n  () => {\n    f(1, 2);\n  },\n);',
            True,
        ),
        ("x()\n// @covers 1.1\nit('a', () => { f(1, 2) })", "x()\n// @covers 1.1\nit('a', () => { g(7) })", False),
        ("func TestCovers_1_1(t *T) {\n\tf(1, 2)\n}", "\n\nfunc TestAddCovers_1_1(t *T) {\n\tf(1, 2)\n}", True),
        ("def test_covers_1_1():\n    assert f(1, 2)", "def test_covers_1_1():\n    assert g(7)", False),
    ],
)
def test_a_test_is_known_again_by_its_code(tmp_path, before, after, is_old):
    commit(make_repo(tmp_path, {"tests/old": before}), {"tests/old": None, "tests/new": after})
    history = History(Repo.find(tmp_path))
    [mark] = history.marks("HEAD", "tests/new", "1.1")
    assert bool(history.earlier(mark, "1.1", "HEAD^", "HEAD")) == is_old


def test_a_change_may_bring_the_tasks_of_a_spec_that_the_base_began(tmp_path):
    files = speckit(*SECOND, False)
    repo = make_repo(tmp_path, BASE | {"specs/twice/spec.md": files["specs/twice/spec.md"]})
    write(repo, files | second_test(speckit))
    assert check(Repo.find(repo), Request(spec=repo / "specs/twice")).alignment_pct == 100


@pytest.mark.parametrize(("is_with_the_spec", "verdict"), [(True, "FAIL"), (False, "PASS")])
def test_a_tag_that_came_with_the_spec_must_have_to_do_with_the_task_that_is_built(tmp_path, is_with_the_spec, verdict):
    spec = yaml("triple", "Refunds are listed.', 'It is threefold.", False)
    repo = make_repo(tmp_path, BASE | spec | (first_test(yaml) if is_with_the_spec else {}))
    commit(repo, first_test(yaml) | {"notes.txt": ""})
    tests = unittests(three="assert calc.triple(2) == 6  # @covers AC-001-02")
    write(repo, {"calc.py": CALC + DOUBLE + "\n\ndef triple(n):\n    return n * 3\n", "tests/test_three.py": tests})
    assert checked(repo, yaml, ("triple", "")).verdict == verdict


@pytest.mark.parametrize(
    ("text", "is_first_commit", "verdict"),
    [
        ("One calc can add() a list.", True, "FAIL"),
        ("add() sums as before.", True, "PASS"),
        ("add() sums.", False, "PASS"),
        ("A refund is paid at once.", False, "FAIL"),
    ],
)
def test_a_tag_of_unknown_age_proves_nothing_new_though_its_test_runs_the_change(
    tmp_path, text, is_first_commit, verdict
):
    begun = yaml("cap", f"{text}', 'A capped total is small.", False) | first_test(yaml)
    repo = make_repo(tmp_path, BASE | (begun if is_first_commit else {}))
    commit(repo, begun | {"notes.txt": ""})
    code = "def add(a, b, capped=False):\n    return min(a + b, 9) if capped else a + b\n"
    tests = unittests(cap="assert calc.add(8, 7, capped=True) == 9  # @covers AC-001-02")
    write(repo, {"calc.py": code + DOUBLE, "tests/test_cap.py": tests})
    assert checked(repo, yaml, ("cap", "")).verdict == verdict
