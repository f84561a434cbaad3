"""Tells an outage and a refused account from a failure of the agent."""

import re
from http import HTTPStatus

from gatewright.agents.call import AgentError, AgentFailed, NeedsPerson, ProviderDown
from gatewright.agents.resets import reset_in_text

_LAST_CHARACTERS = 2000
# Several providers send these with 429 or 400. "Quota" alone also names limits that lift within a minute.
_NO_CREDIT = re.compile(
    r"insufficient[ _](quota|balance|credits?|funds)|exceeded_current_quota|credit balance|arrearage"
    r"|payment required|out of credits|billing[ _](error|hard_limit|not_active)|余额不足"
    r"|account_on_hold|verification_required|cloud_credential_error|oauth_org_not_allowed|add funds",
    re.IGNORECASE,
)
# DashScope words its limit for each minute as OpenAI words a lack of credit.
_THROTTLE = "error-code#token-limit"
# A plan's limit, which lifts by itself. Some of these banners also suggest /login.
_USAGE_LIMIT = re.compile(
    r"usage[ _]?limit|you.ve (hit|reached) your"
    r"|out of (extra )?usage|(hour|daily|weekly|session) limit reached"
    r"|(limit|quota) will reset|exhausted your (daily )?(capacity|quota)",
    re.IGNORECASE,
)
_NO_LOGIN = re.compile(
    r"unauthori[sz]ed|authenticat(e|ion)|(invalid|incorrect|missing|no|valid)[ _-](x-)?api[ _-]?key"
    r"|api[ _]key (is )?(not valid|invalid|missing|expired)|not logged in|/login|\bforbidden\b",
    re.IGNORECASE,
)
_OUTAGE = re.compile(
    r"rate[ _-]?limit|at capacity|server_error|too many requests|overloaded|resource[ _]exhausted|quota"
    r"|unavailable|bad gateway|gateway time|internal server error|high demand|econn(refused|reset)|enotfound"
    r"|eai_again|etimedout|fetch failed|connection ?(error|refused|reset)|(cannot|unable to) connect"
    r"|network error"
    r"|stream (disconnected|ended|closed)|socket hang up|premature close|error: terminated|connection (failed|closed)",
    re.IGNORECASE,
)
_STATUS = re.compile(r"\b(?:status|code|http|error|details)[\w\"']{0,6}\W{1,4}([45]\d\d)\b", re.IGNORECASE)
_FROM_A_PROVIDER = re.compile(
    r"API ?Error|RateLimitError|rate[ _]limit(_error| exceeded| reached)|too many requests|overloaded_error|/login"
    r"|insufficient_quota|credit balance|stream disconnected|unexpected status|exceeded retry limit",
    re.IGNORECASE,
)
_ACCOUNT = (HTTPStatus.UNAUTHORIZED, HTTPStatus.PAYMENT_REQUIRED, HTTPStatus.FORBIDDEN)
_LATER = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


def kind_of_failure(said: str, status: int | None = None) -> type[AgentError]:
    """`said` is an error's text, never a model's reply. An agent program passes on an HTTP status only inside it."""
    if status is None and (mentioned := _STATUS.search(said)):
        status = int(mentioned[1])
    if _THROTTLE in said:
        return ProviderDown
    if _NO_CREDIT.search(said):
        return NeedsPerson
    if _USAGE_LIMIT.search(said):
        return ProviderDown
    if status in _ACCOUNT:
        return NeedsPerson
    if status in _LATER or (status or 0) >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return ProviderDown
    if _NO_LOGIN.search(said):
        return NeedsPerson
    return ProviderDown if status is None and _OUTAGE.search(said) else AgentFailed


def kind_of_last_words(*streams: str) -> type[AgentError]:
    """Of a command that failed. Its output may be about anything, so only a provider's own phrases count."""
    lines = (stream.strip().rpartition("\n")[2][-1000:] for stream in streams)
    said = next((line for line in lines if _FROM_A_PROVIDER.search(line) or _USAGE_LIMIT.search(line)), None)
    if said:
        return kind_of_failure(said)
    # A stack trace may follow the message of a limit. One that names its end is no accident.
    earlier = (line for stream in streams for line in stream[-_LAST_CHARACTERS:].splitlines())
    return ProviderDown if any(_USAGE_LIMIT.search(line) and reset_in_text(line) for line in earlier) else AgentFailed
