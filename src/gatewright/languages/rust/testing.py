"""What `cargo test` does, in steps: build the test programs, run each, and run the documentation's examples."""

import os
import posixpath
import re
import shlex
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from gatewright.languages.reports.junit import with_unique_ids
from gatewright.languages.runs import Selection, TestCase, has_failed, not_loaded
from gatewright.languages.rust import doctests, target_folder
from gatewright.languages.rust.cargo import Cargo, Diagnostic, Message, Target, errors, messages, refusal
from gatewright.languages.rust.libtest import Program
from gatewright.languages.shared.running import no_report
from gatewright.repo.process import Outcome

# An experiment leaves code unused, which `#![deny(warnings)]` must not turn into its result.
LENIENT = ("--cap-lints=allow",)
_JSON = "--message-format=json"
_EXAMPLE = re.compile(rb"```|~~~|//[/!](    |\t)|/\*[*!]|\bdoc\s*=")
# In place of running a program, note the variables that cargo would give it.
_NOTE_VARIABLES = 'env -0 >"$GATEWRIGHT_NOTES/${1##*/}"'


@dataclass
class Built:
    """The test programs of a tree, which can be run many times over."""

    cargo: Cargo
    env: Mapping[str, str]  # what they were built with
    programs: list[Program] = field(default_factory=list)
    broken: list[TestCase] = field(default_factory=list)  # one for each target that does not compile
    errors: list[Diagnostic] = field(default_factory=list)
    executables: set[str] = field(default_factory=set)  # also those that the tests start
    has_examples: bool = False

    def run(self, selection: Selection) -> list[TestCase]:
        results = list(self.broken)

        def is_over() -> bool:
            return selection.stop_at_failure and has_failed(results)

        for program in self._in_order(selection):
            if not is_over() and (tests := _chosen(program, selection)):
                results += program.run(tests, stop_at_failure=selection.stop_at_failure)
        filters = _examples_in(selection, self.cargo)
        if self.has_examples and (selection.is_whole or filters) and not is_over():
            results += doctests.run(self.cargo, filters, self.env)
        return with_unique_ids(results)

    def _in_order(self, selection: Selection) -> list[Program]:
        """A selection names its likeliest tests first."""
        files = [test.file for test in selection.tests]
        return sorted(self.programs, key=lambda each: files.index(each.root) if each.root in files else 0)


def compiling_with(cargo: Cargo, flags: Sequence[str]) -> dict[str, str]:
    """For the workspace's own crates only, so that every kind of build shares the dependencies."""
    wrapper = f'exec "$@" {shlex.join(flags)}'
    return {"RUSTC_WORKSPACE_WRAPPER": target_folder.script(cargo.checkout, wrapper)} if flags else {}


def build(cargo: Cargo, selection: Selection, env: Mapping[str, str]) -> Built:
    built = Built(cargo, env)
    wanted = [each for each in cargo.targets if each.kind in cargo.features.kinds]
    targets = [each for each in wanted if each.test and _may_hold(cargo, each, selection)]
    library = next((each for each in cargo.targets if each.doctest and "doc" in cargo.features.kinds), None)
    if library and (selection.is_whole or _examples_in(selection, cargo)) and _may_have_examples(cargo):
        # Only the library, as its examples will need it. If that does not compile, it is all that there is to say.
        outcome = cargo.run("test", "--doc", _JSON, env={**env, "RUSTDOC": "true"})
        if broken := list(_failures(built, library, outcome)):
            return replace(built, broken=broken)
        built.has_examples = True
    examples = [each for each in wanted if each.kind == "example" and not each.test]
    if selection.is_whole or any(each.kind == "test" for each in targets):
        _each(built, examples, _compile, selection)  # as `cargo test` does, and a test may start one
    _each(built, targets, _add, selection)
    return built


def _each(
    built: Built, targets: list[Target], step: Callable[[Built, Sequence[Target]], Outcome], selection: Selection
) -> None:
    """All at once. One that does not compile takes the others along, so then one by one."""
    if targets and not (outcome := step(built, targets)).ok:
        for target in targets:
            alone = outcome if len(targets) == 1 or selection.stop_at_failure else step(built, [target])
            built.broken += _failures(built, target, alone)


def _compile(built: Built, targets: Sequence[Target]) -> Outcome:
    options = (option for each in targets for option in each.options)
    outcome = built.cargo.run("build", "--profile=test", _JSON, *options, env=built.env)
    built.executables |= _executables(messages(outcome))
    return outcome


def _add(built: Built, targets: Sequence[Target]) -> Outcome:
    cargo = built.cargo
    with tempfile.TemporaryDirectory(dir=cargo.checkout.scratch) as notes:
        ours = {**built.env, **cargo.starting_with(_NOTE_VARIABLES), "GATEWRIGHT_NOTES": notes}
        outcome = cargo.run("test", _JSON, *(option for each in targets for option in each.options), env=ours)
        said = messages(outcome)
        if not (outcome.ok or errors(said)):
            raise refusal(outcome)
        built.executables |= _executables(said)
        paths = {each.target: each.executable for each in said if each.executable and each.profile.get("test")}
        for target in targets if outcome.ok else ():
            if not (note := Path(notes, posixpath.basename(paths.get(target, "")))).is_file():
                raise no_report("cargo test", outcome)
            env = {name: value for name, value in _variables(note).items() if name not in ours}
            built.programs.append(Program(cargo, target, paths[target], env))
    return outcome


def _variables(file: Path) -> dict[str, str]:
    return dict(entry.split("=", 1) for entry in os.fsdecode(file.read_bytes()).split("\0") if "=" in entry)


def _executables(said: Sequence[Message]) -> set[str]:
    return {each.executable for each in said if each.executable}


def _failures(built: Built, target: Target, outcome: Outcome) -> Iterator[TestCase]:
    if found := errors(messages(outcome)):
        built.errors += found
        said = "".join(dict.fromkeys(each.rendered or each.message for each in found)).strip()
        yield not_loaded(built.cargo.relative(target.src_path), said, called=target.name)


def _may_hold(cargo: Cargo, target: Target, selection: Selection) -> bool:
    """Whether any of the chosen files may be one of the target's modules. No target's root is another's module."""
    files = {*selection.files, *(test.file for test in selection.tests if not doctests.is_one(test))}
    roots = {cargo.relative(each.src_path) for each in cargo.targets if each.test}

    def is_near(path: str | None, root: str | None) -> bool:
        return (path or "").startswith(posixpath.dirname(root or ""))

    root = cargo.relative(target.src_path)
    # `#[path]` may lead anywhere.
    others = (path for path in files - roots if is_near(path, root) or not any(is_near(path, each) for each in roots))
    return selection.is_whole or root in files or any(True for _ in others)


def _chosen(program: Program, selection: Selection) -> list[TestCase]:
    if selection.is_whole or any(test.unloadable and test.file in (program.root, None) for test in selection.tests):
        return program.tests
    if not _may_hold(program.cargo, program.target, selection):
        return []
    wanted = {(test.file, test.name) for test in selection.tests}
    return [test for test in program.tests if test.file in selection.files or (test.file, test.name) in wanted]


def _examples_in(selection: Selection, cargo: Cargo) -> list[str]:
    files = [path for path in selection.files if "```" in cargo.checkout.tree.text(path)]
    return [*map(posixpath.basename, files), *map(doctests.filter_for, filter(doctests.is_one, selection.tests))]


def _may_have_examples(cargo: Cargo) -> bool:
    tree = cargo.checkout.tree
    return any(map(_EXAMPLE.search, tree.read_many(path for path in tree.paths if path.endswith(".rs")).values()))
