"""Ralph: the `userStories` of a `prd.json`, in the order of their priorities."""

import re

from gatewright.domain.spec import Criterion
from gatewright.specs import located_json
from gatewright.specs.entries import Entry, Ids, check_ids, in_dependency_order
from gatewright.specs.json_tasks import setting, tasks_in, title_of
from gatewright.specs.manual_criteria import criterion
from gatewright.specs.plan import Names, Plan, Section, Step, slug
from gatewright.specs.requirements_yaml import priority_of
from gatewright.specs.source import Document, Source

_STORIES = ("user_stories", "userstories", "stories")
_CRITERIA = ("acceptance_criteria", "acceptancecriteria", "acceptance", "criteria")
_NEEDS = ("depends_on", "dependencies", "blocked_by")
_KNOWN = ("id", "title", "description", "priority", "passes", "status", *_CRITERIA)
_MARK = re.compile(r'"(?:user_?)?stories"\s*:\s*[\[{]', re.I)


def recognises(document: Document) -> bool:
    return bool(_MARK.search(document.text))


def read(source: Source, document: Document) -> Plan:
    root = Entry(located_json.load(document), document.file)
    stories = tasks_in(root, *_STORIES)
    if not stories:
        raise root.error("it holds no stories.", 'list them under "userStories", at the top level.')
    for number, story in enumerate(stories, 1):
        story.name_if_nameless(f"US-{number:03}")
    check_ids(stories, "story")
    ranks: dict[Entry, int] = {}
    for story in stories:  # one with no priority stays behind the story above it
        ranks[story] = priority_of(story, next(reversed(ranks.values()), 0))
    by_id = Ids(sorted(stories, key=ranks.__getitem__))
    needs = {name: tuple(filter(by_id.__contains__, by_id.named_by(story, *_NEEDS))) for name, story in by_id.items()}
    sections, criteria, names = [], list[Criterion](), Names()
    for name in in_dependency_order(by_id, needs, _NEEDS):
        group = names.unique(slug(name, 80))
        own = [criterion(f"{group}-AC{at}", text) for at, text in enumerate(_criteria(by_id[name]), 1)]
        step = _step(by_id[name], own, needs[name])
        sections.append(Section(group, step.title, [step]))
        criteria += own
    context = "\n".join(filter(None, [root.text("project"), root.text("description")]))
    return Plan(sections, criteria, [document.file], context, has_whole_tasks=True)


def _criteria(story: Entry) -> list[str]:
    texts = (each.text("text", "description", "criterion") or each.node.flat() for each in story.children(*_CRITERIA))
    return list(filter(None, texts))


def _step(story: Entry, criteria: list[Criterion], needs: tuple[str, ...]) -> Step:
    by_status = story.get("status") is not None and story.get("passes") is None
    return Step(
        id=story.id,
        title=title_of(story),
        offset=story.node.span[0],
        done=story.text("passes", "status").lower() in ("true", "done", "completed", "complete", "passed"),
        tick=setting(story, "status", '"done"') if by_status else setting(story, "passes", "true"),
        details="\n".join(filter(None, [story.text("description"), *story.apart_from(_KNOWN)])),
        criteria=tuple(each.id for each in criteria),
        needs=needs,
    )
