"""Whether bubblewrap works on this machine, and the options that every sandbox has."""

import functools
import os
import sys
from pathlib import Path

from gatewright.domain.errors import UsageError
from gatewright.domain.settings.section import SandboxMode
from gatewright.domain.text import one_line
from gatewright.repo import process

# Root stays root towards files and its own processes, as in a container. None of these can change a mount.
_ROOTS_POWERS = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETUID")


def base_options() -> list[str]:
    """With process ids of its own, all that runs in a sandbox ends with it, whether or not it kept its mark."""
    powers = [word for name in _ROOTS_POWERS for word in ("--cap-add", f"CAP_{name}")] if os.geteuid() == 0 else []
    apart = ["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL", *powers]
    return [*apart, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]


def obstacle(*, network: bool = True) -> UsageError | None:
    """Why there can be no sandbox here."""
    if sys.platform != "linux":
        return UsageError("bubblewrap runs only on Linux.", "run Gatewright in a Linux virtual machine.")
    if not (found := process.on_path("bwrap")):
        return UsageError("bubblewrap is not installed.", "install the package `bubblewrap`.")
    if said := _refusal(found, network):
        return UsageError(
            f"bubblewrap does not work here ({said}).",
            "allow it user namespaces: on Ubuntu by an AppArmor profile, in a container by that container's options.",
        )
    return None


@functools.cache
def _refusal(found: str, network: bool) -> str:
    argv = [found, *base_options(), *([] if network else ["--unshare-net"]), "/bin/sh", "-c", ":"]
    outcome = process.run(argv, cwd=Path("/"), timeout=60)
    return "" if outcome.ok else one_line(outcome.stderr or "it fails", 200)


def is_used(mode: SandboxMode) -> bool:
    """Raises UsageError where the sandbox is required and does not work."""
    if mode == "off":
        return False
    if (error := obstacle()) and mode == "required":
        raise UsageError(f'`sandbox = "required"` is set, but {error.problem}', error.fix)
    return error is None
