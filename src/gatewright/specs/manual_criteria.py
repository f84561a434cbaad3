"""Tells the criteria that a person must judge from those that a test can prove."""

from gatewright.domain.spec import Criterion
from gatewright.specs.wording import PLAINLY_TESTS, words

_BY_EYE = words(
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
_BY_COMMAND = words(
    rf"^(?:(?:all|the|existing|new|unit|full|project|other|run|typescript) ){{0,3}}(?:\./)?{_TOOL}\b.{{0,100}}"
    r"\b(?:pass(?:es)?|succeeds?|(?:is|are) (?:green|clean)|exits? (?:with )?(?:code )?0|compiles?)\b"
    r"(?: (?:with|without|cleanly|successfully)\b.{0,40}| ?\(.{0,80}\))?\W*$"
    r"|^(?:(?:the )?(?:project|code|app) )?(?:compiles|builds)(?: with| succ| clean|\W*$)"
    r"|^no (?:new )?(?:type|typescript|lint\w*|compil\w+|build) (?:errors|warnings)"
    r"|^(?:update|document\w*)\b.{0,80}(?:\.md\b|\breadme\b)|^(?:readme|changelog)\S* (?:is )?(?:updated|documents)"
)


def criterion(name: str, text: str) -> Criterion:
    """It is manual if no test can show it: it takes an eye, or it is about the build or the docs."""
    said = " ".join(text[:600].replace("`", "").split())
    by_eye = _BY_EYE.search(said) and not PLAINLY_TESTS.search(said)
    return Criterion(name, text, manual=bool(by_eye or _BY_COMMAND.search(said)))
