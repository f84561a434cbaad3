"""Signs that a small change is not a harmless one: in the words of its request, and in its diff.

They can only send work the longer way, so a word too many costs some calls, and a word too few costs a review.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from gatewright.domain.files import PROSE, SOURCE_CODE, Kind, kind_of
from gatewright.domain.spec import Requirement, TaskType

# Matched against text in which names are taken apart: `checkApiKey` and `check_api_key` read `check api key`.
_SECURITY = re.compile(
    r"\b(o?auth[nz]?|(un|re)?auth(enticat|ori[sz])\w*|oidc|saml|sso|jwts?|2fa|mfa|t?otp|(log|sign) ?(in|out)"
    r"|pass(words?|wd|phrase|code)|credentials?|secrets?|(api|private|signing|access) ?keys?"
    r"|(access|refresh|bearer|session|reset|api) tokens?|(verify|check|validate) (token|signature)|session (id|key)"
    r"|permissions?|privileg\w+|rbac|acls?|access (control|check)|(is|require|only) (admin|staff|owner)|super ?user"
    r"|sudo|[cx]srf|xss|cors|csp|ssrf|(sql|command|shell|code|prompt) injection|(path|directory) traversal|sanitiz\w+"
    r"|(en|de)crypt\w*|crypto(graphy)?|ciphers?|hmac|[bs]crypt|argon|pbkdf|md5|sha1|hashlib|compare digest|ssl|tls"
    r"|cookies?|allowed (hosts|origins)|(allow|deny|white|black) ?list|rate limit\w*|(in)?secure|security"
    r"|vulnerab\w+|cve|sandbox|chmod|setuid|netrc|mktemp|extractall)\b"
)
_DANGEROUS_CODE = re.compile(
    r"(?<![\w.])(eval|exec|system|popen)\s*\(|\bos\.(system|popen|exec\w*)|\bsubprocess\.|child_process|\bexec(Sync|File)"
    r"|exec\.Command|Command::new|ProcessBuilder|\bshell\s*[=:]\s*[Tt]rue|\b(pickle|marshal|yaml)\.(unsafe_)?loads?\b"
    r"|[iI]nnerHTML|mark_safe|\|\s*safe\b|autoescape|\bverify\s*=\s*False|\bunsafe\s*(\{|fn\b)|\b(pre|post)install\b"
    r"|\.execute(many|Query)?\s*\(|\b(SELECT\b.{1,200}\bFROM|INSERT INTO|DELETE FROM|UPDATE \w+ SET)\b|\|\s*(ba)?sh\b"
)
_OPS_WORDS = re.compile(
    r"\b((ci|cd|release|deploy(ment)?) (workflow|pipeline|job|script|config(uration)?)s?|git ?hub actions?"
    r"|docker (image|compose)|terraform|kubernetes|helm chart)\b"
)
# What runs in production, or takes work there, beside the files that only the ops-coder may change.
_OPS_FILES = re.compile(
    r"(^|/)(deploy\w*|infra(structure)?|(dev)?ops|ansible|kubernetes|charts|migrat(e|ions)|alembic|nginx|systemd)[/.]"
    r"|(^|/)(Procfile|Caddyfile|Vagrantfile|crontab|\.htaccess|\.npmrc|\.pre-commit-config\.yaml|release\.\w*sh)$"
    r"|(^|/)(fly|netlify|vercel|wrangler|serverless|render|cloudbuild|app|prod(uction)?)\.(toml|json|ya?ml)$"
    r"|(^|/)(settings|environments|config)/prod(uction)?\.\w+$|\.(service|timer|bicep|hcl)$",
    re.IGNORECASE,
)
_ABOUT_DOCS = re.compile(r"\b(readme|changelog|docs|documentation)\b|\.(md|rst)\b", re.IGNORECASE)
_MOST_CHARACTERS = 6000  # a few lines can hold a whole program


class Risk(Struct, frozen=True, omit_defaults=True):
    reason: str
    gateway: TaskType | None = None  # the one that is made for it


def is_prose(path: str) -> bool:
    return kind_of(path) is Kind.DOCS and not SOURCE_CODE.search(path)


def is_about_docs(requirement: Requirement) -> bool:
    """Docs may speak of anything. Whether more than docs has changed, the diff will tell."""
    return requirement.type == "docs" or bool(_ABOUT_DOCS.search(requirement.description))


def risk_in_request(requirement: Requirement) -> Risk | None:
    text = "\n".join([requirement.description, *(each.text for each in requirement.criteria)])
    if found := _SECURITY.search(_in_words(text)):
        return Risk(f"its request touches security (`{found[0]}`)", "security")
    files = (word.rstrip(".") for word in re.findall(r"[\w./-]+", text))
    named = [*(file for file in files if kind_of(file) is Kind.INFRASTRUCTURE), *_ops_words(text)]
    return Risk(f"its request touches ops (`{named[0]}`)", "ops") if named else None


def risk_in_file(path: str, patch: str) -> Risk | None:
    """`patch` is git's, of this file alone, with enough context to hold the blocks that the changes stand in."""
    if is_prose(path):
        return None
    touched = "\n".join(_touched(patch))
    if found := _SECURITY.search(_in_words(f"{path}\n{touched}")) or _DANGEROUS_CODE.search(touched):
        return Risk(f"{path} touches security (`{found[0]}`)", "security")
    # Never the ops gateway: no diff earns its author the right to change more.
    if kind_of(path) is Kind.INFRASTRUCTURE or _OPS_FILES.search(path):
        return Risk(f"{path} touches ops")
    if len(touched) > _MOST_CHARACTERS or ("\nBinary files " in patch and not PROSE.search(path)):
        return Risk(f"the change to {path} cannot be read at a glance")
    return None


def _touched(patch: str) -> Iterator[str]:
    """The changed lines, and those that open the blocks around them: `return True` says little without its `def`."""
    around: list[str] = []
    for line in patch.partition("\n@@")[2].split("\n")[1:]:
        sign, code = line[:1], line[1:]
        if sign not in (" ", "+", "-") or not code.strip():
            continue
        # A signature of several lines ends with a bracket at its own depth.
        depth = _depth(code) + code.lstrip().startswith((")", "]", "{"))
        around = [each for each in around if _depth(each) < depth]
        if sign != " ":
            yield from (*around, code)
        around.append(code)


def _depth(code: str) -> int:
    return len(code) - len(code.lstrip())


def _ops_words(text: str) -> list[str]:
    return [found[0] for found in _OPS_WORDS.finditer(_in_words(text))]


def _in_words(text: str) -> str:
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text)
    return re.sub(r"[_ -]+", " ", apart).lower()
