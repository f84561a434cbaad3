"""What is particular to plain checklists, BMAD stories and Superpowers plans."""

import pytest

from gatewright.specs.reader import OnlyProse, tick
from support.sample_specs import SAMPLES, as_bytes, read_files


def read(text, name="plan.md", **beside):
    return read_files({name: text, **beside}, name)


def after_landing(text, group):
    ids = [item.id for item in read(text).open_items(group)]
    return tick(as_bytes({"plan.md": text}).get, "plan.md", ids)["plan.md"].decode()


def story(criteria="1. A\n2. B\n3. C\n", tasks="- [ ] Add it\n", more=""):
    return f"# Story 2.3: Loans\n\n## Acceptance Criteria\n\n{criteria}\n## Tasks / Subtasks\n\n{tasks}\n{more}"


def test_every_checkbox_of_a_checklist_is_a_task_whatever_it_begins_with():
    titles = ["404 page", "3D covers", "T5 summaries", "Verify email", "Lend a book", "Fine late readers", "Renew"]
    spec = read("## Invite acceptance\n" + "".join(f"- [ ] {title}\n" for title in titles))
    assert [each.type for each in spec.requirements] == ["feature"] * len(titles)
    assert spec.format == "checklist" and [item.title for item in spec.items][:2] == titles[:2]


@pytest.mark.parametrize("other", ["kiro", "openspec", "speckit"])
def test_a_checklist_has_nothing_to_do_with_the_spec_beside_it(other):
    sample = SAMPLES[other]
    beside = {name.removeprefix(f"{sample.path}/"): text for name, text in sample.files.items()}
    spec = read("- [ ] Lend a book\n", "TODO.md", **beside)
    assert (spec.format, spec.files, spec.criteria) == ("checklist", ("TODO.md",), ())


def test_a_checklist_says_what_it_does_not_build():
    spec = read(
        "## Ideas\n- Sell tea\n## Now\n- [ ] Lend\n- [ ] ~~Sell~~\n\n| [ ] | Buy |\n## Out of scope\n- [ ] Print\n"
    )
    assert [each.title for each in spec.requirements] == ["Lend"] and len(spec.items) == 3
    assert all(any(sign in note for note in spec.notes) for sign in ("line 2", "line 7", "item-2, item-3"))


def test_criteria_go_to_the_tasks_of_their_heading_or_else_to_the_whole():
    text = "## Loans\n- [ ] Lend\n\n**Done when:**\n- [ ] A loan is kept\n"
    text += "## Fines\n- [ ] Fine\n## Success criteria\n- Quick\n"
    spec = read(text)
    assert [[c.text for c in each.criteria] for each in spec.requirements] == [["A loan is kept"], []]
    assert [each.text for each in spec.shared_criteria] == ["Quick"]
    assert after_landing(text, "item-1") == text.replace("[ ] Lend", "[x] Lend")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("plan.md", "# Loans\n## Approach\nKeep a table of loans.\n## Verification\n- [ ] A loan shows\n"),
        ("plan.md", "# Loans\nKeep a table.\n## Acceptance criteria\n- [ ] A loan shows\n"),
        ("TODO.md", "- Lend\n- Fine\n"),
        ("notes.txt", "Goal: lend books.\n"),
    ],
)
def test_a_plan_whose_work_is_in_prose_is_left_to_the_planner(name, text):
    with pytest.raises(OnlyProse):
        read(text, name)


@pytest.mark.parametrize(
    "criteria",
    [
        "Two things:\n\n1. It lends\n   - also twice\n   1. and thrice\n\n**Later:**\n\n2. It fines\n",
        "- [ ] It lends\n  - [ ] also twice\n- [x] It fines\n",
        "### AC1: It lends\n- **Given** a\n- **Then** b\n\n**Given** c\n### AC2: It fines\n1. d\n",
        "**AC-01 — It lends:**\n- [ ] a\n- [ ] b\n\n**AC-02 — It fines:**\n- c\n",
        "**Given** it lends\n**When** a\n**Then** b:\n- c\n\n**Given** it fines\n**Then** d\n",
        "- Given it lends, then a\n- Given it fines, then b\n",
        "1. **It lends**\n**Given** a\n**Then** b\n2. **It fines**\n   - Given c\n",
        "1. **2.3.1:** It lends\n2. **2.3.2:** It fines\n",
        "### Functional\n1. It lends\n### Other\n2. It fines\n",
        "| # | Criterion |\n|---|---|\n| AC1 | It lends |\n| AC2 | It fines |\n",
        "```gherkin\nScenario: It lends\n  Given a\n  Then b\nScenario: It fines\n  Given c\n```\n",
    ],
)
def test_a_storys_criteria_in_any_layout(criteria):
    spec = read(story(criteria, "- [ ] Lend (AC: 1)\n- [ ] Fine (AC2)\n"))
    first, second = spec.criteria
    assert "lends" in first.text and "fines" in second.text and "fines" not in first.text
    assert [each.criteria for each in spec.requirements] == [(first,), (second,)]


@pytest.mark.parametrize(
    ("cited", "numbers"),
    [("(AC: #1, #3)", "13"), ("(AC: 2\u20133)", "23"), ("[AC1-AC2]", "12"), ("(AC: all)", "123"), ("in 2 MACs", "")],
)
def test_a_task_and_its_subtasks_cite_criteria(cited, numbers):
    spec = read(story(tasks=f"- [ ] Lend {cited}\n  - [ ] Keep it\n"))
    assert [item.criteria for item in spec.items] == [tuple(f"AC-{number}" for number in numbers)] * 2


def test_a_storys_records_hold_neither_tasks_nor_criteria():
    more = "### Review Follow-ups (AI)\n- [ ] Mend it\n## Dev Notes\nUse cents.\n"
    more += "## Tools\n### Acceptance Criteria\n- All are met\n### Quality Gate Tasks\n- [x] Scan it\n"
    more += "## QA Results\n### Acceptance Criteria\n1. A is met\n### Tasks checked\n- [ ] Look again\n"
    spec = read(story(tasks="- [x] Lend (AC: 1)\n", more=more))
    assert [item.title for item in spec.items][1:] == ["Mend it"] and len(spec.criteria) == 3
    assert "Use cents." in spec.requirements[0].description and "1 open checkbox" in spec.notes[0]


def test_the_edits_of_a_quick_spec_land_together():
    text = "---\ntitle: 'Loans'\n---\n## Tasks & Acceptance\n**Execution:**\n"
    text += "- [ ] `a.py` -- Add it\n- [ ] `b.py` -- Call it\n\n"
    text += "**Acceptance Criteria:**\n- Given a, then b\n- Given c, then d\n"
    spec = read(text)
    assert (len(spec.items), [each.title for each in spec.requirements], len(spec.criteria)) == (2, ["Loans"], 2)
    assert after_landing(text, spec.requirements[0].id) == text.replace("[ ]", "[x]")


@pytest.mark.parametrize(
    ("tasks", "titles"),
    [
        ("", ["Story 2.3: Loans"]),
        ("1. Lend\n2. Fine\n", ["Lend", "Fine"]),
        ("### Task 1: Lend\nNow.\n", ["Lend"]),
        ("### Step 1: Lend\n1. a\n2. b\n", ["Step 1: Lend"]),
    ],
)
def test_a_story_without_checkboxes_keeps_its_criteria(tasks, titles):
    spec = read(story(tasks=tasks))
    assert [item.title for item in spec.items] == titles
    assert sum(len(each.criteria) for each in spec.requirements) + len(spec.shared_criteria) == 3


def test_a_story_with_labels_in_the_place_of_headings():
    text = "# Story 1\n**Acceptance Criteria:**\n1. A\n\n**Tasks:**\n- [x] Lend\n- Fine\n\n**Checks:**\n- [x] Lint\n"
    spec = read(text)
    assert ([item.title for item in spec.items], len(spec.criteria)) == (["Lend"], 1) and "line 7" in spec.notes[0]


PLAN = """\
# Loans Implementation Plan

### Task 1: Run the fines

**Files:**
- Create: `fines.py`

- [x] **Step 1: Write the test**
- [ ] **Step 2: Write it**

```markdown
```sh
make
```
### Task 9: Only an example
```

Expected: PASS

### Task 2: Explain it

**Files:**
- Modify: `README.md:1-4`
- Read: `fines.py`

**Step 1: Write**

### Task 3: Smoke test in a terminal ✅

- [ ] **Step 1: Look**

### Phase 2 — Task 4: Loans

- [x] **Step 1: Write it**
"""


def test_a_superpowers_task_is_a_heading_with_all_below_it():
    spec = read(PLAN)
    assert [(item.id, item.done) for item in spec.items] == [("1", False), ("2", False), ("3", False), ("4", True)]
    assert all(part in spec.requirements[0].description for part in ("fines.py", "Task 9", "Expected: PASS"))
    assert after_landing(PLAN, "1") == PLAN.replace("[ ] **Step 2", "[x] **Step 2")


@pytest.mark.parametrize("end", ["\n", "  \r\n"])
def test_a_task_with_no_checkbox_is_ticked_in_its_heading(end):
    text = end.join(
        ["# Sale", "### Task 1: Add `cut`", "**Step 1: Test it**", "### Task 2: Add tax", "**Step 1: Test it**"]
    )
    ticked = tick(as_bytes({"plan.md": text}).get, "plan.md", ["1"])["plan.md"].decode()
    assert ticked == text.replace("`cut`", "`cut` ✅")
    assert [item.done for item in read(ticked).items] == [True, False] and read(ticked).digest == read(text).digest


def test_a_superpowers_task_is_typed_by_its_files():
    assert [each.type for each in read(PLAN.partition("### Task 3")[0]).requirements] == ["feature", "docs"]
