"""Tells "None." in its many spellings from a concern. In doubt it is a concern, as a lost one costs more."""

import re

_TOPIC = (
    r"(?:issue|concern|finding|problem|risk|gap|doubt|question|defect|bug|blocker|comment|remark|note|objection|nit"
    r"|assumption|change|gate|failure|regression|error|item|action)s?"
)
_TAIL = (
    r"(?: (?:that|which|i|we|was|were|is|are|have|has|been|see|to|of|for|in|at|with|from|on|so|far|here|now|yet|this"
    r"|the|my|time|point|stage|all|else|further|more|really|particular|specific|special|notable|noteworthy"
    r"|unusual|stands?|out|found|identified|noted|observed|seen|detected|known|made|needed|required|remains?"
    r"|remaining|outstanding|open|report|reported|add|flag|raise|mention|review|change|code|diff|task|work"
    rf"|implementation|whatsoever|{_TOPIC}))*"
)
_GRAVE = r"(?:blocking|blocks?|major|critical|serious|significant|substantive|substance|material|important)"
_NONE = (
    r"(?:none|nothing|nil|null|no|n ?a|not applicable|empty|keine?|nichts|aucune?|rien|ras|ningun[oa]|nada|nenhuma?"
    r"|nessuno|geen|\u043d\u0435\u0442|\u65e0|\u7121|\u6682\u65e0|\u6ca1\u6709|\u65e0\u95ee\u9898|\u7279?\u306b?\u306a\u3057|\uc5c6\uc74c)"
)
_THERE = rf"(?:(?:there (?:are|is|were)|(?:i|we) (?:have|had|found|see|saw|made)|found|{_TOPIC}) )?"
_KINDS = (
    r"(?:open|new|known|other|further|additional|remaining|outstanding|real|obvious|missing|particular|specific|or)"
)
_DENIAL = re.compile(rf"{_THERE}(?:(?:no|zero|0) (?:{_KINDS} )*{_TOPIC}(?: (?:or|and) {_TOPIC})*|{_NONE}){_TAIL}")
# "No blocking issues" leaves room for others.
_PARTIAL_DENIAL = re.compile(rf"{_THERE}(?:no|none|nothing)(?: other)?{_TAIL}(?: {_GRAVE}(?: or| and)?)+{_TAIL}")
_PRAISE = re.compile(
    r"^(?:ok|okay|lgtm|fine|good|clean|all (?:good|clear|fine|green))$|\blooks? (?:good|fine|correct|right)\b"
    r"|\b(?:tests?|checks?|gates?) (?:all )?pass(?:es|ed)?$|\b(?:is|are) (?:correct|sound|fine|met|straightforward)$"
    r"|\bmeets (?:all|every|the|both)\b.*\bcriteri(?:a|on)$"
)
_VIRTUE = (
    r"(?:clean|clear|correct(?:ly)?|fine|good|sound|solid|minimal|small|simple|trivial|focused|straightforward|liner"
    r"|self contained|well (?:tested|covered|structured|scoped)|covered|matches|follows|consistent|met|ready"
    r"|as (?:expected|specified|intended|asked)|has a test)"
)
_PLAIN = (
    r"(?:overall|the|this|a|an|one|all|both|every|each|everything|it|is|are|and|very|change|code|diff|fix|work|works"
    r"|implementation|interface|tests?|acceptance|criteri(?:a|on)|ac|\d+|existing|conventions|style|with|to|for|merge"
    r"|review|land|ship)"
)
# Such as "Overall, the change is clean and well-tested": it has no word by which to name a fault.
_ONLY_PRAISE = re.compile(rf"(?:{_PLAIN} )*{_VIRTUE}(?: (?:{_PLAIN}|{_VIRTUE}))*|overall")
_SIGN_OFF = re.compile(
    r"(?:please )?(?:let me know|feel free|happy to)\b.* any(?:thing)?(?: (?:else|further|other|changes|questions))*"
    r"|(?:would you like me to|do you want me to|shall i) (?:commit|proceed|continue)(?: \w+){0,2}|generated with .*"
    rf"|(?:i|we) (?:do|did) ?n[o ]t (?:have|find|see) any(?: {_KINDS})* {_TOPIC}{_TAIL}"
    rf"|(?:none|nothing|no (?:other )?{_TOPIC}) (?:beyond|besides|other than|apart from) (?:the|those)(?: \w+)? above"
)
_GROUP = (
    rf"(?:{_TOPIC}|{_GRAVE}|non|minor|small|low|medium|high|severity|priority|optional|open|other|general|summary|of|a"
    r"|few|some|two|three|couple|things?|points?|observations?|suggestions?|details|here|are|i|found|noticed|and|files?)"
)
# What only sorts the points below it, as "Minor" or "A few small things" do.
_LABEL = rf"(?i:{_GROUP}(?:[ -]{_GROUP}){{0,8}})"
_TROUBLE = re.compile(
    r"\b(?:but|however|(?:al)?though|except|only|no|apart|other than|beyond|besides|unless|if|when|while|not|never"
    r"|\w+n t|cannot|note|minor|nit|should|may|might|could|would|consider|check|look at|crash\w*|raises?|throws?|fails?"
    r"|without|breaks?|wrong\w*|missing|ignor\w+|untested|still|yet|\w*error)\b"
)


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)\s+", text)


def is_all_clear(point: str) -> bool:
    # In backticks, `None` is a value.
    text = point if re.fullmatch(r"`[^`]*`\W*", point) else re.sub(r"`[^`]*`", "value", point)
    text = re.sub(rf"(?<![\w-]){_LABEL}[*_]*:[*_]*(?=\s*$|\s+(?i:none\b))", ". ", text)
    clauses = re.split(r"(?<=\w)[*_ ]*(?:[.;!,:]\s|\s?[(\u2013\u2014]|\s-+\s)", text)
    first, *rest = [words for each in clauses if (words := " ".join(re.findall(r"[^\W_]+", each.lower())))] or ["none"]
    if _DENIAL.fullmatch(first):  # what follows may give the reason, or take it back
        return all(
            _is_clear(each) or (re.search(rf"\b{_VIRTUE}\b", each) and not _TROUBLE.search(each)) for each in rest
        )
    return all(map(_is_clear, (first, *rest)))


def _is_clear(words: str) -> bool:
    if len(words) > 200:
        return False
    is_praise = _PRAISE.search(words) and not _TROUBLE.search(words)
    return bool(is_praise) or any(each.fullmatch(words) for each in (_DENIAL, _PARTIAL_DENIAL, _ONLY_PRAISE, _SIGN_OFF))


def is_label(heading: str) -> bool:
    return bool(re.fullmatch(rf"[\W\d]*(?:{_LABEL}[\W\d]*)?", heading))
