"""Steps on other machines: Temporal hands them out, and a git remote carries the code."""

from importlib.util import find_spec

from gatewright.domain.errors import UsageError


def require_temporal() -> None:
    """To be called before any module that talks to Temporal is imported."""
    if not find_spec("temporalio"):
        fix = "install it beside Gatewright: `pipx inject gatewright temporalio`, or `pip install temporalio`."
        raise UsageError("workers need Temporal's SDK, which is not installed.", fix)
