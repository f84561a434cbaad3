"""What is particular to Spec Kit, Kiro and OpenSpec."""

from gatewright.specs.reader import tick
from support.sample_specs import SAMPLES, as_bytes, read_files

STORIES = SAMPLES["speckit"].files["specs/001-discounts/spec.md"]
REQUIREMENTS = "".join(
    f"### Requirement {n}\n#### Acceptance Criteria\n1. a\n2. b\n   1. b, more\n3. c\n" for n in "12"
)


def ticked(files, ids):
    return tick(as_bytes(files).get, "tasks.md", ids)["tasks.md"].decode()


def test_speckit_tags_come_in_any_order_and_template_boxes_are_no_tasks():
    tasks = """\
## Phase 1: Foundation (US2)
- [X] T001 [P1] Add a
- [ ] T002 [P1] [US1] [P] Add [b](b.md)
- [ ] [P] T002a Add c
- [ ] T003 Add d
## Checklist
- [ ] Every contract has a test
"""
    spec = read_files({"tasks.md": tasks, "spec.md": STORIES})
    assert [(item.id, item.title, item.done, item.depends_on, item.criteria) for item in spec.items] == [
        ("T001", "Add a", True, (), ("US2-AC1",)),
        ("T002", "Add [b](b.md)", False, ("T001",), ("US1-AC1",)),
        ("T002a", "Add c", False, ("T001",), ("US2-AC1",)),
        ("T003", "Add d", False, ("T002", "T002a"), ("US2-AC1",)),
    ]
    assert "1 open checkbox" in spec.notes[0] and "line 7" in spec.notes[0]
    assert "- [X] T003" in ticked({"tasks.md": tasks}, ["T003"])


def test_speckit_stories_run_side_by_side_only_where_the_file_says_so():
    phases = ["Setup", "User Story 1", "User Story 2", "Polish"]
    tasks = "".join(f"## Phase {n}: {name}\n- [ ] T00{n} Add it\n" for n, name in enumerate(phases, 1))
    free = "## Dependencies\n- **User Story 2 (P2)**: No dependencies on other stories\n"
    needs = [
        [each.depends_on for each in read_files({"tasks.md": text}).requirements] for text in (tasks, tasks + free)
    ]
    assert needs[0] == [(), ("phase-1",), ("US1",), ("US2",)]
    assert needs[1] == [(), ("phase-1",), ("phase-1",), ("US1", "US2")]


def test_speckit_list_beside_the_scenarios_is_context():
    spec = read_files({"tasks.md": "- [ ] T001 Add it", "spec.md": f"{STORIES}\n## Acceptance Criteria\n- It is quick"})
    assert [each.id for each in spec.criteria] == ["US1-AC1", "US2-AC1"]
    assert "- It is quick" in spec.requirements[0].description


def test_speckit_older_layout():
    phases = {
        "Setup": "Add",
        "Tests First (TDD)": "Contract test",
        "Core": "Add",
        "Integration": "Add",
        "Polish": "Add",
    }
    tasks = "".join(f"## Phase 3.{n}: {a}\n- [ ] T00{n} {b} it\n" for n, (a, b) in enumerate(phases.items(), 1))
    scenarios = "### Acceptance Scenarios\n1. **Given** a,\n   **Then** b\n\n### Edge Cases\n1. None\n"
    spec = read_files({"tasks.md": tasks, "spec.md": scenarios})
    assert [item.group for item in spec.items] == ["phase-3.1", *["phase-3.3"] * 3, "phase-3.5"]
    assert [(each.id, each.text) for each in spec.shared_criteria] == [("AC-1", "Given a,\nThen b")]


def test_tasks_without_checkboxes_are_read_with_a_note():
    for tasks in ("### T001: Add a\nIn cents.\n### T002: Add b ✅\n", "- T001: Add a\n  In cents.\n- T002 [X] Add b\n"):
        spec = read_files({"tasks.md": tasks})
        assert [(item.id, item.done) for item in spec.items] == [("T001", False), ("T002", True)]
        assert "In cents." in spec.requirements[0].description and "none will be ticked" in spec.notes[0]


def test_kiro_leaves_go_by_number_and_a_criterion_goes_to_its_last_builder():
    tasks = """\
- [-] 1. Parent
  - _Requirements: Requirement 1_
- [x] 1.1 Add a
- [ ] 1.2 Add b
- [ ] 2. Add c
  - _Requirements: 1.2-1.3, 2.1, 9.9_
- [ ] 3. Write integration tests
  - _Requirements: 2.1, 2.2_
"""
    spec = read_files({"tasks.md": tasks, "requirements.md": REQUIREMENTS})
    assert [item.id for item in spec.items] == ["1.1", "1.2", "2", "3"]
    assert [[c.id for c in each.criteria] for each in spec.requirements] == [["1.1"], ["1.2", "1.3", "2.1"], ["2.2"]]
    assert [each.id for each in spec.shared_criteria] == ["2.3"]
    assert ticked({"tasks.md": tasks}, ["1.2"]) == tasks.replace("[-]", "[x]").replace("[ ] 1.2", "[x] 1.2")


def test_kiro_parents_that_hold_the_work_are_built():
    for gap, listed in (("", ["1", "1.1", "2", "2.1"]), ("  ", ["1.1", "2.1"])):
        tasks = f"- [x] 1. Add a\n  - Old\n{gap}- [ ]* 1.1 Write unit tests\n"
        tasks += f"- [ ] 2. Add b\n  - In cents\n{gap}- [ ]* 2.1 Write unit tests\n"
        spec = read_files({"tasks.md": tasks})
        assert [item.id for item in spec.items] == listed
        assert [each.type for each in spec.requirements] == ["tests", "feature"]
        assert "In cents" in spec.requirements[1].description
        assert "[x] 2. Add b" in ticked({"tasks.md": tasks}, tuple(item.id for item in spec.open_items("2")))


def test_kiro_bugfix():
    tasks = "- [ ] 1. Write exploration test\n  - It MUST FAIL for now\n- [ ] 2. Fix it\n  - _Requirements: 1.1, 2.1_\n"
    clauses = "### Current Behavior (Defect)\n\n1.1 WHEN a THEN b\n\n### Expected Behavior\n\n2.1 WHEN a THEN c\n"
    (only,) = read_files({"tasks.md": tasks, "bugfix.md": clauses}).requirements
    assert [(each.id, each.text) for each in only.criteria] == [("2.1", "WHEN a THEN c")]


def test_openspec_children_get_ids_and_parents_follow_them():
    tasks = "## 1. All\n- [ ] 1.9 Add a\n  - [ ] One\n  - [ ] Two\n- [ ] 1.10 Add b\n  - [ ] Three\n"
    files = {"tasks.md": tasks, "proposal.md": "Why"}
    assert [(item.id, item.group) for item in read_files(files).items] == [
        ("1.9", "1.9"),
        ("1.9.1", "1.9"),
        ("1.9.2", "1.9"),
        ("1.10", "1.10"),
        ("1.10.1", "1.10"),
    ]
    assert ticked(files, ["1.9.1"]) == tasks.replace("[ ] One", "[x] One")
    assert ticked(files, ["1.9.1", "1.9.2"]) == tasks.replace("[ ]", "[x]", 3)


def test_openspec_removed_scenarios_are_no_criteria_but_the_coder_hears_of_them():
    rule = "## {} Requirements\n### Requirement: Coupons\nThey expire.\n#### Scenario: Late\n- **THEN** no\n"
    deltas = {
        "specs/a/spec.md": rule.format("ADDED") + rule.format("REMOVED"),
        "specs/b/spec.md": rule.format("MODIFIED"),
    }
    spec = read_files({"tasks.md": "- [ ] Add it", **deltas})
    assert [(each.id, each.text) for each in spec.shared_criteria] == [
        ("S-late", "Coupons: Late\nTHEN no"),
        ("S-late-2", "Coupons: Late\nTHEN no"),
    ]
    assert "REMOVED Requirement: Coupons. They expire." in spec.requirements[0].description
