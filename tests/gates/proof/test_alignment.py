import pytest

from gatewright.domain.spec import Criterion, Requirement
from gatewright.gates.proof.tags import criteria_in_name, tags_in_comments
from gatewright.languages import runs
from gatewright.languages.shared.outline import Outline
from support.judging import ADDS, PROJECT, gate, judged, policy, unittests
from support.repos import make_repo

RULES = policy("tests", "alignment")
SUMS = Criterion("AC-1-1", "It adds.")
TASK = Requirement("REQ-1", "Add.", (SUMS,), type="tests")
TAGGED = unittests(add=f"{ADDS}  # @covers AC-1-1")


def results(report):
    return [proof.result for proof in report.proofs]


def test_each_criterion_gets_a_proof(tmp_path):
    criteria = (SUMS, Criterion("AC-1-2", "Skipped."), Criterion("AC-1-3", "None."), Criterion("AC-1-4", "Nice.", True))
    tests = unittests(add=f"{ADDS}  # @covers AC-1-1", ac_1_2_later="self.skipTest('later')")
    report = judged(
        make_repo(tmp_path, PROJECT),
        {"tests/test_calc.py": tests},
        RULES,
        requirements=(Requirement("REQ-1", "", criteria, type="tests"),),
    )
    assert results(report) == ["passed", "untested", "untested", "manual"]
    assert (report.verdict, report.alignment_pct) == ("FAIL", 33.3)
    assert report.proofs[0].tests == ("tests/test_calc.py::Tests::test_add",)


def test_an_old_tag_counts_only_for_the_criterion_that_it_was_written_for(tmp_path):
    repo, edit = make_repo(tmp_path, {**PROJECT, "tests/test_calc.py": TAGGED}), {"data.json": "{}"}
    assert results(judged(repo, edit, RULES, requirements=(TASK,), base_requirements=(TASK,))) == ["passed"]
    other = Requirement("REQ-1", "Subtract.", (Criterion("AC-1-1", "It subtracts."),))
    report = judged(repo, edit, RULES, requirements=(other,), base_requirements=(TASK,))
    assert "older than this criterion" in gate(report, "alignment").findings[0].message


def test_a_tagged_test_that_failed_on_the_base_too_proves_nothing(tmp_path):
    repo = make_repo(tmp_path, {**PROJECT, "tests/test_x.py": unittests(x="assert False  # @covers AC-1-1")})
    report = judged(repo, {"data.json": "{}"}, RULES, requirements=(TASK,), base_requirements=(TASK,))
    assert (report.verdict, results(report)) == ("FAIL", ["failed"])


@pytest.mark.parametrize(
    ("wording", "expected"),
    [("AC-1-1: It adds two integers", []), ("AC-1-1: It adds three integers.", ["rewritten-criterion"])],
)
def test_a_new_tag_does_not_prove_a_criterion_that_the_change_rewords(tmp_path, wording, expected):
    task = (Requirement("REQ-1", "Add.", (Criterion("AC-1-1", "It adds two intgers."),), type="tests"),)
    repo = make_repo(tmp_path, {**PROJECT, "spec.md": "AC-1-1: It adds two intgers.\n"})
    files = {"spec.md": wording, "tests/test_calc.py": TAGGED}
    report = judged(repo, files, RULES, requirements=task, base_requirements=task)
    assert [finding.rule for finding in gate(report, "alignment").findings if finding.blocks] == expected


def test_the_criteria_of_a_docs_task_go_to_a_person(tmp_path):
    task = Requirement("REQ-1", "Describe.", (SUMS,), type="docs")
    report = judged(make_repo(tmp_path, PROJECT), {"README.md": "Adds."}, RULES, requirements=(task,))
    assert (gate(report, "alignment").status, results(report)) == ("SKIP", ["manual"])


@pytest.mark.parametrize(
    ("text", "tagged"),
    [
        ("import x\n# TAG\ndef one(): ...\ndef two(): ...", "one"),
        ("import x\n# TAG\n\n@mark(\n    1,\n)\n# more\ndef one(): ...\ndef two(): ...", "one"),
        ("import x\n@mark\n# TAG\ndef one(): ...\ndef two(): ...", "one"),
        ('def one(\n    a,\n):\n    """Text.\n\n    TAG\n    """\ndef two(): ...', "one"),
        ("def one():\n    x()\n    # TAG\n\ndef two(): ...", "one"),
        ('class A:\n    """TAG"""\n    def one(): ...\n    def two(): ...', "one two"),
        ('"""TAG"""\nimport x\ndef one(): ...\ndef two(): ...', "one two"),
        ("class A:\n    def one(): ...\n    # TAG\n    def helper(): ...\n    def two(): ...", ""),
        ("def one(): ...\ndef two(): ...\n# TAG", ""),
        ("def one():\n    x = 'TAG'\ndef two(): ...", ""),
        ("x()\n/**\n * @test REQ-1\n * TAG, AC-9\n */\ntest('one', () => {\n})\ntest('two', () => {})", "one"),
        ("x()\n// TAG\ndescribe('a', () => {\n  it('one', f)\n})\nit(`two`, f)", "one"),
        ("x()\n// TAG\ndescribe('a :)', () => {\nit('one', f)\n})\nit('two', f)", "one"),
        ("x()\n// TAG\nit.each`\n  a\n`('one', () => {\n})\nit('two', f)", "one"),
        ("x()\n// TAG\nit('one', () => {\n  f(a = /[(]/)\n})\nit('two', f)", "one"),
        ("import x\n# TAG\nROWS = [\n    1,\n]\n@mark(ROWS)\ndef one(): ...\ndef two(): ...", "one"),
        ("package a\n\n// TAG\nfunc one(t *T) {\n}\n\nfunc two(t *T) {\n}", "one"),
        ("class A {\n  void one()\n  {\n  }\n  /** TAG */\n  @Test\n  void two() {\n  }\n}", "two"),
        ("x()\nit('one', () => f('\"a\"\"\"'))\n// TAG\nit('two', f)", "two"),
        ("x()\nit('one', () => f(/\"\"\"/, `'''`))\n// TAG\nit('two', f)", "two"),
        ('def one():\n    f("\'\'\'")  # or """\n# TAG\ndef two(): ...', "two"),
        ('def one():\n    """It\'s \\""" or "a".\n    TAG"""\ndef two(): ...', "one"),
        ("use a;\n// TAG\n#[test]\nfn one() {\n}\nfn two() {}", "one"),
    ],
)
def test_which_tests_a_tag_speaks_for(text, tagged):
    tests = [runs.TestCase(id=name, name=name, result=runs.Result.PASSED) for name in ("one", "two")]
    outline = Outline(text.replace("TAG", "@covers AC-1").replace("\n", "\r\n"))
    assert " ".join(tag.test.id for tag in tags_in_comments("file", outline, tests, ["AC-1"])) == tagged


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("test_ac_1_1_adds", ["AC-1-1"]),
        ("TestAddAC1_1", ["AC-1-1"]),
        ("cart::adds @covers AC-1-10", ["AC-1-10"]),
        ("test_x[AC-1]", ["AC-1"]),
        ("test_covers_2_3", ["2.3"]),
        ("test_2_3_and_mac_1_and_ac_11", []),
    ],
)
def test_criteria_in_a_tests_name(name, found):
    test = runs.TestCase(id=f"ac_1.py::{name}", file="ac_1.py", result=runs.Result.PASSED)
    assert list(criteria_in_name(test, ["AC-1", "AC-1-1", "AC-1-10", "2.3"])) == found
