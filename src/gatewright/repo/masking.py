"""Takes known secrets out of text. It imports nothing of ours, so that a small process starts quickly with it."""

from collections.abc import Collection, Iterable

MASK = "[redacted]"
_SHORTEST_PART = 16


def redacted(text: str, secrets: Iterable[str]) -> str:
    """Also takes out the start or the end of a secret, which is what is left where output was cut."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MASK)
        if secret[:_SHORTEST_PART] in text or secret[-_SHORTEST_PART:] in text:
            for length in range(len(secret) - 1, _SHORTEST_PART - 1, -1):
                text = text.replace(secret[:length], MASK).replace(secret[-length:], MASK)
    return text


def split_stream(text: str, secrets: Collection[str]) -> tuple[str, str]:
    """What of a stream can be passed on, redacted, and its end, which must wait as a secret may begin there."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MASK)
    begun = (length for each in secrets for length in range(1, len(each)) if text.endswith(each[:length]))
    cut = len(text) - max(begun, default=0)
    return redacted(text[:cut], secrets), text[cut:]
