import pytest

from support.repos import gatewright, make_repo, write


@pytest.mark.parametrize("login", [False, True])
def test_a_key_alone_is_no_login_for_codex(tmp_path, login):
    write(tmp_path, {"codex-acp": "#!/bin/sh\n", **({"codex/auth.json": "{}"} if login else {})})
    (tmp_path / "codex-acp").chmod(0o755)
    repo = make_repo(tmp_path / "repo", {"gatewright.toml": f'[agents.default]\nacp = ["{tmp_path}/codex-acp"]\n'})
    said = gatewright(repo, "doctor", env={"CODEX_HOME": str(tmp_path / "codex"), "OPENAI_API_KEY": "a-key"}).stdout
    assert ("DEFAULT_AUTH_REQUEST" in said, "experts" in said) == (not login, True)
