"""Plans and documents that git does not hold, and commits in the project's convention."""

import pytest

from gatewright.domain.errors import UsageError
from gatewright.engine.sprint import given_plan
from gatewright.repo.git import Repo
from gatewright.specs.reader import read_spec
from gatewright.specs.source import Document
from support.repos import commit, make_repo, write
from support.sprints import Project, plan, req

PROSE = {"notes/plan.txt": "Loans\n\nLend for three weeks. See rules.md.\n", "notes/rules.md": "No loans on Sundays.\n"}


def test_a_plan_in_prose_is_the_planners_brief_and_waits_for_the_person(tmp_path):
    project = Project(tmp_path, script={"planner": [plan(req(1), tier=0)]})
    write(project.top, PROSE)
    done = project("run", "--spec", "notes/plan.txt", "--stop-at", "build", expect=3)
    assert project.roles() == ["planner"] and "Do part 1" in done.stdout
    assert all(words in project.calls("planner")[0]["prompt"] for words in ("three weeks", "Sundays"))
    project("resume")
    assert project.states() == {"REQ-1": "completed"}


@pytest.mark.parametrize(("flags", "roles"), [((), ["planner", "coder"]), (("--tier", "0"), ["coder"])])
def test_a_plan_in_prose_that_is_confirmed_beforehand(tmp_path, flags, roles):
    project = Project(tmp_path, script={"planner": [plan(req(1), tier=0)]}, files=PROSE)
    project("run", "--spec", "notes/plan.txt", "--stop-at", "build", "--yes", *flags)
    assert project.roles() == roles and "three weeks" in project.calls(roles[0])[0]["prompt"]


def test_an_ignored_design_reaches_the_coder_without_its_secrets(tmp_path):
    project = Project(tmp_path, files={".gitignore": "plans/\n"})
    key = "k9" * 16
    write(project.top, {"plans/TODO.md": "- [ ] Lend\n", "plans/design.md": f"Use a ledger, with the key {key}.\n"})
    project("run", "--spec", "plans/TODO.md", "--stop-at", "build", env={"LEDGER_API_KEY": key})
    prompt = project.calls("coder")[0]["prompt"]
    stored = b"".join(path.read_bytes() for path in project.top.glob(".git/gatewright/log.sqlite*"))
    assert "Use a ledger" in prompt and key not in prompt
    assert b"Use a ledger" in stored and key.encode() not in stored


def documents_of(top, path):
    repo = Repo.find(top)
    return given_plan.with_documents(repo, repo.tree_of("HEAD"), read_spec(top / path), str)


@pytest.fixture
def top(tmp_path):
    return make_repo(tmp_path / "shop", {"docs/kept.md": "Kept\n", "docs/edited.md": "Old\n"})


def test_only_named_documents_that_no_worktree_holds_are_taken_along(top):
    story = "# Story 1\n## Tasks\n- [ ] Lend\n## Dev Notes\nSee kept.md#a, [b](../edited.md), docs/new.md, "
    story += "../../../private.md and link.md\n"
    commit(top, {"docs/stories/1.md": story})
    write(top, {"docs/edited.md": "New\n", "docs/new.md": "Too\n", "docs/other.md": "No\n", "../private.md": "No\n"})
    (top / "link.md").symlink_to(top.parent / "private.md")
    assert documents_of(top, "docs/stories/1.md").documents == (("docs/edited.md", "New\n"), ("docs/new.md", "Too\n"))


def test_documents_past_the_limit_are_cut_with_a_note(top):
    write(top, {"TODO.md": "- [ ] Lend\n", "design.md": "a" * 2 * given_plan.LIMIT})
    spec = documents_of(top, "TODO.md")
    assert sum(len(text) for _, text in spec.documents) < given_plan.LIMIT + 100 and "design.md" in spec.notes[-1]


@pytest.mark.parametrize("text", [" \n", "a" * (given_plan.LIMIT + 1)], ids=["empty", "long"])
def test_prose_that_is_no_brief_is_refused(top, text):
    write(top, {"plan.md": text})
    with pytest.raises(UsageError):
        given_plan.as_prose(repo := Repo.find(top), repo.tree_of("HEAD"), Document(str(top / "plan.md"), text), str)


def test_every_commit_of_a_sprint_follows_the_convention(tmp_path):
    learns = {"says": "Done.\n## Learnings\n- [convention] Money is in cents."}
    project = Project(tmp_path, script={"coder": [{**learns, "files": {"part.txt": "1\n"}}]})
    for number in range(4):
        commit(project.top, {}, f"fix: mend part {number} [SHOP-{number}]")
    project("run", "--spec", "specification.yaml", "--ticket", "SHOP-77", expect=3)
    moved = commit(project.top, {"other.txt": "1\n"}, "fix: meanwhile [SHOP-9]")
    project("accept", "--ship", "merge")
    subjects = project.git("log", "--format=%s", "--topo-order", f"{moved}..main").splitlines()
    assert [each.partition(": ")[0] for each in subjects] == ["chore", "docs", "feat"]
    assert all(each.endswith(" [SHOP-77]") for each in subjects)
