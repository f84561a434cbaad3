import subprocess
import sys

from gatewright.languages.python.inside._gatewright.watching import Watcher


def test_an_input_runs_as_it_does_when_it_is_pasted(tmp_path):
    code = "def helper() -> NotImported:\n    pass\n1"
    pasted = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert ("error" in Watcher(str(tmp_path), []).observe(code)) == bool(pasted.returncode)
