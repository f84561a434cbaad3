"""Items become groups that can pass the gates."""

import pytest

from gatewright.specs.manual_criteria import criterion
from gatewright.specs.wording import Kind, kind_of
from support.sample_specs import read_files


def groups(*sections):
    """Each section is a heading and its items. An item that starts with x is done."""
    lines = []
    for number, (heading, *items) in enumerate(sections, 1):
        lines.append(f"## {number}. {heading}")
        for at, item in enumerate(items, 1):
            lines.append(f"- [{'x' if item[:2] == 'x ' else ' '}] {number}.{at} {item.removeprefix('x ')}")
    spec = read_files({"tasks.md": "\n".join(lines), "proposal.md": "Why"})
    return spec, [
        (each.id, each.type, tuple(item.id for item in spec.open_items(each.id)), each.depends_on)
        for each in spec.requirements
    ]


def test_tests_that_must_fail_wait_for_their_code():
    _, found = groups(
        ("Setup", "Add the package"),
        ("Tests first", "Contract test for the cart"),
        ("Docs", "Update the README"),
        ("Core", "Add the cart"),
    )
    assert found == [("1", "feature", ("1.1",), ()), ("4", "feature", ("2.1", "3.1", "4.1"), ("1",))]


def test_tests_of_code_that_exists_land_alone():
    _, found = groups(("Core", "x Add the cart"), ("Tests", "Write unit tests for the cart"), ("More", "Add tax"))
    assert found == [("2", "tests", ("2.1",), ()), ("3", "feature", ("3.1",), ("2",))]


def test_a_heading_speaks_for_items_whose_words_say_nothing():
    _, found = groups(
        ("Setup", "Add the package"),
        ("Tests First (TDD)", "Totals in tests/test_cart.py"),
        ("Core", "Add the cart"),
        ("Testing", "Cover rounding"),
        ("Update Documentation", "Explain totals"),
        ("Documentation", "Show help in src/help.py"),
    )
    assert [each[:2] for each in found[1:]] == [("3", "feature"), ("4", "tests"), ("5", "docs"), ("6", "feature")]


def test_checks_join_the_work_before_them_or_else_the_next():
    spec, found = groups(
        ("Before", "Verify the old tests pass"), ("Core", "Add the cart"), ("After", "Test on Windows", "Test upgrades")
    )
    assert found == [("2", "feature", ("1.1", "2.1", "3.1", "3.2"), ())]
    assert [(each.id, each.manual) for each in spec.requirements[0].criteria] == [("TRY-3.1", True), ("TRY-3.2", True)]


def test_checks_that_are_all_that_is_left_are_written_down():
    spec, found = groups(("Core", "x Add the cart"), ("After", "Run the test suite"))
    assert found == [("2", "docs", ("2.1",), ())]
    assert "docs/verification.md" in spec.requirements[0].description


def test_order_holds_across_a_finished_section():
    spec, found = groups(("A", "x Add a", "Add b"), ("B", "x Add c"), ("C", "Add a Dockerfile"))
    assert found == [("1", "feature", ("1.2",), ()), ("3", "ops", ("3.1",), ("1",))]
    assert "- [x] 1.1 Add a\n- [ ] 1.2 Add b" in spec.requirements[0].description


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("Validate the email address", Kind.CODE),
        ("Add a checkpoint table", Kind.CODE),
        ("Run migrations at start", Kind.CODE),
        ("Add manual override", Kind.CODE),
        ("Implement the parser and its tests", Kind.CODE),
        ("Implement CHANGELOG.md generation", Kind.CODE),
        ("Document upload page", Kind.CODE),
        ("Verify the token in src/auth.py", Kind.CODE),
        ("Write property test for rounding", Kind.TESTS),
        ("ユニットテストの更新", Kind.TESTS),
        ("Update `docs/cli.md` with the new flag", Kind.DOCS),
        ("Add a job to .github/workflows/ci.yml", Kind.OPS),
        ("Checkpoint - Ensure all tests pass", Kind.CHECK),
        ("Run `npm run lint`", Kind.CHECK),
        ("Manual testing of the errors", Kind.TRIAL),
    ],
)
def test_the_kind_of_a_step(title, kind):
    assert kind_of(title) is kind


@pytest.mark.parametrize("title", ["Verify email", "Review page", "Add A/B testing", "Create speed test"])
def test_a_story_that_sounds_like_a_check_is_work(title):
    assert kind_of(title, is_whole_task=True) is Kind.CODE


@pytest.mark.parametrize(
    ("text", "manual"),
    [
        ("Typecheck passes", True),
        ("`cargo build` succeeds with no errors", True),
        ("All existing tests pass", True),
        ("Verify in browser using dev-browser skill", True),
        ("Launch it, take screenshot: links are blue", True),
        ("A login with the right password succeeds", False),
        ("The browser field is saved", False),
        ("A price can be entered manually", False),
    ],
)
def test_a_criterion_that_no_test_can_show_is_manual(text, manual):
    assert criterion("AC-1", text).manual is manual


ONE_TASK = {
    "speckit": {"tasks.md": "## Phase 1: Core\n- [ ] T001 {}\n{}"},
    "kiro": {"tasks.md": "- [ ] 1. {}\n{}"},
    "openspec": {"tasks.md": "## 1. Core\n- [ ] 1.1 {}\n{}", "proposal.md": "Why"},
    "bmad": {"story.md": "# Story 1\n## Tasks / Subtasks\n- [ ] {}\n{}"},
    "superpowers": {"plan.md": "Use superpowers:executing-plans\n### Task 1: {}\n{}"},
    "checklist": {"TODO.md": "- [ ] {}\n{}"},
    "ralph": {"prd.json": '{{"userStories": [{{"id": "1", "title": "{}"}}]}}'},
    "taskmaster": {"tasks.json": '{{"tasks": [{{"id": 1, "title": "{}"}}]}}'},
}


def types_of(form, title, below=""):
    files = {name: text.format(title, below) for name, text in ONE_TASK[form].items()}
    spec = read_files(files, next(iter(files)))
    assert spec.format == form
    return [each.type for each in spec.requirements]


@pytest.mark.parametrize("form", ONE_TASK)
def test_no_first_word_takes_work_from_the_coder(form):
    titles = [
        "Run card validation before each charge",
        "Run tests of the submitted code in a sandbox",
        "Execute the build steps of a recipe",
        "Verify webhook signatures",
        "Confirm the order by email",
        "Review queue for flagged posts",
        "Ensure failed checks block a payout",
        "Test connection button",
        "Commit changes to the ledger on save",
        "Create branch picker",
        "Checkpoint: save the model after each epoch",
        "Request manager approval before a refund",
        "Manually run a sync from the menu",
        "Show changelog on start",
        "Add blood tests to the patient record",
        "Write tests for the parser and fix what they find",
    ]
    assert {title: types_of(form, title) for title in titles} == {title: ["feature"] for title in titles}


@pytest.mark.parametrize("form", [name for name in ONE_TASK if name not in ("ralph", "taskmaster")])
@pytest.mark.parametrize("title", ["Build the card checker", "Card checker", "Verify webhook signatures"])
def test_a_parent_whose_children_are_tests_gets_a_coder(form, title):
    assert types_of(form, title, "  - [ ] 1.1 Write unit tests for it\n") == ["feature"]


def test_a_heading_that_asks_for_code_gets_a_coder():
    assert groups(("Build the card checker", "Write unit tests for it"))[1][0][1] == "feature"


def test_what_may_be_a_check_lands_with_the_work_before_it_unless_it_alone_cites_a_criterion():
    story = (
        "# Story 1\n## Acceptance Criteria\n1. a\n2. b\n## Tasks\n- [ ] Add it (AC: 1)\n- [ ] Verify totals (AC: {})\n"
    )
    assert [len(read_files({"s.md": story.format(cited)}, "s.md").requirements) for cited in "12"] == [1, 2]
