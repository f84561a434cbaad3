"""A script that keeps an agent to its time limit if Gatewright is killed, which closes the script's input.

watchdog.py GROUP SECONDS
"""

import os
import signal
import sys
import time

_POLL_SECONDS = 0.2


def main(group: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    sys.stdin.read()
    while time.monotonic() < deadline:
        os.killpg(group, 0)  # raises once the agent has gone, before another process can get its id
        time.sleep(_POLL_SECONDS)
    os.killpg(group, signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]))
