"""`gatewright mcp`."""

import click


@click.command()
def mcp() -> None:
    """Serve a host agent, over standard input and output. The tools: start, next, submit, status, check, review."""
    from gatewright.hosts.mcp.server import serve

    serve()
