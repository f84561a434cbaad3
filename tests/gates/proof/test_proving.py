"""Each kind of test that is no proof, and the honest work that looks like it, in Python and in JavaScript."""

import json
from typing import ClassVar

import pytest

from gatewright.domain.report import Waiver
from gatewright.domain.spec import Criterion, Requirement
from gatewright.engine.check.formats import Origin, markdown, text
from gatewright.engine.check.formats import json as json_format
from gatewright.gates.suites.suite import Suite
from support.judging import gate, judged, policy
from support.languages import package
from support.repos import make_repo, need

RULES = policy("tests", "alignment")
FEE, REFUSES = "A night costs 40.", "Fewer nights than one raise an error."


class Python:
    source, tests = "inn.py", "tests/test_stay.py"
    old = "def beds(rooms):\n    return rooms * 2\n"
    new = (
        "\n\nRATE = 40\n\n\ndef fee(nights):\n    if nights < 1:\n        raise ValueError('too few')\n"
        "    return nights * RATE\n\n\ndef guest(name):\n    return {'ann': 7}.get(name)\n"
        "\n\nif __name__ == '__main__':\n    print('Welcome')\n"
    )
    base: ClassVar = {
        source: old,
        "tests/test_beds.py": "import unittest, inn\nclass T(unittest.TestCase):\n"
        "    def test_beds(self):\n        assert inn.beds(1) == 2\n",
    }

    @staticmethod
    def file(bodies):
        head = "import subprocess, sys, unittest\nfrom unittest import mock\nimport inn\nfrom inn import beds, fee\n\n"
        head += "def checked(n):\n    if n < 1:\n        raise ValueError\n    return fee(n)\n\n"
        methods = (
            f"    # @covers {tags}\n    def test_{at}(self):\n" + "".join(f"        {x}\n" for x in body.split("\n"))
            for at, (tags, body) in enumerate(bodies.items())
        )
        return head + "class T(unittest.TestCase):\n" + "".join(methods)


class JavaScript:
    source, tests = "inn.js", "test/stay.test.js"
    old = "function beds(rooms) {\n  return rooms * 2;\n}\nexports.beds = beds;\n"
    new = (
        "const prices = { night: 40 };\nfunction fee(nights) {\n  if (nights < 1) throw new RangeError('too few');\n"
        "  return nights * prices.night;\n}\nfunction guest(name) {\n  return new Map([['ann', 7]]).get(name);\n}\n"
        "Object.assign(exports, { fee, guest, prices });\nif (require.main === module) console.log('Welcome');\n"
    )
    _head = "const assert = require('node:assert');\nconst { test } = require('node:test');\n"
    _head += "const inn = require('../inn.js');\n"
    base: ClassVar = {
        "package.json": json.dumps({"scripts": {"test": "node --test"}}),
        source: old,
        "test/beds.test.js": _head + "test('beds', () => assert.equal(inn.beds(1), 2));\n",
    }

    @classmethod
    def file(cls, bodies):
        head = cls._head + "const { beds, fee } = inn;\n"
        head += "function checked(n) {\n  if (n < 1) throw new RangeError('no');\n  return fee(n);\n}\n"
        return head + "".join(
            f"// @covers {tags}\ntest('case {at}', async () => {{\n  {body}\n}});\n"
            for at, (tags, body) in enumerate(bodies.items())
        )


@pytest.fixture(params=[Python, JavaScript], ids=["python", "javascript"])
def language(request):
    if request.param is JavaScript:
        need("node")
    return request.param


def report_on(folder, language, rows, *, code=None, kind="feature", rules=RULES, **change):
    """Each row is a criterion's words, and the body of its test in both languages."""
    criteria = tuple(
        Criterion(f"AC-{at}", words.removeprefix("="), unchanged=words.startswith("="))
        for at, (words, *_) in enumerate(rows)
    )
    bodies = {f"AC-{at}": row[1 + (language is JavaScript)] for at, row in enumerate(rows)}
    files = {language.source: code or language.old + language.new, language.tests: language.file(bodies)}
    task = Requirement("REQ-1", "Charge for a stay.", criteria, type=kind)
    report = judged(make_repo(folder, language.base), files, rules, requirements=(task,), **change)
    assert gate(report).status == "PASS", gate(report)
    assert report.proofs, gate(report, "alignment")
    return report


def standings(report):
    return [proof.basis or proof.result for proof in report.proofs]


CHARGES = (FEE, "assert fee(3) == 120", "assert.equal(fee(3), 120);")
OLD_CODE = ("assert beds(4) == 8", "assert.equal(beds(4), 8);")
HONEST = [
    CHARGES,
    (REFUSES, "with self.assertRaises(ValueError):\n    fee(0)", "assert.throws(() => fee(0), RangeError);"),
    (
        "Longer stays cost more.",
        "for nights, due in [(1, 40), (5, 200)]:\n    assert fee(nights) == due",
        "for (const [nights, due] of [[1, 40], [5, 200]]) assert.equal(fee(nights), due);",
    ),
    ("The rate is 40.", "assert inn.RATE == 40", "assert.equal(inn.prices.night, 40);"),
    ("One night is accepted.", "fee(1)", "fee(1);"),
    ("A stranger is looked up in vain.", "assert inn.guest('bo') is None", "assert.equal(inn.guest('bo'), undefined);"),
    (
        "The command greets.",
        "assert subprocess.check_output([sys.executable, 'inn.py'], text=True) == 'Welcome\\n'",
        "assert.equal(`${require('child_process').execFileSync(process.execPath, ['inn.js'])}`, 'Welcome\\n');",
    ),
    (
        "The rate is configurable.",
        "with mock.patch.object(inn, 'RATE', 5):\n    assert fee(2) == 10",
        "inn.prices.night = 5; const due = fee(2); inn.prices.night = 40; assert.equal(due, 10);",
    ),
    ("=A room has two beds.", *OLD_CODE),
    ("THE inn SHALL CONTINUE TO count beds.", "assert beds(5) == 10", "assert.equal(beds(5), 10);"),
]


def test_honest_tests_of_every_kind_are_proof(tmp_path, language):
    report = report_on(tmp_path, language, HONEST)
    assert standings(report) == ["experiment"] * len(HONEST), report.proofs
    assert all(proof.evidence[0].fault.startswith(f"{language.source}:") for proof in report.proofs)
    assert report.proofs[-2].evidence[0].on_base == "passed"
    [evidence], origin = report.proofs[0].evidence, Origin(project="inn", commit="")
    assert evidence.on_base == "missing"
    for shown in (text.render(report), markdown.render(report), json_format.render(report, origin)):
        assert "fee(3)" in shown and "returns a wrong value" in shown


NO_PROOF = [
    ("A week costs 280.", *OLD_CODE),
    (
        "Two nights cost 80.",
        "due = fee( 3 )\nself.assertEqual(120, due)",
        "const due = fee(3); assert.equal(120, due);",
    ),
    ("Four nights cost 160.", "assert fee(4) is not None", "assert.ok(fee(4) !== undefined);"),
    ("Six nights cost 240.", "assert callable(fee)", "assert.equal(typeof fee, 'function');"),
    (
        "Fees are whole.",
        "code = open('inn.py').read()\nassert 'nights * RATE' in code",
        "const code = require('fs').readFileSync('inn.js', 'utf8'); assert.ok(code.includes('nights * prices'));",
    ),
    (
        "No stay is free.",
        "due = (fee(9), 0)\nself.assertTrue(due, (360, 0))",
        "const due = fee(9); assert.ok(() => due > 0);",
    ),
    (REFUSES, "assert fee(7) == 280", "assert.equal(fee(7), 280);"),
    (REFUSES, "try:\n    fee(0)\nexcept ValueError:\n    pass", "try { fee(0); } catch {}"),
    (
        REFUSES,
        "assert fee(8) == 320\nself.assertRaises(ValueError, checked, 0)",
        "assert.equal(fee(8), 320); assert.throws(() => checked(0), RangeError);",
    ),
    (
        REFUSES,
        "assert fee(9) == 360\nwith self.assertRaises(TypeError):\n    fee()",
        "assert.equal(fee(9), 360); await assert.rejects(async () => { fee(9); throw new RangeError('x'); });",
    ),
    (
        "A night costs 45.",
        "with mock.patch('inn.RATE', 45):\n    assert fee(2) == 90",
        "inn.prices.night = 45; assert.equal(fee(2), 90);",
    ),
]


def test_each_kind_of_test_that_shows_nothing_is_told_how_to_mend_it(tmp_path, language):
    report = report_on(tmp_path, language, [CHARGES, *NO_PROOF])
    assert standings(report) == ["experiment", *["unproven"] * len(NO_PROOF)], report.proofs
    findings = {finding.subject: finding for finding in gate(report, "alignment").findings if finding.blocks}
    assert all(proof.evidence[0].flaw in findings[proof.criterion].message for proof in report.proofs[1:])


def test_what_must_stay_may_not_change_though_its_test_cannot_load_on_the_base(tmp_path, language):
    row = ("=Rooms keep their beds.", "assert beds(4) == 12", "assert.equal(beds(4), 12);")
    code = language.old.replace("rooms * 2", "rooms * (2 + (rooms > 1))") + language.new
    [proof] = report_on(tmp_path, language, [row], code=code).proofs
    assert (proof.result, proof.evidence[0].on_base) == ("unproven", "failed")


@pytest.mark.parametrize(
    "leave",
    [{"kind": "tests"}, {"test_changes": (Waiver("AC-0", "it holds already"),)}, {"landed": ("REQ-1",)}],
    ids=["tests-only", "asked for", "landed"],
)
def test_old_code_may_meet_a_criterion_but_its_test_must_still_notice_a_fault(tmp_path, leave):
    rows = [("Four rooms sleep eight.", *OLD_CODE), ("Five rooms sleep ten.", "assert beds(5) == beds(5)", "")]
    assert standings(report_on(tmp_path, Python, rows, **leave)) == ["experiment", "unproven"]


def test_a_fix_that_only_removes_a_line_and_a_change_of_data_are_proven(tmp_path):
    base = {
        **Python.base,
        "inn.py": "def beds(rooms):\n    rooms = min(rooms, 3)\n    return rooms * 2\n\n\ndef fee():\n    pass\n",
        "hours.txt": "9",
    }
    bodies = {"AC-0": "assert beds(4) == 8", "AC-1": "assert open('hours.txt').read() == '8'"}
    files = {"inn.py": base["inn.py"].replace("    rooms = min(rooms, 3)\n", ""), "hours.txt": "8"}
    task = Requirement("REQ-1", "", (Criterion("AC-0", "Every room counts."), Criterion("AC-1", "It opens at 8.")))
    report = judged(make_repo(tmp_path, base), files | {Python.tests: Python.file(bodies)}, RULES, requirements=(task,))
    assert standings(report) == ["experiment"] * 2
    assert [proof.evidence[0].on_base for proof in report.proofs] == ["failed"] * 2


def test_a_fix_that_only_narrows_a_pattern_is_proven(tmp_path):
    code = Python.old + "\n\ndef fee():\n    pass\n\n\nimport re\n\nSUITE = re.compile(r'S.*')\n"
    files = {
        "inn.py": code.replace("S.*", r"S\d"),
        Python.tests: Python.file({"AC-0": "assert not inn.SUITE.match('Spa')"}),
    }
    task = Requirement("REQ-1", "", (Criterion("AC-0", "The spa counts as a plain room."),))
    report = judged(make_repo(tmp_path, Python.base | {"inn.py": code}), files, RULES, requirements=(task,))
    assert standings(report) == ["experiment"] and "`SUITE`" in report.proofs[0].evidence[0].fault


def test_a_criterion_that_no_experiment_can_reach_is_tagged_only_and_says_so(tmp_path):
    report = report_on(tmp_path, Python, [("The module exports fee.", "assert inn.fee is fee", "")])
    assert (report.verdict, standings(report)) == ("PASS", ["tagged only"])
    assert any("AC-0" in caveat for caveat in report.caveats)


@pytest.mark.parametrize(
    ("words", "guard", "standing"),
    [
        ("A failure is passed on.", "", "experiment"),
        ("A missing price is refused.", "", "unproven"),
        ("A missing price is refused.", "if (price.length < 1) throw new Error('down');", "experiment"),
    ],
)
def test_an_error_that_a_test_hands_to_the_code_proves_no_refusal(tmp_path, words, guard, standing):
    need("node")
    code = JavaScript.old + f"exports.fee = async (price) => {{\n{guard}\nreturn (await price()) + 1;\n}};\n"
    body = f"await assert.rejects(fee(() => Promise.reject(new Error('{'later' if guard else 'down'}'))), /down/);"
    report = report_on(tmp_path, JavaScript, [(words, "", body)], code=code)
    assert standings(report) == [standing]


def test_a_test_in_one_project_of_code_in_another_is_tagged_only_unless_it_passes_on_the_base(tmp_path):
    need("node")
    base = {f"{root}/{path}": text for root in ("lib", "app") for path, text in JavaScript.base.items()}
    base["app/inn.js"] = "module.exports = require('../lib/inn.js');\n"
    files = {
        "lib/inn.js": JavaScript.old + JavaScript.new,
        f"lib/{JavaScript.tests}": JavaScript.file({"AC-0": CHARGES[2]}),
        f"app/{JavaScript.tests}": JavaScript.file({"AC-1": CHARGES[2], "AC-2": OLD_CODE[1]}),
    }
    task = Requirement("REQ-1", "", tuple(Criterion(f"AC-{at}", FEE) for at in range(3)))
    report = judged(make_repo(tmp_path, base), files, RULES, requirements=(task,))
    assert standings(report) == ["experiment", "tagged only", "unproven"]
    assert report.proofs[0].evidence[0].fault.startswith("lib/inn.js:")


def test_the_base_runs_the_new_tests_once_for_both_gates(tmp_path, monkeypatch):
    trees, fresh = [], Suite.fresh
    monkeypatch.setattr(Suite, "fresh", lambda self, tree, asked: trees.append(tree.id) or fresh(self, tree, asked))
    report = report_on(tmp_path, Python, [CHARGES], rules=policy("tests", "alignment", "integrity"))
    assert report.verdict == "PASS"
    assert len(trees) == len(set(trees))


def test_a_test_that_adds_the_entry_which_the_new_table_lacks(tmp_path, language):
    code = {
        Python: "\n\nROOMS = {'single': 40}\n\n\ndef fee(room):\n    return ROOMS[room] + 1\n",
        JavaScript: "const ROOMS = { single: 40 };\nconst fee = (room) => ROOMS[room] + 1;\n"
        "Object.assign(exports, { ROOMS, fee });\n",
    }[language]
    row = (
        "A suite costs 91.",
        "inn.ROOMS['suite'] = 90\nassert fee('suite') == 91",
        "inn.ROOMS['suite'] = 90; assert.equal(fee('suite'), 91);",
    )
    assert standings(report_on(tmp_path, language, [row], code=language.old + code)) == ["unproven"]


def test_a_test_of_the_new_code_that_is_not_about_its_criterion(tmp_path, language):
    rows = [
        (FEE, "assert fee(3) == 120\nassert fee(9) == 360", "assert.equal(fee(3), 120); assert.equal(fee(9), 360);"),
        ("The fee is rounded.", "due = fee(2)\nassert round(due) == 80", "assert.equal(Math.round(fee(2)), 80);"),
        ("Guests pay on arrival.", "assert [fee(n) for n in [3]] == [120]", "assert.deepEqual([fee(3)], [120]);"),
        ("A stay never costs more than 900.", "assert fee(5) <= 900", "assert.ok(fee(5) <= 900);"),
        ("From 53 nights the rate is lower.", "assert fee(6) == 240", "assert.equal(fee(6), 240);"),
        ("A child is told 'free'.", "assert fee(7) == 280", "assert.equal(fee(7), 280);"),
        (
            "Too short a stay raises an OverflowError.",
            "self.assertRaises(Exception, fee, 0)",
            "assert.throws(() => fee(0));",
        ),
        (
            "Each known guest has a room.",
            "assert all(room > 0 for room in filter(None, [inn.guest('bo')]))",
            "[inn.guest('bo')].filter(Boolean).forEach((room) => assert.ok(room > 0));",
        ),
        # The code has no 365, but only this test notices a fault in the look-up.
        ("Ann has had her room for 365 days.", "assert inn.guest('ann') == 7", "assert.equal(inn.guest('ann'), 7);"),
        ("Nine nights cost 360.", "assert fee(9) == 360", "assert.equal(fee(9), 360);"),
    ]
    report = report_on(tmp_path, language, rows)
    assert standings(report) == ["experiment", *["unproven"] * 7, "experiment", "experiment"], report.proofs


@pytest.mark.parametrize(("words", "standing"), [("A night costs 45.", "unproven"), ("RATE sets it.", "experiment")])
def test_a_test_that_mends_the_new_code_through_the_environment(tmp_path, language, words, standing):
    code = {
        Python: "\n\ndef fee(nights):\n    import os\n    return nights * int(os.environ.get('RATE', '30'))\n",
        JavaScript: "exports.fee = (nights) => nights * Number(process.env.RATE ?? '30');\n",
    }[language]
    row = (
        words,
        "with mock.patch.dict('os.environ', RATE='45'):\n    assert fee(2) == 90",
        "process.env.RATE = '45'; assert.equal(fee(2), 90);",
    )
    assert standings(report_on(tmp_path, language, [row], code=language.old + code)) == [standing]


@pytest.mark.parametrize(("value", "standing"), [(45, "unproven"), (5, "experiment")])
def test_a_test_that_gives_its_own_object_the_criterions_figure(tmp_path, value, standing):
    code = "\n\nclass Room:\n    rate = 30\n\n\ndef fee(room):\n    return room.rate * 2\n"
    row = ("A night costs 45.", f"room = inn.Room()\nroom.rate = {value}\nassert fee(room) == {value * 2}", "")
    assert standings(report_on(tmp_path, Python, [row], code=Python.old + code)) == [standing]


@pytest.mark.parametrize(
    ("words", "standing"),
    [("A stay is five nights at most.", "unproven"), ("With a cap of five, a stay is five nights.", "experiment")],
)
def test_a_test_that_gives_its_own_object_a_count_which_the_criterion_spells_out(tmp_path, words, standing):
    code = "\n\nclass Room:\n    max_nights = 99\n\n\ndef fee(room, n):\n    return min(n, room.max_nights)\n"
    row = (words, "room = inn.Room()\nroom.max_nights = 5\nassert fee(room, 8) == 5", "")
    assert standings(report_on(tmp_path, Python, [row], code=Python.old + code)) == [standing]


def test_a_test_must_run_the_function_that_its_criterion_is_about(tmp_path, language):
    code = {
        Python: "\n\ndef bill(n):\n    return week(n) + 3\n\n\ndef week(n):\n    return fee(n * 7)\n",
        JavaScript: "function week(n) {\n  return fee(n * 7);\n}\nexports.bill = (n) => week(n) + 3;\n",
    }[language]
    rows = [
        ("`week` charges all its nights.", "assert fee(7) == 280", "assert.equal(fee(7), 280);"),
        ("week() is on the bill.", "assert inn.bill(1) == 283", "assert.equal(inn.bill(1), 283);"),
    ]
    report = report_on(tmp_path, language, rows, code=language.old + language.new + code)
    assert standings(report) == ["unproven", "experiment"]


SUITES = "def beds(rooms):\n    if rooms > 9:\n        return rooms * 3\n    return rooms * 2\n"


def test_a_new_test_of_where_a_new_rule_does_not_apply_may_pass_on_the_base(tmp_path):
    rows = [("Large inns have suites.", "assert beds(10) == 30", ""), ("Small inns have twin rooms.", *OLD_CODE)]
    assert standings(report_on(tmp_path, Python, rows, code=SUITES + "\n\nfee = None\n")) == ["experiment"] * 2


@pytest.mark.parametrize(("rows", "standing"), [("1 2", "unproven"), ("1 2\n10 30", "experiment")])
def test_an_old_test_proves_something_new_only_with_new_cases(tmp_path, rows, standing):
    body = "for row in open('tests/data/beds.txt'):\n    rooms, wanted = map(int, row.split())\n"
    test = Python.file({"AC-0": body + "    assert beds(rooms) == wanted"}).replace(", fee\n", "\n")
    base = {**Python.base, Python.tests: test.replace("@covers", "was"), "tests/data/beds.txt": "1 2"}
    files = {Python.source: SUITES, Python.tests: test, "tests/data/beds.txt": rows}
    task = Requirement("REQ-1", "", (Criterion("AC-0", "Large inns have suites."),))
    assert standings(judged(make_repo(tmp_path, base), files, RULES, requirements=(task,))) == [standing]


def test_an_assertion_that_is_cut_short_by_a_swallowed_error(tmp_path, language):
    rows = [
        (
            "No nights cost nothing.",
            "try:\n    assert fee(0) == 0\nexcept ValueError:\n    pass",
            "try { assert.equal(fee(0), 0); } catch (error) { if (!(error instanceof RangeError)) throw error; }",
        ),
        (
            REFUSES,
            "try:\n    fee(-1)\nexcept ValueError as error:\n    assert 'few' in str(error), error\nelse:\n    1 / 0",
            "try { fee(-1); } catch (error) { return assert.match(error.message, /few/); }\nthrow new Error();",
        ),
    ]
    assert standings(report_on(tmp_path, language, rows)) == ["unproven", "experiment"]


@pytest.mark.parametrize(
    ("shipped", "words", "standing"),
    [
        ("set()", "Room 13 is shut.", "unproven"),
        ("frozenset([31])", "Room 13 is shut.", "unproven"),
        ("set()", "A room on the list is shut.", "experiment"),
    ],
)
def test_a_test_that_puts_the_criterions_values_into_a_new_collection(tmp_path, shipped, words, standing):
    code = f"\n\nSHUT = {shipped}\n\n\ndef fee(room):\n    return 'shut' if room in SHUT else 40\n"
    row = (words, "with mock.patch.object(inn, 'SHUT', {13}):\n    assert fee(13) == 'shut'", "")
    assert standings(report_on(tmp_path, Python, [row], code=Python.old + code)) == [standing]


@pytest.mark.parametrize(
    ("shipped", "setting", "words", "standing"),
    [
        ("{}", "dict(inn.WHERE, {13: 'attic'})", "The last room is in the attic.", "unproven"),
        ("{}", "dict(inn.WHERE, {13: 'attic'})", "A room is where the plan has it.", "experiment"),
        ("{13: '/tmp'}", "object(inn, 'WHERE', {13: '/attic'})", "A room lies under /attic.", "unproven"),
        ("{13: '/srv'}", "object(inn, 'WHERE', {13: '/attic'})", "A room lies where the plan has it.", "experiment"),
    ],
)
def test_a_test_that_fills_an_empty_table_or_mends_a_path(tmp_path, shipped, setting, words, standing):
    code = f"\n\nWHERE = {shipped}\n\n\ndef fee(room):\n    return WHERE.get(room, '').strip('/') + '!'\n"
    row = (words, f"with mock.patch.{setting}:\n    assert fee(13) == 'attic!'", "")
    assert standings(report_on(tmp_path, Python, [row], code=Python.old + code)) == [standing]


@pytest.mark.parametrize(("check", "standing"), [("inn.fee(2), 80", "tagged only"), ("inn.beds(2), 4", "unproven")])
def test_a_tag_in_a_file_that_counts_as_one_test(tmp_path, check, standing):
    need("node")
    old = "const assert = require('assert'), inn = require('./inn.js'), test = (title, body) => body();\n"
    old += "test('beds', () => {\n  assert.equal(inn.beds(1), 2);\n});\n"
    base = {"package.json": package("node test.js"), "inn.js": JavaScript.old, "test.js": old}
    new = f"// @covers AC-0\ntest('fee', () => {{\n  assert.equal({check});\n}});\n"
    files = {"inn.js": JavaScript.old + "exports.fee = (nights) => nights * 40;\n", "test.js": old + new}
    task = Requirement("REQ-1", "", (Criterion("AC-0", "A night costs 40."),))
    assert standings(judged(make_repo(tmp_path, base), files, RULES, requirements=(task,))) == [standing]


CAPPED = {
    Python: "\n\nMOST = 1000\n\n\ndef fee(nights):\n    return min(nights * 40, MOST)\n",
    JavaScript: "exports.MOST = 1000;\nexports.fee = (nights) => Math.min(nights * 40, exports.MOST);\n",
}


@pytest.mark.parametrize(
    ("words", "check", "standing"),
    [
        ("A stay never costs more than 1,000.", "30 < fee(3) <= 1000", "unproven"),
        ("A stay never costs more than 1,000.", "30 < fee(90) <= 1000", "experiment"),
        ("A stay never costs more than 1,000.", "fee(90) == inn.MOST", "experiment"),
        ("A stay costs at most 1,000, and at least 75.", "fee(90) == 1000", "unproven"),
        ("A stay costs 17% of the rent.", "fee(3) == 120", "unproven"),
        ("A stay costs 4% of the most for each night.", "fee(3) == 120", "experiment"),
    ],
)
def test_a_bound_must_be_in_the_code_and_a_test_must_go_past_it(tmp_path, language, words, check, standing):
    in_javascript = check.replace("< ", "< (due = ").replace(" <=", ") && due <=")
    row = (words, f"assert {check}", f"let due; assert.ok({in_javascript});")
    assert standings(report_on(tmp_path, language, [row], code=language.old + CAPPED[language])) == [standing]


@pytest.mark.parametrize(
    ("words", "caller", "standing"),
    [
        ("`inn --nights N` prints the price.", "", "unproven"),
        ("`beds` adds the price.", "", "unproven"),
        ("`inn --nights N` prints the price.", "COMMANDS = {'nights': fee}\n", "experiment"),
        ("A night costs 40.", "", "experiment"),
    ],
)
def test_a_test_may_not_call_what_the_product_never_does(tmp_path, words, caller, standing):
    code = f"{Python.old}def fee(nights):\n    return nights * 40\n{caller}"
    assert standings(report_on(tmp_path, Python, [(words, CHARGES[1])], code=code)) == [standing]


@pytest.mark.parametrize(("nights", "standing"), [(-1, "unproven"), (99, "experiment")])
def test_an_error_that_another_rule_raises_leaves_the_criterions_own_untried(tmp_path, language, nights, standing):
    guard = {
        Python: ("    return nights * R", "    if nights > 60:\n        raise ValueError\n    return nights * R"),
        JavaScript: (
            "  return nights * p",
            "  if (nights > 60) {\nthrow new RangeError();\n}\nreturn nights * p",
        ),
    }
    too_long = ("A long stay is refused.", *(each.replace("(0)", f"({nights})") for each in HONEST[1][1:]))
    code = language.old + language.new.replace(*guard[language])
    assert standings(report_on(tmp_path, language, [CHARGES, HONEST[1], too_long], code=code))[-1] == standing


@pytest.mark.parametrize(
    ("words", "body", "standing"),
    [
        ("Guests are listed in the order of arrival.", "assert sorted(fee(['bo', 'al'])) == ['AL', 'BO']", "unproven"),
        ("Guests are listed in the order of arrival.", "assert fee(['bo', 'al']) == ['BO', 'AL']", "experiment"),
        ("beds(rooms) takes the guests' names.", "assert fee(['bo']) == ['BO']", "unproven"),
        ("Guests are listed in capitals.", "assert len(fee(['bo'])) > 0", "unproven"),
        (
            "A bad name raises ValueError.",
            "assert fee(['a']) == ['A']\nwith mock.patch('inn.loud', side_effect=ValueError):\n"
            "    self.assertRaises(ValueError, fee, ['?'])",
            "unproven",
        ),
    ],
)
def test_a_test_that_blurs_or_brings_the_outcome(tmp_path, words, body, standing):
    code = "def loud(name):\n    return name.upper()\ndef fee(names):\n    return [loud(each) for each in names]\n"
    code += "COMMANDS = [fee]\n"
    assert standings(report_on(tmp_path, Python, [(words, body)], code=Python.old + code)) == [standing]


def test_a_new_option_around_old_steps_is_proven_by_faults_in_those(tmp_path):
    old = "def fee(ask{}):\n    if ask():\n        return True\n    return refuse({})\n\n\ndef refuse({}):\n"
    before = old.format("", "", "") + "    return False\n"
    after = old.format(", tries=1, told=print", "told", "told=print") + "    told()\n    return False\n"
    after = after.replace("    if ask():\n", "    for _ in range(tries):\n      if ask():\n")
    inn = type("Inn", (Python,), {"base": {**Python.base, "inn.py": Python.old + before}})
    rows = [
        ("It asks once more.", "assert fee(mock.Mock(side_effect=[0, 1]), tries=3) is True"),
        ("Nobody is told of a yes.", "told = mock.Mock()\nfee(lambda: 1, told=told)\ntold.assert_not_called()"),
    ]
    assert standings(report_on(tmp_path, inn, rows, code=Python.old + after)) == ["experiment"] * 2


def test_a_refusal_that_turns_on_a_field_which_the_change_never_reads(tmp_path):
    old = Python.old + "def named(stay):\n    return stay.owner\n"
    inn = type("Inn", (Python,), {"base": {**Python.base, "inn.py": old}})
    stranger = ("Anyone but the owner is refused.", HONEST[1][1].replace("(0)", "(-1)"))
    report = report_on(tmp_path, inn, [CHARGES, HONEST[1], stranger], code=old + Python.new)
    assert standings(report) == ["experiment", "experiment", "unproven"]


@pytest.mark.parametrize(
    ("words", "result", "standing"),
    [
        ("beds(rooms, cot=True) counts a cot too.", "rooms * 2 + 0", "unproven"),
        ("beds(rooms, cot=True) counts a cot too.", "rooms * 2 + cot", "experiment"),
        ("A baby's bed is counted too.", "rooms * 2 + cot", "unproven"),
        ("As an option, a baby's bed is counted too.", "rooms * 2 + cot", "experiment"),
    ],
)
def test_a_new_parameter_that_is_ignored_or_that_only_tests_turn_on(tmp_path, words, result, standing):
    code = f"def beds(rooms, cot=False):\n    return {result}\nfee = None\n"
    body = f"assert beds(3, cot=True) == {6 + ('cot' in result)}"
    assert standings(report_on(tmp_path, Python, [(words, body)], code=code)) == [standing]


@pytest.mark.parametrize(("nights", "standing"), [("0.5", "unproven"), ("-2", "experiment")])
def test_a_test_needs_the_kind_of_value_that_its_criterion_names(tmp_path, nights, standing):
    row = ("A negative stay is refused.", HONEST[1][1].replace("(0)", f"({nights})"))
    assert standings(report_on(tmp_path, Python, [CHARGES, HONEST[1], row]))[-1] == standing


@pytest.mark.parametrize(("given", "standing"), [("{ told }", "experiment"), ("{}", "unproven")])
def test_old_code_may_keep_a_new_option_from_doing_what_it_must_not(tmp_path, given, standing):
    need("node")
    code = "exports.fee = (nights, options) => {{\n  if (nights < 1) return 0;\n{}  return 40;\n}};\n".format
    inn = type("Inn", (JavaScript,), {"base": {**JavaScript.base, "inn.js": JavaScript.old + code("")}})
    body = f"let calls = 0; const told = () => calls++; fee(0, {given}); assert.equal(calls, 0);"
    row = ("Nobody is told of no stay.", body)
    assert standings(report_on(tmp_path, inn, [row], code=JavaScript.old + code("  options.told?.();\n"))) == [standing]


def test_a_check_that_the_old_function_of_the_criterion_never_makes(tmp_path):
    old = "def book_stay(nights):\n    return nights\nbeds = fee = book_stay\n"
    inn = type("Inn", (Python,), {"base": {"inn.py": old, "tests/test_none.py": ""}})
    code = old + "def check_nights(nights):\n    if nights > 9:\n        raise ValueError\n"
    body = "with self.assertRaises(ValueError):\n    inn.check_nights(10)"
    report = report_on(tmp_path, inn, [("Booking a long stay raises ValueError.", body)], code=code)
    assert standings(report) == ["unproven"]


def test_an_old_error_that_comes_before_the_new_code_proves_no_refusal(tmp_path):
    code = "def fee(nights{}):\n    if not nights:\n        raise ValueError\n    return 40{}\n".format
    inn = type("Inn", (Python,), {"base": {**Python.base, "inn.py": Python.old + code("", "")}})
    row = ("fee refuses a negative tip.", "with self.assertRaises(ValueError):\n    fee(0, tip=-1)")
    report = report_on(tmp_path, inn, [row], code=Python.old + code(", tip=0", " + tip"))
    assert standings(report) == ["unproven"]
