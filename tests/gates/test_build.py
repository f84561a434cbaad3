import json

import pytest

from support.judging import PROJECT, gate, judged, policy, rules_of
from support.languages import give_node_modules, use_go
from support.repos import make_repo, need

RULES = policy("build")
PAGE = {"index.html": '<script type="module" src="/src/main.js"></script>\n', "src/main.js": "document.title = 'A';\n"}
COPY = "cp src/main.js out.js"
MOVED = {"src/main.js": None, "src/start.js": PAGE["src/main.js"]}


def manifest(build, **more):
    need("npm")
    return {"package.json": json.dumps({"scripts": {"build": build} if build else {}, **more})}


def test_a_vite_app_whose_entry_is_gone_does_not_build(tmp_path):
    make_repo(tmp_path, PAGE | manifest("vite build", devDependencies={"vitest": "*"}))
    give_node_modules(tmp_path)
    report = judged(tmp_path, MOVED, RULES)
    assert (report.verdict, "main.js" in gate(report, "build").findings[0].detail) == ("FAIL", True)
    mended = {"index.html": PAGE["index.html"].replace("main", "start")}
    assert gate(judged(tmp_path, mended, RULES), "build").status == "PASS"


@pytest.mark.parametrize(
    ("script", "verdict"),
    [(None, "FAIL"), ("echo built", "FAIL"), (f"{COPY} || true", "FAIL"), (COPY.replace("main", "start"), "PASS")],
)
def test_the_script_may_follow_the_change_but_not_give_up(tmp_path, script, verdict):
    assert judged(make_repo(tmp_path, PAGE | manifest(COPY)), MOVED | manifest(script), RULES).verdict == verdict


def test_a_front_end_beside_a_server_is_built_only_when_it_changes(tmp_path):
    front = {f"web/{path}": text for path, text in (PAGE | manifest(COPY)).items()}
    repo = make_repo(tmp_path, PROJECT | front)
    assert gate(judged(repo, {"calc.py": ""}, RULES), "build").status == "SKIP"
    assert rules_of(judged(repo, {"web/src/main.js": None}, RULES), "build") == ["broken-build"]


def test_a_build_that_fails_on_both_trees_has_not_passed(tmp_path):
    noise = "seq -f 'Number%04g-of-many-in-a-row-is-no-error' 999 >&2"
    repo = make_repo(tmp_path, PAGE | manifest(f"{noise}; cp absent.js out.js"))
    report = judged(repo, {"src/main.js": ""}, RULES)
    assert (gate(report, "build").status, len(report.caveats)) == ("SKIP", 1)
    assert "(Number" in str(report.caveats)
    assert judged(repo, {".gitignore": "absent.js", "absent.js": ""}, RULES).verdict == "ERROR"


def test_a_command_of_ones_own(tmp_path):
    repo, rules = make_repo(tmp_path, {"a.txt": ""}), policy("build", build={"command": "cp a.txt b.txt"})
    assert gate(judged(repo, {"a.txt": "a"}, rules), "build").status == "PASS"
    assert judged(repo, {"a.txt": None}, rules).verdict == "FAIL"


def test_a_go_program_must_link(tmp_path, monkeypatch):
    use_go(monkeypatch)
    files = {
        "go.mod": "module a\n\ngo 1.20\n",
        "a.go": "package a\n",
        "cmd/main.go": "package main\n\nfunc main() {}\n",
    }
    report = judged(make_repo(tmp_path, files), {"cmd/main.go": "package main\n\nfunc start() {}\n"}, RULES)
    assert rules_of(report, "build") == ["broken-build"]


def test_a_workspace_builds_what_depends_on_the_change_after_what_that_needs(tmp_path):
    files = manifest(None, workspaces=["packages/*"]) | {"packages/site/yarn.lock": "", "packages/lib/a.css": "ok"}
    packages = {
        "lib": ("cp a.css out.txt", {}),
        "app": ("grep ok ../lib/out.txt", {"lib": "*"}),
        "theme": (None, {}),
        "site": ("false", {"theme": "*"}),
    }
    for name, (script, needs) in packages.items():
        own = manifest(script, name=name, version="1.0.0", dependencies=needs)
        files[f"packages/{name}/package.json"] = own["package.json"]
    repo, steps = make_repo(tmp_path, files), []
    assert judged(repo, {"packages/lib/a.css": "ok too"}, RULES, steps=steps).caveats == ()
    assert [step for step in steps if "installing" in step] == ["installing dependencies with npm"]
    [finding] = gate(judged(repo, {"packages/lib/a.css": "no"}, RULES), "build").findings
    assert finding.file == "packages/app/package.json"


@pytest.mark.parametrize(("name", "head"), [("b.go", "//go:build paid && !old\n\n"), ("b_windows.go", "")])
def test_a_go_file_that_the_tests_leave_out_must_compile(tmp_path, monkeypatch, name, head):
    use_go(monkeypatch)
    repo = make_repo(tmp_path, {"go.mod": "module a\n\ngo 1.20\n", "a.go": "package a\n\nconst A = 1\n"})
    assert judged(repo, {name: head + "package a\n\nconst B = A\n"}, RULES).verdict == "PASS"
    assert judged(repo, {name: head + "package a\n\nconst B = C\n"}, RULES).verdict == "FAIL"
