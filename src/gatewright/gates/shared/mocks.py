"""The functions that a test replaces."""

import re

from gatewright.languages.syntax import Definition

_REPLACES = re.compile(r"(^|\.)(patch|patch\.object|setattr|spyOn|stub|method)$")
_STILL_CALLS_IT = re.compile(r"wraps=|side_effect=(?![\w.]*(Error|Exception)\b)|autospec=True")


def mocked(test: Definition) -> set[str]:
    source, names = test.function.source, set()
    for call in source.find(*source.kinds.call, within=test.node):
        if _REPLACES.search(source.syntax.callee(call)) and not _STILL_CALLS_IT.search(call.text()):
            targets = [each for each in source.syntax.arguments(call) if each.kind() in source.kinds.string]
            names |= {target.text()[1:-1].rpartition(".")[2] for target in targets[:1]}
    return names
