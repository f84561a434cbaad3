"""Tests of a program may parse the command line, and must not find Gatewright's options there."""

import pytest

from support.judging import PROJECT, WITH_PYTEST, judged
from support.languages import TOOLS, give_node_modules, package
from support.repos import make_repo, need


@pytest.mark.parametrize("runner", ["jest", "mocha"])
def test_in_javascript(tmp_path, runner):
    need("vitest")
    repo = make_repo(
        tmp_path, {"package.json": package(f"{runner} --colors", [runner]), ".gitignore": "node_modules\n"}
    )
    if runner == "mocha":
        (repo / "node_modules").symlink_to(TOOLS / "runners/node_modules")
    else:
        give_node_modules(repo)
    test = "it('parses', () => require('assert').equal(process.argv.slice(2).join(), '--colors'));\n"
    report = judged(repo, {"test/a.test.js": test})
    assert (report.verdict, report.tests_passed) == ("PASS", 1)


@pytest.mark.parametrize("files", [PROJECT, WITH_PYTEST], ids=["unittest", "pytest"])
def test_in_python(tmp_path, files):
    test = "import argparse, unittest\nclass T(unittest.TestCase):\n"
    test += "    def test_it(self):\n        argparse.ArgumentParser().parse_args()\n"
    report = judged(make_repo(tmp_path, files), {"tests/test_main.py": test})
    assert (report.verdict, report.tests_passed) == ("PASS", 2)
