"""One sandbox: what it shows, what it lets be written, and how a command is started in it."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gatewright.domain.settings.schema import SETTINGS_FILE
from gatewright.repo import process, secret_files, secret_values
from gatewright.repo.folders import persons_dir
from gatewright.repo.git import Repo
from gatewright.repo.sandbox import bubblewrap, caches, fresh_home, home, mounts, programs
from gatewright.repo.sandbox.mounts import Access, Rule
from gatewright.repo.saved_files import content_of

Paths = Iterable[Path | str]
SOURCES = "sources"  # in an environment that is finished: the files that it was built from, if any

# /run has the sockets of Docker, systemd and the desktop, each of which starts programs outside the sandbox.
_PRIVATE = ("/home", "/root", "/run", "/var/run", "/mnt/c/Users")
_SHARED = ("/run/nscd", "/run/current-system", str(Path(__file__).parents[2]))
_DATABASE_SOCKET = re.compile(
    r"(?m) (/(?:.*/)?(?:\.s\.PGSQL\.\d+|(?:mysql|mariadb|redis|valkey|mongodb|memcached)[^/\n]*\.sock))$"
)
_MOST_HIDDEN = 200  # each is a mount, and a folder of test keys may hold thousands
_SOCKET_VARIABLES = ("XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS")
_NOT_STARTED = re.compile(r"bwrap: (?:execvp .*: )?(.*)")


class Sandbox(Struct, frozen=True, kw_only=True):
    owner: str  # sandboxes of one owner share their caches
    cache_folder: Path  # Gatewright's
    environments: Path  # in there
    home: Path  # stands in for the person's
    temporary: Path  # stands in for /tmp
    rules: tuple[Rule, ...] = ()
    network: bool = True
    has_services: bool = True
    has_git_logins: bool = False
    is_an_agents: bool = False
    is_sealed: bool = False

    @classmethod
    def around(cls, repo: Repo, owner: str, home: Path, temporary: Path, copied: Iterable[str]) -> "Sandbox":
        """`home` and `temporary` must lie in no folder that it may write. `copied` is the setting `copy`."""
        rules = (*_of_repository(repo), *(Rule(Access.HIDDEN, str(file)) for file in _private_files(repo, copied)))
        cache, built = repo.work_dir.parent, repo.work_dir / "environments"
        return cls(owner=owner, cache_folder=cache, environments=built, home=home, temporary=temporary, rules=rules)

    def reading(self, paths: Paths) -> "Sandbox":
        return self.with_rules(Access.READABLE, paths)

    def showing_paths_in(self, values: Iterable[str]) -> "Sandbox":
        """A variable that the person passes on may name a file, such as a certificate."""
        return self.reading(path for value in values for path in home.paths_in(value) if self.trusts(path))

    def writing(self, paths: Paths) -> "Sandbox":
        return self.with_rules(Access.WRITABLE, paths)

    def with_rules(self, access: Access, paths: Paths) -> "Sandbox":
        return replace(self, rules=(*self.rules, *(Rule(access, str(path)) for path in paths)))

    def cut_off(self) -> "Sandbox":
        """With a loopback of its own, no other network and no database's socket."""
        return replace(self, network=False, has_services=False)

    def sealed(self) -> "Sandbox":
        """Cut off, and what could be written can only be read."""
        rules = (rule._replace(access=min(rule.access, Access.FROZEN)) for rule in self.rules)
        return replace(self.cut_off(), rules=tuple(rules), is_sealed=True)

    def granting(self, readable: Iterable[str], writable: Iterable[str], project: Path) -> "Sandbox":
        """With paths as the person wrote them in the settings."""
        return self.with_rules(Access.FROZEN, named(readable, project)).writing(named(writable, project))

    def launch(
        self, command: str | Sequence[str], cwd: Path, env: Mapping[str, str]
    ) -> tuple[list[str], dict[str, str]]:
        """The command line and the environment that start `command` in this sandbox."""
        env, own_caches, their_caches = caches.redirected(env, self.owner, self._is_writable)
        readable = [
            *_SHARED,
            *(_services() if self.has_services else ()),
            *their_caches,
            *home.tools(),
            *home.registry_settings(with_logins=False),
        ]
        # One that is being built has the real `copy` files, and one whose `setup` failed has what that made of them.
        finished = (noted.parent for noted in self.environments.glob(f"*/{SOURCES}"))
        built = finished if self.is_an_agents else [self.environments]
        whole = self.reading([*readable, *built, *programs.needed_by(command, env, self.trusts)]).writing(
            () if self.is_sealed else own_caches
        )
        fresh_home.unlink_caches_around(self.home, (rule.path for rule in whole.rules if os.path.exists(rule.path)))  # noqa: PTH110
        options = [*mounts.options([*whole.rules, *self._stand_ins()]), *([] if self.network else ["--unshare-net"])]
        argv = [process.on_path("bwrap") or "bwrap", *bubblewrap.base_options(), *options, "--chdir", str(cwd), "--"]
        env = {name: value for name, value in env.items() if name not in _SOCKET_VARIABLES}
        return [*argv, *process.as_argv(command)], _without_signing(env)

    def trusts(self, path: str) -> bool:
        """Whether a path is the person's. Gatewright's cache folder holds what agents and tests have written."""
        return path.startswith(os.sep) and not path.startswith(f"{self.cache_folder}/")

    def _is_writable(self, path: str) -> bool:
        return any(rule.access is Access.WRITABLE and f"{path}/".startswith(f"{rule.path}/") for rule in self.rules)

    def _stand_ins(self) -> Iterator[Rule]:
        yield from (Rule(Access.HIDDEN, path) for path in _PRIVATE)
        # No stand-in lies inside another, where a command could put a link in its place.
        places = {os.environ.get(name, ""): fresh_home.stand_in(self.home, name) for name in home.XDG_FOLDERS}
        places |= dict.fromkeys(("/tmp", "/var/tmp", os.environ.get("TMPDIR", "")), self.temporary)
        for path, own in (places | {home.home(): self.home}).items():
            if path.startswith(os.sep):
                own.mkdir(parents=True, exist_ok=True)
                yield Rule(Access.REPLACED, os.path.normpath(path), str(own))
        for number, (file, text) in enumerate(() if self.has_git_logins else home.git_settings_with_logins()):
            (copy := self.temporary.with_name(f"gitconfig-{number}")).write_bytes(text)
            yield Rule(Access.FROZEN, file, str(copy))
        self.temporary.chmod(0o1777)
        yield Rule(Access.WRITABLE, str(self.temporary))  # Codex's own sandbox looks for /tmp under all its names


def named(paths: Iterable[str], project: Path) -> list[str]:
    return [os.path.normpath(project / os.path.expanduser(path)) for path in paths]  # noqa: PTH111


def run(
    sandbox: Sandbox | None,
    command: str | Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    stdin: str = "",
    timeout: float,
) -> process.Outcome:
    """`process.run`, in the sandbox if there is one."""
    argv, env = sandbox.launch(command, cwd, env) if sandbox else (process.as_argv(command), env)
    outcome = process.run(argv, cwd=cwd, env=env, stdin=stdin, timeout=timeout)
    if sandbox and outcome.code == 1 and not outcome.stdout and (cause := not_started(outcome.stderr)):
        return process.Outcome.of_no_start(process.as_argv(command)[0], cause)
    return outcome


def not_started(stderr: str) -> str | None:
    """The cause, if all that was said is bubblewrap's own complaint."""
    complaint = _NOT_STARTED.fullmatch(stderr.strip())
    return f"{complaint[1]} (in the sandbox)" if complaint else None


def _of_repository(repo: Repo) -> Iterator[Rule]:
    """The checkout lends its installed packages, and git its objects. The log, hooks, refs and remotes stay away."""
    objects, folders = repo.common_dir / "objects", {repo.top, repo.project}
    borrowed = objects / "info/alternates"
    readable = [
        *(repo.top, *repo.object_folders, repo.common_dir / "lfs/objects"),
        *(os.path.normpath(objects / os.fsdecode(line)) for line in content_of(borrowed).splitlines()),
        *(path for folder in folders for path in programs.linked_packages(folder / "node_modules")),
    ]
    ours = (repo.common_dir, repo.work_dir.parent, persons_dir(repo).parent)
    hidden = [*ours, *(folder / SETTINGS_FILE for folder in folders)]
    yield from (Rule(Access.READABLE, str(path)) for path in readable)
    yield from (Rule(Access.HIDDEN, str(path)) for path in hidden)


def _private_files(repo: Repo, copied: Iterable[str]) -> list[Path]:
    given = secret_files.copied(repo.project, copied)
    with_secrets = (file for file in given if secret_values.in_files(repo.project, [file]))
    found = sorted(secret_files.untracked(repo.project), key=lambda file: not secret_files.is_dotenv(file.name))
    return [*with_secrets, *found[:_MOST_HIDDEN]]


def _services() -> list[str]:
    """The name server's address, and the socket of each database that is running."""
    sockets = os.fsdecode(content_of(Path("/proc/net/unix")))
    return [os.path.realpath("/etc/resolv.conf"), "/run/postgresql", "/run/mysqld", *_DATABASE_SOCKET.findall(sockets)]


def _without_signing(env: dict[str, str]) -> dict[str, str]:
    """The person's git settings may ask for signatures, and their keys are out of reach."""
    first = int(count) if (count := env.get("GIT_CONFIG_COUNT", "")).isdecimal() else 0
    for number, key in enumerate(("commit.gpgSign", "tag.gpgSign"), first):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": "false"}
    return env | {"GIT_CONFIG_COUNT": str(first + 2)}
