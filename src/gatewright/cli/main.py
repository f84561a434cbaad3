"""The entry point: finds the command, and turns every error into a message and an exit status."""

import importlib
import os
import sys

import click

from gatewright.domain.errors import Exit, UsageError
from gatewright.domain.text import printable

INTERRUPTED = 130
# Each lives in the module of its name, which is imported only when the command is used.
COMMANDS = (
    "demo",
    "init",
    "doctor",
    "run",
    "status",
    "log",
    "pause",
    "resume",
    "try",
    "accept",
    "reject",
    "fix",
    "abort",
    "task",
    "dashboard",
    "report",
    "check",
    "review",
    "spec",
    "next",
    "submit",
    "install",
    "mcp",
    "hook",
    "worker",
    "clean",
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = "trying" if cmd_name == "try" else cmd_name  # which Python keeps for itself
        command: click.Command = getattr(importlib.import_module(f"gatewright.cli.{name}"), name)
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="gatewright")
def gatewright() -> None:
    """Run coding agents through a process enforced in code, and land only work that comes with proof.

    Exit status: 0 done; 1 work failed, is blocked or was rejected; 2 bad usage or could not run; 3 it waits for you.
    """


def _run() -> int:
    """A command returns its exit status, or nothing if it can only succeed or raise."""
    try:
        return int(gatewright.main(prog_name="gatewright", standalone_mode=False) or Exit.OK)
    except click.ClickException as error:
        error.show()
    except (UsageError, OSError) as error:
        click.echo(f"error: {printable(str(error))}", err=True)
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except Exception:
        import traceback

        click.echo(f"{printable(traceback.format_exc())}error: this is a bug in Gatewright; see above.", err=True)
    return Exit.USAGE


def main() -> None:
    status = _run()
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
