"""A criterion with the tests that claim to prove it, each as it is written."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from ast_grep_py import SgNode

from gatewright.domain.grouping import grouped
from gatewright.domain.spec import Criterion, Requirement
from gatewright.gates.context import GateContext
from gatewright.gates.proof import wording
from gatewright.gates.proof.repeats import Substance
from gatewright.gates.proof.tag_owners import Owners
from gatewright.gates.proof.tags import Tag
from gatewright.gates.shared.definitions import definition_around, source_of
from gatewright.gates.shared.edits import words
from gatewright.gates.shared.literals import bindings, name_and_value
from gatewright.gates.suites.suite import Suite
from gatewright.languages import syntax
from gatewright.languages.runs import Result, TestCase
from gatewright.languages.shared.test_ids import stem
from gatewright.languages.syntax import Definition, Function, Source

_OF_TRUTH = re.compile(r"(^|\.)(assert|assertTrue|ok|truthy)$")
_OF_EACH = re.compile(r"(^|\.)(all|every)$")
_FAILING_DOUBLE = re.compile(r"(side_effect\s*=\s*|mockRejected\w*\(|\.reject\()(new )?[\w.]*(Error|Exception)\b")
_ONLY_FAILS = re.compile(r"([\w.]*\b(fail|unreachable)\(|assert (False|0)\b)")


@dataclass(frozen=True, eq=False)
class TaggedTest:
    """One definition with its passing cases, which have the ids and paths of their own project."""

    project: GateContext
    suite: Suite
    cases: tuple[TestCase, ...]
    definition: Definition | None

    @property
    def name(self) -> str:
        return self.project.project.root + (self.cases[0].id if len(self.cases) == 1 else stem(self.cases[0]))

    @property
    def source(self) -> Source | None:
        return source_of(self.cases[0], self.project.candidate)

    @cached_property
    def functions(self) -> list[Function]:
        """Itself, and the helpers and fixtures of its file that it names."""
        if not self.definition:
            return []
        own, named = self.definition.function, words(self.definition.node.text())
        tests = {each.function for each in own.source.tests}
        return [own, *(each for each in own.source.functions() if each.name in named and each not in tests)]

    @cached_property
    def assertions(self) -> list[SgNode]:
        return list(dict.fromkeys(node for each in self.functions for node in each.source.syntax.assertions(each)))

    @cached_property
    def substance(self) -> Substance | None:
        return Substance(self.definition) if self.definition else None

    @cached_property
    def doubtful_checks(self) -> list[SgNode]:
        """Its assertions, or what they ask of each item, if it could pass without coming to any."""
        if not (self.definition and (source := self.source) and source.idioms.undefined_name):
            return []
        own, kinds, found = source.syntax, source.kinds, list[SgNode]()
        for node in (
            each for whole in self.assertions for each in source.find(*kinds.assertion, *kinds.call, within=whole)
        ):
            if own.is_assertion(node) and not any(map(own.is_assertion, node.ancestors())):
                asking = (each for each in source.find(*kinds.call, within=node) if _OF_EACH.search(own.callee(each)))
                given = (each.field("arguments") or each for each in asking)
                bodies = (part.field("body") for each in given for part in (each, *syntax.parts(each)))
                found.append(next(filter(None, bodies), node))
        function = self.definition.function
        steps = set() if function.own(*kinds.returns) else set(map(own.unwrapped, function.steps))
        is_sure = any(each in steps for each in found) or all(_ONLY_FAILS.match(each.text()) for each in found)
        return [] if is_sure else found

    def always_passes_through(self, steps: Collection[str], functions: Collection[str]) -> str:
        """The one of these steps that it applies to whatever the functions give, if it never looks at that as it is."""
        if not (steps and (source := self.source)):
            return ""
        called = source.syntax.called_name

        def uses(call: SgNode, within: Function) -> list[SgNode]:
            holder = call.parent() or call
            variable = holder.kind() in source.kinds.binding and (holder.field("left") or holder.field("name"))
            names = source.find(*source.kinds.name, within=within.node)
            return (
                [each for each in names if each != variable and each.text() == variable.text()] if variable else [call]
            )

        calls = ((call, each) for each in self.functions for call in source.find(*source.kinds.call, within=each.node))
        kept = ((call, within) for call, within in calls if call not in map(source.syntax.unwrapped, _steps(within)))
        outcomes = (use for call, within in kept if called(call) in functions for use in uses(call, within))
        applied = {called(syntax.enclosing(each, source.kinds.call) or source.root) for each in outcomes}
        helpers = {each.name: {called(result) for result in each.results()} or {""} for each in self.functions[1:]}
        applied = {step for name in applied for step in helpers.get(name, [name])}
        return min(applied) if applied and applied.issubset(steps) else ""

    @property
    def is_a_file_of_tests(self) -> bool:
        """Its runner does not tell them apart, so what it notices may be any one's merit."""
        return self.cases[0].id == self.cases[0].file and len(self.source.tests if self.source else ()) > 1

    @property
    def is_hollow(self) -> bool:
        """One call and no assertion."""
        own = self.definition.function if self.definition else None
        calls = own.source.find(*own.source.kinds.call, within=own.body) if own else []
        return len(calls) == 1 and not self.assertions

    @property
    def expects_an_error(self) -> bool:
        return any(re.search(r"(?i)raises|throw|rejects", word) for word in self.words)

    @property
    def makes_an_error(self) -> bool:
        """Whether it raises one, or has a double do so. One that only fails the test does not count."""
        raised = (
            node for each in self.functions for node in each.source.find(*each.source.kinds.throw, within=each.node)
        )
        is_handed = any(_FAILING_DOUBLE.search(each.node.text()) for each in self.functions)
        return is_handed or any("AssertionError" not in each.text() for each in raised)

    @property
    def checks_an_absence(self) -> bool:
        """Such a test rightly passes with most wrong results."""
        return any(re.search(each.source.idioms.absence, each.node.text()) for each in self.functions[:1])

    @property
    def only_looks_at_code(self) -> bool:
        """Whether each assertion is about the code's text or that it exists, also by way of a variable."""
        if not (self.assertions and (source := self.source)):
            return False
        named = bindings(source)
        nodes = ([each, *(named[name] for name in source.names_in(each) & named.keys())] for each in self.assertions)
        return all(any(re.search(source.idioms.looks_at_code, node.text()) for node in own) for own in nodes)

    @property
    def only_checks_presence(self) -> bool:
        source = self.source
        return bool(source and self.assertions) and all(
            source and re.fullmatch(source.idioms.presence, each.text().rstrip(";")) for each in self.assertions
        )

    @property
    def cannot_fail(self) -> bool:
        """Whether each assertion only asks for the truth of a function, or of a row that the test spells out."""
        if not (self.assertions and self.definition and (source := self.source)):
            return False
        named = dict(map(name_and_value, self.definition.function.own(*source.kinds.binding)))

        def is_always_true(assertion: SgNode) -> bool:
            inner = source.syntax.unwrapped(assertion)
            is_of_truth = inner.kind() in source.kinds.assertion or _OF_TRUTH.search(source.syntax.callee(inner))
            if not (is_of_truth and (given := syntax.parts(inner.field("arguments") or inner))):
                return False
            value = source.syntax.unwrapped(named.get(given[0].text()) or given[0])
            is_filled = value.kind() in source.kinds.row and syntax.parts(value)
            return bool(is_filled) or value.kind() in source.kinds.function

        return all(map(is_always_true, self.assertions))

    @cached_property
    def words(self) -> set[str]:
        """Those of its code and its table, without its title and comments."""
        if not self.definition:
            return set()
        source, nodes = self.definition.function.source, [self.definition.node, *(f.node for f in self.functions)]
        text = "\n".join(node.text() for node in nodes).replace(self.definition.name, "")
        prose = [each for node in nodes for each in source.find(*source.kinds.comment, within=node)]
        prose += filter(source.syntax.is_docstring, syntax.parts(self.definition.function.body))
        for each in prose:
            text = text.replace(each.text(), "")
        return words(text) | words(self.definition.marks)


@dataclass(frozen=True, eq=False)
class Claim:
    task: Requirement
    criterion: Criterion
    tests: tuple[TaggedTest, ...]
    old_tags: frozenset[TaggedTest]  # those whose tag the base has, and that can be taken for this criterion's


def _steps(function: Function) -> list[SgNode]:
    source = function.source
    return [step for block in function.own(*source.kinds.block) for step in source.syntax.statements(block)]


def claims_of(
    context: GateContext, tags: dict[tuple[Requirement, Criterion], list[Tag]], owners: Owners
) -> list[Claim]:
    tests, claims = _tagged_tests(context, [tag for own in tags.values() for tag in own]), []
    for (task, criterion), own in tags.items():
        if passed := {tests[tag.test.id]: tag for tag in own if tag.test.id in tests}:
            old = {test: tag for test, tag in passed.items() if not owners.is_new(tag)}
            is_doubted = old and not wording.may_stay(task, criterion) and _is_being_built(task, tags, owners)
            trusted = frozenset(
                test for test, tag in old.items() if not is_doubted or owners.is_surely_for(tag, criterion)
            )
            claims.append(Claim(task, criterion, tuple(passed), trusted))
    return claims


def _is_being_built(task: Requirement, tags: dict[tuple[Requirement, Criterion], list[Tag]], owners: Owners) -> bool:
    return any(owners.is_new(tag) for (other, _), own in tags.items() if other is task for tag in own)


def _tagged_tests(context: GateContext, tags: Sequence[Tag]) -> dict[str, TaggedTest]:
    """By the id of each case that passed."""
    wanted = {tag.test.id for tag in tags}
    found: dict[str, TaggedTest] = {}
    parts = context.parts_with(tag.file for tag in tags if tag.file)
    for part, suite in ((each, suite) for each in parts for suite in each.suites):
        root = part.project.root
        passed = (case for case in suite.candidate_run().having(Result.PASSED) if root + case.id in wanted)
        cases = grouped((definition_around(case, part.candidate) or stem(case), case) for case in passed)
        for key, own in cases.items():
            test = TaggedTest(part, suite, tuple(own), None if isinstance(key, str) else key)
            found |= {root + case.id: test for case in own}
    return found
