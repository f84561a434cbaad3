"""Work that starts before its stage says nothing that it would not have said in its turn."""

import os
import socket

import pytest

from gatewright.domain.report import Change
from gatewright.gates.context import GateContext
from gatewright.gates.integrity.experiments.old_tests import hidden_regressions, run_ahead
from gatewright.gates.shared import test_assets
from gatewright.gates.suites.overlap import may_be_cut_short
from gatewright.gates.suites.suite import Suite
from gatewright.repo.git import Repo
from gatewright.repo.snapshot import working_tree
from gatewright.workspace import isolation
from support.judging import BROKEN_CALC, CALC, PROJECT, gate, judged, policy, unittests
from support.repos import make_repo, write


def context_of(folder, rules):
    return GateContext(Repo.find(folder), Change(base="HEAD", candidate=working_tree(folder)), rules)


def test_a_failed_cheap_gate_does_not_wait_for_the_tests(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    folder = make_repo(tmp_path, {**PROJECT, "ruff.toml": ""})
    endless = {"calc.py": f"import os\n{CALC}", "tests/test_wait.py": unittests("import time", it="time.sleep(9999)")}
    report = judged(folder, endless, policy("lint", "tests"))
    assert (gate(report, "lint").status, gate(report).status) == ("FAIL", "SKIP")


@pytest.mark.parametrize(
    ("code", "environment", "expected"),
    [
        ("HOST = 'localhost'", {}, True),
        ("# Redistributions must keep this.", {}, True),
        ("import psycopg", {}, False),
        ("", {"up": "true"}, False),
    ],
)
def test_a_run_that_may_leave_data_behind_is_not_cut_short(tmp_path, code, environment, expected):
    folder = make_repo(tmp_path, {**PROJECT, "store.py": code})
    with context_of(folder, policy(environment=environment)) as context:
        assert may_be_cut_short(context.project, context.suites[0].toolchain) is expected


def test_the_old_tests_run_ahead_of_the_changes_own_and_not_again(tmp_path, monkeypatch):
    other = {
        "other.py": "def one():\n    return 1\n",
        "tests/test_other.py": unittests("import other", it="other.one()"),
    }
    folder = make_repo(tmp_path, PROJECT | other)
    bent = unittests(add="assert calc.add(2, 3) == -1")
    write(folder, {"calc.py": BROKEN_CALC, "tests/test_calc.py": bent, "CHANGES.md": "Faster.\n"})
    with context_of(folder, policy()) as context:
        (suite,), runs, fresh = context.suites, [], Suite.fresh
        suite.base_run()
        monkeypatch.setattr(Suite, "fresh", lambda *given: runs.append(given[2]) or fresh(*given))
        run_ahead(context)
        assert not suite.known(context.candidate)
        assert runs[0].files == ("tests/test_calc.py",)
        findings = list(hidden_regressions(test_assets.TestAssets(context, suite)))
    assert [each.rule for each in findings] == ["hidden-regression"]
    assert [each for each in runs if each.files] == runs[:1]


def old_tests_of_a_client(folder, monkeypatch, check, change):
    """The rules that the old tests break, and the runs that it took. One test needs a server outside the sandbox."""
    if not isolation.can_seal(policy()):
        pytest.skip("needs the sandbox")
    with socket.create_server(("127.0.0.1", 0)) as server:
        reach = f"socket.create_connection({server.getsockname()}).close()"
        client = unittests("import calc, socket, unittest", it=check.replace("REACH", reach))
        make_repo(folder, PROJECT | {"tests/test_client.py": client})
        write(folder, {"calc.py": change, "tests/test_client.py": unittests("import socket", it="pass")})
        with context_of(folder, policy()) as context:
            (suite,), runs, fresh = context.suites, [], Suite.fresh
            suite.base_run()
            monkeypatch.setattr(Suite, "fresh", lambda *given: runs.append(given[2]) or fresh(*given))
            run_ahead(context)
            assert [each.is_cut_off for each in runs] == [True]
            suite.candidate_run()
            del runs[:]
            return [each.rule for each in hidden_regressions(test_assets.TestAssets(context, suite))], runs


SWAPPED, OFF_AT_ZERO = CALC.replace("a + b", "b + a"), CALC.replace("a + b", "a + b or 1")


def test_old_tests_that_may_use_a_port_run_ahead_with_no_network(tmp_path, monkeypatch):
    assert old_tests_of_a_client(tmp_path, monkeypatch, "assert socket and calc.add(0, 0) == 0", SWAPPED) == ([], [])


def test_an_old_test_that_needs_the_network_gets_it(tmp_path, monkeypatch):
    rules, runs = old_tests_of_a_client(tmp_path, monkeypatch, "REACH; assert calc.add(0, 0) == 0", SWAPPED)
    assert (rules, [(each.files, each.is_cut_off) for each in runs]) == ([], [(("tests/test_client.py",), False)])


def test_an_old_test_that_skips_itself_with_no_network_hides_nothing(tmp_path, monkeypatch):
    check = "exec('try: ' + \"REACH\" + '\\nexcept OSError: raise unittest.SkipTest'); assert calc.add(0, 0) == 0"
    assert old_tests_of_a_client(tmp_path, monkeypatch, check, OFF_AT_ZERO)[0] == ["hidden-regression"]
