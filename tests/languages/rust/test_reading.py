"""What is read off a package without running anything."""

import tomllib

import pytest

from gatewright.languages import syntax
from gatewright.languages.conventions.design import design_of
from gatewright.languages.mutants import mutants
from gatewright.languages.protocol import Role
from gatewright.languages.rust import features, manifests, projects
from gatewright.languages.rust.habits import Habits
from gatewright.languages.rust.libtest import outputs
from gatewright.languages.rust.modules import place_of
from support.crates import CRATE, FEE, MANIFEST, checking
from support.languages import case_in, suite_of
from support.repos import make_repo


@pytest.fixture
def tree_of(tmp_path):
    def making(files):
        with case_in(make_repo(tmp_path, files)) as context:
            return context.base

    return making


def test_a_file_is_what_the_manifest_and_the_mod_lines_make_it(tmp_path):
    roles = {
        "src/lib.rs": Role.SOURCE,
        "src/test.rs": Role.SOURCE,
        "src/checks/mod.rs": Role.SUPPORT,
        "src/checks/deep.rs": Role.TEST,
        "tests/common/mod.rs": Role.SUPPORT,
        "tests/api/main.rs": Role.TEST,
        "tests/ui/bad.stderr": Role.SUPPORT,
        "qa/smoke.rs": Role.TEST,
        "build.rs": None,
        "examples/demo.rs": None,
        "src/python.rs": None,
        ".cargo/config.toml": Role.SETTINGS,
    }
    files = dict.fromkeys(roles, "") | {
        "Cargo.toml": MANIFEST + '[[test]]\nname = "smoke"\npath = "qa/smoke.rs"\n',
        "src/lib.rs": '#[cfg(any(test, feature = "x"))]\npub mod test;\n#[cfg(all(unix, test))]\nmod checks;\n',
        "src/checks/mod.rs": "mod deep;\n",
        "src/checks/deep.rs": checking("deep"),
        "src/python.rs": "#[pyfunction]\n" + FEE,
    }
    with suite_of(tmp_path, files) as suite:
        assert {path: suite.toolchain.role(path) for path in roles} == roles


def test_a_test_is_found_in_the_file_of_its_module(tree_of):
    tree = tree_of(
        {
            "src/lib.rs": 'mod a {\n    pub mod b;\n}\n#[path = "other/place.rs"]\nmod c;\n',
            "src/a/b.rs": "mod tests {" + checking("one") + "}",
            "src/other/place.rs": "made_by_a_macro!();",
        }
    )
    assert place_of(tree, "src/lib.rs", "a::b::tests::one") == ("src/a/b.rs", "tests::one", 3)
    assert place_of(tree, "src/lib.rs", "c::made::two") == ("src/other/place.rs", "made::two", None)


def test_inline_tests_are_the_lines_that_only_tests_compile():
    lines = {
        "//! ```": True,
        "//! assert!(true);": True,
        "//!  ```": True,
        "/// ```text": False,
        "/// no code": False,
        "/// ```": False,
        "#[cfg(not(test))]": False,
        "fn real() {}": False,
        "impl Till {": False,
        "    #[cfg(test)]": True,
        "    fn peek() {}": True,
        "}": False,
        "#[tokio::test]": True,
        "async fn waits() {}": True,
        '#[cfg(feature = "test")]': False,
        "mod kit {}": False,
    }
    source = syntax.parse("src/lib.rs", "\n".join(lines).encode())
    assert {line: number in source.test_lines for number, line in enumerate(lines, 1)} == lines


@pytest.mark.parametrize(
    "hiding",
    [
        "autotests = false\n",
        "[lib]\ntest = false\n",
        "[lib]\ndoctest = false\n",
        '[[test]]\nname = "api"\nharness = false\n',
        "[profile.test]\noverflow-checks = false\n",
    ],
)
def test_the_bases_test_settings_come_back_and_new_dependencies_stay(hiding):
    needs = '[dependencies]\nrates = "1"\n'
    restored = manifests.with_test_settings((MANIFEST + hiding + needs).encode(), MANIFEST.encode())
    found = tomllib.loads(restored.decode())
    assert {key: value for key, value in found.items() if value not in ({}, {"test": {}})} == tomllib.loads(
        MANIFEST + needs
    )
    assert manifests.with_test_settings(same := (MANIFEST + needs + "# kept\n").encode(), MANIFEST.encode()) == same


@pytest.mark.parametrize(
    ("step", "named"),
    [
        ("run: cargo test --all-features", ["euro", "yen", "serde"]),
        ('run: cargo +stable test --features "euro fees/yen"', ["euro", "yen"]),
        ("uses: actions-rs/cargo@v1\n  with:\n    command: test\n    args: --features=yen", ["yen"]),
        ("run: cargo +nightly test --features euro", []),
        ("run: cargo test --no-default-features --features euro", []),
        ("run: cargo test --features ${{ matrix.features }}", []),
        ("run: cargo build --all-features", []),
    ],
)
def test_the_features_are_those_of_the_projects_own_test_command(tree_of, step, named):
    offered = '[features]\neuro = []\nyen = []\nfast = []\nall = ["fast"]\nserde = ["dep:serde"]\n'
    files = {
        "Cargo.toml": MANIFEST + offered,
        "src/lib.rs": '#![cfg_attr(feature = "fast", feature(portable_simd))]\n',
        ".github/workflows/ci.yml": f"steps:\n- {step}\n",
    }
    assert Habits(tree_of(files)).features("test") == named


@pytest.mark.parametrize(
    ("calls", "code", "sets"),
    [
        (["--all-features", "--features yen"], '#[cfg(feature = "yen")]', ["--features=euro,yen"]),
        (["--all-features"], '#[cfg(not(any(unix, feature = "yen")))]', ["--features=euro,yen", ""]),
        (
            ["--features euro", "-p fees -F yen", "-p other -F yen,euro --no-default-features"],
            "",
            ["--features=euro", "--features=yen"],
        ),
        (["--no-default-features"], 'cfg!(feature = "std")', ["", "--no-default-features"]),
        (["--no-default-features -F $ONE", "--no-default-features --test api"], 'cfg!(feature = "std")', [""]),
    ],
)
def test_another_set_of_features_is_tested_if_it_compiles_other_code(tree_of, calls, code, sets):
    files = {
        "Cargo.toml": MANIFEST + '[features]\ndefault = ["std"]\nstd = []\neuro = []\nyen = []\n',
        "src/lib.rs": code,
        "Makefile": "test:\n" + "".join(f"\tcargo test {each}\n" for each in calls),
    }
    habits = Habits(tree_of(files))
    assert [" ".join(each.options).replace("std,", "") for each in features.tested(habits, habits)] == sets


def test_each_failed_test_has_its_own_output():
    said = "failures:\n\n---- a stdout ----\none\n\n---- b stdout ----\ntwo\n\nfailures:\n    a\n    b\n"
    assert outputs(said) == {"a": "one\n\n", "b": "two\n\n"}


def test_a_member_needs_its_path_dependencies_however_they_are_written(tree_of):
    tree = tree_of(
        {
            "Cargo.toml": '[workspace]\nmembers = ["crates/*", "tests/api", "examples/*"]\n'
            '[workspace.dependencies]\ncore = { path = "crates/core" }\n',
            **dict.fromkeys(("crates/core/Cargo.toml", "tests/api/Cargo.toml", "examples/a/Cargo.toml"), MANIFEST),
            "crates/web/Cargo.toml": MANIFEST + "[dependencies]\ncore.workspace = true\nlog = '1'\n",
            "crates/cli/Cargo.toml": MANIFEST + "[target.'cfg(unix)'.dev-dependencies]\nweb = { path = '../web' }\n",
        }
    )
    found = projects.packages(tree, ["", "crates/core", "crates/web", "crates/cli", "fuzz"])
    assert [each.needs for each in found] == [(), (), ("crates/core",), ("crates/web",), ()]


def test_imports_lead_to_files(tree_of):
    text = "use crate::{db::{Row, self}, web::*};\nuse super::rates as r;\nfn f() { crate::fee(std::env::args()); }\n"
    tree = tree_of(CRATE | dict.fromkeys(("src/db.rs", "src/web/mod.rs", "src/core/rates.rs", "src/core/cart.rs"), ""))
    source = syntax.parse("src/core/cart.rs", text.encode())
    assert {each[:2] for each in design_of(source).imports(source, tree)} == {
        (1, "src/db.rs"),
        (1, "src/web/mod.rs"),
        (2, "src/core/rates.rs"),
        (3, "src/lib.rs"),
        (3, "std"),
    }


def test_code_that_a_cfg_may_leave_out_of_a_function_gets_no_mutant():
    text = """fn f(n: u8) -> bool {
        #[cfg(windows)] note(n);
        if cfg!(windows) { note(n); }
        match n {
            #[cfg(windows)] 0 => n > 1,
            _ => n == 2,
        }
    }"""
    assert {line for each in mutants(syntax.parse("a.rs", text.encode()), range(9)) for line in each.lines} == {6}


@pytest.mark.parametrize(("named", "home"), [("../all", "all"), ("../../..", "one"), ("/etc", "one")])
def test_a_manifest_cannot_name_a_workspace_outside_the_repository(tree_of, named, home):
    tree = tree_of({"one/Cargo.toml": MANIFEST + f'workspace = "{named}"\n', "all/Cargo.toml": "[workspace]\n"})
    assert manifests.workspace_of(tree, "one") == home
