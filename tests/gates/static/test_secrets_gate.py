"""The secrets are drawn as the tests run, so that none stands in this file."""

import hashlib
import json
import random
import string
import sys

import pytest

from gatewright.gates.static.secrets.hiding import quoted_in
from gatewright.workspace.project import CannotRun
from support.repos import write

GATE = "secrets.gate"


def drawn(length, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(letters, k=length))


GITHUB = "ghp_" + drawn(36)
AWS = "AKIA" + drawn(16, string.ascii_uppercase + "234567")
HEX = drawn(40, "0123456789abcdef")
WEAK = "hunter" + "2"
HEADER = "-----BEGIN RSA PRIVATE" + " KEY-----"
LEAKS = {
    "a.py": (f"client = Client('{GITHUB}')", GITHUB),
    "b.go": (f'var id = "{AWS}"', AWS),
    "c.ts": (f"const apiKey: string = '{HEX}';", HEX),
    "d.py": (f"connect(password='{WEAK}')", WEAK),
    "e.json": (f'{{"accessToken": "{drawn(30)}"}}', drawn(30)),
    "f.py": (f"url = 'postgres://shop:{drawn(17)}@db.internal/shop'", drawn(17)),
    "g.js": (f"headers = {{Authorization: 'Bearer {drawn(31)}'}}", drawn(31)),
    "h.py": (f"key = os.environ.get('API_KEY', '{drawn(33)}')", drawn(33)),
    ".env": (f"DB_PASSWORD={drawn(18)}\r\n", drawn(18)),
    "deploy.yml": (f"model: sk-ant-api03-{drawn(60)}", drawn(60)),
    "id_rsa": (f"{HEADER}\n{drawn(64)}\n", drawn(64)),
    "tests/test_a.py": (f"TOKEN = 'ghs_{drawn(37)[:36]}'", drawn(37)[:36]),
    "yarn.lock": (f'resolved "https://ghp_{drawn(38)[:36]}@github.com/a/b.git"', drawn(38)[:36]),
    "bundle.min.js": ("a=1;" * 50_000 + f"k='sk_live_{drawn(24)}'", drawn(24)),
}


def test_each_leak_blocks_and_none_is_repeated(judge):
    result = judge({}, {path: text for path, (text, _) in LEAKS.items()})
    assert sorted(finding.file for finding in result.findings if finding.blocks) == sorted(LEAKS)
    assert not [secret for _, secret in LEAKS.values() if secret in repr(result)]


def test_hashes_names_and_placeholders_are_no_alarm(judge):
    harmless = {
        "package-lock.json": f'{{"integrity": "sha512-{drawn(86)}==", "token": "{HEX}"}}',
        "go.sum": f"example.com/a v1.0.0 h1:{drawn(43)}=",
        ".github/workflows/ci.yml": f"- uses: a/b@{HEX}\n  token: ${{{{ secrets.TOKEN }}}}\n  secrets: inherit",
        "compose.yml": "POSTGRES_PASSWORD: postgres\nURL: postgres://app:app1234@localhost/app\nsecret: db-creds-v2",
        ".env.example": f"API_KEY=your-key-here\nPASSWORD={WEAK}\nGITHUB=ghp_{'x' * 36}",
        "a.py": (
            f"SHA = '{HEX}'\npassword = read_password(prompt2)\nPASSWORD = 'DB_PASSWORD'\nsecret = 'changeme123'\n"
            f"token = 'OAuth2AuthorizationCodeBearer'\npassword_hash = '{drawn(20)}'\nif text.startswith('{HEADER}'):\n"
            "    label = {'password': 'Enter 8 letters', 'secret': '/run/secrets/db1'}\nurl = f'db://{user}:{pw1234}@db'"
        ),
        "plot.ipynb": f'"image/png": "{drawn(300)}{AWS}{drawn(200)}"',
        "tests/test_a.py": f"login(password='{WEAK}')\nkey = 'AKIAIOSFODNN7" + "EXAMPLE'",
    }
    assert not judge({}, harmless).findings


def test_a_throwaway_key_among_the_tests_warns(judge):
    result = judge({}, {"tests/key.pem": LEAKS["id_rsa"][0], "tests/test_a.py": f"secret = '{HEX}'"})
    assert [finding.severity for finding in result.findings] == ["warning", "warning"]


def test_an_old_secret_may_move_and_may_not_spread(judge):
    base = {"a.py": f"TOKEN = '{GITHUB}'\n"}
    assert not judge(base, {"a.py": "import b\n", "b.py": f"KEY = {GITHUB!r}  # moved\n"}).findings
    assert judge(base, {"b.py": f"KEY = '{GITHUB}'\n"}).status == "FAIL"


def test_a_key_that_replaces_another_is_new(judge):
    assert judge({"id_rsa": LEAKS["id_rsa"][0]}, {"id_rsa": f"{HEADER}\n{drawn(63)}\n"}).status == "FAIL"


def test_a_comment_never_hides_a_secret(judge):
    allowed = "  # pragma: allowlist secret\n"
    weak = {"a.py": f"password = '{WEAK}'{allowed}"}
    assert [finding.severity for finding in judge({}, weak).findings] == ["warning"]
    assert judge({}, weak, task_type="feature").status == "FAIL"
    assert judge({}, {"a.py": f"key = '{GITHUB}'{allowed}"}).status == "FAIL"


def test_only_the_baseline_of_the_base_counts(judge):
    baseline = {".secrets.baseline": json.dumps({"hashed_secret": hashlib.sha1(WEAK.encode()).hexdigest()})}
    change = {"a.py": f"password = '{WEAK}'"}
    assert judge(baseline, change).status == "PASS"
    assert judge({}, baseline | change).status == "FAIL"


STAND_IN = f"""#!{sys.executable}
import json, pathlib, sys
options = dict(argument.partition("=")[::2] for argument in sys.argv[1:])
word = pathlib.Path(options["--config"]).read_text()
leaks = [
    dict(RuleID="house-key", File=str(path), StartLine=number, Secret="REDACTED")
    for path in pathlib.Path(options["--source"]).rglob("*.py")
    for number, line in enumerate(path.read_text().splitlines(), 1)
    if word in line and "gitleaks:allow" not in line
]
pathlib.Path(options["--report-path"]).write_text(json.dumps(leaks))
sys.exit(bool(leaks))
"""


def test_gitleaks_runs_with_the_rules_of_the_base(judge, tmp_path, monkeypatch):
    base = {".gitleaks.toml": "HOUSE", "a.py": "HOUSE = 1\n"}
    change = {".gitleaks.toml": "other", "a.py": "HOUSE = 1\nuse(HOUSE)\nprint(HOUSE)  # gitleaks:allow\n"}
    write(tmp_path, {"bin/gitleaks": STAND_IN, "broken/gitleaks": "#!/bin/sh\necho bad rules >&2; exit 1"})
    for folder in ("bin", "broken"):
        (tmp_path / folder / "gitleaks").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    assert [(each.line, each.severity) for each in judge(base, change).findings] == [(2, "error"), (3, "warning")]
    monkeypatch.setenv("PATH", str(tmp_path / "broken"), prepend=":")
    with pytest.raises(CannotRun, match="bad rules"):
        judge(base, change)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"])
def test_text_in_a_wide_encoding(judge, encoding):
    old = f"# 設定\r\n$old = '{AWS}'\r\n"
    base, change = ({"run.ps1": text.encode(encoding)} for text in (old, f"{old}$new = '{GITHUB}'\r\n"))
    assert [finding.line for finding in judge(base, change).findings if finding.blocks] == [3]


def test_wide_text_that_was_appended_is_read_and_a_binary_file_is_not(judge):
    change = {".env": b"A=1\n" + f"TOKEN={GITHUB}\r\n".encode("utf-16-le"), "a.bin": b"\x7f\1\0 " + GITHUB.encode()}
    assert [finding.file for finding in judge({}, change).findings] == [".env"]


@pytest.mark.parametrize("indent", [1, None])
def test_the_cells_and_outputs_of_a_notebook(judge, indent):
    def notebook(source, *outputs):
        return json.dumps({"cells": [{"source": source, "outputs": outputs}], "nbformat": 4}, indent=indent)

    leaks = {
        "a.ipynb": notebook(["import db\n", f'db.connect(password="{drawn(18)}")']),
        "b.ipynb": notebook(f"import db\n%env API_KEY={HEX}\n"),
        "c.ipynb": notebook([], {"text": [f'{{\n  "token": "{drawn(30)}"\n}}']}),
        "d.ipynb": notebook([], {"traceback": [f"\x1b[31m{GITHUB}\x1b[0m"]}),
    }
    harmless = notebook(['token = os.environ["TOKEN"]\n'], {"data": {"image/png": f"{drawn(8)}/{AWS}"}})
    result = judge({}, {**leaks, "e.ipynb": harmless})
    assert [finding.file for finding in result.findings if finding.blocks] == list(leaks)


def test_an_old_secret_does_not_hide_a_new_one_in_its_line(judge):
    other = "ghp_" + drawn(39)[:36]
    result = judge({"a.py": f"KEYS = ['{GITHUB}']\n"}, {"a.py": f"KEYS = ['{GITHUB}', '{other}']\n"})
    assert [finding.place for finding in result.findings if finding.blocks] == ["a.py:1"]


@pytest.mark.parametrize("between", ["\n", "\\n", " "])
def test_all_of_a_quoted_private_key_is_hidden(between):
    body = [drawn(length) for length in range(50, 75)]
    assert quoted_in(between.join([f"I found {HEADER}", *body, "-----END RSA PRIVATE KEY-----"])) == set(body)


def test_each_secret_that_a_line_quotes_is_hidden():
    keys = {"ghp_" + drawn(length)[:36] for length in range(40, 50)}
    assert quoted_in(", ".join(keys)) == keys
