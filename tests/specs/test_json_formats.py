"""What is particular to Task Master and Ralph."""

import json

import pytest

from gatewright.domain.errors import UsageError
from gatewright.specs.reader import tick
from support.sample_specs import as_bytes, read_files


def task(number, status="pending", needs=()):
    return {"id": number, "title": f"Add part {number}", "status": status, "dependencies": list(needs)}


def read_tasks(*tasks):
    return read_files({"tasks.json": json.dumps({"tasks": tasks}, indent=1)})


def test_finished_and_cancelled_tasks_are_not_waited_for():
    spec = read_tasks(task(1, "done", [9]), task(2, "cancelled"), task(3, needs=[1, 2, "4.1"]), task(4, "in-progress"))
    assert [(each.id, each.depends_on) for each in spec.requirements] == [("3", ("4",)), ("4", ())]
    assert [(item.id, item.done) for item in spec.items] == [("1", True), ("2", False), ("3", False), ("4", False)]
    assert spec.notes[0].endswith(": 2.")


@pytest.mark.parametrize(
    ("tasks", "said"),
    [
        ([task(1, needs=[7])], r"tasks.json:7: 1 depends on 7"),
        ([task(1, needs=[2]), task(2, needs=[1])], "form a cycle"),
        ([task(1), task(1)], "also used at line 3"),
        ([{"id": 1}], "no title"),
    ],
)
def test_a_broken_graph_is_refused(tasks, said):
    with pytest.raises(UsageError, match=said):
        read_tasks(*tasks)


def test_the_current_tag_is_read_and_ticked():
    path, tags = ".taskmaster/tasks/tasks.json", {"master": {"tasks": [task(1)]}, "sale": {"tasks": [task(1)]}}
    files = {path: json.dumps(tags)}
    assert [item.id for item in read_files(files).items] == ["1"]
    assert read_files({path: json.dumps({"": tags["sale"]})}).items
    spec = read_files({**files, ".taskmaster/state.json": '{"currentTag": "sale"}'})
    assert [item.id for item in spec.items] == ["sale-1"] and "not master" in spec.notes[0]
    after = json.loads(tick(as_bytes(files).get, path, ["sale-1"])[path])
    assert after == {**tags, "sale": {"tasks": [task(1, "done")]}}


def test_an_id_that_a_spreadsheet_wrote_as_a_decimal_is_the_whole_number():
    assert read_tasks(task(1.0), task(2, needs=[1]), task(3.0, needs=[2.0])).items[2].depends_on == ("2",)
    files = as_bytes({"tasks.json": '{"tasks": [{"id": 1.0, "title": "Add it", "status": "pending",},]}'})
    assert tick(files.get, "", ["1"]) == {"tasks.json": files["tasks.json"].replace(b"pending", b"done")}


def test_stories_go_by_priority():
    stories = [{"id": name, "title": "Add it", "priority": at} for name, at in (("A", 10), ("B", 9), ("C", 1))]
    spec = read_files({"prd.json": json.dumps({"userStories": stories})})
    assert {each.id: each.depends_on for each in spec.requirements} == {"C": (), "B": ("C",), "A": ("B",)}
    assert [item.id for item in spec.items] == ["A", "B", "C"]


def test_a_tick_keeps_the_layout_and_leaves_lookalikes_alone():
    text = '{"userStories":[{"id":"A","title":"é \\"passes\\": false",\t"passes" : false},{"id":"B","title":"b" }]}'
    assert tick({"prd.json": text.encode()}.get, "prd.json", ["A", "B"]) == {
        "prd.json": text.replace(" : false", " : true").replace('"b"', '"b", "passes": true').encode()
    }
