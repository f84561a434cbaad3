"""GitHub Spec Kit: T001 tasks under phases in `tasks.md`, and the stories' scenarios in `spec.md`."""

import re
from collections.abc import Iterator

from gatewright.domain.spec import Criterion
from gatewright.domain.text import shortened
from gatewright.specs.boxes import Box
from gatewright.specs.checklist import Checklist, in_file_order
from gatewright.specs.manual_criteria import criterion
from gatewright.specs.markdown import Line, by_heading, entries, lines_of, plain, prose
from gatewright.specs.plan import Names, Plan, Section, walk
from gatewright.specs.wording import fails_first

_STORY_WORD = (
    r"(?:user[ -]?story|\bstory|(?<![a-z])US|用户故事|用戶故事|使用者故事|ユーザーストーリー|스토리|история"
    r"|hist[oó]ria(?: de usu[aá]rio)?)"
)
_STORY = re.compile(rf"{_STORY_WORD}[ #-]{{0,2}}0*(\d{{1,3}}[a-z]?)(?![a-z\d])", re.I)
_PHASE = re.compile(r"^\W*(?:phase(?!s)|fase(?!s)|阶段|階段|フェーズ|фаза|этап) ?(\d+(?:\.\d+)*[a-z]?\b)?\W*", re.I)
_UNIT = re.compile(rf"{_PHASE.pattern}|^\W*{_STORY.pattern}", re.I)
_SCENARIOS = re.compile(
    r"\W*(?:acceptance (?:scenario|criteri|test)|验收|驗收|受け?入れ?|인수|수용|수락|\w+ de ace[ip]ta|сценарии при)",
    re.I,
)
_GIVEN = re.compile(r"\bgiven\b.{0,1000}?\bthen\b", re.I | re.S)
_COMPANION = re.compile(r"acceptance scenarios", re.I)
_REQUIREMENT = re.compile(r"\s*[-*+] \W*N?FR-\d", re.I)


def recognises(checklist: Checklist) -> bool:
    labels = [box.label for box in checklist.boxes if box.label and not box.parent]
    is_listed = checklist.is_of_a_folder or sum(bool(re.match(r"T\d{3}", label)) for label in labels) > 2
    return is_listed and 2 * sum(label.startswith("T") for label in labels) > len(labels)


def read(checklist: Checklist) -> Plan:
    spec = checklist.beside(("spec.md",), _COMPANION)
    lines = lines_of(spec) if spec else []
    stories, criteria, cited, names = dict[str, str](), list[Criterion](), dict[str, list[str]](), Names()
    rules = [plain(line.text) for line in lines if not line.is_code and _REQUIREMENT.match(line.text)]
    for story, told, scenarios in _stories(lines):
        stories[story] = stories.get(story) or told
        is_aside = not story and bool(criteria)  # a list beside the stories' scenarios: only context
        for number, text in scenarios:
            if is_aside and not _GIVEN.search(text[:2000]):
                rules.append(f"- {text}")
                continue
            criteria.append(criterion(names.unique(f"{story}-AC{number}" if story else f"AC-{number}"), text))
            cited.setdefault(story, []).append(criteria[-1].id)
    tops = checklist.nested(lambda box: box.label.startswith("T"))
    sections = _with_tests_first_joined(checklist.sections(tops, _UNIT))
    for section in sections:
        _link(checklist, section, stories, cited)
    _free_independent_stories(in_file_order(sections), checklist.lines)
    notes = checklist.notes(tops) + ([] if criteria else ["No acceptance scenarios were found in a spec.md."])
    return Plan(sections, criteria, checklist.files(spec), "\n".join([checklist.title, *rules]).strip(), notes)


def _named_in(text: str) -> list[str]:
    return [f"US{number.lower()}" for number in _STORY.findall(text)]


def _stories(lines: list[Line]) -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    """Each story's id, text and scenarios. Scenarios outside any story come under the id ""."""
    taken = set[Line]()
    for heading, body in by_heading(lines).items():
        if heading.level > 1 and body[0] not in taken and (story := _named_in(heading.title)):
            taken.update(body)
            end = next((at for at, line in enumerate(body) if _SCENARIOS.match(line.text)), len(body))
            yield story[0], shortened(prose(body[1:end]), 2000), _scenarios(body)
    yield "", "", _scenarios([line for line in lines if line not in taken])


def _scenarios(lines: list[Line]) -> list[tuple[str, str]]:
    lists: list[list[Line]] = []
    level = None
    for line in lines:
        if not line.is_code and _SCENARIOS.match(line.text) and line.text.lstrip()[:2] not in ("- ", "* "):
            lists.append([])
            level = line.under[-1].level if line.under else 0
        elif (line.is_heading and line.under[-1].level <= (level or 0)) or re.match(r"\W*edge cases", line.text, re.I):
            level = None
        elif level is not None:
            lists[-1].append(line)
    found = [entry for each in lists for entry in entries(each) or entries(each, bullets=True)]
    return found or [(number, text) for number, text in entries(lines, True) if _GIVEN.search(text[:2000])]


def _with_tests_first_joined(sections: list[Section]) -> list[Section]:
    """The older layout writes all tests in one phase, and they pass only once the integration phase is done too."""
    joined: list[Section] = []
    for section in sections:
        follows_core = len(joined) > 1 and fails_first(joined[-2].title) and not _named_in(joined[-1].title)
        if follows_core and re.search("integration|endpoint", section.title, re.I) and not _named_in(section.title):
            joined[-1].steps += section.steps
            joined[-1].context += f"\n{section.context}"
        else:
            joined.append(section)
    return joined


def _link(checklist: Checklist, section: Section, stories: dict[str, str], cited: dict[str, list[str]]) -> None:
    headed, phase = _named_in(section.title), _PHASE.match(section.title)
    told = dict.fromkeys(headed)
    for box in (step for step in walk(section.steps) if isinstance(step, Box) and step.is_item):
        own = _named_in(" ".join(box.tags)) or (_named_in(box.under[-1].title) if box.under else []) or headed
        box.criteria = tuple(name for story in dict.fromkeys(own) for name in cited.get(story, ()))
        checklist.count_citations(len(box.criteria))
        told.update(dict.fromkeys(own))
    section.id = headed[0] if headed else f"phase-{phase[1]}" if phase and phase[1] else section.title[:30].lower()
    section.title = (section.title[phase.end() :] if phase else "") or section.title
    section.context = "\n\n".join(filter(None, [*(stories.get(story) for story in list(told)[:3]), section.context]))


def _free_independent_stories(sections: list[Section], lines: list[Line]) -> None:
    """A story waits for all before it, unless the file says that it needs no other story."""
    said = (_named_in(line.text) for line in lines if re.search("no dependenc\\w+ on other stor", line.text, re.I))
    independent = {named[0] for named in said if len(set(named)) == 1}
    foundation: tuple[str, ...] = ()
    since: list[str] = []
    for section in sections:
        if section.id in independent:
            section.needs = foundation
            since.append(section.id)
        else:
            section.needs, since = tuple(since) or foundation, [section.id]
            foundation = foundation if re.fullmatch(r"US\d+\w?", section.id) else (section.id,)
