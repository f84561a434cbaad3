"""`gatewright dashboard`."""

import os
import stat
import sys
from contextlib import suppress

import click

from gatewright.cli import options
from gatewright.cli.terminal import say, tell
from gatewright.domain.errors import UsageError


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: a free one]")
def dashboard(port: int) -> None:
    """Serve a live page of the sprint on 127.0.0.1. There you can also accept it or answer a stuck task."""
    from gatewright.web.server import Dashboard

    if "GATEWRIGHT_ROLE" in os.environ:
        raise UsageError("an agent that a sprint started cannot open the dashboard.", "run this from your own shell.")
    with suppress(KeyboardInterrupt):
        Dashboard(options.here()).serve(port, _announce)


def _announce(address: str) -> None:
    say(address)
    tell("Open this address. Whoever has it can answer for you. Ctrl-C ends the dashboard, and no sprint.")
    if stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
        tell("warning: the address went to a file, where an agent could read it.")
