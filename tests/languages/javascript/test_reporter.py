"""The reporter for node:test, given events that only other runners send."""

import json
import os
import subprocess

from gatewright.languages.javascript.session import NODE_FILES
from support.repos import need


def test_output_that_names_no_file_is_that_of_the_file_under_way(tmp_path):
    need("node")
    file, report = str(tmp_path / "a.test.js"), tmp_path / "report.json"
    events = [
        {"type": "test:stdout", "data": {"file": file, "message": "gatewright: a test file starts"}},
        {"type": "test:stderr", "data": {"message": "DeprecationWarning"}},
    ]
    script = (
        f"import report from '{(NODE_FILES / 'reporter.mjs').as_uri()}'; await report({json.dumps(events)}).next();"
    )
    (decisive := tmp_path / "decisive").write_text("[]")
    env = os.environ | {"GATEWRIGHT_REPORT": str(report), "GATEWRIGHT_DECISIVE": str(decisive)}
    subprocess.run(["node", "--input-type=module", "--eval", script], env=env, check=True)
    assert json.loads(report.read_text())["stderr"] == {file: "DeprecationWarning"}
