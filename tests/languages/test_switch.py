"""One build with every mutant in it answers as a fresh build of each does."""

import pytest

from gatewright.languages import syntax
from gatewright.languages.mutants import mutants
from gatewright.languages.runs import Result, Selection
from gatewright.languages.warm import Limits, Patch, Plan, Unreached, on_disk
from support.languages import suite_of, use_go, use_rust

LIMITS = Limits(seconds=60, cpu_seconds=60, memory=2**30)
RUST = """\
#![deny(warnings)]
#[derive(Debug, PartialEq)]
pub enum Size { Small, Large }
#[derive(Debug, PartialEq)]
pub struct Order { pub size: Size, pub lines: Vec<(u8, String)> }

pub const fn twice(n: u32) -> u32 { n + n }
pub const TEN: u32 = twice(5);

pub fn order(count: u32) -> Result<Order, String> {
    let size = if count == TEN { Size::Large } else { Size::Small };
    Ok(Order { size, lines: vec![(1, "tea".into())] })
}

pub fn label(name: String, unit: &str) -> usize {
    (name + unit).len()
}

pub fn same<T>(value: T) -> T {
    value
}

#[cfg(feature = "absent")]
pub fn absent() -> bool { true }

#[test]
fn orders() {
    assert_eq!(order(10).unwrap().size, Size::Large);
    assert!(label("a".into(), "b") > same(0));
}
"""
GO = """\
package shop

import "sort"

var Ten = Twice(5)

func Twice(n int) int { return n + n }

func Last(prefix string, _ bool, names ...string) (last string, err error) {
	defer func() { last = prefix + last }()
	sort.Strings(names)
	last, size := names[0], len(names)
	if size == 2 {
		last = names[1]
	}
	return
}
"""
GO_TESTS = """\
package shop

import "testing"

func TestShop(t *testing.T) {
	if last, _ := Last("-", true, "b", "a"); last != "-b" || Ten < 10 {
		t.Fatal(last)
	}
}
"""
PROJECTS = {
    "src/lib.rs": (
        use_rust,
        {"Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\n[features]\nabsent = []\n'},
        RUST,
    ),
    "shop.go": (use_go, {"go.mod": "module example.test/shop\n\ngo 1.21\n", "shop_test.go": GO_TESTS}, GO),
}


def fate(run):
    assert run.problem is None
    return "void" if any(test.unloadable for test in run.tests) else "killed" if run.failures else "survived"


@pytest.mark.parametrize(
    ("path", "fates", "fresh_only", "unreached"),
    [
        (
            "src/lib.rs",
            {"order": ["killed"] * 3, "label": ["survived", "killed", "void"], "same": ["survived"] * 2},
            {"twice", "label"},
            {"absent"},
        ),
        ("shop.go", {"Twice": ["survived", "void", "killed"], "Last": ["void", "killed"]}, {"Last", ""}, set()),
    ],
)
def test_each_mutant_has_the_fate_of_a_fresh_build(tmp_path, monkeypatch, path, fates, fresh_only, unreached):
    equip, files, text = PROJECTS[path]
    equip(monkeypatch)
    made = mutants(syntax.parse(path, text.encode()), range(99))
    patches = {patch: mutant.function for mutant in made for patch in (mutant.patch, mutant.witness) if patch}
    with suite_of(tmp_path, files | {path: text}) as suite, suite.checkout(suite.project.candidate) as checkout:
        selection = Selection(tests=suite.run_in(checkout, Selection()).tests, stop_at_failure=True)
        warm, fresh = {}, {}
        with suite.toolchain.warm(checkout, Plan(selection, list(patches))) as worker:
            assert fate(worker.run([], selection, LIMITS)) == "survived"
            for patch in patches:
                warm[patch] = worker.run([patch], selection, LIMITS)
                assert (checkout.folder / path).read_text() == text
                with on_disk(checkout, [patch]):
                    fresh[patch] = fate(suite.run_in(checkout, selection))
    assert {patch: fate(run) for patch, run in warm.items() if run} == {
        patch: fresh[patch] for patch in warm if warm[patch]
    }
    assert {name: [fresh[patch] for patch in patches if patches[patch] == name] for name in fates} == fates
    assert {patches[patch] for patch, run in warm.items() if run is None} == fresh_only
    assert {patches[patch] for patch, run in warm.items() if isinstance(run, Unreached)} == unreached


def test_a_mutant_that_hangs_is_stopped_and_the_next_is_judged(tmp_path, monkeypatch):
    """The only test is an example, which is compiled against the one build at each run."""
    use_rust(monkeypatch)
    text = "/// ```\n/// assert_eq!(shop::one(), 1);\n/// ```\npub fn one() -> u8 { 1 }\n"
    start = text.rindex("1")
    hang, wrong = (Patch("src/lib.rs", text, ((start, start + 1, code),)) for code in ("loop {}", "2"))
    files = PROJECTS["src/lib.rs"][1] | {"src/lib.rs": text}
    with suite_of(tmp_path, files) as suite, suite.checkout(suite.project.candidate) as checkout:
        selection = Selection(files=("src/lib.rs",))
        with suite.toolchain.warm(checkout, Plan(selection, [hang, wrong])) as worker:
            assert worker.run([hang], selection, LIMITS._replace(seconds=1)).problem.kind == "timeout"
            assert [test.result for test in worker.run([wrong], selection, LIMITS).tests] == [Result.FAILED]
            assert [test.result for test in worker.run([], selection, LIMITS).tests] == [Result.PASSED]
