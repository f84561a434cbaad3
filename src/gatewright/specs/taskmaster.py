"""Task Master: the tasks of a `tasks.json`, at its root or under a tag."""

import posixpath
import re

from gatewright.domain.spec import DEFAULT_PRIORITY
from gatewright.domain.text import one_line
from gatewright.specs import located_json
from gatewright.specs.entries import Entry, Ids, check_ids, in_dependency_order
from gatewright.specs.json_tasks import setting, tasks_in, title_of
from gatewright.specs.manual_criteria import criterion
from gatewright.specs.plan import Plan, Section, Step, slug
from gatewright.specs.requirements_yaml import priority_of
from gatewright.specs.source import Document, Source

_DONE = ("done", "completed", "complete")
_SET_ASIDE = ("cancelled", "canceled", "deferred")
_STRATEGY = ("test_strategy", "teststrategy")
_MARK = re.compile(r'"tasks"\s*:\s*\[', re.I)


def recognises(document: Document) -> bool:
    return bool(_MARK.search(document.text))


def read(source: Source, document: Document) -> Plan:
    """Tags are lists that are worked on apart, so only the current one is read."""
    tags = _tags(document)
    state = source.open(posixpath.normpath(posixpath.join(document.folder, "../state.json")))
    current = re.search(r'"currentTag"\s*:\s*"([^"]*)"', state.text) if state else None
    chosen = next(name for name in (current[1] if current else "master", "master", *tags) if name in tags)
    plan = Plan([], [], [document.file], has_graph=True, has_whole_tasks=True)
    if len(tags) > 1:
        others = one_line(", ".join(name for name in tags if name != chosen), 400)
        plan.notes.append(f"Only the tag {chosen} is read, not {others}. Choose with `task-master use-tag`.")
    _add(plan, tags[chosen], _prefix(chosen, tags))
    return plan


def steps(source: Source, document: Document) -> list[Step]:
    """Of every tag, as the current one may have changed since the sprint began."""
    tags = _tags(document)
    return [_step(task, _prefix(name, tags) + task.id) for name, tasks in tags.items() for task in tasks]


def _tags(document: Document) -> dict[str, list[Entry]]:
    root = Entry(located_json.load(document), document.file)
    holders = {key.text: Entry(value, document.file) for _, key, value in root.fields}
    tags = {name: tasks for name, holder in holders.items() if (tasks := tasks_in(holder, "tasks"))}
    if (legacy := root.get("tasks")) and legacy.items:
        tags.setdefault("master", tasks_in(root, "tasks"))
    if not tags:
        raise root.error("it holds no tasks.", 'list them under "tasks", each with an "id" and a "title".')
    return tags


def _prefix(tag: str, tags: dict[str, list[Entry]]) -> str:
    return "" if tag == "master" or len(tags) == 1 else f"{slug(tag, 40) or 'tag'}-"


def _add(plan: Plan, tasks: list[Entry], prefix: str) -> None:
    check_ids(tasks, "task")
    by_id = Ids(tasks)
    stated = {task.id: _needs(task, by_id) for task in tasks}
    live = {name: () if _status(by_id[name]) in (*_DONE, *_SET_ASIDE) else needs for name, needs in stated.items()}
    for name in in_dependency_order(by_id, live, ("dependencies",)):
        task, step = by_id[name], _step(by_id[name], prefix + name)
        step.needs = tuple(prefix + each for each in stated[name])
        if strategy := task.text(*_STRATEGY):
            plan.criteria.append(criterion(f"AC-{step.id}", strategy))
            step.criteria = (plan.criteria[-1].id,)
        section = Section(step.id, step.title, [step], needs=step.needs, priority=priority_of(task, DEFAULT_PRIORITY))
        section.set_aside = _status(task) in _SET_ASIDE
        plan.sections.append(section)
    if aside := [section.id for section in plan.sections if section.set_aside]:
        plan.notes.append(f"Cancelled or deferred, and so neither built nor waited for: {', '.join(aside)}.")


def _needs(task: Entry, by_id: Ids) -> tuple[str, ...]:
    """To need the subtask 3.2 is to need task 3."""
    named = ((name, name if name in by_id else name.partition(".")[0]) for name in by_id.named_by(task, "dependencies"))
    return tuple(dict.fromkeys(whole for name, whole in named if whole != task.id or name == whole))


def _status(task: Entry) -> str:
    return task.text("status").lower()


def _step(task: Entry, name: str, parent: Step | None = None) -> Step:
    strategy = task.text(*_STRATEGY) if parent else ""
    step = Step(
        id=name,
        title=title_of(task),
        offset=task.node.span[0],
        done=_status(task) in _DONE or bool(parent and parent.done),
        tick=setting(task, "status", '"done"'),
        details="\n".join(filter(None, [task.text("description"), task.text("details"), strategy])),
        is_item=parent is None,
    )
    step.children = [
        _step(child, f"{name}.{child.id.rpartition('.')[2] or at}", step)
        for at, child in enumerate(tasks_in(task, "subtasks"), 1)
        if _status(child) not in _SET_ASIDE
    ]
    return step
