"""What kind of work an item's words ask for. In doubt it is code, which gets the most scrutiny."""

import re
from enum import Enum, auto
from unicodedata import normalize

from gatewright.domain.spec import Criterion


class Kind(Enum):
    CODE = auto()
    OPS = auto()
    DOCS = auto()
    TESTS = auto()
    CHECK = auto()  # changes no file: run the suite, a checkpoint
    TRIAL = auto()  # a check that takes a person


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_UP_TO = r"(?:(?!(?:and|for|to|with|in|of|that|from)\b)[^\s,]+ ){0,4}?"
_WRITE = r"(?:write|add|create|update|extend|implement|expand|improve|finali[sz]e|complete|generate)"
_ENDS = r"(?= *(?:$|[:(,.]|- )| (?:for|in|to|of|that|with|on|at|under|covering|verifying|using|first|cases?|suite)\b)"
_TRIAL = _words(
    r"^(?:(?:perform|run|do|conduct|final) )?manual(?:ly)?"
    r"(?::| (?:\S+ )?(?:test|verif|valid|check|qa|smoke|confirm|run))"
    r"|^(?:test|verify|validate|check|confirm|try)\b.*\b(?:manually|visually|by hand|VM|(?:real|physical) devices?)\b"
    r"|^(?:test|try) on\b|^(?:user acceptance|usability) test|^(?:get|obtain|request) .*(?:approval|sign-off)"
    r"|手动(?:测试|验证)|手動(?:テスト|確認)|수동 (?:테스트|검증)"
)
_CHECK = _words(
    r"^(?:final )?checkpoint(?: *\d*$| *\d* ?[-:\u2013—])|^(?:final )?(?:verification|validation)$"
    r"|^final (?:verification|validation|review|check)"
    r"|^(?:re-?)?(?:run|execute) (?:`|.*(?:test|suite|lint|build|check|valid|verif|quickstart|format|coverage|audit))"
    r"|^(?:verify|ensure|confirm|check|validate|make sure)\b.*"
    r"(?:\b(?:tests?|suite|build|lint\w*|checks?|CI)\b.*\b(?:pass|fail|succeed|green|clean)"
    r"|compiles|quickstart|no regress)"
    r"|^(?:commit|push|merge) (?:the |all )?(?:changes|branch|to)\b"
    r"|^(?:open|create|submit) (?:a |the )?(?:PR|pull request)$"
    r"|^(?:create|check out|checkout) (?:a |the )?(?:new |feature )*branch\b|^code review$"
    r"|^create (?:the )?`[^`]+/` (?:directory|folder)"
    r"|^(?:最终)?检查点|^(?:最終)?チェックポイント|^(?:최종 )?체크포인트|^运行.*测试"
)
_LOOK = _words(
    r"^(?:verify|confirm|review|inspect|investigate|read (?:the |through )?existing)\b(?! and )"
    r"|^(?:validate|ensure|check) (?:that |all |no ).*\b(?:correctly|works?|lint\w*|lost)\b|^验证|確認$|확인$"
)
_TESTS = _words(
    rf"^(?:{_WRITE} )?{_UP_TO}(?:tests?|testing|test coverage){_ENDS}|^test (?!runner|harness|framework|mode|data)"
    r"|^(?:write|add) failing\b|^(?:unit|contract|integration|e2e|property|regression) tests?\b"
    r"|^(?:编写|添加).{0,30}测试$|テスト(?:の?(?:作成|追加|更新|実装))$|테스트 (?:작성|추가)"
)
_PLAINLY_TESTS = _words(rf"(?:^{_WRITE}|\b(?:unit|integration|e2e|end-to-end|regression|property|automated)) test")
_ALL_TESTS = _words(
    rf"(?:{_WRITE} )?(?:(?:unit|integration|e2e|contract) )?test(?:s|ing)(?: (?:&|and) (?:valid|verific)ation)?$"
)
_TESTS_FIRST = _words(r"(?:\w+ )?tests?\b(?! (?:&|and|\+))")
_TRIES = _words(r"^test (?!.*(?:tests?/|[._]test|test_|\.spec))")
_BUILDS = _words(r"^(?:set ?up|configure|install|fix|remove|delete|refactor|move|build|make|enable|support)\b")
_DOCS = _words(
    rf"^(?:{_WRITE} )?{_UP_TO}"
    rf"(?:documentation|docs|readme|changelog|release notes|(?:user|migration|\w+ing) guides?){_ENDS}"
    rf"|^{_WRITE} (?:the )?`?[\w./-]+\.(?:md|rst)\b|^document (?:the|all|new|how|every|each|any)\b"
    r"|^(?:更新|编写).{0,12}文档$|^ドキュメント(?:の?(?:更新|作成))$"
)
_IN_CODE = _words(r"\b(?:inline|docstrings?|jsdoc|comments|code doc\w+)\b|\.(?:py|[jt]sx?|go|rs|java|vue)\b")
_OPS = _words(
    r"\.github/workflows|\.gitlab-ci|\bdockerfile\b|docker-compose|\bCI/CD\b|\bgithub actions?\b|\bterraform\b"
    r"|\bhelm chart|\bCI (?:pipeline|workflow|job|config)|\b(?:kubernetes|k8s) (?:manifest|deployment)"
)
_FAILS_FIRST = _words(
    r"\bfailing (?:\w+ ){0,2}tests?|\btests?[- ]first\b|\btests? .{0,40}\bfirst\b|\bTDD\b|\bred phase|\(red\)"
    r"|\b(?:must|should|expected to|they) fail\b(?! (?:with|when|if|on invalid))|\bbefore (?:any |the )?implement"
)
_BY_EYE = _words(
    r"\b(?:verify|check|confirm|test|verified|tested)\b.{0,40}"
    r"\b(?:in (?:the |a )?(?:browser|simulator|emulator)|by hand)"
    r"|\b(?:take|compare) (?:a )?screenshots?|\bvisual(?:ly)? (?:verif|inspect|check|confirm|match|compar|review)"
    r"|\b(?:verify|check|confirm|inspect|test)\w* (?:visually|manually)|\bmanual(?:ly)? (?:test|verif|check|inspect|QA)"
    r"|\bdev-browser\b|\blooks? (?:good|right|correct|professional)"
)
_TOOL = (
    r"(?:type[- ]?check\w*|tsc|mypy|pyright|lint\w*|eslint|ruff|clippy|build|compilation|tests?|test suite|pytest|CI"
    r"|(?:quality )?checks|npm|pnpm|yarn|bun|npx|cargo|dotnet|go (?:build|vet|test)|make|mvn|gradlew?"
    r"|swift|xcodebuild|flutter|uv run)"
)
_BY_COMMAND = _words(
    rf"^(?:(?:all|the|existing|new|unit|full|project|other|run|typescript) ){{0,3}}(?:\./)?{_TOOL}\b.{{0,100}}"
    r"\b(?:pass(?:es)?|succeeds?|(?:is|are) (?:green|clean)|exits? (?:with )?(?:code )?0|compiles?)\b"
    r"(?: (?:with|without|cleanly|successfully)\b.{0,40}| ?\(.{0,80}\))?\W*$"
    r"|^(?:(?:the )?(?:project|code|app) )?(?:compiles|builds)(?: with| succ| clean|\W*$)"
    r"|^no (?:new )?(?:type|typescript|lint\w*|compil\w+|build) (?:errors|warnings)"
    r"|^(?:update|document\w*)\b.{0,80}(?:\.md\b|\breadme\b)|^(?:readme|changelog)\S* (?:is )?(?:updated|documents)"
)


def kind_of(title: str, is_whole_task: bool = False) -> Kind:
    text = re.sub(r"^(?:\[[^\]]*\] ?|\([Pp]\) ?|[*_ ])+", "", normalize("NFKC", title[:300])).replace("**", "")
    if _TRIAL.search(text):
        return Kind.TRIAL
    if _CHECK.search(text) or (not is_whole_task and _LOOK.search(text) and not _IN_CODE.search(text)):
        return Kind.CHECK
    builds = _BUILDS.match(text)
    if _DOCS.search(text) and not (builds or _IN_CODE.search(text) or text.lower().startswith("implement")):
        return Kind.DOCS
    if _OPS.search(text) and not _IN_CODE.search(text):
        return Kind.OPS
    is_tests = _TESTS.search(text) and (not is_whole_task or _PLAINLY_TESTS.search(text))
    return Kind.TESTS if is_tests and not builds else Kind.CODE


def kind_under(heading: str) -> Kind:
    """The kind that a heading or a parent gives to the items below it whose own words say none."""
    text = heading[:300].lstrip("0123456789. ")
    if _ALL_TESTS.match(text) or (_TESTS_FIRST.match(text) and fails_first(text)):
        return Kind.TESTS
    kind = kind_of(text, is_whole_task=True)
    return kind if kind is Kind.TRIAL or (kind is Kind.DOCS and not re.search(r"&| and ", text)) else Kind.CODE


def names_code(text: str) -> bool:
    return bool(_IN_CODE.search(text[:2000]))


def may_be_trial(title: str) -> bool:
    """`Test the upgrade` names no test file: it may ask for a test, or for a person to try it."""
    return bool(_TRIES.match(title[:300]))


def fails_first(text: str) -> bool:
    return bool(_FAILS_FIRST.search(text[:2000]))


def criterion(name: str, text: str) -> Criterion:
    """It is manual if no test can show it: it takes an eye, or it is about the build or the docs."""
    words = " ".join(text[:600].replace("`", "").split())
    by_eye = _BY_EYE.search(words) and not _PLAINLY_TESTS.search(words)
    return Criterion(name, text, manual=bool(by_eye or _BY_COMMAND.search(words)))
