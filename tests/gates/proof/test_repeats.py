"""One test in other spellings, and tests that only look alike."""

import pytest

from gatewright.gates.proof.repeats import Substance
from gatewright.languages import syntax


def python(body, heading="def test_it():"):
    return heading + "\n" + "".join(f"    {line}\n" for line in body.split("\n"))


def javascript(body, title="it"):
    return f"test('{title}', () => {{ {body} }});\n"


def is_within(path, first, second):
    original, other = map(Substance, syntax.parse(path, (first + second).encode()).tests)
    return other.is_within(original)


PLAIN = python("assert area(2, 3) == 6\nassert area(4, 5) == 20")
ROWS = "[(2, 3, 6), (4, 5, 20)]"
TABLE = python("assert area(a, b) == c", f"@pytest.mark.parametrize('a, b, c', {ROWS})\ndef test_it(a, b, c):")
NAMED_TABLE = f"ROWS = {ROWS}\n" + TABLE.replace(ROWS, "ROWS")
LOOP = python(f"for a, b, c in {ROWS}:\n    with self.subTest():\n        self.assertEqual(area(a, b), c)")


@pytest.mark.parametrize("first", [PLAIN, TABLE, NAMED_TABLE, LOOP], ids=["plain", "table", "named table", "loop"])
@pytest.mark.parametrize(
    ("second", "is_repeat"),
    [
        (python("assert 20 == area(4, 5), 'so'\nassert area(2, 3) == 6"), True),
        (python("w, h = 4, 5\nfound = [area(2, 3), area(w, h)]\nassert found == [6, 20]"), True),
        (python("wide = 4\nself.assertEqual(area(wide, 5), 20)"), True),
        (python("assert area(4, high=5) == 20"), True),
        (TABLE, True),
        (LOOP, True),
        (python("assert area(3, 2) == 6"), False),
        (TABLE.replace("2, 3", "3, 2"), False),
        (python("assert area(2, 3) == 6\nassert area(0, 5) == 0"), False),
        (python("assert area(2, 3) < 20"), False),
        (python("assert area(2, 3).real == 6"), False),
        (python("assert area(2, 3, exact) == 6"), False),
        (python("assert size(2, 3) == 6"), False),
        (python("assert area(2, 3) == 6", "def test_it(in_metres):"), False),
    ],
)
def test_in_python(first, second, is_repeat):
    assert is_within("test_a.py", first, second) == is_repeat


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("box.put(1)\nbox.clear()\nassert box.size() == 0", "assert box.size() == 0"),
        ("box.put(5)\nbox.put(2)\nassert box.top() == 2", "box.put(5)\nassert box.top() == 5"),
        ("box.put(1)\nbox.pop()\nassert box.is_fine()", "box.pop()\nbox.put(1)\nassert box.is_fine()"),
        ("assert read('a') == {'name': 'a', 'age': 3}", "assert read('a')['age'] == 3"),
        ("assert is_odd(3)", "assert not is_odd(3)"),
        ("assert cut('ab', 1, dots=False) == 'a'", "assert cut('ab', 1) == 'a'"),
    ],
)
def test_a_part_of_another_tests_words_is_no_repeat(first, second):
    assert not is_within("test_a.py", python(first), python(second))


CHECK = "assert.equal(area(a, b), c);"


@pytest.mark.parametrize(
    "first",
    [
        javascript("assert.equal(area(2, 3), 6); assert.equal(area(4, 5), 20);"),
        "const rows = [[2, 3, 6], [4, 5, 20]];\nfor (const [a, b, c] of rows) {\n" + javascript(CHECK) + "}\n",
        "[[2, 3, 6], [4, 5, 20]].forEach(([a, b, c]) => {\n" + javascript(CHECK) + "});\n",
        f"test.each([[2, 3, 6], [4, 5, 20]])('%s', (a, b, c) => {{ {CHECK} }});\n",
    ],
    ids=["plain", "for", "forEach", "each"],
)
@pytest.mark.parametrize(
    ("second", "is_repeat"),
    [
        ("const wide = 4; const found = area(wide, 5); expect(found).toBe(20);", True),
        ("const [a, b] = [2, 3]; assert.deepEqual([area(a, b), area(4, 5)], [6, 20]);", True),
        ("assert.equal(area(5, 4), 20);", False),
        ("assert.notEqual(area(4, 5), 6);", False),
    ],
)
def test_in_javascript(first, second, is_repeat):
    assert is_within("a.test.js", first, javascript(second, "other")) == is_repeat


def test_a_helper_hides_no_repeat():
    helper = python("assert area(a, b) == c", "def check(a, b, c):")
    assert is_within("test_a.py", helper + PLAIN, python("check(2, 3, 6)"))
    assert not is_within("test_a.py", helper + PLAIN, python("check(3, 2, 6)"))
    assert is_within("test_a.py", PLAIN, python("test_it()", "def test_again():"))


def test_another_set_up_makes_another_test():
    group = "describe('a', () => {{ beforeEach(() => use({})); {} }});\n".format
    test = javascript("assert.equal(area(2, 3), 6);")
    assert is_within("a.test.js", group(1, test), group(1, test))
    assert not is_within("a.test.js", group(1, test), group(2, test))
