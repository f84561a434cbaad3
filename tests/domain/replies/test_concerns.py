import json

import pytest

from gatewright.domain.delphi.opinions import read_opinion
from gatewright.domain.replies.concerns import Stance
from gatewright.domain.replies.reply import read_reply


def review(findings, verification="Read it.", more=""):
    return read_reply("reviewer", f"## Verdict\nOKAY\n## Findings\n{findings}\n## Verification\n{verification}\n{more}")


@pytest.mark.parametrize(
    "said",
    [
        *("", "-", "\u2014", "None.", "none", "- None", "**None**", "_None._", "(none)", "`None`", "N/A", "n/a.", "[]"),
        *("Nothing.", "Nothing to report.", "Nothing in particular.", "None found", "None so far.", "Not applicable"),
        *("No issues.", "No issues found.", "No findings", "No concerns.", "There are no open questions.", "LGTM"),
        *("I found no problems in this change.", "No blocking issues.", "Nothing blocking.", "Nothing that blocks."),
        *(
            "None \u2014 the change is a one-liner.",
            "None. All tests pass.",
            "No major or critical issues. Looks good.",
        ),
        *("No findings.\n\nOverall, the change is clean and well-tested.", "I don't have any concerns."),
        *("None. Let me know if you'd like any changes!", "None beyond the above.", "Ready for review."),
        *("**Critical:** None\n**Minor:** None", "- Blocking: none\n- Non-blocking: none", "### Style\nNone."),
        *("No blocking issues found. A few non-blocking observations:\n- None", "No gaps: each criterion has a test."),
        *("Keine.", "\u65e0", "\u7279\u306b\u306a\u3057", "### Minor\nNone.\n\n### Major\n- none", "Risks: none"),
    ],
)
def test_nothing_in_any_spelling_is_no_concern(said):
    assert review(said).concerns == ()


@pytest.mark.parametrize(
    "said",
    [
        "None raises TypeError.",
        "`None`, as a percent, is taken for zero.",
        "None of the tests cover a negative amount.",
        "No test covers a negative amount.",
        "No error for a negative amount.",
        "Nothing checks the range.",
        "No blocking issues. Negative amounts grow.",
        "None, but negative amounts grow.",
        "Looks good, although the lock is held too long.",
        "Empty carts crash.",
        "No issues found. Passwords are logged in plain text.",
        "None (the migration deletes all rows).",
        "No concerns. The code is clean and has no tests.",
        "Let me know if you want the old rounding back.",
        "Minor: `**options` and `a**b**c` are dropped.",
        "The tests pass only on Linux.",
        "\u8d1f\u6570\u91d1\u989d\u4f1a\u589e\u52a0",
    ],
)
def test_what_only_starts_like_nothing_is_a_concern(said):
    assert review(said).concerns == (said,)


@pytest.mark.parametrize(
    "said",
    [
        "- A rounds up.\n- B leaks\n  a handle.",
        "Two small things:\n\n1. A rounds up.\n2. B leaks\n   - a handle.",
        "A rounds up.\n\nB leaks\na handle.",
        "| Finding |\n|---|\n| A rounds up. |\n| B leaks a handle. |",
        "**Minor**\n* A rounds up.\n* B leaks\n```\na handle.\n```\n* None.",
    ],
)
def test_each_point_is_one_concern_however_it_is_laid_out(said):
    assert [each.replace("- ", "") for each in review(said).concerns] == ["A rounds up.", "B leaks a handle."]


@pytest.mark.parametrize(
    ("said", "found"),
    [
        ("#### 1. Division by zero\nSee stats.py:4.", ["Division by zero: See stats.py:4."]),
        ("**Division by zero**\n\n### Endless loop", ["Division by zero", "Endless loop"]),
        ("Zero crashes here:\n- a.py\n- b.py", ["Zero crashes here: a.py", "Zero crashes here: b.py"]),
        ("### Earlier doubts\n- C1: STANDS. It crashes.\n### Minor\n- **Speed**: it is slow.", ["Speed: it is slow."]),
    ],
)
def test_a_title_that_names_the_fault_is_kept(said, found):
    assert list(review(said).concerns) == found


def test_a_reply_in_json_and_a_section_of_its_own_hold_concerns_too():
    fields = {"verdict": "OKAY", "findings": ["A rounds up."], "verification": "Read it.", "concerns": ["B leaks."]}
    assert read_reply("reviewer", json.dumps(fields)).concerns == ("A rounds up.", "B leaks.")
    assert review("None.", more="## Concerns\nB leaks.").concerns == ("B leaks.",)


def test_a_heading_inside_a_refusal_takes_nothing_from_what_the_coder_reads():
    assert "B leaks." in review("### Concerns\nB leaks.").text


def test_what_a_role_admits_it_did_not_check_is_a_concern():
    said = "Ran the tests. Dark mode was not checked. An empty list does not crash.\n- I couldn't run the build."
    said += " My tests were not run on the real code."
    assert review("None.", said).concerns == ("Dark mode was not checked.", "I couldn't run the build.")


def test_no_point_of_a_long_list_is_lost():
    found = review("\n".join(f"- Fault {number}." for number in range(30))).concerns
    assert len(found) == 20 and "Fault 29." in found[-1]


@pytest.mark.parametrize(
    "brief",
    [
        "Add discounts.\n\n### Assumptions\n- Prices are in cents.\n\n### Out of scope\n- Coupons.",
        "Add discounts.\n\n**Key assumptions:**\n1. Prices are in cents.\n\n**Out of scope:** coupons.",
        "- Goal: discounts.\n- Assumptions:\n  - Prices are in cents.\n- Coupons are out of scope.",
        "Add discounts.\nAssumption: Prices are in cents.\nCoupons are out of scope.",
        "Add discounts. I assume that Prices are in cents. Coupons are out of scope.",
    ],
)
def test_what_a_brief_assumes_is_a_concern_and_the_rest_of_it_is_not(brief):
    [found] = read_reply("brainstormer", f"## Verdict\nBRIEF\n## Brief\n{brief}").concerns
    assert found.endswith("Prices are in cents.") and "discounts" not in found


@pytest.mark.parametrize(
    ("said", "stance"),
    [
        ("- C2: FIXED. It refuses None.", Stance.FIXED),
        ("**C2** \u2014 **Fine**: no caller passes None.", Stance.FINE),
        ("| C1, C2 | FINE | No caller passes None. |", Stance.FINE),
        ("C2: STANDS", Stance.STANDS),
        ("C2: STANDS. It crashes.\nC2: FIXED. Or so I think.", Stance.STANDS),
        ("C2: FIXED", None),
        ("C2: NOT FIXED. It crashes.", None),
        ("C2: fixed only for lists.", None),
        ("C2: FIXED? I cannot tell.", None),
        ("I read C2.", None),
    ],
)
def test_an_answer_needs_its_word_and_a_reason(said, stance):
    reply = review("None.", more=f"## Answers\n{said}")
    assert getattr(reply.responses.get("C2"), "stance", None) is stance and reply.concerns == ()


def test_an_answer_among_the_findings_is_no_new_concern():
    reply = review("- C1: STANDS. It crashes.\n- B leaks.")
    assert (list(reply.responses), reply.concerns) == (["C1"], ("B leaks.",))


@pytest.mark.parametrize(
    "answers",
    [
        {"C1": "FINE. No caller does.", "C2": "STANDS. It crashes."},
        ["C1: FINE. No caller does.", "C2: STANDS. It crashes."],
        [{"id": "C1", "answer": "FINE", "reason": "No caller does."}, {"id": "C2", "answer": "STANDS"}],
    ],
)
def test_an_expert_answers_in_json(answers):
    said = read_opinion(json.dumps({"verdict": "APPROVED", "answers": answers})).responses
    assert (said["C1"].stance, said["C1"].reason, said["C2"].stance) == (Stance.FINE, "No caller does.", Stance.STANDS)
