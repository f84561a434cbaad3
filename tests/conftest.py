import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from support import forked

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TOOLS = Path(__file__).parent.parent / ".tools"


@pytest.fixture(scope="session", autouse=True)
def forked_commands():
    with forked.serving():
        yield


@pytest.fixture(autouse=True)
def own_surroundings(tmp_path_factory, monkeypatch):
    """Keep tests away from the person's git settings and caches, and give sample projects pytest, ruff and mypy."""
    scratch = tmp_path_factory.mktemp("surroundings")
    (scratch / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(scratch / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(scratch / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(scratch / "state"))
    for name in ("VIRTUAL_ENV", "GATEWRIGHT_ROLE"):
        monkeypatch.delenv(name, raising=False)
    folders = [Path(sys.executable).parent, *sorted(TOOLS.glob("*/bin")), *sorted(TOOLS.glob("*/node_modules/.bin"))]
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("GATEWRIGHT_TESTS_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"CI installs every program, so no test may skip: {report.longrepr}"
    return report
