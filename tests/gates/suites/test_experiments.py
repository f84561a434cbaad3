"""Warm runs must say what fresh ones would, whatever the project does while it loads and runs."""

import socket
import textwrap

import pytest

from gatewright.domain.settings.policy import EnvironmentSettings, Policy
from gatewright.gates.suites.experiments import Experiments
from gatewright.languages.runs import Selection
from gatewright.languages.warm import Patch, Plan

APP = "def double(n):\n    return n * 2\n"
WRONG = ("app.py", "n * 2", "n * 3")
CHECKS = "def test_it():\n    assert double(4) == 8\n"
# No run takes back what is written there.
COUNTS_LOADS = "open('.git/loads', 'a').write('.')\n"


@pytest.fixture
def tried(judged):
    """Each change's outcome, and how many times the tests were loaded for them all."""

    def run(test, *changes, app=APP, policy=None, **files):
        def experiment(context):
            (suite,) = context.suites
            tests = Selection(tests=suite.candidate_run().tests, stop_at_failure=True)
            assert tests.tests and not suite.candidate_run().failures
            texts = {path: context.candidate.text(path) for path, _, _ in changes}
            patches = [Patch.whole(path, texts[path], texts[path].replace(old, new)) for path, old, new in changes]
            with Experiments(suite, Plan(tests, patches)) as experiments:
                runs = [experiments.lane.run([patch], tests) for patch in patches]
                loads = len((experiments.lane.checkout.folder / ".git/loads").read_text())
            return list(map(outcome, runs)), loads

        head = f"import os, pytest, subprocess, sys, threading\nfrom app import *\n{COUNTS_LOADS}"
        files |= {"app.py": app, "test_app.py": head + textwrap.dedent(test)}
        return judged(experiment, {"pyproject.toml": ""}, files, policy)

    return run


def outcome(run):
    return run.problem.kind if run.problem else "".join(test.result[0] for test in run.tests)


def test_the_tests_load_once_for_faults_in_functions_methods_closures_and_tests(tried):
    app = APP + textwrap.dedent("""
        def plus_one(function):
            def wrapper(*args):
                return function(*args) + 1
            return wrapper
        class Base:
            def size(self):
                return 10
        class Box(Base):
            __extra = 5
            @plus_one
            def size(self):
                return super().size() + self.__extra
    """)
    changes = [WRONG, ("app.py", "n * 2", "n + n"), ("app.py", "+ 1", "- 1"), ("app.py", "+ self", "- self")]
    changes += [("app.py", "+ self.__extra", "+ 0 + self.__extra"), ("test_app.py", "double(4)", "double(5)")]
    outcomes, loads = tried(CHECKS + "    assert Box().size() == 16\n", *changes, app=app)
    assert (outcomes, loads) == (["f", "p", "f", "f", "p", "f"], 1)


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("EIGHT = double(4)\ndef test_it():\n    assert EIGHT == 8\n", "f"),
        ("@pytest.mark.parametrize('n', [double(4)], ids=['a'])\ndef test_it(n):\n    assert double(4) == n\n", "p"),
        (
            "SAID = subprocess.check_output([sys.executable, '-c', 'import app; print(app.double(4))'])\n"
            "def test_it():\n    assert int(SAID) == 8\n",
            "f",
        ),
        (
            "import concurrent.futures as c\nPOOL = c.ThreadPoolExecutor(1)\nPOOL.submit(int).result()\n"
            "def test_it():\n    assert POOL.submit(double, 4).result() == 8\n",
            "f",
        ),
        (
            "def test_it():\n"
            "    subprocess.check_call([sys.executable, '-c', 'import app; assert app.double(4) == 8'])\n",
            "f",
        ),
        ("PID = os.getpid()\ndef test_it():\n    assert os.getpid() == PID and double(4)\n", "p"),
        (
            "PID = os.getpid()\n@pytest.fixture\ndef held():\n    yield\n    os.getpid() == PID or os._exit(1)\n"
            "def test_it(held):\n    assert double(4)\n",
            "p",
        ),
        ("import random\nrandom.seed(1)\ndef test_it():\n    assert random.randrange(10**6) == 140891\n", "p"),
    ],
    ids=["constant", "parameter", "child-at-import", "thread", "child", "process-id", "tear-down", "seed"],
)
def test_what_a_fork_would_get_wrong_is_done_another_way(tried, test, expected):
    assert tried(test, WRONG)[0] == [expected]


def test_changes_outside_a_body_are_loaded_anew(tried):
    app = "FACTOR = 2\ndef double(\n    n,\n    extra=0,\n):\n    return n * FACTOR + extra\n"
    changes = [
        ("app.py", "= 2", "= 3"),
        ("app.py", "=0", "=1"),
        ("app.py", "return", "return ("),
        ("app.py", "\n", "\n\n"),
    ]
    assert tried(CHECKS, *changes, app=app)[0] == ["f", "f", "f", "p"]


@pytest.mark.parametrize("connection", ["DB", "sqlite3.connect('db')"])
def test_no_run_sees_the_rows_of_another(tried, connection):
    test = f"""
        import sqlite3
        DB = sqlite3.connect('db')
        DB.executescript('drop table if exists t; create table t (n)')
        {"" if connection == "DB" else "DB.close()"}
        def test_it():
            with {connection} as db:
                db.execute('insert into t values (?)', [double(4)])
            assert db.execute('select n from t').fetchall() == [(8,)]
    """
    assert tried(test, WRONG, ("app.py", "n * 2", "n + n"))[0] == ["f", "p"]


def test_no_run_sees_the_files_of_another(tried):
    app = "def save(path):\n    open(path, 'a').write('new')\n"
    test = """
        def test_it():
            save('made.txt'), save('kept.txt')
            assert (open('made.txt').read(), open('kept.txt').read()) == ('new', 'oldnew')
    """
    same = ("app.py", "'new'", '"new"')
    assert tried(test, same, same, ("app.py", ".write", ".isatty and len"), app=app, **{"kept.txt": "old"}) == (
        ["p", "p", "f"],
        1,
    )


def test_an_endless_loop_and_a_hog_are_ended_and_the_next_run_is_sound(tried):
    loop, hog = "sum(iter(int, 1))", "[b'x' * 2**24 for _ in range(96)] and __import__('time').sleep(60)"
    changes = [("app.py", "n * 2", each) for each in (loop, hog, "n + n")]
    assert tried(CHECKS, *changes) == (["report", "report", "p"], 1)


def test_a_slow_fixture_that_another_test_paid_for_is_no_hang(judged):
    test = (
        "import pytest, time\nfrom app import *\n@pytest.fixture(scope='session', autouse=True)\ndef slow():\n"
        "    end = time.process_time() + 0.8\n    while time.process_time() < end: pass\ndef test_first(): pass\n"
        + CHECKS
    )

    def experiment(context):
        tests = Selection(tests=context.suites[0].candidate_run().tests[1:])
        with Experiments(context.suites[0], Plan(tests)) as experiments:
            return outcome(experiments.lane.run([Patch.whole("app.py", APP, APP.replace("* 2", "+ n"))], tests))

    assert judged(experiment, {"pyproject.toml": ""}, {"app.py": APP, "test_app.py": test}) == "p"


def test_the_database_is_reset_before_each_run(tried, tmp_path):
    (shared := tmp_path / "shared").mkdir()
    policy = Policy(environment=EnvironmentSettings(reset=f"rm -f {shared}/row", writable=(str(shared),)))
    same = ("app.py", "n * 2", "n + n")
    assert tried(CHECKS + f"    open('{shared}/row', 'x')\n", same, same, policy=policy)[0] == ["p", "p"]


@pytest.mark.parametrize(("free", "lanes"), [(0, 1), (1, 2)])
def test_another_lane_takes_a_free_core(judged, monkeypatch, free, lanes):
    monkeypatch.setattr("gatewright.gates.suites.experiments.most_threads", lambda: 4)
    monkeypatch.setattr("gatewright.gates.suites.experiments.free_cores", lambda: free)

    def experiment(context):
        with Experiments(context.suites[0], Plan(Selection())) as experiments:
            return experiments._lanes(left=10**6, began=0, done=0)

    assert judged(experiment, {"pyproject.toml": ""}, {"app.py": APP}) == lanes


def test_runs_that_meet_on_a_port_take_turns(judged):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    test = (
        "import socket, time, unittest\nfrom app import *\nclass App(unittest.TestCase):\n    def test_it(self):\n"
        f"        with socket.create_server(('127.0.0.1', {port})):\n            time.sleep(0.1)\n"
    )

    def experiment(context):
        tests = Selection(tests=context.suites[0].candidate_run().tests)
        patches = [Patch.whole("app.py", APP, APP.replace("2", str(number))) for number in range(16)]
        with Experiments(context.suites[0], Plan(tests, patches)) as experiments:
            return list(experiments.each(patches, lambda lane, patch: outcome(lane.run([patch], tests))).values())

    assert judged(experiment, {"pyproject.toml": ""}, {"app.py": APP, "test_app.py": test}) == ["p"] * 16


@pytest.mark.with_plugins
def test_a_failing_property_is_not_shrunk(tried):
    test = """
        from hypothesis import given, settings, strategies
        FAILURES = set()
        @settings(database=None, derandomize=True, report_multiple_bugs=False)
        @given(strategies.lists(strategies.integers(), min_size=5))
        def test_it(numbers):
            if len(set(numbers)) > 3 and double(1) != 2:
                FAILURES.add(tuple(numbers))
                len(FAILURES) == 1 or os._exit(1)
                assert False
    """
    assert tried(test, WRONG)[0] == ["f"]
