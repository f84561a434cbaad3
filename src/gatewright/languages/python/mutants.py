"""How faults are spelled in Python."""

from ast_grep_py import SgNode

from gatewright.languages import syntax
from gatewright.languages.mutants.mutator import Mutator
from gatewright.languages.mutants.results import wrapped, yielded
from gatewright.languages.syntax import Function, Splice

_HELPER = """
import builtins, copy, dataclasses, datetime, enum, functools, numbers, os
builtins._other_value = lambda module: functools.partial(other_value, module)
def other_value(module, value, depth=0):
    def inner(each):
        return other_value(module, each, depth + 1)
    if depth > 4:
        return value
    if isinstance(value, enum.Enum):
        other = next((each for each in type(value) if each is not value), value)
    elif isinstance(value, bool):
        other = not value
    elif isinstance(value, numbers.Number):
        other = value + 1 + abs(value) // 20
    elif isinstance(value, (datetime.date, datetime.timedelta)):
        other = value + datetime.timedelta(days=1)
    elif isinstance(value, (str, bytes)):
        other = "mutant" if isinstance(value, str) else b"mutant"
    elif isinstance(value, tuple):
        changed = [inner(each) for each in value]
        if all(one is two for one, two in zip(changed, value)):
            return value
        other = getattr(value, "_make", tuple)(changed)
    elif isinstance(value, list):
        other = [inner(each) for each in value + value[:1]] or [0]
    elif isinstance(value, (set, frozenset)):
        other = type(value)([*list(value)[1:], "mutant"])
    elif isinstance(value, dict):
        other = {**{key: inner(each) for key, each in value.items()}, "mutant": 0}
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        changed = {field.name: inner(getattr(value, field.name)) for field in dataclasses.fields(value)}
        if all(each is getattr(value, name) for name, each in changed.items()):
            return value
        other = copy.copy(value)
        for name, each in changed.items():
            object.__setattr__(other, name, each)
    elif type(value).__module__ == module and all(name[0] == "_" for name in dir(type(value))):
        changed = {name: inner(each) for name, each in getattr(value, "__dict__", {}).items()}
        if all(each is getattr(value, name) for name, each in changed.items()):
            return value
        other = copy.copy(value)
        vars(other).update(changed)
    else:
        other = value
    if STRICT and other is not value:
        os._exit(70)
    return other
"""


class PythonMutator(Mutator):
    swaps = Mutator.swaps | {
        "in": "not in",
        "not in": "in",
        "is": "is not",
        "is not": "is",
        "and": "or",
        "or": "and",
        "//": "*",
        "**": "*",
    }
    do_nothing = "pass"
    negation = "not ({})"
    no_value = ("None", "NotImplemented", "self")
    incidental_calls = (
        Mutator.incidental_calls + r"|(^|\.)(console|warnings)\.|(^|\.)(std(out|err)\.(write|flush)|s?echo)$"
    )
    incidental_functions = ("__repr__", "__str__", "__hash__", "__del__")
    incidental_kinds = ("assert_statement", "type", "decorator", "parameters")
    start_up = r"TYPE_CHECKING|__name__|sys\.(version_info|platform)"

    def results(self, function: Function) -> list[SgNode]:
        # A decorated generator is mostly a context manager, and what it yields is no result.
        is_decorated = (holder := function.node.parent()) is not None and holder.kind() == "decorated_definition"
        return [*super().results(function), *([] if is_decorated else yielded(function, self.statement_kinds))]

    def spoiled(self, function: Function, results: list[SgNode], *, strict: bool) -> list[Splice]:
        """The helper comes in the expression, so that one function's code is all that changes, and no line moves."""
        named = {syntax.field_text(each, "left"): each.field("right") for each in function.own("assignment")}
        builtins, name = "__import__('builtins')", f"_other_value_{strict}"
        code = _HELPER.replace("STRICT", str(strict)).replace("_other_value", name)
        helper = f"({builtins}.__dict__.get({name!r}) or {builtins}.exec({code!r}, {{}}) or {name})(__name__)"
        return [splice for result in results for splice in wrapped(self.source, result, helper, named)]


MUTATOR = PythonMutator
