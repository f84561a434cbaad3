"""Makes an issue, a comment or a CI log fit for the log and for a prompt: of a limited size, and without secrets."""

import re
from collections.abc import Callable, Sequence

from gatewright.domain.sprint.forge import Comment
from gatewright.domain.text import one_line, printable, shortened
from gatewright.repo.masking import MASK, redacted

Redact = Callable[[str], str]

_COMMENT_LIMIT, _COMMENTS_LIMIT = 4000, 24_000
_PRIVATE_KEY = re.compile(
    r"-+BEGIN [A-Z\d ]{0,20}PRIVATE KEY.*?(-END [A-Z\d ]{0,20}PRIVATE KEY[A-Z ]*-+|\Z)", re.DOTALL
)
# Such a text shows variables with no quotes around their values, as a file of this name does.
_READ_AS = ".env"


def cleaned(text: str, limit: int, redact: Redact) -> str:
    """Keeps both ends."""
    return shortened(_masked(text, redact, lambda whole: shortened(whole, 2 * limit)), limit).strip()


def end_of(text: str, limit: int, redact: Redact) -> str:
    return _masked(text, redact, lambda whole: whole[-2 * limit :])[-limit:].strip()


def cleaned_line(text: str, redact: Redact, limit: int = 200) -> str:
    return one_line(cleaned(text, 4 * limit, redact), limit)


def first_comments(comments: Sequence[Comment], redact: Redact) -> list[Comment]:
    """As many as fit one prompt."""
    kept, room = list[Comment](), _COMMENTS_LIMIT
    for each in comments:
        author, place = cleaned_line(each.author, redact), cleaned_line(each.place, redact)
        text = cleaned(each.text, _COMMENT_LIMIT, redact)
        if (room := room - len(author + place + text)) < 0:
            break
        kept.append(Comment(each.id, author, text, place))
    return kept


def _masked(text: str, redact: Redact, roughly_cut: Callable[[str], str]) -> str:
    """The search for unknown secrets is slow, so it gets only what may be kept, and a margin for one that is cut."""
    from gatewright.gates.static.secrets.hiding import in_file

    kept = roughly_cut(_PRIVATE_KEY.sub(MASK, redact(printable(text))))
    return redacted(kept, in_file(_READ_AS, kept.encode()).values)
