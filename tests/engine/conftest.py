import os
from contextlib import ExitStack

import pytest

from support.forges import FORGES
from support.repos import need
from support.shipping import Hosted


@pytest.fixture
def hosted(tmp_path, monkeypatch):
    def make(program="gh", land="", *requirements, fork=False, **given):
        need(f"real-{program}")
        project = Hosted(tmp_path, *requirements, settings=f"[land]\n{land}", **given)
        project.forge = FORGES[program](tmp_path / "forge", fork=fork)
        monkeypatch.setenv("PATH", f"{stack.enter_context(project.forge.serving())}{os.pathsep}{os.environ['PATH']}")
        project.forge.connect(project.git)
        return project, project.forge

    with ExitStack() as stack:
        yield make
