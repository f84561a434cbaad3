"""What the formats that keep their tasks in JSON have in common."""

from gatewright.specs.entries import Entry
from gatewright.specs.plan import MAX_TASKS, Edit


def tasks_in(holder: Entry, *names: str) -> list[Entry]:
    tasks = holder.children(*names)
    if len(tasks) > MAX_TASKS:
        raise holder.error(f"it holds more than {MAX_TASKS:,} tasks.", "split it into several sprints.")
    return tasks


def title_of(task: Entry) -> str:
    if title := task.text("title", "name", "description", "story") or task.node.text.strip():
        return " ".join(title.split())
    raise task.error("this task has no title.", 'give it a "title".')


def setting(task: Entry, key: str, value: str) -> Edit | None:
    """The edit that gives `key` this JSON value."""
    if node := task.get(key):
        return Edit(*node.span, value)
    if not task.fields:
        return None
    end = task.fields[-1][2].span[1]
    return Edit(end, end, f', "{key}": {value}')
