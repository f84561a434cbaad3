import pytest

from gatewright.languages.runs import Selection
from support.languages import missed, results, suite_of, use_go

PRICE = """\
package price

// Of returns cents.
func Of(count int) int {
	if count > 10 {
		return count * 90
	}
	return count * 100
}
"""
TESTS = """\
package price

import "testing"

func TestOne(t *testing.T) {
	if Of(1) != 100 {
		t.Fatal("wrong")
	}
}

func TestMany(t *testing.T) {
	t.Run("a dozen", func(t *testing.T) { t.Error("too dear") })
	t.Run("none", func(t *testing.T) { t.Skip() })
}
"""
MODULE = {"go.mod": "module example.test/shop\n\ngo 1.21\n", "price/price.go": PRICE, "price/price_test.go": TESTS}


@pytest.fixture(autouse=True)
def go(monkeypatch):
    use_go(monkeypatch)


def test_reports_tests_subtests_and_lines(tmp_path):
    files = MODULE | {
        "untested/a.go": "package untested\n\nfunc A() int {\n\treturn 1\n}\n",
        "price/price_plan9.go": "package price\n\nfunc elsewhere() {\n\tprintln()\n}\n",
    }
    with suite_of(tmp_path / "my café", files) as suite:
        run = suite.candidate_run()
    assert results(run) == {
        "price/price_test.go::TestOne": "passed",
        "price/price_test.go::TestMany": "failed",
        "price/price_test.go::TestMany/a_dozen": "failed",
        "price/price_test.go::TestMany/none": "skipped",
    }
    failed = run.by_id()["price/price_test.go::TestMany/a_dozen"]
    assert failed.line == 11
    assert "too dear" in failed.message
    assert run.coverage.keys() == {"price/price.go", "untested/a.go"}
    assert (missed(run, "price/price.go"), missed(run, "untested/a.go")) == ([6], [4])


def test_a_package_that_does_not_build_or_leaves_early_has_failed(tmp_path):
    leaving = 'package price\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc TestMain(m *testing.M) { os.Exit(0) }\n'
    files = MODULE | {"price/main_test.go": leaving, "broken/a.go": "package broken\n\nvar A int = nowhere\n"}
    with suite_of(tmp_path, files) as suite:
        run = suite.candidate_run()
    assert set(results(run).values()) == {"failed"}
    assert all(test.unloadable for test in run.tests)
    assert "undefined: nowhere" in run.by_id()["broken"].message
    assert "os.Exit" in run.by_id()["price/price_test.go"].message


def test_runs_a_chosen_test_in_a_nested_module(tmp_path):
    with suite_of(tmp_path, {f"server/{path}": text for path, text in MODULE.items()}) as suite:
        tree = suite.project.candidate
        one = suite.run(tree, Selection()).tests[0]
        assert results(suite.run(tree, Selection(tests=(one,)))) == {"server/price/price_test.go::TestOne": "passed"}


def test_vet_reports_its_findings_and_the_compilers(tmp_path):
    files = MODULE | {
        "say/a.go": 'package say\n\nimport "fmt"\n\nfunc A() { fmt.Printf("%d", "one") }\n',
        "broken/a.go": "package broken\n\nvar A int = nowhere\n",
    }
    with suite_of(tmp_path, files) as suite, suite.checkout(suite.project.candidate) as checkout:
        [vet] = suite.toolchain.analysers("lint")
        found = {(finding.rule, finding.place) for finding in vet.run(checkout, [])}
    assert found == {("printf", "say/a.go:5"), ("compile", "broken/a.go:3")}


def test_the_tests_after_a_panic_run_also_in_a_module_outside_the_workspace(tmp_path):
    tests = TESTS.replace('t.Fatal("wrong")', "panic(1)").replace("!= 100", "== 100")
    files = {f"apart/{path}": text for path, text in (MODULE | {"price/price_test.go": tests}).items()}
    files |= {"go.work": "go 1.21\n\nuse . // not ./apart\n", "go.mod": "module example.test/top\n\ngo 1.21\n"}
    with suite_of(tmp_path, files) as suite:
        run = suite.run(suite.project.candidate, Selection())
    assert [test.name for test in run.tests] == ["TestOne", "TestMany", "TestMany/a_dozen", "TestMany/none"]
