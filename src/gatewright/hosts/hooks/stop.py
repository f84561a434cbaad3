"""`hook stop`: runs the quick gates when a host wants to finish, and sends it back to what they find."""

import hashlib
import signal
import sys

from gatewright.domain.errors import Exit
from gatewright.domain.report import Status
from gatewright.domain.text import printable
from gatewright.engine.check.formats.agent import findings_for_agent
from gatewright.engine.check.request import Request, check
from gatewright.hosts.hooks.calls import DENY, Call, read_call
from gatewright.languages.projects.around import project_around
from gatewright.repo.folders import persons_dir
from gatewright.repo.git_calls import succeeds

ROUNDS = 3


def stop() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the tests' processes are ended
    try:
        status, message = _judge(read_call())
    except Exception as error:
        # The usual exit status of an error would tell the host to go on, and without end.
        status, message = Exit.FAILED, f"Gatewright could not check this work: {error}"
    if message:
        print(printable(message), file=sys.stderr)
    return status


def _judge(call: Call) -> tuple[int, str]:
    if not succeeds(call.cwd, "rev-parse", "--show-toplevel"):
        return Exit.OK, ""
    repo = project_around(call.cwd)
    if any(map(repo.top.is_relative_to, (repo.work_dir, persons_dir(repo)))):
        return Exit.OK, ""  # the sprint gates its own worktrees
    tally = repo.state_dir / "stops" / hashlib.sha256(call.session.encode(errors="replace")).hexdigest()
    used = int(tally.read_text()) if tally.exists() else 0
    report = check(repo, Request(quick=True))
    if report.verdict is Status.PASS:
        return Exit.OK, ""
    findings = findings_for_agent(report)
    if report.verdict is Status.ERROR:
        return Exit.FAILED, f"Gatewright could not check this work.\n\n{findings}"
    if used >= ROUNDS:  # a host shows the person what a hook says only if that fails
        return Exit.FAILED, f"`gatewright check --quick` still fails, after {ROUNDS} reminders.\n\n{findings}"
    tally.parent.mkdir(parents=True, exist_ok=True)
    tally.write_text(str(used + 1))
    return DENY, (
        f"`gatewright check --quick` fails (reminder {used + 1} of {ROUNDS}). Put right what your work caused, without "
        f"weakening a test or a check. Tell the person about the rest.\n\n{findings}"
    )
