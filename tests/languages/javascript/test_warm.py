"""A live Vitest or Jest says what a fresh one does."""

from contextlib import contextmanager

import pytest

from gatewright.languages.javascript.warm import LiveRunner
from gatewright.languages.runs import Selection
from gatewright.languages.warm import Limits, Patch, Plan
from support.languages import case_in, give_node_modules, give_vitest_5, package
from support.repos import make_repo

CODE = "export const PER = 50;\nexport function fee(cents) {\n  return cents / PER;\n}\n"
TEST = "import { expect, test } from 'vitest';\nimport { fee } from './fee.js';\ntest('fee', () => { BODY });\n"
CHECKS = "expect(fee(1000)).toBe(20);"
FILES = Selection(files=("fee.test.js",), stop_at_failure=True)
LIMITS = Limits(120, 120, 2**29)


@contextmanager
def live(folder, monkeypatch, runner="vitest", body=CHECKS, files=None):
    code, test = CODE, TEST.replace("BODY", body)
    if runner == "jest":
        code = CODE.replace("export ", "") + "exports.fee = fee;\n"
        test = f"const {{ fee }} = require('./fee.js');\n{test.splitlines()[-1]}\n"
    manifest = package("jest", ["jest"]) if runner == "jest" else package("vitest", ["vitest"], type="module")
    make_repo(folder, {"package.json": manifest, "fee.js": code, "fee.test.js": test, **(files or {})})
    give_vitest_5(folder, monkeypatch) if runner == "vitest 5" else give_node_modules(folder)
    with case_in(folder) as context:
        [suite] = context.suites
        with suite.checkout(context.candidate) as checkout, suite.toolchain.warm(checkout, Plan(FILES)) as worker:

            def outcome(old="", new="", path="fee.js", limits=LIMITS):
                text = context.candidate.text(path)
                run = worker.run([Patch.whole(path, text, text.replace(old, new))] if old else [], FILES, limits)
                if run is None or run.problem:
                    return run and run.problem.kind
                return "unloadable" if any(each.unloadable for each in run.tests) else run.tests[0].result.value

            yield worker and outcome


@pytest.mark.parametrize("runner", ["vitest", "vitest 5", "jest"])
def test_each_run_sees_its_own_patch_and_no_other(tmp_path, monkeypatch, runner):
    with live(tmp_path, monkeypatch, runner) as outcome:
        assert outcome() == "passed"
        assert outcome("/", "*") == "failed"
        assert outcome("50", "51") == "failed"
        assert outcome("cents / PER", "cents / PER + 0") == "passed"
        assert outcome("return", "return return") == "unloadable"
        assert outcome("20", "21", "fee.test.js") == "failed"
        assert outcome("return", "for (;;); return", limits=LIMITS._replace(seconds=2)) == "timeout"
        assert outcome() == "passed"


def test_a_worker_that_dies_is_replaced(tmp_path, monkeypatch):
    with live(tmp_path, monkeypatch) as outcome:
        assert outcome() == "passed"
        assert outcome("return", "process.kill(process.pid, 'SIGKILL'); return") != "passed"
        assert outcome() == "passed"


def test_what_an_earlier_run_left_in_the_globals_kills_nothing(tmp_path, monkeypatch):
    body = f"expect(globalThis.seen).toBe(undefined); globalThis.seen = true; {CHECKS}"
    with live(tmp_path, monkeypatch, body=body) as outcome:
        assert [outcome(), outcome("/ PER", "/ PER + 0"), outcome("/", "*")] == ["passed", "passed", "failed"]


def test_what_an_earlier_run_left_in_the_globals_spares_nothing(tmp_path, monkeypatch):
    with live(
        tmp_path, monkeypatch, body="globalThis.kept ??= fee; expect(globalThis.kept(1000)).toBe(20);"
    ) as outcome:
        assert [outcome(), outcome("/", "*")] == ["passed", "failed"]


def test_a_project_with_a_global_set_up_is_not_kept_alive(tmp_path, monkeypatch):
    settings = {"vitest.config.js": "export default { test: { globalSetup: './serve.js' } };\n"}
    with live(tmp_path, monkeypatch, files=settings) as outcome:
        assert outcome is None


@pytest.mark.parametrize("runner", ["vitest", "vitest 5"])
def test_one_worker_serves_run_after_run(tmp_path, monkeypatch, runner):
    body = "globalThis.runs = (globalThis.runs ?? 0) + 1; expect(globalThis.runs).toBe(1);"
    asked, attempt = [], LiveRunner._attempt
    monkeypatch.setattr(LiveRunner, "_attempt", lambda *given, **how: asked.append(attempt(*given, **how)) or asked[-1])
    with live(tmp_path, monkeypatch, runner, body) as outcome:
        assert [outcome(), outcome()] == ["passed", "passed"]
    assert [(bool(run.failures), was_reused) for run, was_reused in asked] == [
        (False, False),
        (True, True),
        (False, False),
    ]


def test_a_live_jest_stops_at_a_failed_test_and_then_tries_its_file_first(tmp_path):
    test = "const { fee } = require('./fee.js');\ntest('fee', () => { BODY });\n"
    bodies = {"a.test.js": "", "b.test.js": "", "c.test.js": CHECKS, "d.test.js": ""}
    code = CODE.replace("export ", "") + "exports.fee = fee;\n"
    files = {path: test.replace("BODY", body) for path, body in bodies.items()}
    give_node_modules(make_repo(tmp_path, {"package.json": package("jest", ["jest"]), "fee.js": code, **files}))
    every = Selection(files=tuple(files), stop_at_failure=True)
    wrong = Patch.whole("fee.js", code, code.replace("/", "*"))
    with case_in(tmp_path) as context:
        [suite] = context.suites
        with suite.checkout(context.candidate) as checkout, suite.toolchain.warm(checkout, Plan(every)) as worker:
            runs = [worker.run(patches, every, LIMITS) for patches in ([wrong], [], [wrong])]
    assert [[test.file for test in run.failures] for run in runs] == [["c.test.js"], [], ["c.test.js"]]
    assert [len(run.tests) for run in runs] == [3, 4, 1]


def test_a_live_jest_whose_test_exits_leaves_the_answer_to_a_fresh_one(tmp_path, monkeypatch):
    with live(tmp_path, monkeypatch, "jest") as outcome:
        assert [outcome("return", "process.exit(1); return"), outcome()] == [None, "passed"]
