"""Whether a project's commands can run beside each other, and say what they would say alone."""

from gatewright.languages.protocol import Toolchain
from gatewright.languages.table import LANGUAGES
from gatewright.workspace import isolation, services
from gatewright.workspace.project import Project

# Code that has these words may use a fixed port, or keep data in a server on this machine.
_PORTS = ("localhost", "127.0.0.1", "0.0.0.0", "socket", "listen(", "--port")
_SERVERS = ("docker", "postgres", "psycopg", "mysql", "redis", "mongo", "amqp", "database_url")
_IN_LICENCES = b"redistribut"


def may_overlap(project: Project, toolchain: Toolchain) -> bool:
    if _builds_in_place(toolchain):
        return False
    if _shares_something(project):
        return (project.policy.environment.slots or 1) > 1
    return _does_without(project, toolchain, (*_PORTS, *_SERVERS))


def may_be_cut_short(project: Project, toolchain: Toolchain) -> bool:
    """Whether a run that is killed leaves nothing that could fail the next."""
    return _is_apart(project, toolchain) and _does_without(project, toolchain, _SERVERS)


def may_be_cut_off(project: Project, toolchain: Toolchain) -> bool:
    """Whether a run with no network can overlap another and be killed, whatever its code may try to reach."""
    return _is_apart(project, toolchain) and isolation.can_seal(project.policy)


def _is_apart(project: Project, toolchain: Toolchain) -> bool:
    return not (_builds_in_place(toolchain) or _shares_something(project))


def _builds_in_place(toolchain: Toolchain) -> bool:
    return any(language.builds_in_place for language in LANGUAGES if language.name == toolchain.language)


def _shares_something(project: Project) -> bool:
    settings = project.policy.environment
    return bool(settings.slots or services.is_shared(settings) or settings.writable)


def _does_without(project: Project, toolchain: Toolchain, words: tuple[str, ...]) -> bool:
    if not project.policy.gates.network:  # each run has a loopback of its own
        return True
    words += () if isolation.is_sandboxed(project.policy) else ("/tmp",)
    files = project.candidate.read_many(filter(toolchain.role, project.candidate.files_with(*words)))
    texts = (content.lower().replace(_IN_LICENCES, b"") for content in files.values())
    return not any(word.encode() in text for text in texts for word in words)
