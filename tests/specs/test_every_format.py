"""What holds for a spec of any format."""

import codecs
import json
import re

import msgspec
import pytest
from click.testing import CliRunner

from gatewright.cli.spec import spec as spec_command
from gatewright.domain.errors import UsageError
from gatewright.domain.spec import Spec
from gatewright.specs.reader import parse_spec, read_spec, tick
from gatewright.specs.writer import to_yaml
from support.sample_specs import DISCOUNT, RECEIPT, SAMPLES, as_bytes, read_files

every_format = pytest.mark.parametrize("name", SAMPLES)
every_checklist = pytest.mark.parametrize("name", [name for name in SAMPLES if name != "xp-gate"])
MARKDOWN = ("speckit", "kiro", "openspec", "bmad", "superpowers", "checklist")


def write(folder, files):
    for name, data in as_bytes(files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def outline(spec):
    groups = [(each.id, each.type, each.depends_on, each.criteria) for each in spec.requirements]
    return spec.format, spec.items, spec.criteria, groups


@every_format
def test_two_groups_of_which_the_second_needs_the_first(name):
    sample = SAMPLES[name]
    spec = read_files(sample.files, sample.path)
    first, second = spec.requirements
    assert spec.format == name
    assert {each.id: tuple(c.id for c in each.criteria if not c.manual) for each in (first, second)} == sample.criteria
    assert tuple(each.id for each in spec.shared_criteria) == sample.shared
    assert (first.type, first.depends_on, second.type, second.depends_on) == ("feature", (), "feature", (first.id,))
    assert DISCOUNT in first.description and RECEIPT in second.description
    assert {item.group for item in spec.items} == set(sample.groups)
    assert spec.files == tuple(sample.files)
    assert {each for group in spec.whole for each in group.criteria} == set(spec.criteria)


@every_format
def test_it_is_found_from_its_folder_or_any_file(name, tmp_path):
    sample, root = SAMPLES[name], tmp_path / "café shop"
    write(root, sample.files)
    places = [root / sample.path, (root / sample.tasks_file).parent, *(root / file for file in sample.files)]
    assert {read_spec(place).digest for place in places} == {read_files(sample.files, sample.path).digest}


@every_format
def test_it_is_recognised_by_content_under_other_names(name):
    sample = SAMPLES[name]
    files = {f"copy/{at}.{file.rpartition('.')[2]}": text for at, (file, text) in enumerate(sample.files.items())}
    assert outline(read_files(files, "copy")) == outline(read_files(sample.files, sample.path))


@every_format
def test_it_survives_the_log_and_the_export(name):
    spec = read_files(SAMPLES[name].files, SAMPLES[name].path)
    assert msgspec.json.decode(msgspec.json.encode(spec), type=Spec) == spec
    exported = parse_spec(to_yaml(spec.requirements, spec.shared_criteria).encode(), "export.yaml")
    assert (exported.requirements, exported.shared_criteria) == (spec.requirements, spec.shared_criteria)


@every_format
@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_a_byte_order_mark_and_line_ends_change_nothing(name, line_end):
    sample = SAMPLES[name]
    saved = {file: codecs.BOM_UTF8 + data.replace(b"\n", line_end) for file, data in as_bytes(sample.files).items()}
    assert read_files(saved, sample.path) == read_files(sample.files, sample.path)


@pytest.mark.parametrize("name", MARKDOWN)
@pytest.mark.parametrize(
    "retype",
    [
        lambda text: re.sub(r"(?m)^( *)- ", r"\1* ", text),
        lambda text: re.sub(r"(?m)^(  )+", lambda found: "\t" * (len(found[0]) // 2), text),
        lambda text: text.replace("[ ]", "[]"),
        lambda text: text.replace("\n", "  \n"),
        lambda text: re.sub(r"(\]\*? )(T\d+|[\d.]+) ", r"\1**\2** ", text),
        lambda text: re.sub(r"Acceptance \w+|Requirements?|Scenario", lambda found: found[0].upper(), text),
        lambda text: "---\ntitle: План\n---\n<!--\n- [ ] T009 9.1 An example\n-->\n" + text,
        lambda text: "~~~md\n## Phase 9\n- [ ] T009 An example\n- [ ] 9.1 Another\n~~~\n" + text,
        lambda text: re.sub(r"(?m)^(.+)$", "\x1b[1;32m\\1\x1b[0m", text),
        lambda text: text.replace(" ", "\xa0").replace("\n", "\n\ufeff"),
        lambda text: "```\nA fence that is never closed\n\n" + text,
    ],
)
def test_markdown_as_people_type_it(name, retype):
    sample = SAMPLES[name]
    typed = read_files({file: retype(text) for file, text in sample.files.items()}, sample.path)
    assert outline(typed) == outline(read_files(sample.files, sample.path))


@every_format
@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_letter_case_changes_nothing_else(name, case):
    def in_case(files):
        return {file.upper(): re.sub("(?i)false", "false", case(text)) for file, text in files.items()}

    sample = SAMPLES[name]
    typed, clean = read_files(in_case(sample.files), sample.path.upper()), read_files(sample.files, sample.path)
    assert repr(outline(typed)).lower() == repr(outline(clean)).lower()


@every_format
@pytest.mark.parametrize("top", ["План 计划 خطة\n=====\n\n", "# Plan: योजना\n\n", "comment", "```"])
def test_a_title_or_comments_on_top_are_passed_over_and_kept(name, top):
    sample = SAMPLES[name]
    file, text, end = sample.tasks_file, sample.files[sample.tasks_file], ""
    if top == "comment":
        top = {"json": '// "a": {\n/* [ */\n', "yaml": "# a: [\n", "md": "<!-- a -->\n"}[file.rpartition(".")[2]]
    elif top == "```":
        top, end = ("```\nExample\n```\n", "") if name in MARKDOWN else (f"```{file[-4:]}\n", "\n```\n")
    clean, saved = as_bytes(sample.files), as_bytes({**sample.files, file: top + text + end})
    spec = read_files(saved, sample.path)
    assert outline(spec) == outline(read_files(clean, sample.path))
    ids = [item.id for item in spec.items]
    expected = {name: top.encode() + data + end.encode() for name, data in tick(clean.get, sample.path, ids).items()}
    assert tick(saved.get, sample.path, ids) == expected


def test_a_tick_lands_between_colour_codes():
    text = "\x1b[1m- \x1b[32m[\x1b[0m \x1b[32m]\x1b[0m 1. Add the cart\n\u200b- [\x1b[m] 2. Add the till\n"
    files = as_bytes({"tasks.md": text})
    assert [item.title for item in read_files(files).items] == ["Add the cart", "Add the till"]
    ticked = text.replace("[0m \x1b", "[0mx\x1b").replace("[m]", "[mx]")
    assert tick(files.get, "", ["1", "2"]) == {"tasks.md": ticked.encode()}


def test_a_neighbour_in_another_encoding_does_not_matter():
    assert read_files({"tasks.md": "- [ ] 1.1 Add it\n", "notes.md": b"caf\xe9"}).items


@every_checklist
def test_ticking_changes_only_the_marks_and_not_the_digest(name):
    sample = SAMPLES[name]
    files = {file: codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n") for file, data in as_bytes(sample.files).items()}
    before, original = read_files(files, sample.path), files[sample.tasks_file]
    first, second = sample.groups

    files.update(tick(files.get, sample.path, tuple(item.id for item in before.open_items(first))))
    halfway = read_files(files, sample.path)
    assert [(each.id, each.depends_on) for each in halfway.requirements] == [(second, ())]
    assert [each.id for each in halfway.finished] == [first]
    assert halfway.continuing(before, [first]).requirements == before.requirements
    assert halfway.continuing(before, []).requirements == halfway.requirements

    files.update(tick(files.get, sample.tasks_file, tuple(item.id for item in before.open_items(second))))
    after = read_files(files, sample.path)
    assert files[sample.tasks_file] == (
        original.replace(b"[ ]", b"[x]").replace(b'"pending"', b'"done"').replace(b"false", b"true")
    )
    assert not after.requirements and after.digest == halfway.digest == before.digest
    assert tick(files.get, sample.path, tuple(item.id for item in before.open_items(second))) == {}


@every_format
@pytest.mark.parametrize("words", ["returns 180", "uses discount"])
def test_other_words_are_another_spec(name, words):
    sample = SAMPLES[name]
    edited = {file: text.replace(words, "does more") for file, text in sample.files.items()}
    assert read_files(edited, sample.path).digest != read_files(sample.files, sample.path).digest


def test_yaml_and_absent_files_have_nothing_to_tick():
    assert tick(as_bytes(SAMPLES["xp-gate"].files).get, "specification.yaml", ["REQ-001"]) == {}
    assert tick({}.get, "specs/tasks.md", ["T001"]) == {}


@every_format
def test_the_command_shows_items_and_groups(name, tmp_path):
    sample = SAMPLES[name]
    write(tmp_path, sample.files)
    shown = json.loads(CliRunner().invoke(spec_command, [str(tmp_path / sample.path), "--json"]).stdout)
    assert shown["format"] == name
    assert all(set(task) == {"id", "title", "done", "depends_on", "criteria", "group"} for task in shown["tasks"])
    assert {cited for task in shown["tasks"] for cited in task["criteria"]} <= {c["id"] for c in shown["criteria"]}
    text = CliRunner().invoke(spec_command, [str(tmp_path / sample.path)]).stdout
    assert all(f"\n{group} (feature): " in text for group in sample.groups)


@pytest.mark.parametrize(
    ("files", "path", "said"),
    [
        ({}, "nowhere", "no such file"),
        ({"a/notes.txt": "x"}, "a", "holds no list of tasks"),
        ({"a/one/tasks.md": "", "a/two/tasks.md": ""}, "a", "give one of those in it: one, two"),
        ({"a/spec.md": "# Only a spec"}, "a/spec.md", "spec.md:1: it holds no tasks"),
        ({"tasks.md": b"- [ ] 1. ok\n- [ ] 2. caf\xe9"}, "tasks.md", "tasks.md:2: the file is not UTF-8"),
        ({"tasks.md": "- [ ] x\n" * 5001}, "tasks.md", "tasks.md:5001: it holds more than 5,000"),
        ({"tasks.md": "".join(f"{'  ' * n}- [ ] x\n" for n in range(30))}, "tasks.md", "tasks.md:22: it is nested"),
        ({"prd.json": '{"userStories": [\n{"id" 1}]}'}, "prd.json", "prd.json:2: not valid JSON"),
        ({"prd.json": '{"userStories": []}'}, "prd.json", "holds no stories"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_place_and_the_fix(files, path, said, tmp_path):
    write(tmp_path, files)
    with pytest.raises(UsageError, match=said) as refusal:
        read_spec(tmp_path / path)
    assert refusal.value.fix and refusal.value.file
