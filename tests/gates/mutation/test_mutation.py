"""Which mutants are made, and what their fates amount to."""

import pytest

from gatewright.domain.report import Status
from gatewright.domain.settings.gate_table import GatesSettings
from gatewright.domain.settings.gates import MutationSettings
from gatewright.domain.settings.policy import Policy
from gatewright.gates.mutation import trials
from gatewright.gates.mutation.gate import check
from gatewright.gates.mutation.trials import Fate
from gatewright.gates.mutation.verdict import low_score
from gatewright.languages import syntax
from gatewright.languages.mutants import mutants
from gatewright.languages.mutants.mutator import Mutant
from gatewright.languages.warm import Patch
from support.judging import unittests

EVERY_LINE = range(1, 100)
BASE = {"pyproject.toml": "", "app.py": ""}


def small_faults(source, lines):
    return [mutant for mutant in mutants(source, lines) if not mutant.witness]


def other_results(source, lines):
    return [mutant for mutant in mutants(source, lines) if mutant.witness]


def changes(path, code, lines=EVERY_LINE):
    return [mutant.change for mutant in small_faults(syntax.parse(path, code.encode()), lines)]


def change_to(source, *assertions):
    body = "".join(f"        {each}\n" for each in assertions)
    test = f"import unittest\n\nfrom app import *\n\n\nclass App(unittest.TestCase):\n    def test_it(self):\n{body}"
    return {"app.py": source, "test_app.py": test}


def settings(**mutation):
    return Policy(GatesSettings(mutation=MutationSettings(**mutation)))


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "def f(é, b):\r\n    return é - b\r\n"),
        ("a.ts", "const f = (é: number, b: number) => é - b"),
        ("a.go", "package a\nfunc f(é, b int) int { return é - b }"),
    ],
)
def test_each_language_has_its_operators_swapped(path, code):
    assert changes(path, code) == ["`é - b` becomes `é + b`"]


def test_only_the_changed_lines_are_mutated():
    assert changes("a.py", "def f(a):\n    a = a - a\n    return a * a\n", {3}) == ["`a * a` becomes `a + a`"]


def test_logs_messages_and_reprs_are_left_alone():
    code = (
        "LIMIT = 5 * 60\ndef f(a, b=1 + 1):\n    logger.info('%d', a + 1)\n    if a:\n        print(a * 2)\n"
        "    time.sleep(a * 2)\n    raise ValueError(a - 1)\ndef __repr__(self):\n    return self.a + 1\n"
    )
    assert changes("a.py", code) == ["`raise ValueError(a - 1)` is removed"]


def test_each_fault_of_a_long_condition_is_told_apart():
    told = changes("a.py", f"def f(a, b, c):\n    return {'very_' * 12}long and b and c\n")
    assert len(set(told)) == 2
    assert all(" or " in each for each in told)


def test_the_boundary_of_a_clamp_is_not_moved():
    assert changes("a.py", "def f(a, low):\n    if a < low:\n        return low\n") == ["`a < low` becomes `a >= low`"]


@pytest.mark.parametrize(
    "value", ["True", "0", "2.5", "''", "b'a'", "[]", "(1, 'a')", "{'a': None}", "set()", "Point(1)", "Decimal(3)"]
)
def test_a_python_result_becomes_another_value_of_its_type(value):
    head = "from decimal import Decimal\nimport dataclasses\nPoint = dataclasses.make_dataclass('P', 'x')\n"
    code = f"{head}def f():\n    return {value}\n"
    (mutant,) = other_results(syntax.parse("a.py", code.encode()), EVERY_LINE)
    names = {"__name__": "a"}
    exec(mutant.patch.text, names)
    original = eval(value, names)
    assert type(names["f"]()) is type(original)
    assert names["f"]() != original


@pytest.mark.parametrize(
    ("killed", "alive", "sampled", "expected"),
    [
        (6, 4, False, []),
        (5, 5, False, ["error"]),
        (1, 2, False, ["warning"]),
        (5, 5, True, ["warning"]),
        (2, 8, True, ["error"]),
        (11, 10, False, ["warning"]),
        (9, 15, False, ["error"]),
    ],
)
def test_a_low_score_fails_unless_it_could_be_chance(killed, alive, sampled, expected):
    fates = [Fate.KILLED] * killed + [Fate.SURVIVED] * alive
    made = {Mutant(Patch("a.py", "", ()), (line,), "f", ""): fate for line, fate in enumerate(fates)}
    assert [each.severity for each in low_score(made, 60, subject="all", sampled=sampled)] == expected


def test_a_mutant_that_hangs_is_killed(judged):
    source = "def wait(n):\n    while n:\n        n -= 1\n    return n\n"
    result = judged(check, BASE, change_to(source, "assert wait(3) == 0"))
    assert (result.status, result.summary) == (Status.PASS, "2 of 2 mutants killed")


@pytest.mark.parametrize("value", ["object()", "object(), None"])
def test_a_result_that_cannot_be_changed_is_not_held_against_the_tests(judged, value):
    result = judged(check, BASE, change_to(f"def make():\n    return {value}\n", "assert make()"))
    assert result.status is Status.SKIP


def test_a_tautology_leaves_the_result_unchecked(judged):
    result = judged(check, BASE, change_to("def name(a):\n    return a.title()\n", "assert name('a') == name('a')"))
    assert [(each.rule, each.place) for each in result.findings if each.blocks] == [("result-unchecked", "app.py:2")]


def test_a_spent_budget_is_no_pass_and_says_so(judged):
    files = change_to("def area(a, b):\n    return a * b / 2\n", "assert area(3, 4) == 6")
    result = judged(check, BASE, files, settings(budget=0.001))
    assert (result.status, result.metric, len(result.caveats)) == (Status.SKIP, 100, 1)


@pytest.mark.parametrize(("critical", "status"), [((), Status.PASS), (("app.py",), Status.FAIL)])
def test_critical_paths_need_more(judged, critical, status):
    source = "def inside(a, b, c):\n    return a < 5 and b < 5 and c < 5\n"
    files = change_to(source, "assert inside(1, 1, 1)", "assert not inside(9, 1, 1)")
    result = judged(check, BASE, files, settings(critical=critical))
    assert (result.metric, result.status) == (66.7, status)


def test_a_new_docstring_or_comment_makes_no_mutants(judged):
    base = {**BASE, **change_to("def one():\n    return 1\n", "one()")}
    result = judged(check, base, {"app.py": 'def one() -> int:\n    """One."""\n    # Always.\n    return 1\n'})
    assert result.status is Status.SKIP


@pytest.mark.parametrize(("strict", "expected"), [(False, "warning"), (True, "error")])
def test_untested_boundaries_alone_fail_only_critical_paths(strict, expected):
    code = "def band(n):\n" + "".join(f"    if n < {limit}:\n        return 'under'\n" for limit in (10, 20, 30))
    made = small_faults(syntax.parse("a.py", code.encode()), EVERY_LINE)
    fates = {mutant: Fate.SURVIVED if "<=" in mutant.change else Fate.KILLED for mutant in made}
    assert [each.severity for each in low_score(fates, 60, subject="all", sampled=False, strict=strict)] == [expected]


@pytest.mark.parametrize(("value", "expected"), [("None", "warning"), ("0", "error")])
def test_references_that_are_not_let_go_do_not_fail_the_score(value, expected):
    code = "def release(task):\n" + "".join(f"    task.{field} = {value}\n" for field in "abc")
    fates = dict.fromkeys(small_faults(syntax.parse("a.py", code.encode()), EVERY_LINE), Fate.SURVIVED)
    assert [each.severity for each in low_score(fates, 60, subject="all", sampled=False)] == [expected]


@pytest.mark.parametrize(("names", "expected"), [("aaaa", "warning"), ("abcd", "error")])
@pytest.mark.parametrize("start", ["pool.release_", f"pool{'.connections' * 8}.release_"], ids=["short", "long"])
def test_one_unchecked_statement_in_many_places_is_one_gap(start, names, expected):
    code = "".join(f"def f{at}(pool):\n    {start}{name}()\n" for at, name in enumerate(names))
    fates = dict.fromkeys(small_faults(syntax.parse("a.py", code.encode()), EVERY_LINE), Fate.SURVIVED)
    assert [each.severity for each in low_score(fates, 60, subject="all", sampled=False)] == [expected]


@pytest.mark.parametrize(
    ("code", "reading", "expected"),
    [
        ("def f():\n    yield 5\n    yield from [1]\n", "list(f())", [6, 1]),
        ("class Sum:\n    def __init__(self):\n        self.n = 5\ndef f():\n    return Sum()\n", "f().n", 6),
        (
            "class Job:\n    def __init__(self):\n        self.n = 5\n    def run(self): ...\n"
            "def f():\n    return Job()\n",
            "f().n",
            5,
        ),
        ("def f():\n    stop = 2 + 3\n    R = range\n    return R(1, stop)\n", "f()", range(1, 6)),
    ],
)
def test_yielded_values_and_plain_records_are_results_too(code, reading, expected):
    (mutant,) = other_results(syntax.parse("a.py", code.encode()), EVERY_LINE)
    names = {"__name__": "a"}
    exec(mutant.patch.text, names)
    assert eval(reading, names) == expected


def test_reformatting_and_renaming_make_no_mutants(judged):
    base = {**BASE, **change_to("def area(a,b):\n  size=a*b\n  return size/2\n", "area(1, 2)")}
    tidy = "def area(a: int, b: int) -> float:\n    whole = (a * b)  # square\n    return whole / 2\n"
    assert judged(check, base, {"app.py": tidy}).status is Status.SKIP


@pytest.mark.parametrize(("task_type", "status", "caveats"), [("bugfix", Status.FAIL, 0), (None, Status.PASS, 1)])
def test_an_edit_to_a_result_that_was_never_checked_fails_only_a_task(judged, task_type, status, caveats):
    base = {**BASE, **change_to("def show(a):\n    return f'{a} EUR'\n", "show(1)")}
    result = judged(check, base, {"app.py": "def show(a):\n    return f'{a}EUR'\n"}, task_type=task_type)
    assert (result.status, len(result.caveats)) == (status, caveats)


@pytest.mark.parametrize(
    ("name", "task_type", "threshold", "status"),
    [
        ("close", None, 60, Status.PASS),
        ("close", "bugfix", 60, Status.FAIL),
        ("close", None, 70, Status.FAIL),
        ("shut", None, 60, Status.FAIL),
    ],
)
def test_half_noticed_edits_only_warn_in_an_old_function(judged, name, task_type, threshold, status):
    old = f"def {name}(seen):\n    seen += [0, 1]\n\n\nend = {name}\n"
    base = change_to(old, "seen = []; end(seen)", "assert seen[:2] == [0, 1]")
    steps = "".join(f"    seen.append({number})\n" for number in range(5))
    change = {"app.py": f"def close(seen):\n{steps}\n\nend = close\n"}
    result = judged(check, {**BASE, **base}, change, settings(threshold=threshold), task_type=task_type)
    assert (result.metric, result.status) == (40, status)


def test_one_unchecked_return_of_several_is_named_by_its_place(judged):
    source = "def name(a):\n    if not a:\n        return {}\n    return a.title()\n"
    base = BASE | change_to(source.format("''"), "assert name('a') == 'A'", "name('')")
    result = judged(check, base, {"app.py": source.format("'nobody'")})
    assert ["app.py:3" in caveat for caveat in result.caveats] == [True]


def test_a_new_test_that_reaches_the_code_unmeasured_still_kills(judged):
    files = change_to("def half(a):\n    return a / 2\n", "half(4)")
    files["test_app.py"] += (
        "\n    def test_child(self):\n        import subprocess, sys\n"
        "        subprocess.run([sys.executable, '-EB', '-c', 'import app; assert app.half(4) == 2'], check=True)\n"
    )
    assert judged(check, BASE, files).metric == 100


@pytest.mark.parametrize(("functions", "is_sample"), [(25, False), (102, True)])
def test_an_unchecked_result_does_not_hide_among_sound_functions(judged, functions, is_sample):
    source = (
        "".join(f"def add{n}(a):\n    return a + {n}\n" for n in range(functions)) + "def half(a):\n    return a / 2\n"
    )
    checks = [f"assert add{n}(1) == {n + 1}" for n in range(functions)]
    result = judged(check, BASE, change_to(source, *checks, "assert isinstance(half(4), float)"))
    assert [(each.rule, each.subject) for each in result.findings if each.blocks] == [("result-unchecked", "half")]
    assert bool(result.caveats) is is_sample


def test_no_change_fails_over_mutants_that_have_not_met_all_their_tests(judged, monkeypatch):
    monkeypatch.setattr(trials, "_FIRST_TESTS", 1)
    monkeypatch.setattr(trials, "_AFFORDABLE_TESTS", 0)
    files = change_to("def mix(a, b):\n    return a * 3 + b * 5 - 7\n", "mix(1, 1)")
    files["test_app.py"] += "\n    def test_value(self):\n        assert mix(10, 100) == 523\n"
    assert judged(check, BASE, files).metric == 100


def test_a_test_that_fails_at_any_edit_kills_nothing(judged):
    source = "def half(a):\n    return a / 2\n"
    files = change_to(source, "half(4)", f"assert open('app.py').read() == {source!r}")
    files["test_app.py"] += "\n    def test_type(self):\n        assert half(4)\n"
    result = judged(check, BASE, files)
    assert (result.metric, len(result.caveats)) == (0, 1)


@pytest.mark.parametrize(
    ("last", "summary", "batches"),
    [
        ("pick(object())", "no changed line", [8, 8, 13]),
        ("pick(1)", "0 of 1 mutant killed", [8, 8, 13, 13]),
        ("assert pick(1) == 1", "1 of 1 mutant killed", [8, 8, 13, 13]),
    ],
)
def test_a_result_meets_only_the_later_tests_for_which_it_differs(judged, monkeypatch, last, summary, batches):
    asked, run = [], trials._run
    monkeypatch.setattr(trials, "_run", lambda *given: asked.append(len(given[2])) or run(*given))
    monkeypatch.setattr(trials, "_SLOW", 60)
    opaque = {f"a{at}": "pick(object())" for at in range(20)}
    tests = unittests("from app import pick", **opaque, z=last)
    result = judged(check, BASE, {"app.py": "def pick(value):\n    return value\n", "test_app.py": tests})
    assert (result.summary[: len(summary)], asked) == (summary, batches)
