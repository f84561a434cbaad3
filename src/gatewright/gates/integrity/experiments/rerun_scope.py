"""Which of the base's tests need a second run. The others did, in the change's own run, what they did on the base.

Any new line among the tests may patch what another test sees. So it is not enough to run the edited tests again: every
test that can reach the changed source runs too. The base's coverage, which the change had no hand in, says which.
"""

from ast_grep_py import SgNode

from gatewright.gates.shared.edits import mentions, words
from gatewright.gates.shared.test_assets import TestAssets
from gatewright.languages import syntax
from gatewright.languages.protocol import Role
from gatewright.languages.runs import Result, TestCase
from gatewright.languages.syntax import Source
from gatewright.workspace.diff import ChangedFile


def files_to_rerun(assets: TestAssets) -> set[str] | None:
    """None where that cannot be told, or where they are all."""
    context, suite = assets.context, assets.suite
    others = set(assets.paths(Role.SUPPORT, Role.SETTINGS, Role.MANIFEST, None)) - {context.spec_path}
    if context.changed_around or any(context.classify(path).role is not Role.PROSE for path in others):
        return None
    edited = assets.paths(Role.TEST)
    files: set[str | None] = {*edited, *assets.paths(Role.SOURCE), *suite.toolchain.affected(context.base, edited)}
    for file in assets.files(Role.SOURCE):
        if (reaching := _reaching(assets, file)) is None:
            return None
        files |= reaching
    known = {test.file for test in suite.base_run().having(Result.PASSED)}
    return None if None in known or known <= files else set(filter(None, known & files))


def _reaching(assets: TestAssets, file: ChangedFile) -> set[str | None] | None:
    """The files of the tests that may notice what happened to this one."""
    before, after = assets.suite.base_run(), assets.suite.candidate_run()
    old, new = (syntax.parse(file.path, content or b"") for content in (file.old, file.new))
    if not (old and new) or file.deleted or file.old_path not in (None, file.path):
        return None
    if after.covering(file.path, ()) is None or (file.old and before.covering(file.path, ()) is None):
        return None
    lost = _statements_with(old, file.removed.difference(*(each.lines for each in old.functions())))
    bodies = (each.body for each in new.functions() if each.body and each.has_block)
    gained = _statements_with(new, file.added.difference(*map(syntax.lines_of, bodies)))
    if not all(_only_grew(new, node) for node in lost) or not all(_only_defines(new, old, node) for node in gained):
        return None
    tests: list[TestCase] = []
    for run, source, lines in ((before, old, file.removed), (after, new, file.added)):
        names = {each.qualified_name for each in source.functions() if not lines.isdisjoint(each.lines)}
        # A new method or name may stand in for an old one, so then any function of the file counts.
        for function in (each for each in old.functions() if gained or each.qualified_name in names):
            tests += before.covering(file.path, function.lines) or []
            if function.qualified_name in names and _outlives_a_test(assets, function):
                return None
        tests += run.covering(file.path, lines) or []
    measured = {test for each in (before.coverage or {}).values() for test in each.by_test}
    unseen = [test for test in before.tests if test.id not in measured] if file.old else []  # as in a child process
    importing = assets.suite.toolchain.affected(assets.context.base, [file.path]) if gained else []
    return {test.file for test in (*tests, *unseen)} | set(importing)


def _statements_with(source: Source, lines: frozenset[int]) -> list[SgNode]:
    code = lines - source.test_lines
    return [each for each in source.syntax.statements(source.root) if not code.isdisjoint(syntax.lines_of(each))]


def _only_grew(new: Source, statement: SgNode) -> bool:
    """Whether it is an import that now brings more."""
    imports = new.find(*new.kinds.imports) if statement.kind() in new.kinds.imports else []
    return any(words(each.text()) >= words(statement.text()) for each in imports)


def _only_defines(new: Source, old: Source, statement: SgNode) -> bool:
    kinds, inner = new.kinds, new.syntax.unwrapped(statement)
    name = inner.field("left") if inner.kind() in kinds.binding else None
    is_new_name = name is not None and name.kind() in kinds.name and not mentions(old.text, name.text())
    return is_new_name or inner.kind() in (*kinds.function, *kinds.classes, *kinds.imports, *kinds.holder)


def _outlives_a_test(assets: TestAssets, function: syntax.Function) -> bool:
    """Whether tests can see its result without running it, as it is cached or runs only on loading."""
    run, path, holder = assets.suite.base_run(), function.source.path, function.node.parent()
    lines = [line for step in function.steps for line in syntax.lines_of(step)]
    ran = (measured := (run.coverage or {}).get(path)) is not None and not measured.covered.isdisjoint(lines)
    whole = holder if holder and holder.kind() in function.source.kinds.holder else function.node
    return "cache" in whole.text().lower() or (ran and not run.covering(path, lines))
