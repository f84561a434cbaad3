"""Tells an input that gives an option which the base did not have. Nobody can have relied on its old result."""

import re
from collections.abc import Sequence

from gatewright.gates.behaviour.exploring import Trial
from gatewright.gates.context import GateContext
from gatewright.gates.shared.edits import Edits, mentions, words
from gatewright.languages.protocol import Role

# A keyword argument or a key. The base ignores one that it does not know, or passes it on.
_OPTION = re.compile(r"""[(,{]\s*['"]?([\w$]+)['"]?\s*(?::|=(?![=>]))""")
_CODE = (Role.SOURCE, Role.TEST, Role.SUPPORT)


def with_new_options_last(trials: Sequence[Trial], context: GateContext) -> list[Trial]:
    """Each variant that gives one becomes odd, which makes its difference a warning at most."""
    given = {trial: set(_OPTION.findall(trial.input.code)) for trial in trials if trial.input.is_varied}
    written = set[str]().union(*(words(edit.source.text) - words(edit.file.old_text) for edit in Edits(context).source))
    new = {name for name in written & set[str]().union(*given.values()) if not _is_known(name, context)}
    marked = (
        trial._replace(input=trial.input._replace(is_odd=True)) if new & given.get(trial, set()) else trial
        for trial in trials
    )
    return sorted(marked, key=lambda trial: trial.input.is_odd)


def _is_known(name: str, context: GateContext) -> bool:
    code = (path for path in context.base.files_with(name) if context.classify(path).role in _CODE)
    return any(mentions(context.base.text(path), name) for path in code)
