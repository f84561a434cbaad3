"""Applications for the browser gate, and a registry on loopback that has only axe-core."""

import base64
import hashlib
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from gatewright.languages.shared.axe import VERSION
from support.repos import need

TOOLS = Path(__file__).parents[2].joinpath(".tools").resolve()
STATIC = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "{port}"]


def tool(path):
    return TOOLS / path if (TOOLS / path).exists() else pytest.skip(f".tools/{path} is missing; .ci/run installs it")


def page(body="<h1>Shop</h1>", script=""):
    head = '<title>Shop</title><meta name="viewport" content="width=device-width">'
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{body}<script>{script}</script></body></html>\n'


def serve(answer):
    """`answer` gives the bytes for a path. Yields the port."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(answer(self.path, self.server.server_port))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def registry(monkeypatch):
    need("chromium"), need("npm")
    archive = tool(f"browser/axe-core-{VERSION}.tgz").read_bytes()

    def answer(path, port):
        integrity = f"sha512-{base64.b64encode(hashlib.sha512(archive).digest()).decode()}"
        dist = {"tarball": f"http://127.0.0.1:{port}/axe.tgz", "integrity": integrity}
        release = {"name": "axe-core", "version": VERSION, "dist": dist}
        return archive if path == "/axe.tgz" else json.dumps({"versions": {VERSION: release}}).encode()

    for port in serve(answer):
        for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{port}/")
        yield
