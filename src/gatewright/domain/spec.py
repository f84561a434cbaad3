"""A specification, whatever format it was read from."""

import hashlib
from collections.abc import Collection
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gatewright.domain.text import one_line

TaskType = Literal["feature", "security", "refactor", "ops", "bugfix", "docs", "ui", "tests"]
DEFAULT_PRIORITY = 2


class Criterion(Struct, frozen=True, omit_defaults=True):
    id: str
    text: str
    manual: bool = False
    unchanged: bool = False  # it says that something stays as it is
    provable: bool = False  # it is manual, unless a tagged test proves it


class Requirement(Struct, frozen=True, omit_defaults=True):
    """One task: the unit that passes the gates and lands as one commit."""

    id: str
    description: str
    criteria: tuple[Criterion, ...] = ()
    type: TaskType = "feature"
    tier: int = 1
    priority: int = DEFAULT_PRIORITY  # lower goes first
    depends_on: tuple[str, ...] = ()
    changes_tests: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return one_line(self.description.strip().partition("\n")[0], 72)

    def goes_to_uat(self, criterion: Criterion) -> bool:
        """Whether a person judges this criterion, as no test can."""
        return criterion.manual or self.type in ("docs", "ops")


class Item(Struct, frozen=True, omit_defaults=True):
    """One entry of a checklist. It is often smaller than what can land."""

    id: str
    title: str
    group: str  # the id of the requirement that it lands with
    done: bool = False
    depends_on: tuple[str, ...] = ()
    criteria: tuple[str, ...] = ()


class Spec(Struct, frozen=True, omit_defaults=True):
    format: str
    requirements: tuple[Requirement, ...]  # only those with open work
    shared_criteria: tuple[Criterion, ...] = ()  # of the whole change, judged in REVIEW
    finished: tuple[Requirement, ...] = ()
    items: tuple[Item, ...] = ()
    criteria: tuple[Criterion, ...] = ()  # every one, whoever owns it
    files: tuple[str, ...] = ()  # the one that holds the tasks comes first
    notes: tuple[str, ...] = ()  # what was left out in reading it
    documents: tuple[tuple[str, str], ...] = ()  # the name and text of those that no worktree holds
    checklist_digest: str = ""  # a checklist's requirements change with its ticks, and this does not

    @property
    def digest(self) -> str:
        """What an approval is bound to: the content, not the file's layout or its ticks."""
        content = msgspec.json.encode((self.requirements, self.shared_criteria))
        return self.checklist_digest or hashlib.sha256(content).hexdigest()

    @property
    def whole(self) -> tuple[Requirement, ...]:
        """Every criterion under a requirement, whatever is ticked."""
        groups = (*self.finished, *self.requirements)
        owned = {criterion.id for group in groups for criterion in group.criteria}
        rest = tuple(criterion for criterion in self.criteria if criterion.id not in owned)
        return (*groups, Requirement("SPEC", "The change as a whole", rest)) if rest else groups

    def open_items(self, requirement: str) -> tuple[Item, ...]:
        """What to tick when this requirement lands."""
        return tuple(item for item in self.items if item.group == requirement and not item.done)

    def continuing(self, earlier: "Spec", landed: Collection[str]) -> "Spec":
        """This spec, with the requirements put back that a sprint on `earlier` has landed and ticked."""
        ticked = {item.id for item in self.items if item.done}
        finished = {each.id for each in self.finished}
        candidates = set(landed).difference(each.id for each in self.requirements)
        was_open = [item for item in earlier.items if not item.done]
        finished |= {item.group for item in was_open} - {item.group for item in was_open if item.id not in ticked}
        kept = [each for each in earlier.requirements if each.id in candidates and each.id in finished]
        names = {each.id for each in kept}
        known = names | {each.id for each in self.requirements}
        needed = {each.id: each.depends_on for each in earlier.requirements}
        items = {item.id: item for item in earlier.items if item.group in names}

        def linked(each: Requirement) -> Requirement:
            before = [name for name in needed.get(each.id, ()) if name in names]
            return replace(each, depends_on=tuple(n for n in dict.fromkeys([*before, *each.depends_on]) if n in known))

        return replace(
            self,
            requirements=tuple(map(linked, (*kept, *self.requirements))),
            finished=tuple(each for each in self.finished if each.id not in names),
            items=tuple(items.get(item.id, item) for item in self.items),
        )
