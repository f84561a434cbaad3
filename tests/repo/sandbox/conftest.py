from collections import deque

import pytest

from gatewright.repo.sandbox import bubblewrap
from support import forked
from support.repos import write


@pytest.fixture(autouse=True)
def new_interpreters(monkeypatch):
    """A fork's variables are not in /proc, where a sandbox must be shown not to find them."""
    monkeypatch.setattr(forked, "idle", deque())


@pytest.fixture
def sandbox_works():
    if error := bubblewrap.obstacle():
        pytest.skip(f"{error.problem} .ci/run installs it")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home folder with made-up keys, all of which say PLANTED, and a tool from a version manager."""
    folder = tmp_path / "home"
    keys = (".ssh/id_ed25519", ".aws/credentials", ".local/share/keyrings/login", ".cargo/credentials.toml", "key.txt")
    tools = {
        ".pyenv/shims/greet": '#!/bin/sh\nexec "$HOME/.pyenv/versions/1/bin/greet"\n',
        ".pyenv/versions/1/bin/greet": "#!/bin/sh\necho hello\n",
        "apps/wave/bin/wave": '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/words"\n',
        ".cargo/bin/cargo": "#!/bin/sh\n",
    }
    write(folder, dict.fromkeys(keys, "PLANTED\n") | tools | {"apps/wave/lib/words": "bye\n"})
    write(folder, {".npmrc": "//registry.example/:_authToken=PLANTED\n", ".local/bin/README": ""})
    for name in tools:
        (folder / name).chmod(0o755)
    (folder / ".local/bin/wave").symlink_to(folder / "apps/wave/bin/wave")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.delenv("XDG_STATE_HOME")
    monkeypatch.setenv("PATH", f"{folder}/.pyenv/shims:{folder}/.local/bin:{folder}/.cargo/bin", prepend=":")
    return folder


@pytest.fixture
def no_namespaces(tmp_path, monkeypatch):
    """What bubblewrap says on a machine that forbids user namespaces."""
    write(tmp_path, {"bin/bwrap": "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n"})
    (tmp_path / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
