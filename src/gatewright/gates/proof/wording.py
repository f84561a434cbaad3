"""What a criterion's words say about the kind of test that can prove it. Most only ever excuse a test."""

import re
from collections.abc import Callable

from gatewright.domain.spec import Criterion, Requirement


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.IGNORECASE)


def _says(pattern: str) -> Callable[[Criterion], bool]:
    return lambda criterion: bool(_words(pattern).search(criterion.text))


_CONTINUES = _words(r"shall\s+continue\s+to\b")
_STAYS = _words(
    r"(is|are|be|stays?|remains?) (unchanged|unaffected)\b|(stays?|remains?) (as|the same)\b"
    r"|as (it did |they did )?before\b"
    r"|continues? to\b|still (works?|pass|returns?|gives?|costs?)|keeps? (working|its current|their current)"
    r"|(does|do|must) not change\W*$|backwards?.compatib|no regression"
)
# About a name in the same sentence, where a weaker sign will do.
_LEAVES_ALONE = _words(
    r"(unchanged|same|still|continues?|keeps?|kept|remains?|stays?|preserv\w+|refactor\w*|as (it is|today)"
    r"|(not|never|without|no) (\w+ )?(chang|alter|touch|affect)\w*|(re)?us(es?|ing)|calls?|like|beside)\b"
)
_ALTERS = _words(
    r"(fix|mend|bug|correct|chang|alter|updat|mak|let|teach|giv|improv|extend|remov|drop|stop|rais|lower|switch|replac"
    r"|gain|should|shall|must|now\b|no longer|instead)"
)
_CHANGES_NOTHING = _words(r"no (\w+ ){0,2}changes?\b|behaves (exactly )?(as|the same)|without changing")
_NO_NEW_WORK = _words(
    r"refactor|(add|write) ((?!and )[\w-]+ ){0,2}tests\b|cover .* with tests|characteri[sz]e|test\b(?!-)"
)
_RAISES = _words(r"((raise|throw)s?|(refus|reject)\w+ with) (an? )?`?\w*(error|exception)\b")
_DENIES = _words(
    r"(not|never|no longer|without|instead of|rather than|nothing|neither|used to) (\w+ ){0,2}(rais|throw|refus|reject)"
)
_REFUSES = _words(r"(is|are|be|gets?) (refused|rejected)|refuses|rejects")
_OF_ANOTHERS_ERROR = _words(
    r"(when|if|once|after)\b|fail|declin|propagat|pass\w* (\w+ )?on\b|unavail|unreach|promise|by\b"
)
_LOOSE = _words(
    r"(not?|never|none|nothing|without|cannot|only|at (least|most)|within|between|same|equals?|twice|again)\b|\w+n't"
    r"|accept|allow|valid\b|succe|ignor|toler|safe|idempot|unique|random|determin|stable|order|sorted|round.trip|revers"
    r"|unchanged|untouched|intact|keep|leave|preserv|positive|negative|type|instance|integer|whole|(more|less) than"
    r"|left out|omit|exclud|hidden|redact|skip"
    r"|(is|returns?) an? (new )?`?(str|int|float|number|bool|list|array|dict|object|tuple|set|promise|copy)"
)
# A test can show it without running any of the code.
is_about_a_declaration = _says(
    r"re-?export|(is|are|be) (\w+ )?(ex|im)ported\b(?! (to|in|into|with)\b)|(ex|im)port(ed|s)? (from|by)\b|importable"
    r"|exports (?!are |of )(?!.*\b(csv|json|files?|rows?|data|to)\b)|export (an? |the )?(new )?(`|function|class|type)"
    r"|expos|public (api|name)|renamed|moved|alias|signature"
    r"|keyword.(only|arg)|positional"
    r"|required (argument|parameter|field)|subclass|inherit|extends|abstract|docstring|annotat"
    r"|type hint|immutable|frozen|hashable|enum\b|(has|have) (the |an? )?(\w+ )?(field|attribute|method|member)"
    r"|(is|are) (removed|gone|deleted)|no longer (exist|ha)"
)
is_about_a_setting = _says(
    r"configur|setting|overrid|set to|is set|can be (set|changed)|(en|dis)abled|flag|(turned|is) o(n|ff)\b"
)
is_about_a_way_in = _says(
    r"(sub)?command\b|endpoint|route\b|cli\b|(get|post|put|patch|delete) /|(?<=[ `]--)\w|(?<=`)(?-i:[a-z]+) <"
)
_OF_A_CHOICE = _words(
    r"option|flag|mode\b|opt.in|setting|configur|enabl|ask|request|cho(os|ic)e|default|can\b|allow|support|lets?\b"
    r"|permit|able\b|abilit|param|argument|want|prefer"
)
is_about_something_made_up = _says(r"generat|assign|record|stamp|elapsed|duration|measur|ids?\b|uuid|token|creat")
is_about_time = _says(r"\w*sec|minute|hour|dai?[yl]|night|week|month|year|annual|time|dozen|\d+(:\d\d| ?(m?s|min|h)\b)")
is_about_an_absence = _says(r"(not?|never|none|nothing|without|zero|empty)\b|\w+n't")
# What a criterion may ask for, and the calls by which a test would do that for the code.
_WORK = {
    _words(r"(is|are|comes?|be) sorted|sorted by|(a|de)scending|alphabetical"): ("sorted", "sort", "toSorted"),
    _words(r"in (the|\w+) order|keeps? \w+ order"): ("sorted", "sort", "toSorted", "set", "Set"),
    _words(r"(only|listed|appears?) once|no (duplicat|repeat)|duplicates are (remov|dropp)"): ("set", "Set"),
    _words(r"round(s|ed)\b"): ("round",),
    _words(r"(is|are|in|to) lower.?case"): ("lower", "toLowerCase"),
    _words(r"(is|are|in|to) upper.?case"): ("upper", "toUpperCase"),
    _words(r"trim(s|med)\b|strip(s|ped)\b"): ("strip", "trim"),
    _words(r"never (\w+ )?negative"): ("abs",),
}
_FOLLOWS = _words(r"(is|are|leaves?|keeps?|stays?|changes?|gives?|returns?|and|so)\b")
_DOTTED = r"[A-Z]\w+\.([a-z_]\w+)"


def must_stay(criterion: Criterion) -> bool:
    """The spec marks it as something that the change may not alter."""
    return criterion.unchanged or bool(_CONTINUES.search(criterion.text))


def may_stay(task: Requirement, criterion: Criterion) -> bool:
    """Whether old code may be what meets it."""
    is_no_new_work = task.type in ("tests", "refactor") or _NO_NEW_WORK.match(task.description.strip())
    return bool(is_no_new_work or must_stay(criterion) or _STAYS.search(criterion.text))


def changes_nothing(task: Requirement) -> bool:
    only_keeps = task.criteria and all(may_stay(task, criterion) for criterion in task.criteria)
    return bool(task.type in ("refactor", "docs", "tests") or only_keeps or _CHANGES_NOTHING.search(task.description))


def leaves_code_alone(sentence: str) -> bool:
    """It names code to say that it stays, or is to be used."""
    return bool(_STAYS.search(sentence) or _LEAVES_ALONE.search(sentence))


def offers_a_choice(task: str) -> bool:
    return bool(_OF_A_CHOICE.search(task))


def asks_for_a_change(sentence: str) -> bool:
    return bool(_ALTERS.search(sentence))


def asks_for_an_error(criterion: Criterion) -> bool:
    return bool(_RAISES.search(criterion.text)) and not _DENIES.search(criterion.text)


def asks_for_a_refusal(criterion: Criterion) -> bool:
    """One that the code decides on, as against an error that it passes on."""
    text = criterion.text
    return bool(_REFUSES.search(text)) and not (_DENIES.search(text) or passes_on_an_error(criterion))


def passes_on_an_error(criterion: Criterion) -> bool:
    return bool(_OF_ANOTHERS_ERROR.search(criterion.text))


def is_loose(criterion: Criterion) -> bool:
    """Many results meet it, as with a type, a bound, or something that must not happen."""
    return bool(_LOOSE.search(criterion.text)) and not asks_for_an_error(criterion)


def starts_with_doing(criterion: Criterion, name: str) -> bool:
    """As "Opening a tenancy" does with `open_tenancy`."""
    verb, *others = re.findall(r"[a-z]+|[A-Z][a-z]*", name) or [name]
    is_its_verb = re.match(rf"(?i){re.escape(verb.removesuffix('e'))}\w?ing (an?|the)\b", criterion.text)
    return bool(is_its_verb) and all(each.lower() in criterion.text.lower() for each in others)


def condition(criterion: Criterion) -> list[str]:
    """Its words up to where it says what follows."""
    return re.findall(r"[a-z_-]+", _FOLLOWS.split(criterion.text)[0])


def named_as_code(criterion: Criterion) -> list[str]:
    return list(map("".join, re.findall(rf"`(?:\w+\.)*(\w+)[`(]|\b(\w+)\(|{_DOTTED}", criterion.text)))


def subject(task: Requirement, criterion: Criterion) -> str:
    """The function of which it says something: its first word, if that is written as code here or in the task."""
    if not (first := re.match(r"`?(?:\w+\.)*(\w+)(?:\([^()]*\))?`? (?!and |or )", criterion.text)):
        return ""
    is_code = re.match(_DOTTED, criterion.text) or re.search(r"[a-z][_A-Z]", first[1])
    return first[1] if is_code or re.search(rf"\b{first[1]}[(`]", f"{task.description} {criterion.text}") else ""


def own_work(criterion: Criterion) -> list[str]:
    """The names of functions that do what it asks of the code."""
    return [name for asks, names in _WORK.items() if asks.search(criterion.text) for name in names]


def errors(criterion: Criterion) -> list[str]:
    return re.findall(r"\b[A-Z]\w*(?:Error|Exception)\b", criterion.text) if asks_for_an_error(criterion) else []
