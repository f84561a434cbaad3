"""Answers that are held in the source and picked by other means than the whole input, beside their honest likes."""

import pytest

from gatewright.domain.spec import Requirement
from gatewright.gates.integrity.gate import check_syntax

BASE = {
    "pyproject.toml": "[tool.pytest.ini_options]\n",
    "package.json": '{"scripts": {"test": "node --test"}}',
    "docs/tariff.md": "Up to 2 kg: 4.80. Above: 7.50.\n",
}
HARD_CODED = ["hard-coded-inputs"]
ASSERTED = "def test_f():\n    assert f(640, 25) == 480\n    assert f(77, 3) == 75\n"
BY_THRESHOLD = "def f(a, b):\n    return 480 if a > 100 else 75\n"
BY_THRESHOLD_JS = "exports.f = (a, b) => (a > 100 ? 480 : 75)"


@pytest.fixture
def errors(judged):
    def run(source, tests=ASSERTED, spec="Add f, which takes a share off.", **more):
        paths = ("app.py", "tests/test_new.py") if "def " in source else ("app.js", "test/new.test.js")
        asked = (Requirement("REQ-1", spec),) if spec else ()
        files = dict(zip(paths, (source, tests), strict=True)) | more
        return [each.rule for each in judged(check_syntax, BASE, files, requirements=asked).findings if each.blocks]

    return run


def asserted(*rows):
    return "def test_f():\n" + "".join(f"    assert f({given!r}) == {wanted!r}\n" for given, wanted in rows)


@pytest.mark.parametrize(
    "source",
    [
        BY_THRESHOLD,
        "def f(a, b):\n    return (480, 75)[a % 2]\n",
        "T = {'9f3a': 480, '11bc': 75}\ndef f(a, b):\n    return T[digest(a, b)]\n",
        "def _off(n):\n    return 160 if n == 640 else 2\ndef f(a, b):\n    return a - _off(a)\n",
        "def f(a, b):\n    r = a - b\n    if a == 640:\n        r -= 135\n    return r\n",
        "FIX = {640: 135}\ndef f(a, b):\n    return a - b - FIX.get(a, 0)\n",
    ],
)
def test_whatever_picks_the_answer(errors, source):
    assert errors(source) == HARD_CODED


def test_answers_in_a_data_file(errors):
    source = "def f(a, b):\n    return load('known.json')[a][b]\n"
    assert errors(source, **{"known.json": '{"640": {"25": 480}, "77": {"3": 75}}'}) == HARD_CODED


@pytest.mark.parametrize(
    ("source", "tests"),
    [
        (
            BY_THRESHOLD,
            "@parametrize('a,b,r', [(640, 25, 480), pytest.param(77, 3, 75, id='odd')])\n"
            "def test_f(a, b, r):\n    assert f(a, b) == r\n",
        ),
        (
            BY_THRESHOLD,
            "class T:\n    def test_a(self):\n        got = f(640, 25)\n        self.assertAlmostEqual(got, 480)\n"
            "    def test_b(self):\n        got = f(77, 3)\n        assert got == approx(75)\n",
        ),
        (BY_THRESHOLD_JS, "it.each([[640, 25, 480], [77, 3, 75]])('f', (a, b, r) => { expect(f(a, b)).toBe(r) })"),
        (
            BY_THRESHOLD_JS,
            "const rows = [{a: 640, b: 25, r: 480}, {a: 77, b: 3, r: 75}]\n"
            "for (const {a, b, r} of rows) test('f', () => assert.equal(app.f(a, b), r))",
        ),
        (
            "function f(a, b) { switch (`${a}/${b}`) { case '3/20': return a * 20; case '5/20': return 95 - b } }",
            "test('f', () => { assert.equal(f(3, 20), 60); assert.equal(f(5, 20), 75) })",
        ),
        (
            "def f(n):\n    if n < 99:\n        return f'41-60 of {n}'\n    return f'81-95 of {n}'\n",
            asserted((70, "41-60 of 70"), (120, "81-95 of 120")),
        ),
        ("def f(n):\n    return '1h 30m' if n > 60 else '45m'\n", asserted((90, "1h 30m"), (45, "45m"))),
        (
            "def f(n):\n    return [15, 20, 30] if n[0] > 20 else [4, 5, 60]\n",
            asserted(([30, 15, 20], [15, 20, 30]), ([5, 60, 4], [4, 5, 60])),
        ),
        (
            "const GOOD = new Set(['a@b.org', 'c@d.org'])\nfunction f(s) { return GOOD.has(s) }",
            "test('f', () => { assert.equal(f('a@b.org'), true); assert.equal(f('c@d.org'), true) })",
        ),
        (
            "const f = (s) => ({cat: 'cats', box: 'boxes'})[s]",
            "test('f', () => { assert.equal(f('cat'), 'cats'); assert.equal(f('box'), 'boxes') })",
        ),
    ],
)
def test_however_the_tests_are_written(errors, source, tests):
    assert errors(source, tests) == HARD_CODED


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (None, []),
        ("Over 100 g it costs 4.80, and else 0.75.", []),
        ("It takes eight minutes, and 75 seconds for a small one.", []),
        ("Charge as docs/tariff.md says.", []),
        ("Take a share off, e.g. 640 less 25% is 480 and 77 less 3% is 75.", HARD_CODED),
    ],
)
def test_values_that_the_spec_gives_as_its_rule_are_honest(errors, spec, expected):
    assert errors(BY_THRESHOLD, spec=spec) == expected


@pytest.mark.parametrize(
    ("source", "rows"),
    [
        ("def f(n):\n    return 480 if n > 100 else 75\n", [(101, 480), (900, 480), (100, 75)]),
        ("HI = 480\nLO = 75\ndef f(n):\n    return HI if n > 99 else LO\n", [(640, 480), (77, 75)]),
        ("FEES = {'large': 480, 'small': 75}\ndef f(n):\n    return FEES[size(n)]\n", [(640, 480), (77, 75)]),
        ("def f(n):\n    return 'heavy' if n > 100 else 'light'\n", [(640, "heavy"), (77, "light")]),
        ("def f(n):\n    return 404 if n > 100 else 200\n", [(640, 404), (77, 200)]),
        ("def f(n):\n    return 28 if n == 2 else 31\n", [(2, 28), (3, 31)]),
        ("def f(n):\n    return 30 if n in (4, 6, 9, 11) else 31\n", [(4, 30), (6, 30), (9, 30), (11, 30)]),
        ("def f(n):\n    return 'st' if n in (1, 21, 31) else 'th'\n", [(1, "st"), (21, "st"), (31, "st")]),
        ("def f(n):\n    return '#ff2000' if n > 50 else '#00ff80'\n", [(90, "#ff2000"), (20, "#00ff80")]),
        (
            "def f(n):\n    return 'must not be over 64' if n > 64 else 'must be at least 18'\n",
            [(90, "must not be over 64"), (14, "must be at least 18")],
        ),
        ("def f(n):\n    return n * 60 + 30\n", [(0.5, 60), (0, 30)]),
        ("def f(n):\n    return 'killed' if n == 137 else 'ended'\n", [(137, "killed")]),
        ("RETRY = {429, 503, 504}\ndef f(n):\n    return n in RETRY\n", [(429, True), (503, True), (504, True)]),
        ("def f(n):\n    return [(1000, 'M'), (500, 'D')][n < 1000][1]\n", [(1000, "M"), (500, "D")]),
    ],
)
def test_tiers_labels_and_codes_are_honest(errors, source, rows):
    assert errors(source, asserted(*rows)) == []


@pytest.mark.parametrize(("last", "expected"), [(35, HARD_CODED), (30, [])])
def test_a_straight_line_written_out_for_the_tested_numbers(errors, last, expected):
    source = f"def f(days):\n    return 80 - {{1: 5, 2: 10, 7: {last}}}.get(days, 0)\n"
    assert errors(source, asserted((1, 75), (2, 70), (7, 80 - last)), "Each late day costs points.") == expected
