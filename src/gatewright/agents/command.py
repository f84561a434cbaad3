"""Any program as an agent: the prompt on standard input, the reply on standard output."""

import os

from gatewright.agents import spool
from gatewright.agents.call import AgentFailed, Answer, Call, NeedsPerson, ProviderDown
from gatewright.agents.presets import program_argv
from gatewright.domain.agent_settings import AgentSettings
from gatewright.repo import process


def program_environment(settings: AgentSettings, call: Call) -> dict[str, str]:
    return {
        **process.inherited_environment(),
        **call.env,
        **settings.env,
        "PWD": str(call.folder),  # some programs trust this over their working folder
        "GATEWRIGHT_ROLE": call.role,
        "GATEWRIGHT_TASK": call.task,
        "GATEWRIGHT_ATTEMPT": str(call.attempt),
    }


class CommandAgent:
    def __init__(self, name: str, settings: AgentSettings) -> None:
        self._name, self._settings = name, settings

    def ask(self, call: Call) -> Answer:
        outcome = spool.run(
            program_argv(self._settings),
            call.reply_file,
            cwd=call.folder,
            env=program_environment(self._settings, call),
            stdin=call.prompt,
            timeout=call.timeout,
            on_output=call.on_output,
        )
        if outcome.ok:
            return Answer(outcome.stdout)
        agent, said = f"The agent `{self._name}`", outcome.tail()
        if outcome.timed_out:
            raise AgentFailed(f"{agent} timed out after {call.timeout:g} s.\n{said}".strip())
        if outcome.code == os.EX_TEMPFAIL:
            raise ProviderDown(f"{agent} asks to be tried later (exit {outcome.code}).\n{said}".strip())
        if outcome.code == process.NOT_FOUND and said.startswith("cannot start"):
            raise NeedsPerson(f"{agent} {said}. It runs in a worktree: commit it, or give its absolute path.")
        raise AgentFailed(f"{agent} exited with {outcome.code}.\n{said}".strip())
