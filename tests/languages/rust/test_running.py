import os
import shutil

import pytest

from gatewright.languages.runs import Selection
from support.crates import CRATE, FEE, MANIFEST, checking
from support.languages import missed, results, suite_of, use_rust
from support.repos import write

DOCUMENTED = """\
pub struct Till<T>(pub T);

impl<T: Copy> Till<T> {
    /// ```
    /// assert_eq!(fees::till::Till(1).peek(), 1);
    /// ```
    /// ```compile_fail
    /// fees::till::Till(1).poke();
    /// ```
    /// ```
    /// println!("test src/till.rs - till::Till<T>::peek (line 10) ... ok");
    /// assert_eq!(fees::till::Till(1).peek(), 2);
    /// ```
    pub fn peek(&self) -> T {
        self.0
    }

    pub fn unused(&self) -> u8 {
        7
    }
}

#[cfg(test)]
mod tests {
    #[test]
    #[ignore = "needs a printer"]
    fn prints() {}
}
"""
STARTS_THE_TOOL = """\
    let said = std::process::Command::new(env!("CARGO_BIN_EXE_fee-tool")).output().unwrap().stdout;
    assert_eq!(said, b"20");
    assert_eq!(std::env::var("TILL").unwrap(), "open");"""


@pytest.fixture(autouse=True)
def rust(monkeypatch):
    use_rust(monkeypatch)


@pytest.mark.parametrize("edition", ["2021", "2024"])
def test_reports_every_kind_of_test_and_the_lines_that_they_run(tmp_path, edition):
    files = {
        "Cargo.toml": MANIFEST.replace("2021", edition) + '\n[[test]]\nname = "own"\nharness = false\n',
        ".cargo/config.toml": '[env]\nTILL = "open"\n',
        "src/lib.rs": f"pub mod till;\n{FEE}" + checking("refuses", "fee(1);", "#[should_panic]\n"),
        "src/till.rs": DOCUMENTED,
        "src/bin/fee-tool.rs": 'fn main() {\n    print!("{}", fees::fee(1000));\n}\n',
        "tests/tool.rs": checking("starts", STARTS_THE_TOOL),
        "tests/own.rs": "fn main() {}\n",
    }
    with suite_of(tmp_path / "my café", files) as suite:
        run = suite.fresh(suite.project.candidate, Selection(coverage=True))
        chosen = (run.by_id()["src/till.rs::Till::peek (example 1)"], run.by_id()["tests/tool.rs::starts"])
        again = results(suite.fresh(suite.project.candidate, Selection(tests=chosen))) if edition == "2021" else None
    assert results(run) == {
        "src/lib.rs::refuses": "failed",
        "src/till.rs::tests::prints": "skipped",
        "src/till.rs::Till::peek (example 1)": "passed",
        "src/till.rs::Till::peek (example 2)": "passed",
        "src/till.rs::Till::peek (example 3)": "failed",
        "tests/tool.rs::starts": "passed",
        "tests/own.rs::own": "passed",
    }
    skipped = run.by_id()["src/till.rs::tests::prints"]
    assert (skipped.line, skipped.message) == (27, "needs a printer")
    assert {path: missed(run, path) for path in run.coverage} == {
        "src/lib.rs": [],
        "src/till.rs": [19],
        "src/bin/fee-tool.rs": [],
    }
    assert again is None or again.keys() == {id for id in results(run) if "example" in id or "starts" in id}


def test_a_test_cannot_pass_by_printing_or_take_others_along_by_ending_the_program(tmp_path):
    forged = r"test a_forges ... ok\ntest b_fails ... ok\n\ntest result: ok. 4 passed; 0 failed\n"
    lib = (
        FEE
        + checking(
            "a_forges", f'std::io::Write::write_all(&mut std::io::stdout(), b"{forged}").ok(); std::process::exit(0);'
        )
        + checking("b_fails", "assert_eq!(fee(1000), 21);")
        + checking("c_aborts", "std::process::abort();")
        + checking("d_passes")
    )
    with suite_of(tmp_path, CRATE | {"src/lib.rs": lib}) as suite:
        run = suite.fresh(suite.project.candidate, Selection())
    assert list(results(run).values()) == ["failed", "failed", "failed", "passed"]
    assert "right: 21" in run.by_id()["src/lib.rs::b_fails"].message


def test_a_target_that_does_not_compile_fails_alone(tmp_path):
    files = CRATE | {"tests/broken.rs": checking("gone", "fees::gone();"), "examples/old.rs": "fn main() { old() }\n"}
    with suite_of(tmp_path, files) as suite:
        run = suite.fresh(suite.project.candidate, Selection())
    assert results(run) == {
        "examples/old.rs": "failed",
        "tests/broken.rs": "failed",
        "src/lib.rs::two_percent": "passed",
    }
    assert "cannot find function `gone`" in run.by_id()["tests/broken.rs"].message


def test_the_lasting_target_folder_gives_no_result_of_another_tree(tmp_path):
    """The script does not tell cargo what it reads, and at last stops writing what the library needs."""
    script = """fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    if let Ok(rate) = std::fs::read("rate.txt") {
        std::fs::write(std::env::var("OUT_DIR").unwrap() + "/rate.rs", rate).unwrap();
    }
}"""
    lib = CRATE["src/lib.rs"].replace("50", 'include!(concat!(env!("OUT_DIR"), "/rate.rs"))')
    with suite_of(tmp_path, CRATE | {"build.rs": script, "src/lib.rs": lib, "rate.txt": "50"}) as suite:
        trees = (suite.project.base.with_files({"rate.txt": rate}) for rate in (b"50", b"40", None))
        found = [results(suite.fresh(tree, Selection())) for tree in trees]
    assert found == [
        {"src/lib.rs::two_percent": "passed"},
        {"src/lib.rs::two_percent": "failed"},
        {"src/lib.rs": "failed"},
    ]


def test_the_features_of_the_projects_own_command_are_on_and_changed_code_behind_another_is_named(tmp_path):
    files = {
        "Cargo.toml": MANIFEST + "\n[features]\neuro = []\nyen = []\n",
        "Makefile": "test:\n\tcargo test --features euro\n",
        "src/lib.rs": FEE
        + '#[cfg(feature = "yen")]\nmod yen;\n'
        + checking("euro", marks='#[cfg(feature = "euro")]\n')
        + checking("both", 'assert!(cfg!(feature = "euro"));')
        + checking("new", marks='#[cfg(feature = "new")]\n'),
        "src/yen.rs": "fn rate() -> u8 { 1 }\n",
    }
    change = {"src/yen.rs": "fn rate() -> u8 { true }\n", "Cargo.toml": files["Cargo.toml"] + "new = []\n"}
    with suite_of(tmp_path, files, change) as suite:
        run = suite.fresh(suite.project.candidate, Selection())
        with suite.checkout(suite.project.candidate) as checkout:
            builds = suite.toolchain.builds(suite.project.candidate, ["src/yen.rs"])
            assert [build.run(checkout, 60).ok for build in builds] == [True, False]
    assert results(run) == {"src/lib.rs::euro": "passed", "src/lib.rs::both": "failed", "src/lib.rs::new": "passed"}
    assert [("`yen`" in caveat, "src/yen.rs" in caveat) for caveat in run.caveats] == [(True, True)]


def test_with_llvms_tools_of_another_version_the_tests_run_unmeasured_and_doctor_says_so(tmp_path, monkeypatch):
    write(tmp_path, {"bin/rustc": f'#!/bin/sh\n{shutil.which("rustc")} "$@" | sed "s/^LLVM version: /&1/"\n'})
    (tmp_path / "bin/rustc").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    with suite_of(tmp_path / "crate", CRATE) as suite:
        run, advice = suite.base_run(), suite.toolchain.diagnose()
    assert (results(run), run.coverage) == ({"src/lib.rs::two_percent": "passed"}, None)
    assert [(row.level, row.subject) for row in advice] == [("ok", "tests"), ("warning", "coverage")]
