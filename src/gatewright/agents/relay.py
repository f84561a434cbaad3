"""A script that outlives a Gatewright that is killed: it writes a program's output to a file, without the secrets.

relay.py FILE PROGRAM [ARGUMENT ...]
"""

# One starts for each call, and importing `subprocess` or `signal` would take longer than all the rest.
import os
import select
import sys
import time

SECRETS = "GATEWRIGHT_SECRETS"  # one on each line
LIMITS = "GATEWRIGHT_LIMITS"  # seconds and bytes, for when nobody else is left to end the program
_POLL_SECONDS, _SHORTEST_SECONDS = 0.05, 0.0005
_SIGKILL, _IGNORED_BY_PYTHON = 9, (13, 25)  # SIGPIPE and SIGXFSZ


def main(file: str, *argv: str) -> int:
    from gatewright.repo.masking import redacted, split_stream

    # Latin-1 keeps every byte as it is, however the output is cut.
    secrets, waiting = os.environb.pop(SECRETS.encode(), b"").decode("latin-1").split("\n"), ""
    secrets = [secret for secret in secrets if secret]
    seconds, room = map(float, os.environ.pop(LIMITS, "inf inf").split())
    deadline, (reading, writing) = time.monotonic() + seconds, os.pipe()
    with open(file, "ab") as output:  # noqa: PTH123
        as_output = [(os.POSIX_SPAWN_DUP2, writing, 1)]
        child = os.posix_spawnp(argv[0], argv, os.environ, file_actions=as_output, setsigdef=_IGNORED_BY_PYTHON)
        os.close(writing)
        pipes, pause, code = [reading], _POLL_SECONDS, None
        while True:  # a descendant may keep the pipe open after the program has ended, and the program may close it
            if code is None and (ended := os.waitpid(child, os.WNOHANG))[0]:
                code = os.waitstatus_to_exitcode(ended[1])
            if time.monotonic() > deadline or output.tell() > room:
                os.killpg(os.getpid(), _SIGKILL)
            if not select.select(pipes, [], [], pause if code is None else 0)[0]:
                if code is not None:
                    break
                pause = min(2 * pause, _POLL_SECONDS)
            elif chunk := os.read(reading, 2**16):
                ready, waiting = split_stream(waiting + chunk.decode("latin-1"), secrets)
                output.write(ready.encode("latin-1"))
                output.flush()
            else:
                pipes, pause = [], _SHORTEST_SECONDS
        output.write(redacted(waiting, secrets).encode("latin-1"))
    if code == 0:
        try:  # noqa: SIM105
            open(f"{file}.whole", "wb").close()  # noqa: PTH123
        except OSError:
            pass
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.path.append(os.path.normpath(f"{__file__}/../../.."))
    try:
        sys.exit(main(*sys.argv[1:]))
    except OSError as error:
        sys.exit(str(error))
