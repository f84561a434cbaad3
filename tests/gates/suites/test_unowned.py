"""Changed code that no runner owns, and source that only looks like something else."""

import pytest

from gatewright.domain.report import Waiver
from gatewright.gates.runner import baseline
from gatewright.repo.git import Repo
from support.judging import CALC, PROJECT, gate, judged, policy
from support.languages import case_in, package
from support.repos import make_repo, write

ZIG = {"build.zig": "", "src/lib.zig": "pub fn one() u8 { return 1; }\n", "tests/one.zig": "", "README.md": ""}


@pytest.mark.parametrize("beside", [{}, PROJECT], ids=["alone", "beside python"])
@pytest.mark.parametrize("change", [{"src/lib.zig": "pub fn one( {"}, {"src/lib.zig": None}, {"tests/one.zig": "fn"}])
def test_source_that_nothing_runs_is_an_error_that_says_what_to_set(tmp_path, beside, change):
    report = judged(make_repo(tmp_path, ZIG | beside), change)
    assert (report.verdict, [each.file for each in gate(report).findings]) == ("ERROR", list(change))
    assert "`command`" in gate(report).summary


def test_a_person_may_list_it_or_waive_it_and_it_is_still_named(tmp_path):
    repo = make_repo(tmp_path, PROJECT)
    [finding] = gate(judged(repo, {"static/menu.js": "open();\n"})).findings
    assert judged(repo, {}, waivers=(Waiver(finding.id, "tried by hand"),)).verdict == "PASS"
    report = judged(repo, {}, policy("tests", tests={"untested": ["static/"]}))
    assert (report.verdict, "static/menu.js" in report.caveats[0]) == ("PASS", True)


def test_scripts_styles_templates_and_examples_are_only_named(tmp_path):
    named = ["deploy.sh", "bin/release", "site.css", "page.html", "docs/theme.js", "examples/use.c"]
    silent = ["tests/data/sample.rs", "settings.yaml", "index.d.ts"]
    report = judged(
        make_repo(tmp_path, PROJECT), dict.fromkeys([*named, *silent], "a\n") | {"bin/release": "#!/bin/sh\n"}
    )
    [caveat] = report.caveats
    assert (report.verdict, [path for path in (*named, *silent) if path in caveat]) == ("PASS", named)


def test_a_sprint_does_not_start_where_nothing_can_run_though_prose_may_be_checked(tmp_path):
    repo = make_repo(tmp_path, ZIG)
    assert baseline(Repo.find(repo), "HEAD", policy("tests")).verdict == "ERROR"
    assert judged(repo, {"README.md": "Fees.\n"}).verdict == "PASS"


def sources(folder, files):
    with case_in(make_repo(folder, files)) as case:
        return {path for path in files if case.suites[0].toolchain.role(path) == "source"}


def test_python_source_may_be_named_like_a_tools_file_or_a_test(tmp_path):
    product = dict.fromkeys(["shop/setup.py", "shop/manage.py", "shop/migrations/carts.py", "jobs/noxfile.py"], CALC)
    product |= {"shop/speed_test.py": CALC, "scripts/rates.py": CALC}
    product["shop/__init__.py"] = "from . import speed_test\nfrom scripts.rates import add\n"
    tools = {
        "setup.py": "from setuptools import setup\n",
        "noxfile.py": "import nox\n",
        "manage.py": "from django.core.management import execute_from_command_line\n",
        "shop/migrations/0001_initial.py": "class Migration: ...\n",
        "shop/cart_test.py": "def test_cart(): ...\n",
        "scripts/release.py": CALC,
    }
    assert sources(tmp_path, product | tools) == set(product)


def test_so_may_javascript_source(tmp_path):
    names = ["rates.config.js", "src/gulpfile.js", "src/test-setup.js", "src/vite.config.js"]
    product = dict.fromkeys(names, "") | {"index.js": "".join(f"require('./{name}');" for name in names)}
    tools = {"package.json": package("node --test && node smoke.js"), "smoke.js": "", "eslint.config.js": ""}
    assert sources(tmp_path, product | tools) == set(product)


def test_among_the_tools_a_crate_must_run_and_a_script_must_parse(tmp_path):
    repo = make_repo(tmp_path, PROJECT | {"pkg/__init__.py": "", "scripts/release.py": CALC})
    assert judged(repo, {"scripts/release.py": "def add(:\n"}).verdict == "FAIL"
    assert judged(repo, {"scripts/release.py": CALC, "tools/import/main.rs": "fn main("}).verdict == "ERROR"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("shop/migrations/0002_price.py", "class Migration: ...\n"),
        ("migrations/versions/83_tokens.py", "def upgrade(): ...\n"),
        ("fabfile.py", "import fabric\n"),
        ("src/Button.stories.jsx", "export default {};\n"),
    ],
)
def test_what_a_toolchain_sets_aside_is_only_named_and_must_parse(tmp_path, path, text):
    node = {"package.json": package("node --test"), "a.test.js": "require('node:test')('a', () => {});"}
    repo = make_repo(tmp_path, PROJECT if path.endswith(".py") else node)
    report = judged(repo, {path: text})
    assert (report.verdict, path in report.caveats[0]) == ("PASS", True)
    assert judged(repo, {path: f"{text}(]\n"}).verdict == "FAIL"


def test_deleting_the_last_file_of_another_language_is_only_named(tmp_path):
    report = judged(make_repo(tmp_path, PROJECT | {"try.rb": "1"}), {"try.rb": None})
    assert report.verdict == "PASS"
    assert any("try.rb" in caveat for caveat in report.caveats)


def test_a_folder_that_is_named_for_tests_is_source_if_the_product_uses_it(tmp_path):
    helpers = ["shop/tests_e2e/pages.py", "shop/integration_tests/models.py", "typing_tests/baseline.py"]
    product = ["ab_tests/assign.py", "lab_tests/models.py", "lab_tests/views.py", "shop/stat_tests/chi.py"]
    product += ["shop/tests_runner/plugin.py"]
    tests = ["shop/tests_e2e/test_pay.py", "shop/integration_tests/test_stock.py"]
    files = dict.fromkeys([*helpers, *product, *tests], "") | {"shop/cart.py": "from ab_tests import assign\n"}
    repo = make_repo(tmp_path, {**PROJECT, **files})
    write(repo, {"calc.py": "import typing_tests.baseline\n"})
    with case_in(repo) as case:
        roles = {path: case.suites[0].toolchain.role(path) for path in [*helpers, *product]}
    assert roles == dict.fromkeys(helpers, "support") | dict.fromkeys(product, "source")
