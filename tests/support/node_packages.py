"""Packages to install in place of a registry's, and tests that use them."""

import io
import json
import tarfile

import pytest

from support.repos import need


def expecting(expression, value):
    return f"require('node:test')('value', () => require('assert').equal({expression}, {json.dumps(value)}));\n"


def tarball(name, code, **fields):
    manifest = json.dumps({"name": name, "version": "1.0.0", **fields})
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for path, text in {"package.json": manifest, "index.js": code}.items():
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    need("node")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("npm_config_offline", "true")
    monkeypatch.setenv("npm_config_update_notifier", "false")
    monkeypatch.setenv("YARN_DISABLE_SELF_UPDATE_CHECK", "true")
