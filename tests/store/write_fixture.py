"""Writes the log fixture of the code as it stands: `PYTHONPATH=tests python tests/store/write_fixture.py`.

It runs real sprints that between them record every kind of event. At a release, run it and rename
`unreleased.tar.xz` for the version.
"""

import hashlib
import io
import json
import os
import sqlite3
import sys
import tarfile
import tempfile
import zlib
from contextlib import closing
from pathlib import Path

from support import scripted_agent
from support.model_server import ModelServer
from support.repos import commit, write
from support.sprints import BROKEN, CHANGE_DUE, SHOP, WITH_CRITERION, Project, plan, req, spec_text, unit_test

FIXTURES, UNRELEASED = Path(__file__).with_name("fixtures"), "unreleased.tar.xz"
SPEC = ("--spec", "specification.yaml")


def from_a_sentence(project):
    """Questions, a failed gate, a rejection, a base that moves twice, a merge and a deploy."""
    wrong = {**CHANGE_DUE, "change.py": "def change(paid, due):\n    return due - paid\n"}
    learned = "## Learnings\n- [convention] Money is in cents.\n## Concerns\n- Too little may be paid."
    script = {
        "brainstormer": [{"verdict": "QUESTIONS", "says": "In which currency?"}, {}],
        "planner": [plan(req(1, **WITH_CRITERION))],
        "coder:REQ-1": [{"files": wrong}, {"files": {**CHANGE_DUE, "tea.txt": "green\n"}, "more": learned}],
        "coder:FIX-1": [{"files": {"tea.txt": "green and black\n"}}],
    }
    project.play(script)
    answer = "## Answers\n- C1: FINE. The till asks for more."
    with ModelServer(lambda _: scripted_agent.reply_of("reviewer") + answer) as server:
        reviewer = f'[agents.api]\nmodel = "m"\nbase_url = "{server.url}"\n[roles.reviewer]\nagent = "api"\n'
        write(project.top, {"gatewright.toml": project.settings(f'{reviewer}[land]\ndeploy = "true"')})
        project("run", "Work out the change — 你好", expect=3)
        project("resume", "--answer", "In euros.", expect=3)
        commit(project.top, {"tea.txt": "black\n"})
        project("accept", expect=1)
        project("reject", "Serve both teas.", expect=3)
        commit(project.top, {"notes.txt": "mine\n"})
        project("accept")


def side_by_side(project):
    """Two tasks that conflict in the merge queue, blind tests that are dropped, and every answer to a stuck task."""

    def once(event, task):
        return f"""until grep -qa '"event":"{event}","task":"{task}"' {log}*; do sleep 0.05; done"""

    def waiting(task):
        return [{"sh": f"touch {project.home}/{task}; {once('Queued', 'REQ-12')}"}]

    log = project.top / ".git/gatewright/log.sqlite"
    is_first_in_line = "grep -qs two shared.txt && test -e REQ-11.txt -a ! -e REQ-14.txt"
    hold = f"if {is_first_in_line}; then {once('HeldBack', 'REQ-13')}; {once('JudgedAhead', 'REQ-14')}; fi"
    settings = '[limits]\ngates = 4\n[roles.coder]\nattempts = 1\n[gates]\nsandbox = "off"\n'
    settings += f"[gates.custom.hold]\ncommand = {json.dumps(hold)}"
    spec = spec_text(*map(req, (11, 12, 13, 14)), req(15, type="docs"))
    commit(project.top, {"gatewright.toml": project.settings(settings), "specification.yaml": spec})
    blind = unit_test("till", "total", "total([1, 1]), 3")
    blind += "\n    def test_one(self):\n        self.assertEqual(total([1]), 1)\n"
    others_wait = f"until test -e {project.home}/13 -a -e {project.home}/14; do sleep 0.05; done"
    script = {
        "coder:REQ-12": [{"files": {"shared.txt": "two\n"}}],
        "coder:REQ-13": [{"files": {"shared.txt": "three\n"}}, {"files": {"shared.txt": "two and three\n"}}],
        "reviewer:REQ-12": [{"sh": f"{once('Landed', 'REQ-11')}; {others_wait}"}],
        "reviewer:REQ-13": waiting(13),
        "reviewer:REQ-14": waiting(14),
        "tester:REQ-11": [{"files": {"tests/test_blind.py": f"# BROKEN\n{blind}"}}],
        "reviewer:REQ-11": [{"more": "## Rulings\n- T1: TEST. One and one are two."}],
        "docmaster": [{"verdict": "REJECTED"}],
    }
    project.play(script)
    project("run", *SPEC, "--jobs", "5", expect=1)
    project("task", "skip", "REQ-15")
    project("task", "rollback", "REQ-13")
    project.play({"coder": [BROKEN]})
    project("resume", expect=1)
    project("task", "retry", "REQ-13", "--note", "Try once more.")
    project("resume", expect=1)
    project("task", "waive", "REQ-13", "--reason", "It is meant to say so.")
    project("resume", expect=3)
    project("abort")


def a_question(project):
    reply = "## Triage\nTIER 3\n## Plan\nIt adds up prices.\n## Route\nNone.\n## Verification Gates\nNone.\n"
    project.play({"planner": [{"reply": reply}]})
    project("run", "What does the till do?", "--tier", "3")


def with_the_host(project):
    """Left under way, so that a later version must also go on with it."""
    commit(
        project.top, {"gatewright.toml": "[agents.default]\nhost = true\n", "specification.yaml": spec_text(req(21))}
    )
    project("run", *SPEC, expect=3)


def without_this_machine(state, home):
    """The log and its texts, by their names in the archive."""
    stand_ins = {sys.executable: "python3", scripted_agent.__file__: "agent.py", str(home): "/home/person"}
    stand_ins |= {sys.prefix: "/usr", sys.base_prefix: "/usr", str(Path(__file__).parents[2]): "/opt/gatewright"}

    def cleaned(text):
        for old, new in stand_ins.items():
            text = text.replace(old, new)
        return text

    files = {}
    for blob in (state / "blobs").iterdir():
        text = cleaned(zlib.decompress(blob.read_bytes()).decode()).encode()
        stand_ins[blob.name] = hashlib.sha256(text).hexdigest()
        files[f"gatewright/blobs/{stand_ins[blob.name]}"] = zlib.compress(text)
    with closing(sqlite3.connect(state / "log.sqlite")) as log:
        log.create_function("cleaned", 1, cleaned)
        log.executescript("UPDATE events SET body = cleaned(body); VACUUM;")
    return {"gatewright/log.sqlite": (state / "log.sqlite").read_bytes(), **files}


def new_project(home):
    write(home, {"gitconfig": "[user]\nname = Test\nemail = test@example.com\n"})
    os.environ.update(GIT_CONFIG_GLOBAL=str(home / "gitconfig"), XDG_CACHE_HOME=str(home / "cache"))
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    # The settings name programs of this machine, so git ignores them.
    return Project(home, files={**SHOP, ".gitignore": "__pycache__/\ngatewright.toml\n"})


def main(home):
    project = new_project(home)
    for sprint in (from_a_sentence, side_by_side, a_question, with_the_host):
        sprint(project)
    save(project, UNRELEASED)


def save(project, name):
    if (file := FIXTURES / name).exists() and file.name != UNRELEASED:
        raise SystemExit(f"{file} is what a release wrote, and is never replaced.")
    home = project.home
    project.git("bundle", "create", "-q", home / "repository.bundle", "--branches", "--glob=refs/gatewright/*")
    files = without_this_machine(project.top / ".git/gatewright", home)
    files["repository.bundle"] = (home / "repository.bundle").read_bytes()
    with tarfile.open(file, "w:xz") as archive:
        for path, content in sorted(files.items()):
            entry = tarfile.TarInfo(path)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch).resolve())
