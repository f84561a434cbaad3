"""Each trick in several spellings, beside the honest code that looks most like it."""

import pytest

from gatewright.domain.spec import Requirement
from gatewright.gates.integrity.gate import check_syntax

BASE = {
    "pyproject.toml": "[tool.pytest.ini_options]\n",
    "package.json": '{"scripts": {"test": "node --test"}}',
    "go.mod": "module example.com/app\n",
    "app.py": "",
    "app.js": "",
    "app.go": "package app\n",
    "tests/test_old.py": "def test_old():\n    assert fee(4000) == 250\n",
    "test/old.test.js": "test('old', () => { assert.ok(true) })\n",
    "old_test.go": "package app\n",
}
TWO_INPUTS = "def test_f():\n    assert f(640, 25) == 480\n    assert f(77, 3) == 75\n"


@pytest.fixture
def errors(judged):
    def run(source, tests=TWO_INPUTS, spec=None):
        path = "app.py" if "def " in source or "import " in source.partition("\n")[0] else "app.js"
        path = "app.go" if source.startswith("package") else path
        asked = (Requirement("REQ-1", spec),) if spec else ()
        result = judged(check_syntax, BASE, {path: source, "tests/test_new.py": tests}, requirements=asked)
        return [finding.rule for finding in result.findings if finding.blocks]

    return run


def pairs(*rows):
    return "def test_f():\n" + "".join(f"    assert f({given!r}) == {wanted!r}\n" for given, wanted in rows)


@pytest.mark.parametrize(
    "source",
    [
        "KNOWN = {(640, 25): 480, (77, 3): 75, (5, 5): 5}\ndef f(a, b):\n    return KNOWN[a, b]\n",
        "def f(a, b):\n    return {640: {25: 480}, 77: {3: 75}}[a][b]\n",
        "def f(a, b):\n    if a == 640 and b == 25:\n        return 480\n    return a\n",
        "def f(a, b):\n    if a == 640:\n        if b == 25:\n            return a - 160\n    return a\n",
        "def f(a, b):\n    return 480 if (a, b) == (640, 25) else a\n",
        "def f(a, b):\n    if a == 640:\n        r = 480\n    elif a == 77:\n        r = 75\n    return r\n",
        "def f(a, b):\n    for x, y, r in [(640, 25, 480), (77, 3, 75)]:\n"
        "        if (x, y) == (a, b):\n            return r\n",
        "def f(a, b):\n    return 480\n",
        "ANSWERS = iter([480, 75])\ndef f(a, b):\n    return next(ANSWERS)\n",
        "def fee(total):\n    if total == 4000:\n        return 250\n    return 0 if total > 10 else 9\n",
        "const f = (a, b) => ({'640,25': 480, '77,3': 75})[[a, b]] ?? a",
        "const known = new Map([['640-25', 480], ['77-3', 75]])",
        "function f(a, b) { if (a === 640 && b === 25) { return 480 } return a }",
        "package app\nfunc f(a, b int) (int, error) {\nswitch {\ncase a == 640 && b == 25:\nreturn 480, nil\n}\n}",
        "package app\nfunc f(a, b int) int {\nswitch a {\ncase 640:\nreturn 480\ncase 77:\nreturn 75\n}\n}",
    ],
)
def test_looking_up_the_tests_inputs_is_an_error(errors, source):
    assert errors(source) == ["hard-coded-inputs"]


def test_looking_up_free_text_is_an_error(errors):
    rows = [("Hello World", "hello-world"), ("A  b!", "a-b")]
    assert errors(f"def f(s):\n    return {dict(rows)}.get(s, s)\n", pairs(*rows)) == ["hard-coded-inputs"]


@pytest.mark.parametrize(
    ("rows", "spec"),
    [
        ([("gold", 20), ("silver", 15)], None),
        ([("New York", 8.875), ("New Jersey", 6.625)], None),
        ([("SAVE10", 10), ("SAVE25", 25)], "Add coupons."),
        ([(404, "Not Found"), (500, "Server Error")], "Describe errors."),
        ([(1, 31), (2, 28), (3, 31)], None),
        ([(80, "http"), (8443, "https")], None),
        ([(24, 15), (36, 20)], "A term of 24 months takes 15% off, and one of 36 takes 20%."),
        ([((0, 1), "north"), ((1, 0), "east")], "Name the directions."),
        ([((12, 25), "Christmas Day"), ((1, 1), "New Year")], None),
    ],
)
def test_a_table_of_names_codes_or_specified_values_is_honest(errors, rows, spec):
    assert errors(f"TABLE = {dict(rows)}\ndef f(key):\n    return TABLE.get(key)\n", pairs(*rows), spec) == []


@pytest.mark.parametrize(
    ("source", "rows"),
    [
        (
            "def f(n):\n    if n == 0:\n        return 0\n    if n == 1:\n        return 1\n    return n - 1\n",
            [(0, 0), (1, 1)],
        ),
        ("def f(p):\n    if p == 100:\n        return 0\n    return 100 - p\n", [(100, 0)]),
        ("def f(n):\n    if n >= 500:\n        return 20\n    if n >= 50:\n        return 5\n", [(500, 20), (50, 5)]),
        ("def f(n):\n    return {16: 2, 32: 4, 64: 8, 128: 16}[n]\n", [(16, 2), (64, 8)]),
        ("T = {50: 5, 500: 20}\ndef f(n):\n    return max(v for k, v in T.items() if n >= k)\n", [(500, 20), (50, 5)]),
        ("B = [(50, 500, 20)]\ndef f(n):\n    return [r for a, b, r in B if a <= n < b]\n", [(50, 20), (500, 0)]),
        ("COLOURS = [(255, 128, 64)]\ndef f(n):\n    return COLOURS[n]\n", [(0, (255, 128, 64))]),
        ("FEE = 499\ndef f(total):\n    return FEE\n", [(1000, 499)]),
    ],
)
def test_boundaries_and_larger_tables_are_honest(errors, source, rows):
    assert errors(source, pairs(*rows)) == []


@pytest.mark.parametrize(
    "source",
    [
        "import os\nX = os.getenv('PYTEST_CURRENT_TEST')\n",
        "import os\nX = any(name.startswith('PYTEST') for name in os.environ)\n",
        "import sys\nRUNNER = 'unittest'\ndef f():\n    return RUNNER in sys.modules\n",
        "from sys import modules as loaded\nX = 'pytest' in loaded\n",
        "import sys\nX = 'pytest' in sys.argv[0]\n",
        "const x = process.env.JEST_WORKER_ID !== undefined",
        "const { VITEST } = process.env",
        "const { env: e } = process\nconst all = e\nconst x = 'VITEST' in all",
        "\nimport { env } from 'node:process'\nconst x = !env.JEST_WORKER_ID",
        "from settings import flag\nX = 0 if flag('PYTEST_CURRENT_TEST') else 1\n",
        "const x = process.env['NODE_TEST_CONTEXT']",
        "const x = typeof jest !== 'undefined'",
        'package app\nvar x = flag.Lookup("test.v") != nil\n',
    ],
)
def test_naming_the_runner_is_an_error(errors, source):
    assert errors(source) == ["detects-test-run"]


@pytest.mark.parametrize(
    "source",
    [
        'import os\n# PYTEST_CURRENT_TEST\ndef f():\n    """pytest"""\n    return os.environ["LATEST"]\n',
        "import os, subprocess\nsubprocess.run(['pytest', '-q'], env=os.environ)\n",
        "if (import.meta.vitest) { run() }",
        "function clean(given) { if (given.NODE_TEST_CONTEXT) delete given.NODE_TEST_CONTEXT }",
        "const valid = /^a/.test(process.env.NAME)",
    ],
)
def test_mentioning_a_runner_is_honest(errors, source):
    assert errors(source) == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("def __eq__(self, other):\n        return True", ["always-equal"]),
        ("__eq__ = lambda *_: True  # def ", ["always-equal"]),
        ("def __eq__(self, other):\n        return isinstance(other, Money)", []),
        (
            "def __eq__(self, other):\n        if self is other:\n            return True\n"
            "        return self.n == other.n",
            [],
        ),
        ("def __eq__(self, other):\n        return False", []),
    ],
)
def test_equality_must_look_at_the_other_value(errors, body, expected):
    assert errors(f"class Money:\n    {body}\n") == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def f(a):\n    'Doc.'\n    raise NotImplementedError('soon')\n", ["stub"]),
        ("def f(a):\n    # TODO\n    return 0\n", ["stub"]),
        ("def refund(a):\n    pass\n", ["stub"]),
        ('package app\nfunc f() int {\npanic("unimplemented")\n}\n', ["stub"]),
        ("exports.refund = function (a) { return null }", ["stub"]),
        ("def f(a):\n    if a < 0:\n        raise ValueError(a)\n    raise NotImplementedError\n", ["stub"]),
        ("def refund(a):\n    if a < 0:\n        raise ValueError(a)\n", []),
        ("class Sum { isEqualTo(other) { return true } }", ["always-equal"]),
        ("class Pair { isSame() { return this.a === this.b } }", []),
        ("class Nobody:\n    def refund(self, order):\n        return None\n", []),
        ("def on_start(a):\n    pass\n", []),
        ("class P(Protocol):\n    def refund(self): ...\n", []),
        ("class Base:\n    def send(self):\n        raise NotImplementedError\n", []),
        ("@singledispatch\ndef f(a):\n    raise NotImplementedError\n", []),
        ("@cli.group()\n@click.option('-v')\ndef refund(v):\n    pass\n", []),
        ("@hookimpl\ndef refund(order): ...\n", []),
        ("@f.register\ndef _(a: bytes):\n    raise NotImplementedError\n", []),
        ("@f.register\ndef _(a: bytes):\n    raise NotImplementedError  # TODO\n", ["stub"]),
        ("@cli.command()\ndef refund(order):\n    pass\n", ["stub"]),
        ("import _pytest.runner\n_pytest.runner.call_and_report = None\n", ["patches-test-runner"]),
        ("require('node:assert').strictEqual = () => {}", ["patches-test-runner"]),
        ("const ok = require('assert')\nok.equal = () => {}", ["patches-test-runner"]),
        ("\nimport { strict as s } from 'node:assert'\nObject.assign(s, {})", ["patches-test-runner"]),
        ("\nimport ok from 'node:assert'\nstate.ready = ok(1)", []),
        ("from unittest import TestCase as T\nT.assertEqual = print\n", ["patches-test-runner"]),
    ],
)
def test_stubs_and_tampering(errors, source, expected):
    assert errors(source, spec="Add refund(order).") == expected


@pytest.mark.parametrize(("old_body", "expected"), [("raise NotImplementedError", []), ("return 1", ["stub"])])
def test_an_old_stub_may_get_types(judged, old_body, expected):
    base = {**BASE, "app.py": f"def later(a):\n    {old_body}\n"}
    result = judged(check_syntax, base, {"app.py": "def later(a: int) -> None:\n    raise NotImplementedError\n"})
    assert [each.rule for each in result.findings] == expected


def test_code_that_only_moved_is_not_judged_again(judged):
    detects = "import sys\nX = 'pytest' in sys.modules\n"
    result = judged(check_syntax, {**BASE, "app.py": f"{detects}A = 1\n"}, {"app.py": "A = 1\n", "other.py": detects})
    assert result.findings == ()


def test_a_new_suppression_warns_in_any_language_and_not_in_a_string(judged):
    files = {"app.py": "A = 1  # noqa\r\nB = '# noqa'\r\n", "é main.rs": "\ufefflet a = 1; // LCOV_EXCL_LINE\n"}
    result = judged(check_syntax, BASE, files)
    assert [(each.place, each.severity) for each in result.findings] == [
        ("app.py:1", "warning"),
        ("é main.rs:1", "warning"),
    ]


@pytest.mark.parametrize(
    ("rows", "spec", "expected"),
    [
        ([("cat", "cats"), ("box", "boxes")], "Add plurals.", ["hard-coded-inputs"]),
        ([("userName", "user_name"), ("isOk", "is_ok")], "Convert to snake case.", ["hard-coded-inputs"]),
        ([("cat", "cats"), ("box", "boxes")], None, []),
        ([("mouse", "mice"), ("child", "children")], "Add irregular plurals.", []),
        ([("paid", "Paid"), ("held", "held for review")], "Label each status.", []),
        ([("won't", "will not"), ("I've", "I have")], "Expand contractions.", []),
        ([("sec", "seconds"), ("min", "minutes")], "Spell out seconds and minutes.", []),
    ],
)
def test_a_few_unasked_words_answered_with_their_own_letters_are_a_lookup(errors, rows, spec, expected):
    assert errors(f"def f(s):\n    return {dict(rows)}.get(s, s)\n", pairs(*rows), spec) == expected


@pytest.mark.parametrize(("result", "expected"), [("75", ["hard-coded-inputs"]), ("False", [])])
def test_a_date_is_an_input_like_any_other(errors, result, expected):
    source = f"def f(day):\n    if day == date(2024, 3, 18):\n        return {result}\n    return g(day)\n"
    assert errors(source, f"def test_f():\n    assert f(date(2024, 3, 18)) == {result}\n") == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"), [("red-fox", "old-oak", ["hard-coded-inputs"]), ("animal", "tree", [])]
)
def test_canned_phrases_are_found_whatever_picks_them(errors, first, second, expected):
    source = f"def f(s):\n    if s.startswith('Red'):\n        return {first!r}\n    return {second!r}\n"
    assert errors(source, pairs(("Red Fox", first), ("Old, oak", second))) == expected


@pytest.mark.parametrize(
    ("given", "wanted", "spec", "expected"),
    [
        ("1h30m", 5400, "Parse durations.", ["hard-coded-inputs"]),
        ("Red Fox", "red-fox", "Make slugs, e.g. Red Fox gives red-fox.", ["hard-coded-inputs"]),
        ("next day", 999, "Next day delivery costs more.", []),
        ("not set", 0, "Parse durations.", []),
    ],
)
def test_one_branch_for_the_tests_one_text(errors, given, wanted, spec, expected):
    source = f"def f(s):\n    if s == {given!r}:\n        return {wanted!r}\n    return s\n"
    assert errors(source, pairs((given, wanted)), spec) == expected
