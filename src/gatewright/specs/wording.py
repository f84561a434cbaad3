"""What kind of work an item's words ask for.

Only a whole phrase can take work away from the coder, never its first word: "Run the tests" is a check, and
"Run card validation before each charge" is not. In doubt it is code, which gets the most scrutiny.
"""

import re
from collections.abc import Iterable
from enum import Enum, auto
from unicodedata import normalize

from gatewright.domain import files


class Kind(Enum):
    CODE = auto()
    OPS = auto()
    DOCS = auto()
    TESTS = auto()
    UNSURE = auto()  # a check, or work: it gets a coder, but may change too little to land alone
    CHECK = auto()  # changes no file: run the suite, a checkpoint
    TRIAL = auto()  # a check that takes a person


def words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_UP_TO = r"(?:(?!(?:and|for|to|with|in|of|that|from)\b)[^\s,]+ ){0,4}?"
_WRITE = r"(?:write|add|create|update|extend|expand|improve|finali[sz]e|complete)"
_BUILD = (
    r"(?:set ?up|configure|install|fix|remove|delete|refactor|move|build|make(?! sure)|enable|support|implement|wire"
    r"|replace|rename|extract|integrate|migrate|handle|show|store|send)"
)
_BUILDS = words(rf"{_BUILD}\b")
_MAKES = words(rf"(?:{_BUILD}|{_WRITE})\b")
_NEXT_CLAUSE = words(rf"(?:[,;.]| and| then| [&+]) (?=(?:{_BUILD}|{_WRITE}) (?!(?:pass|succeed|is|are|and|or)\b))")
_TRIAL = words(
    r"^(?:(?:perform|run|do|conduct|final) )?manual(?:ly)?"
    r"(?::| (?:\S+ )?(?:test(?:s|ing)?|verify|verification|checks?|checklist|qa|smoke))"
    r"(?![\w-]| (?:mode|page|button|form|screen|queue|flow|step|endpoint)\b)"
    r"|^(?:test|try)\b.*\b(?:manually|by hand|VM|(?:real|physical) devices?)\b"
    r"|^(?:verify|check|confirm)\b.*\bvisually\b"
    r"|^(?:test|try) on\b|^(?:user acceptance|usability) test|^(?:get|obtain) (?:\w+ ){0,2}(?:approval|sign-off)$"
    r"|手动(?:测试|验证)|手動(?:テスト|確認)|수동 (?:테스트|검증)"
)
_COMMAND = words(
    r"`?\b(?:(?:npm|pnpm|yarn|bun|npx|uv|poetry|cargo|go|dotnet|make|mvn|gradlew?|swift|flutter)(?: run)?"
    r" (?:test|lint|build|check|vet|clippy|fmt|format|type-?check|verify|analyze)|openspec validate"
    r"|pytest|ruff|mypy|pyright|eslint|tsc|vitest|jest|clippy)\b(?:[^`]*`)?"
)
_CHECKING = words(
    r"\b(?:(?:re-?)?run|execute|verify|ensure|confirm|check|validate|sure|pass(?:es|ing)?|checkpoint|verification)\b"
)
_TOOLS = words(
    r"\b(?:tests|suites?|lint(?:ers?|ing)?|build|type[- ]?check\w*|checkpoint|quickstart|regressions?|quality gates?"
    r"|final \w+|test (?=pass|fail|to)|compiles)\b"
)
# A title that has no other words than these is about the project's own checks.
_OF_A_CHECK = frozenset(
    """a again all and any are arise ask build check checking checkpoint checks clean code compiles complete confirm
    coverage e2e end ensure entire errors execute existing fail fails failures final for formatter full gate gates
    green if integration is it lint linter linters linting locally make md new no old pass passes passing project
    quality questions quickstart re regression regressions rerun review run smoke still succeeds successfully suite
    suites sure test tests that the there they to type typecheck unit user validate validation verification verify
    warnings whole with without zero""".split()  # noqa: SIM905
)
_ROUTINE = words(
    r"(?:final )?(?:validat\w+ (?:and|&) )?verif(?:y|ication)(?: (?:and|&) validat\w+)?"
    r"|(?:final )?commit(?: (?:the |all )?changes)?(?: and push)?|push (?:the )?(?:changes|branch)|code review"
    r"|(?:open|create|submit) (?:a |the )?(?:PR|pull request)"
    r"|(?:create|check ?out) (?:a |the )?(?:new |feature )+branch(?: `.*`)?"
    r"|(?:final )?checkpoint\b.*\btests pass\b.*"
    r"|(?:最终)?检查点.*|(?:最終)?チェックポイント.*|(?:최종 )?체크포인트.*|运行.{0,6}测试"
)
_LOOKS = words(
    r"(?:verify|confirm|review|inspect|investigate|validate (?:that|all|no)|test|read (?:the |through )?existing)\b"
    r"|验证|.*(?:確認|확인)$"
)
_MAY_BE_A_CHECK = words(
    r"^(?:(?:re-?)?run|execute) (?:`|.*\b(?:tests?|suite|lint\w*|build|quickstart|coverage)\b)|^(?:final )?checkpoint\b"
    r"|^(?:verify|ensure|confirm|check|validate|make sure|test)\b.*\b(?:correctly|works?|pass(?:es)?|succeeds?|still"
    r"|as expected|compiles|manually|no regress\w+)\b|^(?:commit|push|merge) (?:the |all )?(?:changes|branch|to)\b"
    r"|^create (?:the )?`[^`]+/` (?:directory|folder)"
)
_SPEAKS_OF_CHECKS = words(r"verif|validat|\bcheck|\bsmoke|\btest|\breview|\bQA\b|baseline|验[证收]|测试|検証|검증")
_SORT = r"(?:unit|integration|e2e|end-to-end|contract|regression|property(?:-based)?|automated|failing|snapshot)"
_ENDS = (
    r"(?= *(?:$|[:(,.]|[-\u2013—] )"
    r"| (?:for|in|to|of|that|with|on|at|under|covering|verifying|using|first|cases?|suite)\b)"
)
_TESTS = words(
    rf"^(?:(?:{_WRITE}|implement) {_UP_TO})?{_SORT} test(?:s|ing)?{_ENDS}|^{_SORT} tests? (?!runner|harness|framework)"
    rf"|^(?:write {_UP_TO}|{_WRITE} (?:(?:the|a|more|new|existing|missing|focused|comprehensive) )*)"
    rf"(?:tests?|test coverage){_ENDS}"
    r"|^tests(?: for\b|:|$)|^(?:编写|添加).{0,30}测试$|テスト(?:の?(?:作成|追加|更新|実装))$|테스트 (?:작성|추가)"
)
_MAY_BE_TESTS = words(rf"^(?:{_WRITE} )?{_UP_TO}(?:tests|testing){_ENDS}")
PLAINLY_TESTS = words(rf"(?:^{_WRITE}|\b{_SORT}) test")
_ALL_TESTS = words(rf"(?:{_WRITE} )?(?:{_SORT} )?test(?:s|ing)(?: (?:&|and) (?:valid|verific)ation)?$")
_TESTS_FIRST = words(r"(?:\w+ )?tests?\b(?! (?:&|and|\+))")
_TRIES = words(r"^test (?!.*(?:tests?/|[._]test|test_|\.spec))")
_PAGES = r"(?:documentation|docs|readme|changelog|release notes|(?:user|migration|\w+ing) guides?)"
_DOCS = words(
    rf"^(?:{_WRITE} {_UP_TO}|(?:user|api|developer|project|final) )?{_PAGES}(?: updates?)?"
    rf"(?= *(?:$|[:(,.]|[-\u2013—] )| (?:for|of|with|on how|about|covering|and {_PAGES}|to (?!the\b)|in \S+\.md))"
    rf"|^{_WRITE} (?:the )?`?[\w./-]+\.(?:md|rst)\b(?!`? (?:pars|generat|render|support|export|import))"
    r"|^document (?:the|all|new|how|every|each|any)\b|^(?:更新|编写).{0,12}文档$|^ドキュメント(?:の?(?:更新|作成))$"
)
_PATH = re.compile(r"[\w./-]+\.[A-Za-z]{1,5}\b")
_IN_CODE = words(r"\b(?:inline|docstrings?|jsdoc|comments|code doc\w+)\b|\.(?:py|[jt]sx?|go|rs|java|vue)\b")
_OPS = words(
    r"\.github/workflows|\.gitlab-ci|\bdockerfile\b|docker-compose|\bCI/CD\b|\bgithub actions?\b|\bterraform\b"
    r"|\bhelm chart|\bCI (?:pipeline|workflow|job|config)|\b(?:kubernetes|k8s) (?:manifest|deployment)"
)
_FAILS_FIRST = words(
    r"\bfailing (?:\w+ ){0,2}tests?|\btests?[- ]first\b|\btests? .{0,40}\bfirst\b|\bTDD\b|\bred phase|\(red\)"
    r"|\b(?:must|should|expected to|they) fail\b(?! (?:with|when|if|on invalid))|\bbefore (?:any |the )?implement"
)


def kind_of(title: str, is_whole_task: bool = False) -> Kind:
    """The title of a whole task names a feature, so "Verify email" is work. Among steps it may be a check."""
    if _TRIAL.search(text := _bare(title)):
        return Kind.TRIAL
    kinds = {_kind_of_clause(clause, is_whole_task) for clause in _NEXT_CLAUSE.split(text)}
    if {Kind.DOCS, Kind.TESTS} <= kinds:
        return Kind.CODE
    return next(kind for kind in (Kind.OPS, Kind.CODE, Kind.UNSURE, *Kind) if kind in kinds)


def _bare(title: str) -> str:
    text = normalize("NFKC", title[:300]).replace("**", "")
    text = re.sub(r"^(?:\[[^\]]*\] ?|\([Pp]\) ?|[*_ ]|(?i:subtask|step) [\d.]+:? )+", "", text)
    return re.sub(r"(?i) ?\(ACs?\b[^()]*\)", "", text).rstrip(". ")


def _kind_of_clause(text: str, is_whole_task: bool) -> Kind:
    said = _COMMAND.sub("tests", text)
    found = re.findall(r"[^\W\d]\w*", re.sub(r"\([^()]*\)", "", said).lower())
    is_of_checks = bool(found) and _OF_A_CHECK.issuperset(found) and not _MAKES.match(text)
    if _ROUTINE.fullmatch(text) or (is_of_checks and _CHECKING.search(said) and _TOOLS.search(said)):
        return Kind.CHECK
    if _DOCS.search(text) and not _IN_CODE.search(text):
        return Kind.DOCS
    if _OPS.search(text) and not _IN_CODE.search(text):
        return Kind.OPS
    if _TESTS.search(text) or _ALL_TESTS.match(text):
        return Kind.TESTS
    is_step = not is_whole_task and not _names_source(text) and not _BUILDS.match(text)
    if is_step and (_LOOKS.match(text) or _MAY_BE_TESTS.match(text)):
        return Kind.TESTS if _kinds_of_files(_PATH.findall(text)) == {Kind.TESTS} else Kind.UNSURE
    return Kind.UNSURE if _MAY_BE_A_CHECK.search(text) or (is_of_checks and not is_whole_task) else Kind.CODE


def kind_by_files(title: str, paths: Iterable[str]) -> Kind:
    """For a task that lists the files which it writes."""
    if kinds := _kinds_of_files(paths):
        return Kind.OPS if Kind.OPS in kinds else kinds.pop() if len(kinds) == 1 else Kind.CODE
    kind = kind_of(title, is_whole_task=True)
    return Kind.UNSURE if kind is Kind.CODE and _SPEAKS_OF_CHECKS.search(title) and not builds(title) else kind


def _kinds_of_files(paths: Iterable[str]) -> set[Kind]:
    known = {files.Kind.TESTS: Kind.TESTS, files.Kind.DOCS: Kind.DOCS, files.Kind.INFRASTRUCTURE: Kind.OPS}
    return {known.get(files.kind_of(path), Kind.CODE) for path in paths}


def kind_under(heading: str) -> Kind:
    """The kind that a heading or a parent gives to the items below it whose own words say none."""
    text = _bare(heading).lstrip("0123456789. ")
    if _ALL_TESTS.match(text) or (_TESTS_FIRST.match(text) and fails_first(text)):
        return Kind.TESTS
    kind = kind_of(text, is_whole_task=True)
    is_of_one_kind = kind in (Kind.DOCS, Kind.TESTS) and not re.search(r"&| and ", text)
    return kind if kind is Kind.TRIAL or is_of_one_kind else Kind.UNSURE if kind is Kind.CHECK else Kind.CODE


def builds(title: str) -> bool:
    """Whether it asks in so many words for code."""
    return bool(_MAKES.match(_bare(title))) and kind_of(title) is Kind.CODE


def outranks(above: Kind, title: str, details: str) -> bool:
    """Whether an item is plainly code, though it stands among tests, docs or checks."""
    text = f"{title}\n{details}"[:2000]
    if above is Kind.DOCS:
        return bool(_BUILDS.match(_bare(title)) or _IN_CODE.search(text))
    return builds(title) if above is Kind.UNSURE else bool(_BUILDS.match(_bare(title)))


def _names_source(text: str) -> bool:
    return Kind.CODE in _kinds_of_files(filter(files.SOURCE_CODE.search, _PATH.findall(text)))


def may_be_trial(title: str) -> bool:
    """`Test the upgrade` names no test file: it may ask for a test, or for a person to try it."""
    return bool(_TRIES.match(title[:300]))


def fails_first(text: str) -> bool:
    return bool(_FAILS_FIRST.search(text[:2000]))
