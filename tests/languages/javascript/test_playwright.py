"""Playwright's test runner beside Vitest, on a real Vite application."""

import json

import pytest

from gatewright.domain.spec import Criterion, Requirement
from gatewright.languages import syntax
from gatewright.languages.javascript.layout import Layout
from gatewright.repo.git import Repo
from gatewright.workspace.trees import Tree
from support.apps import page, serve, tool
from support.judging import gate, judged, policy
from support.repos import make_repo, need

SETTINGS = """export default {
  testDir: 'e2e',
  expect: { timeout: 1000 },
  use: { baseURL: 'http://127.0.0.1:PORT' },
  projects: [{ name: 'chromium' }, { name: 'webkit', use: { browserName: 'webkit' } }],
  webServer: { command: 'vite --host 127.0.0.1 --port PORT', url: 'http://127.0.0.1:PORT', reuseExistingServer: true },
};
"""
LABEL = "export function label(count: number): string {\n  return 'Cart';\n}\n"
COUNTING = LABEL.replace("return 'Cart'", "if (count < 0) {\n    return 'Refund';\n  }\n  return count + ' items'")
SPEC = """import { expect, test } from './fixtures.js';

test.describe('cart', () => {
  %s
  test('%s', async ({ page }) => {
    await page.goto('/');
    await expect(page.locator('h1')).toContainText('%s');
  });
});
"""
FIXTURES = "export { expect, test } from '@playwright/test';\n"
SHOP = {
    ".gitignore": "node_modules\n",
    "index.html": page('<h1></h1><script type="module" src="/src/main.js"></script>'),
    "src/main.js": "import { label } from './label.ts';\n\ndocument.querySelector('h1').append(label(3));\n",
    "src/label.ts": LABEL,
    "src/label.test.js": "import { expect, test } from 'vitest';\nimport { label } from './label.ts';\n\n"
    "test('is there', () => {\n  expect(label).toBeDefined();\n});\n",
    "e2e/fixtures.js": FIXTURES,
    "e2e/name.spec.js": SPEC % ("", "has a name", "Cart"),
}


@pytest.fixture
def shop(tmp_path):
    """The person's own server, with other pages, is on the port that the tests use."""
    need("chromium"), need("bwrap")
    packages = tool("apps/node")
    manifest = json.loads((packages / "package.json").read_text())
    manifest |= {"type": "module", "scripts": {"test": "vitest run src", "e2e": "playwright test"}}
    for port in serve(lambda *_: page().encode()):
        own = {"package.json": json.dumps(manifest), "playwright.config.js": SETTINGS.replace("PORT", str(port))}
        (make_repo(tmp_path, SHOP | own) / "node_modules").symlink_to(packages / "node_modules")
        yield tmp_path


def test_a_test_in_the_browser_is_measured_proves_a_criterion_and_cannot_be_deleted(shop):
    task = Requirement("REQ-1", "Count.", (Criterion("AC-1", "The heading says how many are in the cart."),))
    tagged = SPEC % ("// @test REQ-1\n  // @covers AC-1", "counts (all)", "3 items")
    change = {"src/label.ts": COUNTING, "e2e/count.spec.js": tagged, "e2e/name.spec.js": None}

    report = judged(shop, change, policy("tests", "coverage", "alignment", "integrity"), requirements=(task,))

    assert (report.tests_passed, report.tests_failed) == (2, 0), report
    assert any("webkit" in caveat for caveat in report.caveats)
    assert [(each.file, each.line) for each in gate(report, "coverage").findings] == [("src/label.ts", 3)]
    [proof] = report.proofs
    assert proof.basis == "experiment" and "e2e/count.spec.js::cart::counts (all)[chromium]" in proof.tests, proof
    deleted = gate(report, "integrity")
    assert [each.file for each in deleted.findings if each.blocks] == ["e2e/name.spec.js"], deleted


SERVED = "export default { use: { baseURL: 'http://localhost:3000' }, webServer: { command: 'npm start' } };"
CASES = {
    "alone": ({"test": "npx playwright test --project chromium"}, "", [("--project", "chromium")]),
    "with no script": ({}, SERVED, [("--config", "playwright.config.js")]),
    "in a script of its own": (
        {"ui": "playwright test --ui", "test:e2e": "playwright test -j 1"},
        SERVED,
        [("-j", "1")],
    ),
    "aimed at another site": (
        {"e2e": "SITE=https://shop.example playwright test"},
        SERVED,
        [("--config", "playwright.config.js")],
    ),
    "with no server of its own": ({}, "export default { use: { baseURL: 'https://shop.example' } };\n// webServer", []),
}


@pytest.mark.parametrize(("scripts", "settings", "arguments"), CASES.values(), ids=CASES)
def test_how_it_is_started(tmp_path, scripts, settings, arguments):
    files = {path: text for path, text in SHOP.items() if path.startswith("e2e/")}
    make_repo(tmp_path, files | {"package.json": json.dumps({"scripts": scripts}), "playwright.config.js": settings})
    repo = Repo.find(tmp_path)

    launches = Layout(Tree(repo, repo.tree_of("HEAD"))).launches

    assert [(each.runner, each.arguments) for each in launches] == [("playwright", each) for each in arguments]


def test_its_server_gets_the_tools_of_another_language(tmp_path):
    need("chromium")
    packages = tool("apps/node")
    server = "webServer: { command: 'python -m shop', url: 'http://127.0.0.1:8000' }"
    files = {
        "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
        "src/shop/__init__.py": "",
        "src/shop/__main__.py": "import http.server as h\nh.test(h.SimpleHTTPRequestHandler, bind='127.0.0.1')\n",
        "package.json": '{"type": "module", "devDependencies": {"@playwright/test": "*"}}',
        "playwright.config.js": f"export default {{ use: {{ baseURL: 'http://127.0.0.1:8000' }}, {server} }};",
        "index.html": page("<h1>Cart</h1>"),
    }
    make_repo(tmp_path, {path: text for path, text in SHOP.items() if not path.startswith("src/")} | files)
    (tmp_path / "node_modules").symlink_to(packages / "node_modules")

    report = judged(tmp_path, {}, policy("tests", network=False))

    assert (report.verdict, report.tests_passed) == ("PASS", 1), report


def test_a_group_is_not_taken_for_a_test():
    source = syntax.parse("e2e/name.spec.js", SHOP["e2e/name.spec.js"].encode())
    assert [(each.group, each.name) for each in source.tests] == [("cart", "has a name")]
