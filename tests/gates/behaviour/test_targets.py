"""Which old function an edited one is compared with, and how an input names it."""

import pytest

from gatewright.domain.report import Change
from gatewright.gates.behaviour.targets import targets_of
from gatewright.gates.context import GateContext
from gatewright.gates.shared.edits import Edits
from gatewright.repo.git import Repo
from gatewright.repo.snapshot import working_tree
from support.judging import policy
from support.repos import make_repo, write

PROPERTY = """class Page:
    @property
    def slug(self):
        return self._text[:20]

    @slug.setter
    def slug(self, value):
        self._text = value[:30]
"""
ACCESSORS = """export class Page {
  get slug() {
    return this.text.slice(0, 20);
  }
  set slug(value) {
    this.text = value.slice(0, 30);
  }
}
"""
OVERLOADS = """@overload
def slug(text: str) -> str: ...
def slug(text):
    return text[:20]
"""


def changing(folder, base, change):
    make_repo(folder, base)
    write(folder, change)
    repo = Repo.find(folder)
    return GateContext(repo, Change(base="HEAD", candidate=working_tree(repo.top)), policy("tests", "behaviour"))


def targets(context):
    return targets_of(Edits(context).written, context.base, context.candidate, context.candidate.paths)


@pytest.mark.parametrize(
    ("path", "code", "edited"),
    [("a.py", PROPERTY, 2), ("a.js", ACCESSORS, 2), ("a.py", OVERLOADS, 1)],
    ids=["property", "accessors", "overloads"],
)
def test_of_several_functions_of_one_name_each_is_held_against_its_own_old_version(tmp_path, path, code, edited):
    with changing(tmp_path, {path: code}, {path: code.replace("20", "21").replace("30", "31")}) as context:
        found = targets(context)
    assert len(found) == edited
    assert all(each.old.lines == each.new.lines and len(each.hunks) == 1 for each in found)


def test_a_module_of_a_project_in_a_subfolder_is_imported_as_its_tests_import_it(tmp_path):
    code = "def half(number: int):\n    return number // 2\n"
    base = {"backend/sums.py": code, "backend/tests/test_sums.py": "import sums\n"}
    with changing(tmp_path, base, {"backend/sums.py": code.replace("//", "/")}) as context:
        [target], [suite] = targets(context), context.suites
        inputs = suite.toolchain.explorer(context.candidate).from_signature(target.new)
    assert {each.partition("\n")[0] for each in inputs} == {"from sums import half"}
