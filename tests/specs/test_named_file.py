import pytest

from gatewright.domain.errors import UsageError
from support.sample_specs import SAMPLES, read_files

NEIGHBOURS = [
    {"docs/old.yaml": "requirements:\n- {id: OLD-1, title: Drop it}\n"},
    {"docs/prd.json": '{"userStories": [{"id": "OLD-1", "title": "Drop it", "passes": false}]}'},
    {"docs/tasks.md": "- [ ] T001 Drop it\n"},
    {"docs/old-tasks.md": "- [ ] 1. Drop it\n"},
]


@pytest.mark.parametrize("beside", NEIGHBOURS)
@pytest.mark.parametrize("name", ["docs/PLAN.md", "docs/design.md", "docs/paging.markdown", "docs/specs/paging.md"])
def test_a_named_file_is_read_or_refused(name, beside):
    assert read_files({**beside, name: "- [ ] 1. Page the results\n"}, name).files[0] == name
    with pytest.raises(UsageError) as refusal:
        read_files({**beside, name: "# Paging\n\nResults come in pages.\n"}, name)
    assert refusal.value.file == name


@pytest.mark.parametrize(
    ("form", "name", "belongs"),
    [
        ("speckit", "plan.md", True),
        ("speckit", "checklists/requirements.md", True),
        ("speckit", "contracts/api.yaml", True),
        ("speckit", "next-feature.md", False),
        ("kiro", "design.md", True),
        ("kiro", "PLAN.md", False),
    ],
)
def test_only_a_formats_own_files_lead_to_its_tasks(form, name, belongs):
    sample = SAMPLES[form]
    files = {**sample.files, (path := f"{sample.tasks_file.rpartition('/')[0]}/{name}"): "Words.\n"}
    if belongs:
        assert read_files(files, path).files[0] == sample.tasks_file
    else:
        with pytest.raises(UsageError):
            read_files(files, path)
