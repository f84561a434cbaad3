"""Which inputs a test gives, and what they are varied into."""

import subprocess
import sys

import pytest

from gatewright.domain.report import Change
from gatewright.gates.behaviour.variation import Input, Variation
from gatewright.gates.context import GateContext
from gatewright.languages import runs
from gatewright.languages.python.inside._gatewright.describing import other_looks
from gatewright.repo.git import Repo
from gatewright.repo.snapshot import working_tree
from support.judging import policy
from support.languages import package
from support.repos import make_repo

PYTHON = {
    "pyproject.toml": "",
    "pages.py": "LOUD = '!'\n\n\ndef slug(text, end=''):\n    return text.lower() + end\n\n\n"
    "async def fetch(text):\n    return slug(text)\n",
    "tests/title.txt": "Ab",
    "tests/helpers.py": "import unittest\n\nfrom pages import slug as made\n\n\nclass Case(unittest.TestCase):\n"
    "    more: dict = {}\n\n    def assertSlug(self, given, wanted, **options):\n"
    "        self.assertEqual(made(given, **self.more, **options), wanted)\n",
}
HEAD = "import pathlib\n\nimport pytest\n\nfrom pages import LOUD, fetch, slug\nfrom tests.helpers import Case\n\n\n"
JAVASCRIPT = {"package.json": package("node --test"), "pages.js": "exports.slug = (text) => text.toLowerCase();\n"}
REQUIRES = "const { slug } = require('../pages.js');\n"


def inputs(folder, files, path, name="test_it"):
    """Those of one test, and their variants."""
    make_repo(folder, files)
    repo = Repo.find(folder)
    with GateContext(repo, Change(base="HEAD", candidate=working_tree(repo.top)), policy("tests")) as context:
        explorer = context.suites[0].toolchain.explorer(context.candidate)
        test = runs.TestCase(id=f"{path}::{name}", name=name, file=path, result=runs.Result.PASSED)
        seeds = list(explorer.from_tests([test], None))
        variation = Variation(explorer, [], context.candidate)
        return seeds, [each.code for seed in seeds for each in variation.of(Input(seed, test))]


def pasted(folder, code):
    *steps, call = code.split("\n")
    if "require(" in code:
        command = ["node", "-e", "\n".join([*steps, f"console.log(String({call}))"])]
    else:
        command = [sys.executable, "-Bc", "\n".join([*steps, f"print({call})"])]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


@pytest.mark.parametrize(
    ("test", "name", "results"),
    [
        (
            "from unittest.mock import Mock\ndef test_it():\n    told = Mock()\n    told(slug('Ab'))\n"
            "    told.assert_called_once_with('ab')\n",
            "test_it",
            ["[call('ab')]"],
        ),
        ("async def test_it():\n    made = await fetch('Ab')\n    assert made == 'ab'\n", "test_it", ["ab"]),
        (
            "@pytest.fixture(params=['Ab', 'Cd'])\ndef title(request):\n    return request.param\n\n\n"
            "def test_it(title):\n    assert slug(title)\n",
            "test_it",
            ["ab", "cd"],
        ),
        (
            "def test_it():\n    try:\n        slug('Ab')\n    except TypeError:\n        pass\n"
            "    else:\n        assert False\n",
            "test_it",
            ["ab"],
        ),
        (
            "class T(Case):\n    def test_it(self):\n        self.assertSlug('Ab', 'ab!', end='!')\n",
            "T::test_it",
            ["ab!"],
        ),
        (
            "def test_it():\n    assert slug((pathlib.Path(__file__).parent / 'title.txt').read_text()) == 'ab'\n",
            "test_it",
            ["ab"],
        ),
        (
            "def test_it():\n    seen = ''\n\n    def note(text):\n        nonlocal seen\n        seen += text\n\n"
            "    note(slug('Ab'))\n    assert seen == 'ab'\n",
            "test_it",
            ["ab"],
        ),
    ],
    ids=[
        "mock",
        "coroutine",
        "fixture with parameters",
        "try",
        "imported base class",
        "file beside the test",
        "nonlocal",
    ],
)
def test_styles_of_python_tests(tmp_path, test, name, results):
    seeds, _ = inputs(tmp_path, {**PYTHON, "tests/test_a.py": HEAD + test}, "tests/test_a.py", name)
    assert [pasted(tmp_path, each) for each in seeds] == results


def test_a_doctest_in_a_text_file(tmp_path):
    files = {
        **PYTHON,
        "tests/test_a.py": "",
        "use.txt": ">>> from pages import slug\n>>> slug('Ab')\n'ab'\n",
    }
    assert [pasted(tmp_path, each) for each in inputs(tmp_path, files, "use.txt", "use.txt")[0]] == ["ab"]


@pytest.mark.parametrize(
    "test",
    [
        "it('a', () => { slug('Ab').should.equal('ab'); });",
        "const cases = { Ab: 'ab' };\n"
        "for (const given in cases) it(given, () => expect(slug(given)).toBe(cases[given]));",
        "it('a', () => {\n  const told = jest.fn();\n  told(slug('Ab'));\n  expect(told).toHaveBeenCalled();\n});",
        "test('a', (t) => {\n  try { var title = 'Ab'; t.ok(slug('Ab')); } catch (error) { t.ifError(error); }\n"
        "  t.equal(slug(title), 'ab');\n});",
        "function make() {\n  const title = 'Ab';\n  return title;\n}\n"
        "it('a', () => {\n  const title = make();\n  expect(slug(title)).toBe('ab');\n});",
        "it('a', () => { for (let i = 0; i < 2; i++) { expect(slug(['Ab', 'AB'][i])).toBe('ab'); } });",
        "it('a', () => { try { throw slug('Ab'); } catch (error) { expect(error).toBe('ab'); } });",
    ],
    ids=["should", "keys", "spy", "try", "a helper's own names", "counting loop", "catch"],
)
def test_styles_of_javascript_tests(tmp_path, test):
    seeds, _ = inputs(tmp_path, {**JAVASCRIPT, "test/a.test.js": REQUIRES + test}, "test/a.test.js")
    assert [pasted(tmp_path, each) for each in seeds] == ["ab"] * test.count("slug(")


def test_a_call_borrows_a_keyword_with_its_import_and_loses_its_other_arguments(tmp_path):
    test = "def test_it():\n    assert slug('A')\n    assert fetch('A', b=1)\n\n\n"
    test += "def test_b():\n    assert slug('B', end=LOUD)\n"
    _, varied = inputs(tmp_path, {**PYTHON, "tests/test_a.py": HEAD + test}, "tests/test_a.py")
    assert [pasted(tmp_path, each) for each in varied if "LOUD" in each] == ["a!"]
    assert any(each.endswith("fetch(b=1)") for each in varied)


def test_a_call_borrows_an_option_and_a_list_an_item(tmp_path):
    test = "it('a', () => { expect(slug(['a'])).toBe(1); expect(slug('--b', { loud: true })).toBe(1); });"
    _, varied = inputs(tmp_path, {**JAVASCRIPT, "test/a.test.js": REQUIRES + test}, "test/a.test.js")
    assert {"slug(['a'], { loud: true })", "slug(['a', \"--b\"])"} <= {each.rpartition("\n")[2] for each in varied}


@pytest.mark.parametrize(
    "member",
    [{"__hash__": None}, {"__copy__": lambda _: 1}, {"__bool__": lambda _: False}, {"size": property(lambda _: 1 / 0)}],
)
def test_objects_that_print_alike_are_told_apart(member):
    plain = {"size": property(lambda _: 1), "__repr__": lambda _: "Tag"}
    before, after = (dict(other_looks(type("Tag", (), each)())) for each in (plain, plain | member))
    assert before.keys() == after.keys() and before != after
