"""The YAML in a spec that is written as Markdown."""

import re

from gatewright.domain.saved_text import without_title
from gatewright.specs.markdown import lines_of
from gatewright.specs.source import Document

ROOT_KEY = re.compile(
    r"""^[ \t]*+\{? ?["']?(?:specification|requirements|reqs)["']? ?:(?!\S)(?! *[\w*_])""", re.I | re.M
)
FRAGMENT = re.compile(r"""^-[ \t]+id: *["']?(?:REQ|N?FR|AC)""", re.I | re.M)
_LIST_KEY = re.compile(r"""(?: {0,4}|specification: *\{)["']?(?:\w*requirements|reqs)["']? ?: *(?:$|[#&\[{])""", re.I)


def yaml_in(document: Document) -> str:
    """Every other line is left empty, so that the line numbers hold."""
    whole = without_title(document.text)
    if not FRAGMENT.search(document.text) and "```" not in document.text:
        return whole
    lines = lines_of(document)
    if any(_LIST_KEY.match(line.text) and not line.is_code for line in lines):
        return whole
    kept, in_list, in_block = [], False, False
    for line in lines:
        is_fence = line.text.startswith(("```", "~~~"))
        if line.text[:1].strip():
            in_list = bool(FRAGMENT.match(line.text))
        in_block = line.is_code and not is_fence and (in_block or bool(ROOT_KEY.match(line.text)))
        kept.append(line.text if in_list or in_block else "")
    return "\n".join(kept) if any(kept) else whole
