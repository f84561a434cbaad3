"""What a blind tester finds in its folder, and how the tests that it writes there join the real work."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from itertools import count
from pathlib import PurePosixPath

from msgspec.structs import replace

from gatewright.agents.sandbox import exposure
from gatewright.domain.files import Kind, kind_of
from gatewright.domain.sprint import events as e
from gatewright.domain.sprint.steps import Ask
from gatewright.engine.steps.context import StepContext
from gatewright.languages.table import LANGUAGES
from gatewright.repo import objects
from gatewright.repo.git import Repo
from gatewright.workspace.trees import Tree

_TELLING = 6  # characters in a line of code; a shorter one, such as `else:`, gives nothing away
_MARK_OF_A_TEST = re.compile(r"([._-](test|spec)|Tests?|IT)$")


def given_tree(context: StepContext, step: Ask) -> str:
    """What the agent's folder holds."""
    return interface_of(context.repo, step.work) if step.briefing.is_blind else step.work.tree


def exposure_in(context: StepContext, step: Ask) -> str:
    return exposure(context.settings.agents[step.agent]) if step.briefing.is_blind else ""


@lru_cache(maxsize=32)
def interface_of(repo: Repo, work: e.Work) -> str:
    """A file stays as the base has it, unless it is the tester's, or code from which all that is new can be taken."""
    base, real = Tree(repo, repo.tree_of(work.base)), Tree(repo, work.tree)
    shown: dict[str, bytes | objects.Entry | None] = {path: real.entries.get(path) for path in work.blind}
    for path in (path for path, _ in work.files if kind_of(path) is Kind.CODE):
        if path not in real:
            shown |= {path: None} if path in base else {}
        elif _is_code(path) and real.entries[path].mode != objects.SYMLINK:
            from gatewright.languages.syntax.interface import interface

            text = interface(path, real.read(path) or b"", base.read(path) or b"")
            shown |= {} if text is None else {path: text.encode()}
    return base.with_files(shown).id


def _is_code(path: str) -> bool:
    return any(language.is_code(path) for language in LANGUAGES)


def without_the_code(context: StepContext, step: Ask) -> Ask:
    """A traceback quotes the lines that it passes through."""
    if not step.briefing.mistakes:
        return step
    real, given = (Tree(context.repo, tree) for tree in (step.work.tree, given_tree(context, step)))
    own = "".join(map(given.text, step.work.blind))
    lines = ((line.strip(), given.text(path)) for path, _ in step.work.files for line in real.text(path).splitlines())
    withheld = {line for line, shown in lines if len(line) >= _TELLING and line not in shown and line not in own}

    def cleaned(text: str) -> str:
        return "\n".join(line for line in text.splitlines() if not any(each in line for each in withheld))

    mistakes = tuple(replace(each, said=cleaned(each.said)) for each in step.briefing.mistakes)
    return replace(step, briefing=replace(step.briefing, mistakes=mistakes))


def with_tests_from(context: StepContext, step: Ask, tree: str) -> tuple[e.Work, list[str]]:
    """The work with what the tester made of its folder, and its edits that cannot be used.

    Its tests always get files of their own, so that each can be guarded and dropped without touching anyone else's.
    """
    repo, work = context.repo, step.work
    given, written, real = (Tree(repo, each) for each in (given_tree(context, step), tree, work.tree))
    taken = {*real.paths, *(path for path, _ in work.files)}.difference(set(work.blind) - set(step.briefing.settled))
    files: dict[str, bytes | objects.Entry | None] = {}
    unused = []
    for path in map(context.in_project, objects.changed_lines(repo, given.id, tree) if tree != given.id else ()):
        if path not in taken:
            files[path] = written.entries.get(path)
        elif written.entries.get(path) == real.entries.get(path):
            continue
        elif path in written and (text := _new_tests(path, written, given, work.blind)):
            name = next(_other_names(path, {*taken, *written.paths, *files}))
            files[name] = _renamed(text, path, name).encode()
        else:
            unused.append(repo.prefix + path)
    return (with_own_files(context, step.task, work, real.with_files(files), files) if files else work), unused


def with_own_files(context: StepContext, task: str, work: e.Work, tree: Tree, more: Container[str] = ()) -> e.Work:
    """The work after an edit of the blind tester's files."""
    saved = context.save_work(task, work.base, tree.id)
    blind = tuple(path for path, _ in saved.files if path in work.blind or path in more)
    return replace(saved, left_out=work.left_out, blind=blind)


def _new_tests(path: str, written: Tree, given: Tree, own: Iterable[str]) -> str | None:
    """The file without the tests that it, or one of the tester's `own`, had before.

    None for a helper, which is of no use under another name.
    """
    from gatewright.languages.syntax import parse
    from gatewright.languages.syntax.pruning import without_tests

    if not (source := parse(path, written.read(path) or b"")):
        return written.text(path) if "@covers" in written.text(path) else None
    earlier = (parse(name, content) for name, content in given.read_many([path, *own]).items())
    known = {test.code for old in earlier if old for test in old.tests}
    return without_tests(source, [test for test in source.tests if test.code in known])


def _other_names(path: str, taken: Container[str]) -> Iterator[str]:
    """Such as `test_cart_blind.py`, `cart_blind.test.js` and `CartBlindTest.java`, which the same runner collects."""
    file = PurePosixPath(path)
    at = mark.start() if (mark := _MARK_OF_A_TEST.search(file.stem)) else len(file.stem)
    word = "Blind" if file.stem[0].isupper() else "_blind"
    names = (str(file.with_stem(f"{file.stem[:at]}{word}{number or ''}{file.stem[at:]}")) for number in count())
    return (name for name in names if name not in taken)


def _renamed(text: str, old: str, new: str) -> str:
    """Some languages name a class as its file."""
    was, now = PurePosixPath(old).stem, PurePosixPath(new).stem
    return re.sub(rf"\b{re.escape(was)}\b", now, text) if f"class {was}" in text else text
