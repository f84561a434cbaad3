"""A script that outlives a Gatewright that is killed: it writes a program's output to a file, without the secrets.

relay.py FILE PROGRAM [ARGUMENT ...]
"""

import os
import select
import signal
import subprocess
import sys
from contextlib import suppress

SECRETS = "GATEWRIGHT_SECRETS"  # one on each line
LIMITS = "GATEWRIGHT_LIMITS"  # seconds and bytes, for when nobody else is left to end the program
_POLL_SECONDS, _MOST_SECONDS = 0.05, 10**8  # no timer takes more


def _end_all(*_: object) -> None:
    os.killpg(os.getpid(), signal.SIGKILL)


def main(file: str, *argv: str) -> int:
    from gatewright.repo.masking import redacted, split_stream

    # Latin-1 keeps every byte as it is, however the output is cut.
    secrets, waiting = os.environb.pop(SECRETS.encode(), b"").decode("latin-1").split("\n"), ""
    secrets = [secret for secret in secrets if secret]
    seconds, room = map(float, os.environ.pop(LIMITS, "0 inf").split())
    signal.signal(signal.SIGALRM, _end_all)
    signal.setitimer(signal.ITIMER_REAL, min(seconds, _MOST_SECONDS))
    with open(file, "ab") as output, subprocess.Popen(argv, stdout=subprocess.PIPE) as child:  # noqa: PTH123
        assert child.stdout
        while True:  # a descendant may keep the pipe open after the program has ended
            has_ended = child.poll() is not None
            if select.select([child.stdout], [], [], 0 if has_ended else _POLL_SECONDS)[0]:
                if not (chunk := os.read(child.stdout.fileno(), 2**16)):
                    break
                ready, waiting = split_stream(waiting + chunk.decode("latin-1"), secrets)
                output.write(ready.encode("latin-1"))
                output.flush()
                if output.tell() > room:
                    _end_all()
            elif has_ended:
                break
        output.write(redacted(waiting, secrets).encode("latin-1"))
    if child.returncode == 0:
        with suppress(OSError):
            open(f"{file}.whole", "wb").close()  # noqa: PTH123
    return child.returncode if child.returncode >= 0 else 128 - child.returncode


if __name__ == "__main__":
    sys.path.append(os.path.normpath(f"{__file__}/../../.."))
    try:
        sys.exit(main(*sys.argv[1:]))
    except OSError as error:
        sys.exit(str(error))
