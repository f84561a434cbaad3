"""Finds where the programs that a command may start are installed, so that a sandbox can show those folders."""

import functools
import itertools
import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from gatewright.repo.sandbox.home import home, paths_in

Trust = Callable[[str], bool]

_SYSTEM = re.compile(r"(/usr)?/s?bin/?")
_TOOL_VARIABLE = re.compile(
    r"PYENV_ROOT|NVM_DIR|(ASDF|MISE)_DATA_DIR|(VOLTA|JAVA|RUSTUP|GEM)_HOME|(DOTNET_|GO|SDK)ROOT|VIRTUAL_ENV"
    r"|CONDA_PREFIX|(PYTHON|NODE_|LD_LIBRARY_|PKG_CONFIG_)PATH|GIT_CONFIG_GLOBAL|GATEWRIGHT_PYTHON_PREFIXES"
    r"|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|PIP_(CERT|FIND_LINKS|CONSTRAINT)"
)
_SIGNS_OF_AN_INSTALLATION = ("lib", "libexec", "versions", "installs", "conda-meta", "pkg/tool")
_INTERPRETER = re.compile(r"(python|node|ruby|perl|php|bun|deno|(ba|z|da)?sh)[\d.]*")
_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".bash", ".rb", ".pl", ".php")
_BESIDE_CODE = ("node_modules", "package.json", ".venv", "lib")
_LONGEST_SCRIPT = 2**16
_ASSIGNMENTS = re.compile(r"^\s*(\w+=\S*\s+)*")
_EDITABLE = re.compile(r'"file://([^"]+)"')


def needed_by(command: str | Sequence[str], env: Mapping[str, str], trusted: Trust = os.path.isabs) -> Iterator[str]:
    """Only `trusted` paths are followed: a link that sandboxed code has made could lead to a key."""
    for folder in filter(trusted, env.get("PATH", "").split(os.pathsep)):
        if not _SYSTEM.fullmatch(folder):
            with suppress(OSError):
                yield from _reached_through(folder, Path(folder).stat().st_mtime_ns)
    for name in filter(_TOOL_VARIABLE.fullmatch, env):
        yield from filter(trusted, paths_in(env[name]))
    yield from _named_by(command, trusted)


def _named_by(command: str | Sequence[str], trusted: Trust) -> Iterator[str]:
    """The program, and the script if the program is an interpreter. Never its other arguments."""
    try:
        program, *arguments = shlex.split(command) if isinstance(command, str) else command
    except ValueError:
        return
    file = Path(program)
    if trusted(program):
        yield from (program, *_installation(file.parent, whole=False), *_linked_from(file))
    script = next((word for word in arguments if not word.startswith("-")), "")
    if _INTERPRETER.fullmatch(file.name) and trusted(script) and "-c" not in arguments:
        yield script


def named_in(argv: Sequence[str], trusted: Trust) -> Iterator[str]:
    """For a command line that the person wrote: each path among its words, and what a script there needs to start."""
    given = (word if word.startswith(os.sep) else word.partition("=")[2] for word in argv)
    started = (path for command in shell_commands(argv) for path in _named_by(command, trusted))
    for path in filter(trusted, (*given, *started)):
        yield os.path.normpath(path)
        with suppress(OSError):
            yield from _around_script(Path(path), trusted)


def shell_commands(argv: Sequence[str]) -> Iterator[str]:
    """Roughly, the commands that it has a shell run: after `-c`, or in a script that it names by its whole path."""
    for before, word in itertools.pairwise(("", *argv)):
        script = word if re.fullmatch(r"-\w*c", before) else ""
        with suppress(OSError):
            if word.startswith(os.sep) and (file := Path(word)).is_file() and file.stat().st_size < _LONGEST_SCRIPT:
                text = file.read_text(errors="replace")
                script = text if file.suffix == ".sh" or re.match(r"#!.*\b(ba|z|da)?sh\b", text) else ""
        for command in re.split(r"[;&|(\n]|\b(?:exec|then|else|do) ", re.sub(r"(?m)^\s*#.*", "", script)):
            yield re.sub(r"(?<!\S)~(?=/)|\$HOME\b|\$\{HOME\}", lambda _: home(), _ASSIGNMENTS.sub("", command))


def _around_script(script: Path, trusted: Trust) -> Iterator[str]:
    """Its interpreter, and the code beside it. Not the whole folder, which may be `~/Documents`."""
    if not script.is_file():
        return
    with script.open("rb") as file:
        first = os.fsdecode(file.readline(500))
    if first.startswith("#!"):
        yield from _named_by(first[2:], trusted)
    folder = script.resolve().parent
    yield from _installation(folder, whole=False)
    if first.startswith("#!") or script.suffix in _CODE:
        for path in folder.iterdir():
            is_package = path.name in _BESIDE_CODE or os.path.exists(path / "__init__.py")  # noqa: PTH110 (never raises)
            if (is_package or path.suffix in _CODE) and not path.is_symlink():
                yield str(path)


@functools.cache
def _reached_through(folder: str, _changed_at: int) -> frozenset[str]:
    with os.scandir(folder) as entries:
        links = [Path(entry) for entry in entries if entry.is_symlink()]
    # Most lead to a neighbour, or to the same few folders.
    by_target = {link.readlink().parent if link.readlink().parent.name == "bin" else link: link for link in links}
    found = [path for link in by_target.values() if link.readlink().parent.parts for path in _linked_from(link)]
    return frozenset([*_installation(Path(os.path.normpath(folder))), *found])


def _linked_from(file: Path) -> Iterator[str]:
    if file.is_symlink():
        for target in {os.path.normpath(file.parent / file.readlink()), os.path.realpath(file)}:
            yield from (target, *_installation(Path(target).parent, whole=Path(target).parent.name == "bin"))


def _installation(folder: Path, *, whole: bool = True) -> Iterator[str]:
    """What the programs in a folder may need around them. `~/.local` and `~/.cargo` also hold keys."""
    if "node_modules" in folder.parts:
        yield str(Path(*folder.parts[: folder.parts.index("node_modules") + 1]))
        return
    if whole:
        yield str(folder)
    root = folder.parent
    if folder.name in ("bin", "sbin", "shims", "condabin") and root.name != ".local" and not (root / ".git").exists():
        if any((root / sign).exists() for sign in _SIGNS_OF_AN_INSTALLATION):
            yield str(root)
        if (root / "pyvenv.cfg").exists():
            yield from _editable_installs(root)


def _editable_installs(environment: Path) -> Iterator[str]:
    for record in environment.glob("lib/*/site-packages/*.dist-info/direct_url.json"):
        if '"editable": true' in (text := record.read_text(errors="replace").replace('":true', '": true')):
            yield from map(unquote, _EDITABLE.findall(text))


def linked_packages(modules: Path) -> list[str]:
    """A `node_modules` folder, and what `npm link` put there."""
    return _linked_packages(modules, modules.stat().st_mtime_ns) if modules.is_dir() else []


@functools.cache
def _linked_packages(modules: Path, _changed_at: int) -> list[str]:
    found = [str(modules)] if modules.resolve().name == "node_modules" else []
    for link in (*modules.glob("[!.@]*"), *modules.glob("@*/*")):
        if link.is_symlink() and ".pnpm" not in (target := link.readlink()).parts and (link / "package.json").exists():
            found.append(os.path.normpath(link.parent / target))
    return found
