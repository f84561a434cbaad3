"""Line coverage by `-C instrument-coverage`, which only LLVM's tools of the compiler's own version can read."""

import os
import re
import shlex
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import msgspec

from gatewright.languages import syntax
from gatewright.languages.runs import Coverage, FileCoverage, Problem
from gatewright.languages.rust import target_folder
from gatewright.languages.rust.cargo import Cargo
from gatewright.languages.shared.running import NoResults
from gatewright.repo.process import Outcome
from gatewright.workspace.environment import INSTALL_SECONDS

INSTRUMENTED = ("-Cinstrument-coverage",)
_PROGRAMS = ("llvm-profdata", "llvm-cov")
# rustdoc deletes an example's program once it has run. Told of a runner, it would put many examples in one process.
_KEEP_AND_RUN = 'cp "$1" "$GATEWRIGHT_KEPT/$$.example"; RUSTDOC_DOCTEST_BIN_PATH=$1 exec "$@"'
_CRATE = re.compile(r"Cs[0-9a-zA-Z]+_(\d+\w*)|_ZN(\d+\w*)")  # the first in a symbol is the one that defines it
_NO_CODE = re.compile(r"\W*(else\W*)?(//.*)?|\s*(_ => )?unreachable!.*")


class _Function(msgspec.Struct):
    name: str
    filenames: list[str]
    regions: list[tuple[int, int, int, int, int, int, int, int]]


class _Data(msgspec.Struct):
    functions: list[_Function]


class _Export(msgspec.Struct):
    data: list[_Data]


def tools(run: Callable[[list[str]], Outcome], compiler: dict[str, str]) -> list[str] | None:
    """rustup's `llvm-tools`, or a pair on PATH."""
    version = compiler.get("LLVM version", "").partition(".")[0]
    own = Path(run(["rustc", "--print=sysroot"]).stdout.strip(), "lib/rustlib", compiler["host"], "bin")
    for pattern in (f"{own}/{{}}", f"{{}}-{version}", "{}"):
        found = list(filter(None, (shutil.which(pattern.replace("{}", name)) for name in _PROGRAMS)))
        if len(found) == len(_PROGRAMS) and f"LLVM version {version}." in run([found[1], "--version"]).stdout:
            return found
    return None


def on_path() -> list[Path]:
    return [file for folder in os.get_exec_path() for file in sorted(Path(folder).glob(f"{_PROGRAMS[1]}*"))]


def meter_for(cargo: Cargo) -> "Meter | None":
    """A procedural macro runs inside the compiler, and another platform's program on an emulator."""
    is_a_macro = any("proc-macro" in target.kinds for target in cargo.targets)
    if is_a_macro or cargo.platform != cargo.compiler["host"] or not (programs := tools(cargo.start, cargo.compiler)):
        return None
    return Meter(cargo, programs)


class Meter:
    """Measures one run."""

    def __init__(self, cargo: Cargo, programs: list[str]) -> None:
        self._cargo, self._programs = cargo, programs
        self._folder = Path(tempfile.mkdtemp(dir=cargo.checkout.scratch))
        rustdoc = target_folder.script(cargo.checkout, f'exec rustdoc "$@" {INSTRUMENTED[0]} -Cstrip=debuginfo')
        counts = {"LLVM_PROFILE_FILE": f"{self._folder}/%m.profraw"}
        cargo.checkout = replace(cargo.checkout, env=cargo.checkout.env | counts)
        self.for_cargo = {
            "RUSTDOC": rustdoc,
            "GATEWRIGHT_KEPT": str(self._folder),
            **cargo.starting_with(_KEEP_AND_RUN),
        }

    def read(self, executables: Iterable[str], sources: Iterable[str]) -> Coverage:
        """A file that was not compiled is left out, unless it has nothing to run."""
        ran: defaultdict[str | None, dict[int, bool]] = defaultdict(dict)
        for function in self._functions([*sorted(executables), *map(str, self._folder.glob("*.example"))]):
            crate = _CRATE.search(function.name)
            if crate and (crate[1] or crate[2]).startswith("8rust_out"):  # an example, at about its own lines
                continue
            files = [ran[self._cargo.relative(name)] for name in function.filenames]
            for first, _, last, _, count, file, _, kind in function.regions:
                for line in range(first, last + 1) if kind == 0 else ():
                    files[file][line] = files[file].get(line, False) or count > 0
        parsed = syntax.sources_in(self._cargo.checkout.tree, sources)
        return {each.path: _of_file(each, ran[each.path]) for each in parsed if ran[each.path] or not _has_code(each)}

    def _functions(self, objects: list[str]) -> list[_Function]:
        if not objects:
            return []
        self._cargo.allow(INSTALL_SECONDS)
        (self._folder / "none.profraw").touch()
        for stray in self._cargo.checkout.folder.glob("default_*.profraw"):  # of a program with an empty environment
            shutil.move(stray, self._folder)
        merge, export = map(shlex.quote, self._programs)
        listed = shlex.join(f"-object={each}" for each in objects)
        (script := self._folder / "read.sh").write_text(
            f"cd {shlex.quote(str(self._folder))} && {merge} merge -sparse --failure-mode=all *.profraw -o merged &&\n"
            f"{export} export -skip-expansions -instr-profile=merged {listed} >export.json\n"
        )
        if not (outcome := self._cargo.start(["sh", str(script)])).ok:
            text = "llvm-cov could not read the tests' coverage. Install the LLVM tools of rustc's own version."
            raise NoResults(Problem("tool", text, outcome.tail()))
        return msgspec.json.decode((self._folder / "export.json").read_bytes(), type=_Export).data[0].functions


def _has_code(source: syntax.Source) -> bool:
    return any(each.lines[0] not in source.test_lines for each in source.functions())


def _of_file(source: syntax.Source, ran: dict[int, bool]) -> FileCoverage:
    """Without a function's head and lone brackets, which say nothing that its statements do not."""
    text = dict(enumerate(source.text.split("\n"), 1))
    bodies = ((each.lines[0], each.steps[0]) for each in source.functions() if each.name and each.steps)
    heads = {line for first, step in bodies for line in range(first, syntax.first_line(step))}
    lines = {line for line in ran.keys() - source.test_lines - heads if not _NO_CODE.fullmatch(text.get(line, ""))}
    return FileCoverage(frozenset(lines), frozenset(line for line in lines if ran[line]))
