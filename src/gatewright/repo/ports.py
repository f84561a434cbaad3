"""Ports on this machine's loopback."""

import socket
from contextlib import suppress


def free() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def answers(port: int) -> bool:
    """At either of the addresses that `localhost` stands for."""
    for host in ("127.0.0.1", "::1"):
        with suppress(OSError), socket.create_connection((host, port), timeout=5):
            return True
    return False
