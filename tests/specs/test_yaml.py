"""Gatewright's own YAML, and the layouts of xp-gate."""

import pytest

from gatewright.domain.errors import UsageError
from gatewright.specs.reader import parse_spec

ONE = "requirements:\n  - id: REQ-1\n    description: Add it\n"
FRAGMENT = "- id: REQ-1\n  description: Add it\n  acceptance_criteria:\n    - id: AC-1\n      criteria: It works\n"


def parse(text):
    return parse_spec(text.encode(), "spec.yaml")


@pytest.mark.parametrize(
    "text",
    [
        f"requirements:\n{FRAGMENT}",
        "requirements:\n  REQ-1:\n    title: Add it\n    acceptance_criteria:\n      AC-1: It works\n",
        "reqs: [{id: REQ-1, title: Add it, acs: [AC-1]}]\nacs: [{id: AC-1, description: It works}]",
        f"{ONE}acceptance_criteria: [{{id: AC-1, requirement: REQ-1, criteria: It works}}]",
        "Requirements:\n  functional:\n  - {ID: REQ-1, Title: Add it, acceptanceCriteria: {AC-1: It works}}",
        f"---\nname: x\n---\n## Overview\nSee: this: too\n\n{FRAGMENT}\n## Decisions\n- id: DD-1\n| a | b |\n",
        f"# Plan\nSome: words: here\n```yaml\nrequirements:\n{FRAGMENT}```\n",
    ],
)
def test_layouts(text):
    (only,) = parse(text).requirements
    assert (only.id, only.description, [(c.id, c.text) for c in only.criteria]) == (
        "REQ-1",
        "Add it",
        [("AC-1", "It works")],
    )


def test_ids_are_in_any_script_and_are_named_in_any_case():
    spec = parse(f"{ONE}  - {{id: कार्य-2, title: जोड़ें, depends_on: [req-1], acs: [ac-1]}}\nacs: {{AC-1: It works}}")
    assert [(each.id, each.depends_on, len(each.criteria)) for each in spec.requirements] == [
        ("REQ-1", (), 0),
        ("कार्य-2", ("REQ-1",), 1),
    ]


def test_nothing_that_is_repeated_is_lost():
    spec = parse(f"{ONE}    acs:\n    - {{given: a, and: b, and: c}}\nrequirements:\n  - Add more\nacs: [It is quick]")
    assert spec.requirements[0].criteria[0].text == "Given a\nAnd b\nAnd c"
    assert [each.id for each in spec.requirements] == ["REQ-1", "REQ-002"]
    assert [each.text for each in spec.shared_criteria] == ["It is quick"]


def test_the_keys_and_values_of_other_tools_pass_and_reach_the_coder():
    (only,) = parse(f"{ONE}    type: non-functional\n    priority: someday\n    dependencies: [redis]\n").requirements
    assert (only.type, only.priority, only.depends_on) == ("feature", 2, ())
    assert only.description == "Add it\ntype: non-functional\ndependencies: redis"


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        (f"{ONE}    depend_on: [REQ-1]", 4, "did you mean `depends_on`"),
        (f"{ONE}    tpye: security", 4, "did you mean `type`"),
        (f"{ONE}    type: securty", 4, "did you mean `security`"),
        (f"{ONE}    acceptance_critera: [a]", 4, "did you mean `acceptance_criteria`"),
        (f"{ONE}    acs: [{{criteria: a, manaul: true}}]", 4, "did you mean `manual`"),
        (f"{ONE}    acs: [AC-2]\nacs: [{{id: AC-1, text: a}}]", 4, "no criterion AC-2"),
        (f"{ONE}acs: [{{id: AC-1, text: a, requirement: REQ-2}}]", 4, "belongs to REQ-2"),
        (f"{ONE}    tier: 3", 4, "cannot have tier"),
        (f"{ONE}    depends_on: [REQ-9]", 4, "not in the spec"),
        (f"{ONE}    depends_on: [REQ-1]", 4, "cycle"),
        (f"{ONE}    id: REQ-2", 4, "given twice"),
        (f"{ONE}  - id: REQ-1\n    title: Again", 4, "also used at line 2"),
        (f"{ONE}  - id: ../x\n    title: Out", 4, "cannot be an id"),
        (f"{ONE}   title: Crooked", 4, "not valid YAML"),
        ("requirments: [a]", 1, "did you mean `requirements`"),
        ("", 1, "no requirements"),
        ("requirements: " + "[" * 50 + "]" * 50, 1, "nested more than"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(9)), 7, "expand past"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_refusals(text, line, said):
    with pytest.raises(UsageError, match=said) as refusal:
        parse(text)
    assert (refusal.value.file, refusal.value.line) == ("spec.yaml", line) and refusal.value.fix
