"""`gatewright install`: ties Gatewright into another program."""

import importlib
from pathlib import Path

import click

from gatewright.domain.text import printable

# Each is a module of hosts.programs.
HOSTS = ("claude", "opencode", "qoder", "codex", "qwen", "gemini")


@click.command()
@click.argument("target", type=click.Choice(["git", *HOSTS]), metavar="TARGET")
@click.option("--remove", is_flag=True, help="Undo the installation.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
def install(target: str, remove: bool, dry_run: bool) -> None:
    """Tie Gatewright into TARGET, for the project in this folder.

    git: hooks that run the quick gates on each commit, and all the gates on each push. Your own hooks keep working.

    claude, opencode, qoder, codex, qwen, gemini: the MCP server, hooks, a subagent for each role, and the commands
    /sprint-flow, /delphi-review and /ralph-loop. Your own settings and files stay.
    """
    from gatewright.hosts import git
    from gatewright.hosts.setup import installing
    from gatewright.languages.projects.around import project_around

    repo = project_around(Path.cwd())
    if target == "git":
        edits, advice = (git.remove if remove else git.install)(repo), git.INSTALLED
    else:
        plan = importlib.import_module(f"gatewright.hosts.programs.{target}").plan(repo)
        edits, advice = (installing.remove if remove else installing.install)(repo, plan), plan.advice
    for edit in edits:
        click.echo(printable(f"would {edit.description}" if dry_run else edit.description))
        if not dry_run:
            edit.apply()
    if not edits:
        click.echo("Nothing to remove." if remove else "Already installed.")
    elif not dry_run:
        click.echo("Removed." if remove else advice)
