"""Any program as an agent: the prompt on standard input, the reply on standard output."""

import errno
import os

from gatewright.agents import spool
from gatewright.agents.call import GARBLED, AgentFailed, Answer, Call, NeedsPerson, ProviderDown
from gatewright.agents.presets import known_program, program_argv
from gatewright.agents.sandbox import hint, inherited_by
from gatewright.domain.settings.agents import AgentSettings
from gatewright.repo import process
from gatewright.repo.sandbox import walls


def launch(settings: AgentSettings, call: Call) -> tuple[list[str], dict[str, str]]:
    """The command line and the environment of an agent's program."""
    argv, env = list(program_argv(settings)), _environment(settings, call)
    return call.sandbox.launch(argv, call.folder, env) if call.sandbox else (argv, env)


def _environment(settings: AgentSettings, call: Call) -> dict[str, str]:
    program = known_program(settings)
    return {
        **dict(program.variables if program else ()),
        **(inherited_by(settings, call.secrets) if call.sandbox else process.inherited_environment()),
        **call.env,
        **settings.env,
        "PWD": str(call.folder),  # some programs trust this over their working folder
        "GATEWRIGHT_ROLE": call.role,
        "GATEWRIGHT_TASK": call.task,
        "GATEWRIGHT_ATTEMPT": str(call.attempt),
    }


def ask(settings: AgentSettings, call: Call) -> Answer:
    argv, env = launch(settings, call)
    outcome = spool.run(argv, env, call)
    said = outcome.tail()
    if outcome.truncated:
        raise AgentFailed(f"flooded its output with more than {process.OUTPUT_LIMIT // 2**20} MiB.")
    if "\N{REPLACEMENT CHARACTER}" in outcome.stdout:
        call.on_remark(GARBLED)
    if outcome.ok:
        if call.sandbox and os.strerror(errno.EROFS) in outcome.stderr:
            call.on_remark("was refused a write by the sandbox. To allow one, name its folder in `writable`.")
        return Answer(outcome.stdout)
    if outcome.timed_out:
        raise AgentFailed(f"timed out after {call.timeout:g} s.\n{said}")
    if outcome.code == os.EX_TEMPFAIL:
        raise ProviderDown(f"asks to be tried later (exit {outcome.code}).\n{said}")
    if not outcome.started:
        raise NeedsPerson(f"{said}. It runs in a worktree: commit it, or give its absolute path.")
    if call.sandbox and (cause := walls.not_started(said)):
        raise NeedsPerson(cannot_start(settings, cause))
    from gatewright.agents.failures import kind_of_last_words

    message = f"exited with {outcome.code}.\n{said}"
    kind = kind_of_last_words(outcome.stdout, outcome.stderr)
    raise kind(message + (hint(settings, said) if call.sandbox and kind is not ProviderDown else ""))


def cannot_start(settings: AgentSettings, cause: str) -> str:
    fix = 'Give its absolute path and name its folder in `readable`, or set `sandbox = "off"` for this agent.'
    return f"cannot start {program_argv(settings)[0]}: {cause}. {fix}"
