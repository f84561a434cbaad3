import json

from gatewright.hosts.hooks.stop import ROUNDS
from support.repos import gatewright, make_repo, write


def stop(repo, session="one"):
    return gatewright(repo.parent, "hook", "stop", stdin=json.dumps({"cwd": str(repo), "session_id": session}))


def test_findings_go_back_a_bounded_number_of_times_in_each_session(tmp_path):
    repo = make_repo(tmp_path / "repo", {"README.md": "# Till\n"})
    assert stop(repo).returncode == 0
    write(repo, {"key.txt": "-----BEGIN RSA " + "PRIVATE KEY-----\n" + "MIIEowIBAAKCAQEA7bq98qLkT3Zx" * 3 + "\n"})
    stops = [stop(repo) for _ in range(ROUNDS + 1)]
    assert [each.returncode for each in stops] == [2] * ROUNDS + [1]
    assert all("key.txt" in each.stderr for each in stops)
    assert stop(repo, "../another").returncode == 2


def test_a_check_that_cannot_run_does_not_hold_the_host(tmp_path):
    done = stop(make_repo(tmp_path / "repo", {"gatewright.toml": "[gates.nonsense]\n"}))
    assert (done.returncode, "could not check" in done.stderr) == (1, True)
    assert gatewright(tmp_path, "hook", "stop", stdin="[").returncode == 1
    assert stop(tmp_path).returncode == 0
