"""What tagged tests do on the base's source."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from gatewright.domain.report import OnBase
from gatewright.gates.integrity.experiments.new_tests import new_passing_tests, run_on_old_source
from gatewright.gates.proof.claims import TaggedTest
from gatewright.gates.shared.edits import Edits, options_in, words
from gatewright.gates.shared.literals import name_and_value
from gatewright.gates.shared.test_assets import TestAssets
from gatewright.languages import syntax
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Result, TestCase, TestRun
from gatewright.languages.syntax import Source, Splice

_TELLING_FIRST: tuple[OnBase, ...] = ("failed", "crashed", "missing", "unknown", "passed")


class OldSource:
    def __init__(self, assets: TestAssets, edits: Edits) -> None:
        self._assets, self.new_tests = assets, new_passing_tests(assets, edits)
        self._edits = edits
        self._new_ids = {test.id for test in self.new_tests}
        self._second_try: dict[TaggedTest, OnBase] = {}
        self._anew: dict[TaggedTest, TestRun] = {}

    def is_old(self, test: TaggedTest) -> bool:
        return self._new_ids.isdisjoint(case.id for case in test.cases)

    def outcome(self, test: TaggedTest) -> OnBase:
        """The integrity gate asks for the same runs."""
        if test in self._second_try:
            return self._second_try[test]
        if not self._assets.anything_else_changed:
            return "passed"
        run = self._anew.get(test) or (self._assets.suite.base_run() if self.is_old(test) else self._run)
        found = _outcome(test, run)
        # Some runners load a file whose imports are not all there.
        return "missing" if found in ("failed", "crashed") and test.words & self._new_names else found

    def holds(self, test: TaggedTest) -> bool:
        """Whether it passes there as it is now. An old test may read a table or a file that the change added to."""
        if self.is_old(test) and test not in self._anew:
            self._anew[test] = self._assets.tried(self._assets.new_tests_on_old_source(), test.cases)
        self.try_without_new_imports([test])
        return self.outcome(test) == "passed"

    def lacks_what_it_uses(self, test: TaggedTest) -> bool:
        """It may well pass there, as a table of options takes any key."""
        code = "\n".join(each.node.text() for each in test.functions)
        return self.outcome(test) == "missing" or any(self._edits.is_new_option(each) for each in options_in(code))

    def try_without_new_imports(self, tests: Iterable[TaggedTest]) -> None:
        """A test of old code often shares its file with tests of new code, and so cannot even load on the base."""
        stuck = [test for test in tests if self.outcome(test) == "missing" and test.words.isdisjoint(self._new_names)]
        stuck = [test for test in stuck if test not in self._second_try]
        helpers = syntax.sources_in(self._assets.context.candidate, self._assets.paths(Role.SUPPORT))
        sources = {each for each in (*helpers, *(test.source for test in stuck)) if each and not each.test_lines}
        files = {each.path: syntax.spliced(each.text, cuts) for each in sources if (cuts := [*self._cuts(each)])}
        if stuck and files:
            tree = self._assets.new_tests_on_old_source().with_files({p: text.encode() for p, text in files.items()})
            run = self._assets.tried(tree, [case for test in stuck for case in test.cases])
            self._second_try |= {test: _outcome(test, run) for test in stuck}

    @cached_property
    def _run(self) -> TestRun:
        return run_on_old_source(self._assets, self.new_tests)

    @cached_property
    def _new_names(self) -> set[str]:
        """Those that the change defines at the top of a file, and its new modules."""
        names = set()
        for file in self._assets.files(Role.SOURCE):
            if source := syntax.parse(file.path, file.new or b""):
                scopes = (*source.kinds.function, *source.kinds.classes)
                top = (
                    node for node in source.find(*scopes, *source.kinds.binding) if not syntax.enclosing(node, scopes)
                )
                names |= {name for name, _ in map(name_and_value, top)} - words(file.old_text)
                names |= set() if file.old else {file.path.split("/")[-1].split(".")[0]}
        return names - {""}

    def _cuts(self, source: Source) -> Iterator[Splice]:
        for node in source.syntax.imports(source):
            module = re.search(source.idioms.module, node.text())
            names = [each for each in source.find(*source.kinds.name, within=node) if each.text() in self._new_names]
            cuts = [(start, _past_a_comma(source.text, end), "") for start, end in map(syntax.span, names)]
            start, end = syntax.span(node)
            rest = syntax.spliced(source.text[:end], [cut for cut in cuts if cut[1] <= end])[start:]
            if (module and words(module[0]) & self._new_names) or (names and not _compiles(source, rest)):
                yield start, end, source.idioms.empty_statement
            elif names:
                yield start, end, rest.rstrip(", ")


def _past_a_comma(text: str, at: int) -> int:
    return at + (text[at : at + 1] == ",")


def _compiles(like: Source, code: str) -> bool:
    parsed = syntax.parse(like.path, code.rstrip(", ").encode())
    return parsed is not None and not parsed.find("ERROR")


def _outcome(test: TaggedTest, run: TestRun) -> OnBase:
    ran = run.by_id()
    unloadable = any(each.unloadable for each in run.tests) or (
        run.problem and run.problem.kind == "report" and not ran
    )

    def of(case: TestCase) -> OnBase:
        if case.id not in ran:
            return "missing" if unloadable else "unknown"
        if (found := ran[case.id]).result is not Result.FAILED:
            return "passed" if found.result is Result.PASSED else "unknown"
        return kind_of_failure(test, [found])

    return min(map(of, test.cases), key=_TELLING_FIRST.index)


def kind_of_failure(test: TaggedTest, failures: Sequence[TestCase]) -> OnBase:
    if not (source := test.source):
        return "unknown"
    said = [each.message for each in failures if not each.unloadable]
    if any(re.search(source.idioms.failed_assertion, each) for each in said):
        return "failed"
    return "missing" if all(re.search(source.idioms.not_there, each) for each in said) else "crashed"
