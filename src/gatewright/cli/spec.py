"""`gatewright spec`."""

from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from gatewright.cli import options
from gatewright.cli.terminal import say, say_json
from gatewright.domain.grouping import grouped
from gatewright.domain.spec import Criterion, Item, Requirement, Spec
from gatewright.domain.sprint.gateways import GATES, LAND, route
from gatewright.domain.text import counted, one_line
from gatewright.specs.reader import read_spec


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@options.as_json
def spec(path: Path, as_json: bool) -> None:
    """Show a spec as it was understood. PATH is its folder, or any of its files."""
    read = read_spec(path)
    if as_json:
        say_json(_as_json(read))
    else:
        say(_as_text(read))


def _as_json(read: Spec) -> dict[str, object]:
    return {
        "format": read.format,
        "tasks": [msgspec.structs.asdict(item) for item in read.items],
        "criteria": [msgspec.structs.asdict(criterion) for criterion in read.criteria],
        "groups": [
            {
                "id": each.id,
                "title": each.title,
                "type": each.type,
                "depends_on": each.depends_on,
                "criteria": [criterion.id for criterion in each.criteria],
                "description": each.description,
            }
            for each in read.requirements
        ],
        "notes": read.notes,
    }


def _as_text(read: Spec) -> Iterator[str]:
    done = sum(item.done for item in read.items)
    tasks = counted(len(read.items), "task") + (f" ({done} done)" if done else "")
    yield f"{read.files[0]} ({read.format}): {tasks}, {counted(len(read.criteria), 'criterion', 'criteria')}"
    yield f"{counted(len(read.requirements), 'commit')} to build." if read.requirements else "Nothing is left to do."
    yield from (f"Note: {note}" for note in read.notes)
    items = grouped((item.group, item) for item in read.items)
    for each in read.requirements:
        yield from _group(each, items[each.id])
    if read.shared_criteria:
        yield "\nCriteria of the whole change, judged in REVIEW:"
        yield from (_criterion(each, each.manual) for each in read.shared_criteria)
    if read.finished:
        yield "\nAlready done:"
        yield from (f"  {each.id}: {each.title}" for each in read.finished)


def _group(group: Requirement, items: list[Item]) -> Iterator[str]:
    yield f"\n{group.id} ({group.type}): {group.title}"
    roles = [stage.name for stage in route(group.type, group.tier) if stage.name not in (GATES, LAND)]
    facts = {"Steps": roles, "Depends on": group.depends_on, "May change the tests": group.changes_tests}
    yield from (f"  {name}: {', '.join(values)}" for name, values in facts.items() if values)
    if [item.id for item in items] != [group.id]:
        yield from (f"  [{'x' if item.done else ' '}] {item.id} {one_line(item.title)}" for item in items)
    yield from (_criterion(each, group.goes_to_uat(each)) for each in group.criteria)


def _criterion(criterion: Criterion, by_hand: bool) -> str:
    return f"  {criterion.id}{' (manual)' if by_hand else ''}: {one_line(criterion.text, 200)}"
