"""A person's virtual environment, and a folder of wheels in place of a registry."""

import subprocess
import sys
import zipfile

import pytest

from support.wheels import make_wheel

IGNORED = {".gitignore": ".venv\n_version.py\n*_local.py\n*.so\nbuild\n*.egg-info\n"}


def make_venv(repo, python=sys.executable):
    """An environment with nothing in it. Returns its site-packages."""
    subprocess.run([python, "-m", "venv", "--without-pip", repo / ".venv"], check=True)
    return next(repo.glob(".venv/lib/*/site-packages"))


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    """A folder for pip to install `tiny` from, in place of a registry."""
    for version in ("1", "2"):
        make_wheel(tmp_path / "wheels", version)
    for name, value in {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": tmp_path / "wheels", "UV_OFFLINE": 1}.items():
        monkeypatch.setenv(name, str(value))
    return tmp_path / "wheels"


def install_tiny(wheels, packages, version="1"):
    with zipfile.ZipFile(wheels / f"tiny-{version}-py3-none-any.whl") as wheel:
        wheel.extractall(packages)
