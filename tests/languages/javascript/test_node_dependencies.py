"""Each tree gets the Node.js packages that it declares, and nothing is installed for an installation that fits."""

import json
import os
import subprocess

import pytest

from gatewright.domain.settings.policy import Policy
from gatewright.languages.javascript.fit import Fit
from gatewright.languages.javascript.ranges import allows
from gatewright.languages.projects.equipping import equip
from gatewright.languages.projects.listing import Projects
from gatewright.repo.git import Repo
from gatewright.repo.sandbox import bubblewrap, walls
from support.judging import gate, judged, rules_of
from support.languages import case_in, package, results, suite_of
from support.node_packages import expecting, offline, tarball
from support.repos import commit, git, make_repo, need, write

__all__ = ["offline"]
IGNORED = {".gitignore": "node_modules\n"}
INSTALLED = {
    "node_modules/a/package.json": json.dumps({"name": "a", "version": "1.2.0", "dependencies": {"@s/b": "^1"}}),
    "node_modules/a/index.js": "first\nsecond\n",
    "node_modules/@s/b/package.json": json.dumps({"name": "@s/b", "version": "1.0.0"}),
}
LOCKS = {
    "package-lock.json": lambda pins: json.dumps(
        {"packages": {f"node_modules/{name}": {"version": pin} for name, pin in pins.items()}}
    ),
    "pnpm-lock.yaml": lambda pins: "".join(f"  '{name}@{pin}':\n" for name, pin in pins.items()),
    "yarn.lock": lambda pins: "".join(f'"{name}@^1":\n  version "{pin}"\n' for name, pin in pins.items()),
    "bun.lock": lambda pins: "".join(f'    "{name}": ["{name}@{pin}", ""],\n' for name, pin in pins.items()),
}
PATCH = "--- a/node_modules/a/index.js\n+++ b/node_modules/a/index.js\n@@ -1,2 +1,2 @@\n first\n-old\n+{}\n"


def wanting(dependencies=None, **fields):
    return {"package.json": package("node --test", dependencies=dependencies or {"a": "^1.1"}, **fields)}


def misfits(folder, files, change=None):
    write(make_repo(folder, {**IGNORED, **wanting(), **files}), {**INSTALLED, **(change or {})})
    with case_in(folder) as context:
        return sorted({each.name for each in Fit(context.candidate, context.base, [context.base], "", [""]).misfits()})


@pytest.mark.parametrize(
    ("wanted", "inside", "outside"),
    [
        ("^0.2.1", "0.2.9", "0.3.0"),
        ("^1.2", "1.9.0", "1.1.9"),
        ("~1.2.3", "1.2.4", "1.3.0"),
        ("1.x || >= 3", "3.0.0-rc.1", "2.0.0"),
        ("1.2 - 2", "2.9.0", "3.0.0"),
        (">1.2 <2", "1.3.0", "1.2.9"),
        ("npm:@s/b@1.0.0", "1.0.0", "1.0.1"),
    ],
)
def test_ranges(wanted, inside, outside):
    assert (allows(wanted, inside), allows(wanted, outside), allows("next", inside)) == (True, False, None)


@pytest.mark.parametrize("lock", LOCKS)
def test_a_lock_fits_with_packages_for_other_platforms_and_not_with_a_moved_pin(tmp_path, lock):
    pins = {"a": "1.2.0", "@s/b": "1.0.0", "fsevents": "2.0.0"}
    files = wanting(optionalDependencies={"fsevents": "*"})
    assert misfits(tmp_path / "same", {**files, lock: LOCKS[lock](pins)}) == []
    assert misfits(tmp_path / "moved", {**files, lock: LOCKS[lock](pins | {"@s/b": "1.0.1"})}) == ["@s/b"]


@pytest.mark.parametrize(
    ("files", "change", "wrong"),
    [
        (wanting({"a": "^2"}), {}, ["a"]),
        (wanting({"a": "^1", "c": "*"}), {}, ["c"]),
        ({}, wanting({"@s/b": "*"}), ["a"]),
        (wanting(overrides={"@s/b": "1.0.0"}), {}, []),
        (wanting(overrides={"a": {"@s/b": "2.0.0"}}), {}, ["@s/b"]),
        (wanting(resolutions={"**/@s/b": "2.0.0"}), {}, ["@s/b"]),
        ({"pnpm-workspace.yaml": "overrides:\n  a>@s/b: 2.0.0\n"}, {}, ["@s/b"]),
        (wanting({"a": "catalog:"}) | {"pnpm-workspace.yaml": "catalog:\n  a: ^2\n"}, {}, ["a"]),
        ({"patches/a+1.2.0.patch": PATCH.format("second")}, {}, []),
        ({"patches/a@1.2.0.patch": PATCH.format("third")}, {}, ["a"]),
        ({}, wanting(scripts={"postinstall": "make"}), ["package.json"]),
    ],
)
def test_what_does_not_fit(tmp_path, files, change, wrong):
    assert misfits(tmp_path, files, change) == wrong


def uses_a_tarball(folder, manager):
    files = {**wanting({"dep": "file:dep.tgz"}), "dep.tgz": tarball("dep", "module.exports = 1;")}
    make_repo(folder, {**IGNORED, **files, "a.test.js": expecting("require('dep')", 1)})
    subprocess.run([need(manager), "install"], cwd=folder, check=True, capture_output=True)
    return folder


def test_a_committed_tarball_that_keeps_its_name_and_version_is_installed_aside(tmp_path):
    folder, steps = uses_a_tarball(tmp_path / "app", "npm"), []
    commit(folder, {"package-lock.json": None, "dep.tgz": tarball("dep", "module.exports = 2;")})
    assert rules_of(judged(folder, {}, base="HEAD~", steps=steps)) == ["broken-test"]
    assert sum("installing" in step for step in steps) == 1
    assert (folder / "node_modules/dep/index.js").read_text() == "module.exports = 1;"


def test_source_may_not_start_to_import_a_package_that_only_the_person_has(tmp_path):
    make_repo(tmp_path, {**IGNORED, **wanting(), "a.test.js": expecting("require('./lib.js')", 1)})
    write(tmp_path, {**INSTALLED, "node_modules/c/index.js": "module.exports = 1;"})
    write(tmp_path, {"lib.js": "module.exports = require('c');"})
    with case_in(tmp_path) as context:
        assert results(context.suites[0].candidate_run()) == {"a.test.js::value": "failed"}


def test_the_programs_of_pnpms_packages_start_in_a_checkout(tmp_path):
    tool = tarball("tool", "#!/usr/bin/env node\nconsole.log(7);", bin="index.js")
    make_repo(tmp_path, {**IGNORED, **wanting({"tool": "file:tool.tgz"}), "tool.tgz": tool, "a.test.js": ""})
    subprocess.run([need("pnpm"), "install"], cwd=tmp_path, check=True, capture_output=True)
    with case_in(tmp_path) as context, context.checkout(context.candidate) as checkout:
        assert checkout.run(["tool"], timeout=60).stdout.strip() == "7"


def test_a_bun_workspace_is_installed_by_bun(tmp_path):
    need("bun")
    files = {
        "package.json": package("node --test", packageManager="bun@1.5.0", workspaces=["lib"]),
        "lib/package.json": json.dumps({"name": "lib"}),
        "lib/index.js": "module.exports = 1;",
        "a.test.js": expecting("require('lib')", 1),
    }
    files["package.json"] = json.dumps(json.loads(files["package.json"]) | {"dependencies": {"lib": "workspace:*"}})
    with suite_of(tmp_path / "app", files) as suite:
        assert results(suite.candidate_run()) == {"a.test.js::value": "passed"}


@pytest.mark.parametrize(("manager", "is_sandboxed"), [("npm", 1), ("npm", 0), ("pnpm", 1), ("yarn", 0), ("bun", 1)])
def test_an_agent_adds_a_package_and_leaves_the_persons_alone(tmp_path, manager, is_sandboxed):
    if is_sandboxed and (error := bubblewrap.obstacle()):
        pytest.skip(error.problem)
    folder, worktree = uses_a_tarball(tmp_path / "app", manager), tmp_path / "worktree"
    commit(folder, {"new.tgz": tarball("new", "module.exports = 2;")})
    git(folder, "worktree", "add", "-q", "--detach", str(worktree))
    repo = Repo.find(folder)
    before = {file: file.lstat().st_mtime_ns for file in (folder / "node_modules").rglob("*")}
    env = os.environ | equip(Projects.at(repo, Policy(), "HEAD"), worktree)[0]
    around = walls.Sandbox.around(repo, "agent", tmp_path / "agents-home", tmp_path / "tmp", ())
    sandbox = around.writing([worktree]) if is_sandboxed else None
    command = f"{manager} add file:./new.tgz && echo >> node_modules/dep/package.json"
    outcome = walls.run(sandbox, command, cwd=worktree, env=env, timeout=120)
    assert outcome.ok, outcome.tail()
    equip(Projects.at(repo, Policy(), "HEAD"), worktree)
    assert subprocess.check_output(["node", "-p", "require('dep') + require('new')"], cwd=worktree) == b"3\n"
    assert before == {file: file.lstat().st_mtime_ns for file in (folder / "node_modules").rglob("*")}


def test_a_tool_that_writes_beside_its_code_gets_a_copy_that_the_next_run_does_not_inherit(tmp_path):
    test = "const fs = require('fs'), file = require.resolve('prisma');\nfs.appendFileSync(file, '+');\n" + expecting(
        "file.startsWith(__dirname) && fs.readFileSync(file, 'utf8')", "+"
    )
    make_repo(tmp_path, {**IGNORED, **wanting({"prisma": "*"}), "a.test.js": test})
    write(tmp_path, {"node_modules/prisma/index.js": "", "b.js": ""})
    with case_in(tmp_path) as context:
        runs = context.suites[0].base_run(), context.suites[0].candidate_run()
    assert [results(run) for run in runs] == [{"a.test.js::value": "passed"}] * 2
    assert not (tmp_path / "node_modules/prisma/index.js").read_text()


def test_a_prisma_client_of_another_schema_is_generated_anew(tmp_path):
    client, program = "node_modules/.prisma/client/schema.prisma", "node_modules/.bin/prisma"
    test = expecting(f"require('fs').readFileSync('{client}', 'utf8')", "model A {}")
    make_repo(tmp_path, {**IGNORED, **wanting({"prisma": "*"}), "schema.prisma": "model A {}", "a.test.js": test})
    generate = f"#!/bin/sh\ncp schema.prisma {client}\n"
    write(tmp_path, {"node_modules/prisma/index.js": "", client: "model A {}", program: generate})
    (tmp_path / program).chmod(0o755)
    assert rules_of(judged(tmp_path, {"schema.prisma": "model B {}"})) == ["broken-test"]
    assert (tmp_path / client).read_text() == "model A {}"


def test_a_missing_runner_is_put_down_to_the_install_that_failed(tmp_path):
    manifest = package("mocha", dependencies={"a": "^1", "not-published": "1.0.0"})
    write(make_repo(tmp_path, {**IGNORED, "package.json": manifest, "a.test.js": "it('a', () => {});"}), INSTALLED)
    result = gate(judged(tmp_path, {"a.js": ""}))
    assert (result.status, "not-published" in result.summary) == ("ERROR", True)


def test_an_install_that_fails_is_tried_once_in_a_check(tmp_path):
    files = {**IGNORED, **wanting({"not-published": "1.0.0"}), "a.test.js": expecting("1", 1), "tsconfig.json": "{}"}
    steps = []
    assert judged(make_repo(tmp_path, files), {"a.ts": ""}, Policy(), steps=steps).verdict == "ERROR"
    assert sum("installing" in step for step in steps) == 1
