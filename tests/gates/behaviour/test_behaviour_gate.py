"""Old behaviour that no test covers."""

import json
import os
import socket
import subprocess
import sys

import pytest

from gatewright.domain.spec import Criterion, Requirement
from gatewright.engine.check import behaviour_tests
from gatewright.engine.check.formats import Origin, render
from gatewright.gates.behaviour import taking_back
from gatewright.languages.python.inside._gatewright.watching import Watcher
from gatewright.repo.sandbox import bubblewrap
from support.judging import gate, judged, policy
from support.repos import make_repo

pytestmark = pytest.mark.skipif(bool(bubblewrap.obstacle(network=False)), reason="this machine has no sandbox")

SLUG = "def slug(text):\n    words = text.lower().split()\n    return '-'.join(words)[:20]\n"
TEST = "from pages import slug\n\n\ndef test_slug():\n    assert slug('My Page') == 'my-page'\n"
BASE = {"pages.py": SLUG, "test_pages.py": TEST}
UNCUT = {"pages.py": SLUG.replace("[:20]", "")}
TASK = (Requirement(id="R-1", description="Add a feed of the newest pages."),)


def compared(folder, change, base=BASE, requirements=TASK, **gates):
    make_repo(folder, base)
    return judged(folder, change, policy("tests", "behaviour", **gates), requirements=requirements)


def test_a_difference_that_nobody_meant_fails_and_its_input_shows_it(tmp_path):
    report = compared(tmp_path, UNCUT)
    [found] = report.behaviour
    assert (report.verdict, found.function, found.file, found.line, found.intended) == (
        "FAIL",
        "slug",
        "pages.py",
        1,
        False,
    )
    *steps, call = found.input.split("\n")
    for source, expected in ((SLUG, found.before), (UNCUT["pages.py"], found.after)):
        (tmp_path / "pages.py").write_text(source)
        program = "\n".join([*steps, f"print(repr({call}))"])
        assert subprocess.check_output([sys.executable, "-Bc", program], cwd=tmp_path, text=True).strip() == expected


def test_code_that_is_imported_by_way_of_the_runners_settings(tmp_path):
    base = {"pytest.ini": "[pytest]\npythonpath = app\n", "app/pages.py": SLUG, "test_pages.py": TEST}
    report = compared(tmp_path, {"app/pages.py": UNCUT["pages.py"]}, base)
    assert report.verdict == "FAIL" and report.behaviour


def test_without_a_spec_it_is_a_warning_in_every_format(tmp_path):
    report = compared(tmp_path, UNCUT, requirements=())
    assert report.verdict == "PASS" and [each.severity for each in gate(report, "behaviour").findings] == ["warning"]
    said = {name: render(name, report, Origin(project="pages")) for name in ("text", "json", "markdown", "sarif")}
    assert all(report.behaviour[0].after.strip("'") in text for text in said.values())
    assert "slug" in said["text"].split("\n")[0]
    assert set(json.loads(said["json"])["behaviour"][0]) == {
        "function",
        "file",
        "line",
        "input",
        "before",
        "after",
        "intended",
    }


def test_the_same_trees_give_the_same_report(tmp_path):
    first = compared(tmp_path, UNCUT)
    again = judged(tmp_path, {}, policy("tests", "behaviour"), requirements=TASK, use_cache=False)
    assert (first.behaviour, gate(first, "behaviour").metric) == (again.behaviour, gate(again, "behaviour").metric)


def test_the_written_tests_pin_the_difference(tmp_path):
    assert behaviour_tests.write(compared(tmp_path, UNCUT), tmp_path / "test_kept.py") == 1
    report = judged(tmp_path, {}, policy("tests", "behaviour"), requirements=TASK)
    assert (report.verdict, report.tests_passed, {each.intended for each in report.behaviour}) == ("PASS", 2, {True})


def test_a_pinned_edit_does_not_cover_another_in_the_same_function(tmp_path):
    base = {**BASE, "pages.py": SLUG.replace("    return", "    words = list(words)\n    return")}
    change = {
        "pages.py": base["pages.py"].replace(".lower()", ".lower().replace('&', 'and')").replace("[:20]", ""),
        "test_pages.py": TEST + "\n\ndef test_and():\n    assert slug('a & b') == 'a-and-b'\n",
    }
    report = compared(tmp_path, change, base)
    assert report.verdict == "FAIL" and all(len(each.after) > 22 for each in report.behaviour if not each.intended)


def test_a_pinned_piece_of_a_line_does_not_cover_the_rest_though_the_task_names_the_function(tmp_path):
    change = {
        "pages.py": SLUG.replace("'-'.join(words)[:20]", "'-'.join(words).strip('?')[:25]"),
        "test_pages.py": TEST + "\n\ndef test_question():\n    assert slug('Why?') == 'why'\n",
    }
    asked = (Requirement(id="R-1", description="`slug` drops a question mark."),)
    assert compared(tmp_path, change, requirements=asked).verdict == "FAIL"


def with_test(code, check):
    return {"more.py": code, "test_more.py": f"import more\n\n\ndef test_more():\n    assert more.{check}\n"}


BANDS = "def fare(km: int):\n    if km < 5:\n        return 30\n    if km < 40:\n        return 70\n    return None\n"
BY_TABLE = "def fare(km: int):\n    return next((due for most, due in {} if km < most), None)\n".format
LINE = "def line(text: str):\n    return text.strip() + '.'\n"
SHARED = "def _parts(text):\n    return {}\n\n\ndef first(text: str):\n    return _parts(text)[:1]\n\n\n".format
UNITS = (
    "def check(unit):\n    if unit not in {}:\n        raise ValueError(unit)\n\n\ndef size(unit):\n    return {}\n\n\n"
    "def line(unit: str):\n    check(unit)\n    return size(unit)\n"
).format
COUNT = "def count(text: str):\n    return len({}(text))\n".format


@pytest.mark.parametrize(
    ("before", "after", "check", "verdict"),
    [
        (BANDS, BY_TABLE([(5, 30), (40, 70), (90, 120)]), "fare(50) == 120", "PASS"),
        (BANDS, BY_TABLE([(5, 30), (40, 75), (90, 120)]), "fare(50) == 120", "FAIL"),
        (BANDS, BY_TABLE([(5, 30), (40, 70)]).replace("due for", "due + km % 2 for"), "fare(3) == 31", "PASS"),
        (LINE, "def line(text: str, end='.'):\n    return f'{text.strip()}{end}'\n", "line('a', '!') == 'a!'", "PASS"),
        (LINE, "def line(text: str, end='.'):\n    return f'{text}{end}'\n", "line('a', '!') == 'a!'", "FAIL"),
        (UNITS(["m"], "1"), UNITS(["m", "km"], "1 if unit == 'm' else 1000"), "line('km') == 1000", "PASS"),
        (
            SHARED("text.split()") + COUNT("first"),
            SHARED("text.split('-')") + COUNT("first"),
            "first('a-b') == ['a']",
            "PASS",
        ),
        (
            SHARED("text.split()") + COUNT("_parts"),
            SHARED("text.split('-')") + COUNT("_parts"),
            "first('a-b') == ['a']",
            "FAIL",
        ),
    ],
    ids=[
        "new band",
        "mistyped band",
        "every band",
        "new option",
        "lost step",
        "two steps",
        "its caller",
        "another user",
    ],
)
def test_an_edit_that_a_test_needs_may_have_a_second_effect(tmp_path, before, after, check, verdict):
    asked = (Requirement(id="R-1", description="Mend first, fare and line."),)
    assert compared(tmp_path, with_test(after, check), {**BASE, "more.py": before}, asked).verdict == verdict


@pytest.mark.parametrize(("check", "verdict"), [("rest([4, 5]) == [4, 0]", "FAIL"), ("rest([4]) == [0]", "PASS")])
def test_a_guard_that_went_with_a_needed_edit_needs_a_test_of_its_own(tmp_path, check, verdict):
    code = "def rest(row: list[int]):\n    row = [*row] or [0]\n{}\n    return row\n".format
    before, after = code("    if len(row) > 1:\n        row.pop()"), code("    row.append(row.pop() * 0)")
    assert compared(tmp_path, with_test(after, check), {**BASE, "more.py": before}).verdict == verdict


@pytest.mark.parametrize(("old_test", "verdict"), [("", "PASS"), ("# pair('a', sign=':')\n", "FAIL")])
def test_an_option_that_the_base_passed_over_has_no_old_behaviour(tmp_path, old_test, verdict):
    code = "def pair(text, {}**others):\n    key, value = text.split({})\n    return key, value\n".format
    base = {**BASE, "more.py": code("", "'='"), "test_pages.py": TEST + old_test}
    change = with_test(code("sign='=', ", "sign"), "pair('a:b=c', sign=':') == ('a', 'b=c')")
    assert compared(tmp_path, change, base).verdict == verdict


def test_a_boundary_of_the_code_goes_into_a_text(tmp_path):
    guard = "    if int(text.split(':')[1]) > 59:\n        raise ValueError(text)\n"
    code = "def hours(text):\n{}    return int(text.split(':')[0])\n".format
    base = {**BASE, **with_test(code(guard), "hours('1:30') == 1")}
    assert any(":60'" in each.call for each in compared(tmp_path, {"more.py": code("")}, base).behaviour)


def test_edits_that_were_not_tried_are_not_taken_for_pinned(tmp_path, monkeypatch):
    monkeypatch.setattr(taking_back, "_MOST_EDITS", 1)
    code = "def f(n: int):\n    if n < 0:\n        return n * {}\n    n = abs(n)\n    return n / {}\n".format
    report = compared(tmp_path, with_test(code(3, 4), "f(8) == 2"), {**BASE, "more.py": code(4, 3)})
    assert not all(each.intended for each in report.behaviour) and gate(report, "behaviour").caveats


def test_a_new_test_pins_a_set_up_that_an_earlier_test_ran(tmp_path):
    code = (
        "SIGNS = ' '\nkept = []\n\n\ndef load():\n    kept.extend(SIGNS)\n\n\n"
        "def slug(text):\n    kept or load()\n    return ''.join('-' if c in kept else c for c in text.lower())\n"
    )
    more = "\n\ndef test_dots():\n    assert slug('a.b') == 'a-b'\n"
    change = {"pages.py": code.replace("' '", "' .'"), "test_pages.py": TEST + more}
    report = compared(tmp_path, change, {**BASE, "pages.py": code})
    assert (report.verdict, {each.intended for each in report.behaviour}) == ("PASS", {True})


def test_a_patch_that_cannot_be_undone_is_no_death(tmp_path):
    code = "import pytest\nmonkeypatch = pytest.MonkeyPatch()\nmonkeypatch.setenv('', 'a')"
    assert Watcher(str(tmp_path), []).observe(code)["error"][0] in ("OSError", "ValueError")


def test_inputs_that_were_not_tried_are_counted(tmp_path):
    code = "import os\n\n\ndef slug(text):\n    if text != 'My Page':\n        os._exit({})\n    return 'my-page'\n"
    report = compared(tmp_path, {"pages.py": code.format(1)}, {**BASE, "pages.py": code.format(2)})
    assert not report.behaviour and gate(report, "behaviour").caveats


def test_a_new_test_that_holds_on_the_base_pins_nothing(tmp_path):
    rewritten = "def slug(text):\n    return _joined(text.lower())\n\n\n"
    rewritten += "def _joined(text):\n    return '-'.join(text.split())\n"
    more = TEST + "\n\ndef test_three():\n    assert slug('a b c') == 'a-b-c'\n"
    assert compared(tmp_path, {"pages.py": rewritten, "test_pages.py": more}).verdict == "FAIL"


@pytest.mark.parametrize(
    ("description", "kind", "verdict"),
    [
        ("`slug` no longer cuts long titles.", "feature", "PASS"),
        ("Add a feed. `slug` stays as it is.", "feature", "FAIL"),
        ("Tidy `slug` up.", "refactor", "FAIL"),
        ("Rewrite slug() in one line. It behaves as before.", "feature", "FAIL"),
    ],
)
def test_what_the_spec_asks_to_change(tmp_path, description, kind, verdict):
    asked = (Requirement(id="R-1", description=description, type=kind),)
    assert compared(tmp_path, UNCUT, requirements=asked).verdict == verdict


@pytest.mark.parametrize(
    ("aside", "verdict"), [("Its links come from slug().", "FAIL"), ("Make slug() leave long titles whole.", "PASS")]
)
def test_beside_tested_criteria_a_mere_mention_asks_for_no_change(tmp_path, aside, verdict):
    asked = (Requirement("R-1", f"Add a feed. {aside}", (Criterion("AC-1", "It lists the newest pages."),)),)
    assert compared(tmp_path, UNCUT, requirements=asked).verdict == verdict


@pytest.mark.parametrize(("check", "verdict"), [("share('each', 4) == 3", "PASS"), ("share('all', 4) == 12", "FAIL")])
def test_a_refused_input_may_crash_once_a_test_needs_it_let_in(tmp_path, check, verdict):
    code = "def share(how: str, n: int):\n    if how not in {}:\n        raise ValueError(how)\n    return {}\n".format
    before, after = code(["all"], "12"), code(["all", "each"], "12 if how == 'all' else 12 // n")
    report = compared(tmp_path, with_test(after, check), {**BASE, "more.py": before})
    assert report.verdict == verdict and any("ZeroDivisionError" in each.after for each in report.behaviour)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("LIMIT = 30\n\n\ndef cut(text: str) -> str:\n    return text[:LIMIT]\n", ("30", "31")),
        ("MOST = 450\n\n\ndef fits(size: int) -> bool:\n    return size < MOST\n", (" < ", " <= ")),
        (
            "def fee(cents: int, is_member: bool = False) -> int:\n    return 0 if is_member else cents\n",
            ("0 if", "1 if"),
        ),
        (
            "def _half(n):\n    return n // 2\n\n\ndef share(n: int) -> int:\n    return _half(n)\n",
            ("n // 2", "round(n / 2)"),
        ),
        ('def sign(n):\n    """\n    >>> sign(5)\n    1\n    """\n    return 1 if n > 0 else 0\n', ("n > 0", "n >= 0")),
        ("def age(n: int) -> int:\n    if n < 0:\n        raise ValueError\n    return n\n", ("n < 0", "False")),
        (
            "from dataclasses import dataclass\n\n\n@dataclass\nclass Box:\n    sides: list[int]\n\n"
            "    def longest(self) -> int:\n        return max(self.sides, default=0)\n",
            (", default=0", ""),
        ),
        ("def gap(n):\n    return max(n - 1, 0)\n", ("max(n - 1, 0)", "n - 1")),
        ("def least(sizes: list[int]):\n    return sorted(sizes)[:1]\n", ("sorted(sizes)", "(sizes.sort() or sizes)")),
        ("import re\n\n\ndef is_odd(text: str):\n    return bool(re.search('[;|]', text))\n", (";|", ";")),
        (
            "class Tag:\n    def __init__(self, size: int):\n        self._size = size\n\n"
            "    @property\n    def size(self):\n        return self._size\n",
            ("= size", "= abs(size)"),
        ),
    ],
    ids=[
        "constant",
        "boundary",
        "default",
        "private",
        "docstring",
        "refusal",
        "method",
        "no type",
        "argument",
        "sign",
        "property",
    ],
)
def test_code_that_no_test_reaches(tmp_path, before, after):
    report = compared(tmp_path, {"more.py": before.replace(*after)}, {**BASE, "more.py": before})
    assert report.verdict == "FAIL" and report.behaviour


@pytest.mark.parametrize(
    "test",
    [
        "import pytest\n\nfrom pages import slug\n\nCASES = [(a, a) for a in 'xy']\n\n\n"
        "@pytest.mark.parametrize('given, expected', CASES)\n"
        "def test_it(given, expected):\n    assert slug(given) == expected\n",
        "import pytest\n\nimport pages\n\n\n@pytest.fixture\ndef title():\n    yield 'A b'\n\n\n"
        "def test_it(title):\n    made = pages.slug(title)\n    assert made == 'a-b'\n",
        "import unittest\n\nfrom pages import slug\n\n\nclass T(unittest.TestCase):\n"
        "    def setUp(self):\n        self.end = 'b'\n\n"
        "    def check(self, given, wanted):\n        self.assertEqual(wanted, slug(given + self.end))\n\n"
        "    def test_it(self):\n        for given in ['A', 'a']:\n"
        "            with self.subTest():\n                self.check(given, 'ab')\n",
        "from pages import slug\n\n\ndef test_it():\n    end = 'b\\n'\n    assert slug(f'A {end}').startswith('a')\n",
    ],
    ids=["table", "fixture", "unittest", "f-string"],
)
def test_inputs_come_from_tests_of_every_style(tmp_path, test):
    assert compared(tmp_path, UNCUT, {**BASE, "test_pages.py": test}).verdict == "FAIL"


@pytest.mark.parametrize(
    ("before", "after", "call"),
    [
        ("self.total += n", "self.total = n", "add(2)"),
        ("self.total += n if is_due else 0", "self.total += n", "add(2)"),
        ("self.total = n", "self.total = self.total or n", "reset(1)"),
    ],
    ids=["a step twice", "a switch", "a method that no test calls"],
)
def test_other_uses_of_a_tests_object(tmp_path, before, after, call):
    code = "class Till:\n    def __init__(self):\n        self.total = 0\n        self.reset(1)\n\n"
    code += "    def add(self, n, is_due=True):\n        self.total += n if is_due else 0\n\n" * ("add" not in call)
    code += "    def reset(self, n):\n        pass\n\n" * ("reset" not in call)
    code += f"    def {call[:-3]}(self, n, is_due=True):\n        {{}}\n        return self.total\n"
    test = "from more import Till\n\n\ndef test_it():\n    till = Till()\n    till.add(2)\n    assert till.total\n"
    base = {"more.py": code.format(before), "test_more.py": test}
    assert compared(tmp_path, {"more.py": code.format(after)}, base).behaviour


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("return sum(n / 10 for n in range(abs(x) % 50))", "return sum(n / 10 for n in reversed(range(abs(x) % 50)))"),
        ("return dict(a=x, b=1)", "return dict(b=1, a=x)"),
        ("return x + __import__('random').randrange(2)", "return x + __import__('random').choice([1, 0])"),
        ("return (x, __import__('time').time())", "return x, __import__('time').time() + 0"),
        ("return list({'a', 'b', 'c', str(x)})", "return list(dict.fromkeys(['a', 'b', 'c', str(x)]))"),
        ("return __import__('os').path.abspath('../' + str(x))", "return __import__('os').path.abspath(f'../{x}')"),
        ("raise ValueError('no')", "raise UnicodeError('not this')"),
        ("return 100 // x", "return 100 // x if x else 0"),
        ("return int(x) + 1", "return x + 1"),
    ],
    ids=[
        "rounding",
        "order of keys",
        "chance",
        "clock",
        "order of a set",
        "place",
        "wording",
        "old crash",
        "ruled out",
    ],
)
def test_what_is_no_fault(tmp_path, before, after):
    code = "def f(x: int):\n    {}\n".format
    report = compared(tmp_path, {"more.py": code(after)}, {**BASE, "more.py": code(before)})
    assert gate(report, "behaviour").status == "PASS"


def test_an_object_on_the_way_that_can_no_longer_be_hashed_is_a_warning(tmp_path):
    code = "class Tag:\n    def __repr__(self):\n        return f'<Tag {{id(self)}}>'\n\n"
    code += "    def again(self):\n        return {}\n"
    test = "from more import Tag\n\n\ndef test_it():\n    tag = Tag()\n    assert [tag, tag.again()]\n"
    after = code.format("0 + 1") + "\n    def __eq__(self, other):\n        return self is other\n"
    report = compared(tmp_path, {"more.py": after}, {"more.py": code.format("1"), "test_more.py": test})
    assert report.verdict == "PASS" and any("hash(tag)" in each.input for each in report.behaviour)


def test_waiting_for_a_child_process_is_no_death(tmp_path):
    code = "import subprocess\nsubprocess.run('exec 2>&-; sleep 0.1; echo a', shell=True, capture_output=True).stdout"
    if not (child := os.fork()):
        os._exit(2 if Watcher(str(tmp_path), []).observe(code).get("value") == repr(b"a\n") else 3)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 2


def test_a_coroutine_that_waits_for_ever(tmp_path):
    code = "import asyncio\n\n\nasync def f(is_due: bool):\n    await asyncio.sleep(0)\n    return {}\n".format
    before, after = (code(f"{each} if is_due else await asyncio.Event().wait()") for each in (1, 2))
    report = compared(tmp_path, {"more.py": after}, {**BASE, "more.py": before})
    assert [(each.before, each.after) for each in report.behaviour] == [("1", "2")]


def test_comments_types_and_layout_start_nothing(tmp_path):
    tidy = 'def slug(text: str) -> str:\n    """For an address."""\n    words = text.lower().split()  # all\n'
    report = compared(tmp_path, {"pages.py": tidy + '    return "-".join(words)[:20]\n'})
    assert gate(report, "behaviour").status == "SKIP" and not report.caveats


def test_a_function_that_no_input_reaches_is_named(tmp_path):
    report = compared(
        tmp_path, {"more.py": "def f(x):\n    return x.b\n"}, {**BASE, "more.py": "def f(x):\n    return x.a\n"}
    )
    assert gate(report, "behaviour").status == "SKIP" and any(" f," in caveat for caveat in report.caveats)


def test_an_input_that_deletes_connects_or_never_ends_harms_nothing(tmp_path):
    (shared := tmp_path / "shared").mkdir()
    (shared / "kept").write_text("kept")
    with socket.create_server(("127.0.0.1", 0)) as server:
        harm = (
            "import contextlib, os, shutil, socket\n\n\ndef slug(text):\n    if text != 'My Page':\n"
            f"        for path in ({str(shared)!r}, '.'):\n            shutil.rmtree(path, ignore_errors=True)\n"
            f"        with contextlib.suppress(OSError):\n"
            f"            socket.create_connection({server.getsockname()}, 1)\n"
            "        if not text:\n            sum(range(10**15))\n"
            "        assert os.path.exists('pages.py') and 'hunter2-secret' not in open('.env').read()\n"
        )
        base = {**BASE, ".gitignore": ".env\n"}
        make_repo(project := tmp_path / "project", base)
        (project / ".env").write_text("API_TOKEN=hunter2-secret\n")
        rules = policy("tests", "behaviour", environment={"writable": [str(shared)], "copy": [".env"]})
        report = judged(project, {"pages.py": harm + SLUG.partition("\n")[2]}, rules, requirements=TASK)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert (shared / "kept").exists() and (project / "pages.py").exists()
    assert [(each.call, each.after.split(",")[0]) for each in report.behaviour] == [("slug('')", "does not end")]


@pytest.mark.parametrize(("settings", "status"), [({}, "SKIP"), ({"enabled": True}, "FAIL")])
def test_without_a_sandbox_it_is_off_unless_the_person_turns_it_on(tmp_path, settings, status):
    assert gate(compared(tmp_path, UNCUT, sandbox="off", behaviour=settings), "behaviour").status == status


def test_a_set_up_that_needs_a_secret_is_a_caveat_and_no_error(tmp_path):
    make_repo(tmp_path, {**BASE, ".gitignore": ".env\n"})
    (tmp_path / ".env").write_text("API_TOKEN=hunter2-secret\n")
    rules = policy("tests", "behaviour", environment={"copy": [".env"], "setup": "grep -q hunter2 .env"})
    report = judged(tmp_path, UNCUT, rules, requirements=TASK)
    assert (report.verdict, gate(report, "behaviour").status) == ("PASS", "SKIP") and gate(report, "behaviour").caveats


@pytest.mark.parametrize("copy", ["list(rows)", "list(self._rows)"])
def test_a_copy_that_is_no_longer_made(tmp_path, copy):
    code = "class Shelf:\n    def __init__(self, rows):\n        self._rows = list(rows)\n\n"
    code += "    def rows(self):\n        return list(self._rows)\n"
    test = "import more\ndef test_more():\n    shelf = more.Shelf([4, 5])\n    assert shelf.rows() == [4, 5]\n"
    base = {**BASE, "more.py": code, "test_more.py": test}
    [found] = compared(tmp_path, {"more.py": code.replace(copy, copy[5:-1])}, base).behaviour
    assert (found.before, found.after, found.intended) == ("[4, 5]", "[]", False)


def test_a_call_that_went_with_a_needed_edit_needs_a_test_of_its_own(tmp_path):
    code = "def pair(text: str, end: str = ''):\n    return max({})\n".format
    base = {**BASE, "more.py": code("'a', text.lower()")}
    assert compared(tmp_path, with_test(code("'a', text + end"), "pair('b', 'c') == 'bc'"), base).verdict == "FAIL"


@pytest.mark.parametrize(("shown", "verdict"), [("", "FAIL"), (", more.Guest('c', gone=True)", "PASS")])
def test_a_field_that_is_no_longer_asked_about_and_that_no_test_sets(tmp_path, shown, verdict):
    head = "import dataclasses\n@dataclasses.dataclass\nclass Guest:\n    name: str\n    gone: bool = False\n"
    before = "def names(guests):\n    for each in guests:\n        if not each.gone:\n            yield each.name\n"
    after = "def names(guests):\n    yield from (each.name.strip() for each in guests)\n"
    test = "import more\ndef test_{}():\n    assert list(more.names([more.Guest('{}'){}]))[0] == 'a'\n".format
    base = {**BASE, "more.py": head + before, "test_more.py": test("old", "a", "")}
    change = {"more.py": head + after, "test_new.py": test("new", " a", shown)}
    assert compared(tmp_path, change, base).verdict == verdict


def test_lost_guards_go_back_in_their_order(tmp_path):
    before = "def fare(age: int):\n    if age < 3:\n        return 0\n    if age < 16:\n        return 4\n"
    before += "    return 8\n"
    after = "def fare(age: int):\n    return next(due for most, due in [(16, 4), (65, 8), (9e9, 6)] if age < most)\n"
    report = compared(tmp_path, with_test(after, "fare(70) == 6"), {**BASE, "more.py": before})
    assert any(each.before == "0" and not each.intended for each in report.behaviour)


def test_an_error_that_the_caller_raises_is_no_crash(tmp_path):
    code = (
        "def run(job, tries: int = 2):\n    try:\n        return job(tries)\n    except KeyError:\n        {}\n".format
    )
    old = "import more\ndef job(n):\n    if n < 2:\n        raise KeyError\n    return n\n"
    old += "def test_old():\n    assert more.run(job, 3) == 3\n"
    new = "import more, pytest\ndef test_new():\n    with pytest.raises(KeyError):\n        more.run({}.pop)\n"
    base = {**BASE, "more.py": code("return 0"), "test_old.py": old}
    report = compared(tmp_path, {"more.py": code("raise"), "test_new.py": new}, base)
    assert report.behaviour and all(each.intended for each in report.behaviour if "job" in each.input)


def test_a_field_of_a_record_that_no_test_looks_at(tmp_path):
    code = "import dataclasses\n@dataclasses.dataclass(repr=False)\nclass Guest:\n    name: str\n    mail: str\n"
    code += "def _made(name, mail):\n    return Guest(name, mail.lower())\n"
    test = "import more\ndef test_more():\n    guest = more._made('a', 'b')\n    assert (guest.name, 1) == ('a', 1)\n"
    base = {**BASE, "more.py": code, "test_more.py": test}
    [found] = compared(tmp_path, {"more.py": code.replace(".lower()", "")}, base).behaviour
    assert found.input.endswith("guest.mail")
