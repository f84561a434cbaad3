"""The entry point. What programs ask for again and again is served before click is imported."""

import gc
import sys


def main() -> None:
    # Imports leave no garbage, and looking for it, then again at the exit, is a tenth of a short command's time.
    gc.set_threshold(100_000)
    # Threads here mostly wait for children, and by default each would then wait 5 ms more for its turn.
    sys.setswitchinterval(0.0005)
    try:
        _serve()
    finally:
        gc.freeze()


def _serve() -> None:
    if sys.argv[1:] == ["hook", "pre-edit"]:
        from gatewright.hosts.hooks.pre_edit import pre_edit

        sys.exit(pre_edit())

    if sys.argv[1:] == ["status", "--json"]:
        from gatewright.cli.status_json import served

        if served():
            return

    from gatewright.cli import main as commands

    commands.main()


if __name__ == "__main__":
    main()
