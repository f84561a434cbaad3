"""Finds changed code that no test runner owns, which a PASS would say nothing about."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from gatewright.domain.files import AUXILIARY, BESIDE_THE_PRODUCT, ONLY_TYPES, SOURCE_CODE, Kind, kind_of
from gatewright.domain.report import Finding
from gatewright.domain.text import counted, one_line
from gatewright.gates.context import GateContext
from gatewright.gates.suites.unparsed import new_syntax_error
from gatewright.languages.proposals import how_to_run
from gatewright.languages.table import LANGUAGES
from gatewright.workspace.trees import Tree

RULE = "not-run"
_DATA = re.compile(r"(^|/)_*(fixtures?|(test_?)?data|resources|snapshots|golden|expected|corpus)_*/")


def not_run(context: GateContext) -> tuple[list[Finding], list[str]]:
    """A finding for each changed source file that nothing owns, and a caveat for the code that is only named."""
    changed = [file for file in context.all_changes if file.is_text and not _has_a_role(context, file.path)]
    unowned = set(_unowned(context, (file.path for file in changed)))
    gone = sorted(path for path in unowned if _is_the_last_to_go(context, path))
    unowned.difference_update(gone)
    findings = [
        Finding(rule=RULE, message="No test runner owns this file.", file=path, subject="file")
        for path in sorted(unowned)
    ]
    named = [
        file
        for file in changed
        if file.new
        and file.path not in unowned
        and not (_is_claimed(context, file.path) or _is_test_data(context, file.path))
        if SOURCE_CODE.search(file.path) or AUXILIARY.search(file.path) or file.new.startswith(b"#!")
    ]
    # A new file there may be a template, but one that parsed must still parse.
    code = (f for f in named if f.old or (_is_set_aside(context, f.path) and not BESIDE_THE_PRODUCT.search(f.path)))
    findings += filter(None, (new_syntax_error(file) for file in code if not context.is_excluded(file.path)))
    listed = [*(file.path for file in named if not ONLY_TYPES.search(file.path)), *gone]
    paths = one_line(", ".join(listed), 300)
    return findings, [f"{counted(len(listed), 'changed file')} that no test runner owns: {paths}"] if listed else []


def why(tree: Tree, paths: list[str]) -> str:
    more = f" and {counted(len(paths) - 1, 'more file')}" if paths[1:] else ""
    return (
        f"No test runner owns {paths[0]}{more}, so nothing shows that this code works. "
        f"To run it, {how_to_run(tree, paths[0])}. Or list it in `untested` under [gates.tests]."
    )


def without_a_runner(context: GateContext, tree: Tree) -> list[str]:
    """The source of a repository that has no runner at all."""
    has_a_runner = any(map(context.projects.toolchains, context.projects.judged.values()))
    return [] if has_a_runner else _unowned(context, tree.paths)


def _unowned(context: GateContext, paths: Iterable[str]) -> list[str]:
    is_untested = context.matcher(context.policy.gates.tests.untested)
    code = (path for path in paths if SOURCE_CODE.search(path) and not BESIDE_THE_PRODUCT.search(path))
    wanted = (
        path for path in code if not (context.is_excluded(path) or is_untested(path) or _is_claimed(context, path))
    )
    return [path for path in wanted if not _is_test_data(context, path) and not _is_set_aside(context, path)]


def _is_the_last_to_go(context: GateContext, path: str) -> bool:
    """With the last file of its kind deleted, nothing is left that could have needed it and is not run."""
    suffix = PurePosixPath(path).suffix
    has_a_runner = context.suites or context.base.hidden
    return bool(has_a_runner) and not any(each.endswith(suffix) for each in context.candidate.paths)


def _is_set_aside(context: GateContext, path: str) -> bool:
    """A toolchain that reads this language gave it no role: it is a migration, a story or a tool's file."""
    spoken = {suite.toolchain.language for suite in context.suites}
    return any(each.is_code(path) for each in LANGUAGES if not spoken.isdisjoint(each.grammars.values()))


def _has_a_role(context: GateContext, path: str) -> bool:
    return any(suite.toolchain.role(path) for suite in context.suites)


def _is_claimed(context: GateContext, path: str) -> bool:
    return any(suite.toolchain.claims(path) for suite in context.suites)


def _is_test_data(context: GateContext, path: str) -> bool:
    """Among the tests, code in a language that the product does not use is there to be read."""
    if kind_of(path) is not Kind.TESTS or not context.suites:
        return False
    alike = (each for each in context.candidate.paths if each.endswith(PurePosixPath(path).suffix))
    is_used = any(kind_of(each) is Kind.CODE and not BESIDE_THE_PRODUCT.search(each) for each in alike)
    return not is_used or bool(_DATA.search(path))
