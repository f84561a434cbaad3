"""The convention is learned from real histories, settings and remotes."""

import json
import subprocess
from pathlib import Path

import pytest

from gatewright.repo.convention import learn
from gatewright.repo.git import Repo
from support.repos import git, make_repo, need, write

TITLE, FILES = "Add CSV export", ["src/cart/export.py", "tests/test_export.py"]
LONG = "HTTPClient retries each request that the other side has dropped, and then gives up, with a clear error."
PLAIN = ["Add a", "Mend b", "Drop c", "Move d", "Keep e"]


def project(folder, headers=(), files=None, branches=()):
    """`headers` are the oldest first."""
    top = make_repo(folder / "shop", {"README.md": "", **(files or {})})
    stream = "".join(
        f"commit refs/heads/main\ncommitter A <a@example.org> {at} +0000\ndata {len(text.encode())}\n{text}\n"
        + "from refs/heads/main^0\n" * (at == 0)
        for at, text in enumerate(headers)
    )
    stream += "".join(f"reset refs/remotes/origin/{name}\nfrom {git(top, 'rev-parse', 'HEAD')}\n" for name in branches)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=top, input=stream.encode(), check=True)
    return top


def learned(top, **given):
    return learn(Repo.find(top), git(top, "rev-parse", "HEAD"), **given)


@pytest.mark.parametrize(
    ("headers", "feature", "docs"),
    [
        (["feat: a", "fix(api): b", "chore!: c"], "feat: add CSV export", "docs: add CSV export"),
        (["feat(cart): A", "fix(api): B", "fix: C"], "feat(cart): Add CSV export", "docs(cart): Add CSV export"),
        (["ENH: a", "DOC: b", "BUG: c"], "ENH: add CSV export", "DOC: add CSV export"),
        (["[ADD] a", "[FIX] b", "[IMP] c"], "[ADD] add CSV export", "[IMP] add CSV export"),
        (["✨ A", "🐛 B", "♻️ C"], "✨ Add CSV export", "📝 Add CSV export"),
        ([":bug: fix: a"] * 3, ":sparkles: feat: add CSV export", ":memo: docs: add CSV export"),
        (["net/http: a", "os: b", "io: c"], "cart: add CSV export", "cart: add CSV export"),
        (["[SHOP-1] A."] * 3, "[SHOP-77] Add CSV export.", "[SHOP-77] Add CSV export."),
        (["fix(SHOP-1): a"] * 3, "feat(SHOP-77): add CSV export", "docs(SHOP-77): add CSV export"),
        (["fix: a [SHOP-1] (#4)"] * 3, "feat: add CSV export [SHOP-77]", "docs: add CSV export [SHOP-77]"),
        ([*PLAIN, "docs: f"], TITLE, TITLE),
        ([*PLAIN * 20, *["fix: a"] * 25], "feat: add CSV export", "docs: add CSV export"),
    ],
)
def test_the_history_gives_the_form(tmp_path, headers, feature, docs):
    convention = learned(project(tmp_path, headers), about=["Use UTF-8, for SHOP-77"]).convention
    assert [convention.headline(purpose, TITLE, FILES) for purpose in ("feature", "docs")] == [feature, docs]


def test_gatewrights_own_commits_and_merges_teach_nothing(tmp_path):
    own = [f"REQ-{n}: Do it\n\nGatewright-Sprint: 1" for n in range(9)]
    assert learned(project(tmp_path, [*own, *["Merge branch 'main' of x"] * 9])).convention.header == ()


def test_a_ticket_is_never_made_up(tmp_path):
    convention, lacks = learned(project(tmp_path, ["SHOP-1: A", "SHOP-2: B", "SHOP-3: C"]), about=["REQ-001"])
    assert (convention.headline("feature", TITLE), lacks) == (TITLE, "SHOP-3")


def test_a_sign_off_is_the_authors_and_ends_the_trailers(tmp_path):
    top = project(tmp_path, [f"{each}\n\nSigned-off-by: B <b@example.org>" for each in PLAIN])
    message = learned(top).convention.message(TITLE, ["Why"], ["Gatewright-Task: 1"])
    assert message.endswith(f"Task: 1\nSigned-off-by: {git(top, 'var', 'GIT_AUTHOR_IDENT').partition('>')[0]}>\n")


@pytest.mark.parametrize(
    ("files", "headline"),
    [
        ({"pyproject.toml": "[tool.commitizen]\nmessage_length_limit = 16\n"}, "feat: add CSV"),
        (
            {".cz.toml": '[tool.commitizen]\nname = "cz_customize"\nschema_pattern = "(feature|bugfix): .+"\n'},
            "feature: add CSV export",
        ),
        ({".gitlint": "[general]\ncontrib=CT1\n[CT1]\ntypes = new,bug\n"}, "new: add CSV export"),
        ({".gitlint": "[general]\n# contrib=CT1\n"}, TITLE),
        (
            {
                ".pre-commit-config.yaml": "repos:\n- repo: x\n  hooks:\n  - id: conventional-pre-commit\n"
                "    args: [--force-scope, --scopes, 'api,web']\n"
            },
            "feat(api): add CSV export",
        ),
        ({".husky/commit-msg": "grep -qE '^(add|fix|docs): ' \"$1\"\n"}, "add: add CSV export"),
        ({".git/hooks/commit-msg": "grep -qE '^(feat|fix)(\\(.+\\))?: ' \"$1\"\n"}, "feat: add CSV export"),
        (
            {
                ".github/workflows/pr.yml": "- uses: amannn/action-semantic-pull-request@v5\n  with:\n"
                "    types: |\n      feature\n      fix\n    requireScope: true\n"
            },
            "feature(cart): add CSV export",
        ),
        ({".github/workflows/ci.yml": "- name: Write the conventional commits changelog\n  run: make\n"}, TITLE),
        ({".gitlab-ci.yml": "script: git branch | grep -E '(feature|bugfix)/' && echo ok: done\n"}, TITLE),
        ({".commitlintrc": "{[: not settings", "package.json": b"\xff"}, TITLE),
    ],
)
def test_a_checkers_settings_outrank_the_history(tmp_path, files, headline):
    top = project(tmp_path, PLAIN, {name: text for name, text in files.items() if not name.startswith(".git/")})
    write(top, files)
    assert learned(top).convention.headline("feature", TITLE, FILES) == headline


COMMITLINT = {
    "package.json": json.dumps({"commitlint": {"extends": ["@commitlint/config-angular"]}}),
    ".commitlintrc.yml": "extends: ['@commitlint/config-conventional']\nrules:\n"
    "  header-max-length:\n  - 2\n  - always\n  - 40\n  subject-case: [2, always, sentence-case]\n"
    "  signed-off-by: [2, always, 'Signed-off-by:']\n",
    "commitlint.config.cjs": """const scopes = ['api', 'web'];
module.exports = {
  extends: ['@commitlint/config-conventional'],
  rules: {
    // 'header-max-length': [2, 'always', 5],
    'type-enum': [2, 'always', [
      'feature', // what's new
      'bug', 'task',
    ]],
    'scope-enum': [2, 'always', scopes],
    'scope-empty': [2, 'never'],
    'subject-case': [2, 'always', 'lower-case'],
    'body-max-line-length': [2, 'always', 50],
  },
};
""",
}


@pytest.mark.parametrize("name", COMMITLINT)
def test_commitlint_passes_every_kind_of_commit(tmp_path, name):
    modules = Path(need("commitlint")).parent.parent
    top = project(tmp_path, PLAIN, {name: COMMITLINT[name]})
    (top / "node_modules").symlink_to(modules)
    convention = learned(top).convention
    git(top, "tag", "before")
    for purpose in ("feature", "bugfix", "ops", "docs", "chore", "revert"):
        for title in ("CSV export.", LONG):
            body = [f"- AC-1: {LONG} {'长' * 150}"]
            message = convention.message(convention.headline(purpose, title, FILES), body, ["Gatewright-Task: 1"])
            git(top, "commit", "-q", "--allow-empty", "-m", message)
    done = subprocess.run(["commitlint", "--from", "before"], cwd=top, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert subprocess.run(["commitlint", "--from", "before~1", "--to", "before", "-q"], cwd=top).returncode == 1


@pytest.mark.parametrize(
    ("branches", "merges", "feature", "fix"),
    [
        (["feat/a-b", "fix/c", "dependabot/npm/x", "main"], [], "feat/add-csv-export", "fix/add-csv-export"),
        (["feature/1-a", "feature/22-b"], [], "feature/77-add-csv-export", "bugfix/77-add-csv-export"),
        ([], [f"Merge pull request #1 from a/feat/x_{n}" for n in "ab"], "feat/add_csv_export", "fix/add_csv_export"),
        (["a-b", "c-d", "e"], [], "add-csv-export", "add-csv-export"),
        (["ann/a", "bob/b", "cy/c", "release/1.0"], [], "", ""),
    ],
)
def test_the_remote_gives_the_branchs_name(tmp_path, branches, merges, feature, fix):
    convention = learned(project(tmp_path, merges, branches=branches), issue=77).convention
    assert [convention.branch_name(purpose, f"{TITLE} ../;") for purpose in ("feature", "bugfix")] == [feature, fix]
