"""Items become groups that can pass the gates."""

import pytest

from gatewright.specs.wording import Kind, criterion, kind_of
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
