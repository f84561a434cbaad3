"""Which spec a tag was written for. Ids such as `US1-AC1` start again in each, so the id alone does not say."""

import re
from collections.abc import Callable
from functools import cache

from gatewright.domain.likeness import is_same_criterion, is_same_feature, key_words
from gatewright.domain.spec import Criterion, Spec
from gatewright.domain.sprint.naming import as_listed, criteria_listed
from gatewright.gates.context import GateContext
from gatewright.gates.proof.spec_history import Specs
from gatewright.gates.proof.tag_history import Commit, History
from gatewright.gates.proof.tags import Mark, Tag
from gatewright.repo.git_calls import call_git

_TELLING = 2  # words that a test shares with one spec alone


class Owners:
    def __init__(self, context: GateContext) -> None:
        self._context, self._history = context, History(context.repo)
        self._in_base = {(old.id, old.text) for task in context.change.base_requirements for old in task.criteria}
        self._specs = Specs(context.repo, context.change.spec_file)
        self._decided = cache(self._decide)

    def in_base(self, criterion: Criterion) -> bool:
        return (criterion.id, criterion.text) in self._in_base

    def is_new(self, tag: Tag) -> bool:
        if mark := self._mark(tag):
            return not self._history.earlier(mark, tag.criterion, self._context.base.id, self._context.candidate.id)
        # The test's name is made as it runs.
        return any(tag.file in (None, file.path) for file in self._context.all_changes)

    def is_for(self, tag: Tag, criterion: Criterion) -> bool:
        if not (mark := self._mark(tag)):
            return self.in_base(criterion) or self.is_new(tag)
        return self._decided(mark, criterion)

    def is_surely_for(self, tag: Tag, criterion: Criterion) -> bool:
        """Of an old tag. One that came with the spec may be left over, and a first commit holds all earlier work."""
        change, history, mark = self._context.change, self._history, self._mark(tag)
        old = mark and history.earlier(mark, tag.criterion, change.base, change.candidate)
        if not (mark and old and change.spec_file and (start := self._context.repo.resolve(change.base))):
            return True
        commit, _ = history.origin(old, tag.criterion, start)
        is_vouched_for = mark.spec or criteria_listed(commit.message, criterion.id)
        is_later = any(self._having(parent, criterion)[0] for parent in commit.parents)
        return bool(is_vouched_for or is_later or (commit.parents and _is_about(mark, criterion)))

    def _mark(self, tag: Tag) -> Mark | None:
        marks = self._history.marks(self._context.candidate.id, tag.file, tag.criterion) if tag.file else []
        line = tag.line or 0
        return min(marks, key=lambda m: (m.line != line, line - 1 not in m.reach, abs(m.line - line)), default=None)

    def _decide(self, mark: Mark, criterion: Criterion) -> bool:
        change, history, name = self._context.change, self._history, criterion.id
        old = history.earlier(mark, name, change.base, change.candidate)
        # An agent cannot hand an old test to its own task.
        if (named := old.spec if old and change.task_type else mark.spec) and change.spec_file:
            return bool(re.search(rf"(^|/){re.escape(named.removeprefix('./'))}($|[/.])", change.spec_file))
        start = self._context.repo.resolve(change.base) if old else change.head
        if not (start and (then := old or history.earlier(mark, name, start, change.candidate))):
            return not old or self.in_base(criterion)
        commit, first = history.origin(then, name, start)
        if proven := criteria_listed(commit.message, name):
            return as_listed(criterion) in proven or self._is_reworded(commit, criterion)
        if old:
            return self.in_base(criterion) and (not change.spec_file or self._old_is_for(commit, first, criterion))
        return self._new_is_for(commit, first, criterion)

    def _is_reworded(self, commit: Commit, criterion: Criterion) -> bool:
        """Whether the commit lists this criterion as its spec had it then."""
        texts = (_text(spec, criterion.id) or "" for spec in self._having(commit.id, criterion)[0])
        proven = criteria_listed(commit.message, criterion.id)
        return any(as_listed(Criterion(criterion.id, text)) in proven for text in texts)

    def _old_is_for(self, commit: Commit, mark: Mark, criterion: Criterion) -> bool:
        ours, others = self._having(commit.id, criterion)
        if not ours:  # it is older than the criterion, unless the spec was only committed late
            is_alone = not others and not self._having(self._context.base.id, criterion)[1]
            return is_alone and len(_words_of(mark) & key_words(criterion.text)) >= _TELLING
        return not others or self._lead(commit, mark, criterion.id, ours, others) > 0

    def _new_is_for(self, commit: Commit, mark: Mark, criterion: Criterion) -> bool:
        """A change's own tag is for the spec that it is held to, unless the branch built another one as well."""
        ours, others = self._having(commit.id, criterion)
        untouched = self._having(self._context.base.id, criterion)[1] if others else []
        texts = {_text(spec, criterion.id) for spec in untouched}
        built = [spec for spec in others if _text(spec, criterion.id) not in texts or self._is_ticked(commit, spec)]
        return not built or (bool(ours) and self._lead(commit, mark, criterion.id, ours, built) >= 0)

    def _having(self, revision: str, criterion: Criterion) -> tuple[list[Spec], list[Spec]]:
        """The specs that have this criterion, and those that have another one under its id."""
        texts = [(spec, text) for spec in self._specs.at(revision) if (text := _text(spec, criterion.id)) is not None]
        ours = [spec for spec, text in texts if self._is_ours(spec, text, criterion)]
        return ours, [spec for spec, _ in texts if spec not in ours]

    def _is_ours(self, spec: Spec, text: str, criterion: Criterion) -> bool:
        """It may have been reworded or moved since. A spec that is still there beside ours is another."""
        named, tree = self._context.change.spec_file, self._context.candidate.id
        if text == criterion.text or (spec.files[0] != named and self._specs.one(tree, spec.files[0])):
            return text == criterion.text
        now = self._specs.one(tree, named) if named else None
        return is_same_criterion(text, criterion.text, of_one_feature=bool(now and is_same_feature(spec, now)))

    def _lead(self, commit: Commit, mark: Mark, name: str, ours: list[Spec], others: list[Spec]) -> int:
        """Above zero if `commit` was more likely work on one of ours, and below if on another."""
        specs = [*ours, *others]
        topics = [_topic(spec, name) for spec in specs]
        own = [len(_words_of(mark) & topic.difference(*(t for t in topics if t is not topic))) for topic in topics]
        signs: list[Callable[[int], int]] = [
            lambda at: self._is_ticked(commit, specs[at]),
            lambda at: own[at] >= _TELLING and own[at] == sum(own),
            lambda at: not _is_done(self._before(commit, specs[at]), name),
            lambda at: self._tags_at_arrival(commit, specs[at], name),
            lambda at: own[at],
            lambda at: _is_done(specs[at], name),
        ]
        left = list(range(len(specs)))
        for sign in signs:
            scores = [sign(at) for at in left]
            left = [at for at, score in zip(left, scores, strict=True) if score == max(scores)]
            if len(sides := {at < len(ours) for at in left}) == 1:
                return 1 if True in sides else -1
        return 0

    def _before(self, commit: Commit, spec: Spec) -> Spec | None:
        was = self._specs.one(commit.parents[0], spec.files[0]) if commit.parents else None
        return was if was and {each.text for each in was.criteria} & {each.text for each in spec.criteria} else None

    def _is_ticked(self, commit: Commit, spec: Spec) -> bool:
        was = self._before(commit, spec)
        return bool(was and sum(item.done for item in spec.items) > sum(item.done for item in was.items))

    def _tags_at_arrival(self, commit: Commit, spec: Spec, name: str) -> int:
        """A spec that came when others had their tags already is the one whose turn it is."""
        repo = self._context.repo
        log = ("--literal-pathspecs", "log", "-1", "--no-show-signature", "--diff-filter=A", "--format=%P")
        parents = repo.git(*log, commit.id, "--", spec.files[0]).split()
        search = ("grep", "-hiE", "--no-color", "-e", rf"@covers.*[ ,:]{re.escape(name)}([^[:alnum:]]|$)", *parents[:1])
        return call_git(repo.top, *search, check=False).stdout.count(b"\n") if parents else 0


def _text(spec: Spec, name: str) -> str | None:
    return next((each.text for each in spec.criteria if each.id == name), None)


def _is_done(spec: Spec | None, name: str) -> bool:
    items = ([item for item in spec.items if name in item.criteria] or spec.items) if spec else ()
    return bool(items) and all(item.done for item in items)


def _topic(spec: Spec, name: str) -> frozenset[str]:
    titles = (item.title for item in spec.items if name in item.criteria)
    return key_words(" ".join([re.sub(r"\d", "", spec.files[0]), _text(spec, name) or "", *titles]))


def _is_about(mark: Mark, criterion: Criterion) -> bool:
    """Whether the test shares the criterion's words, or has the name of a function that this names."""
    functions = key_words(" ".join(re.findall(r"(\w+)[(`]", criterion.text)))
    shared = _words_of(mark) & key_words(criterion.text)
    return len(shared) >= _TELLING or (bool(functions) and functions <= shared)


def _words_of(mark: Mark) -> frozenset[str]:
    return key_words(" ".join([mark.file.rpartition("/")[2], mark.name, *mark.words]))
