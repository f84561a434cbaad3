"""The places at which a piece of Python can be varied."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate

from gatewright.languages.behaviour import Literal, Reshaping, Value
from gatewright.languages.python.behaviour.modules import AnyFunction, parsed
from gatewright.languages.syntax import Span

_NAMES_ITS_TARGET = ("patch", "setattr", "getattr", "hasattr", "delattr", "object", "import_module")
_GUESSES = ("7", "'a'")


def literals(code: str) -> Iterator[Literal]:
    span, waiting = spans(code), list[ast.AST](parsed(code).body)
    while waiting:
        node = waiting.pop()
        is_negative = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub)
        inner = node.operand if isinstance(node, ast.UnaryOp) and is_negative else node
        if isinstance(inner, ast.Constant) and isinstance(inner.value, Value):
            value = -inner.value if is_negative and isinstance(inner.value, int | float) else inner.value
            yield Literal(*span(node), value)
        elif not _is_fixed(node):
            waiting += ast.iter_child_nodes(node)


def closed_values(code: str) -> set[Value]:
    lists = (each for each in ast.walk(parsed(code if "Literal" in code else "")) if isinstance(each, ast.Subscript))
    listed = (each for one in lists if ast.unparse(one.value).endswith("Literal") for each in ast.walk(one.slice))
    return {each.value for each in listed if isinstance(each, ast.Constant) and isinstance(each.value, str | int)}


def reshapings(code: str, siblings: Mapping[str, list[str]]) -> Iterator[list[Reshaping]]:
    span = spans(code)
    for node in ast.walk(parsed(code)):
        others, odd = list(map(ast.unparse, _with_other_parts(node))), []
        if isinstance(node, ast.Attribute):
            others = [f"{ast.unparse(node.value)}.{other}" for other in siblings.get(node.attr, ())]
        elif isinstance(node, ast.List) and others:
            odd = [each.format(ast.unparse(node)) for each in ("dict(enumerate({}))", "iter({})", "tuple({})")]
        if others:
            yield [Reshaping((*span(node), each), each in odd) for each in (*others[:2], *odd, *others[2:])]


def _with_other_parts(node: ast.AST) -> Iterator[ast.expr]:
    if isinstance(node, ast.Call):
        for one in node.keywords:
            yield ast.Call(node.func, node.args, [each for each in node.keywords if each is not one])
        yield from [ast.Call(node.func, node.args[:-1], node.keywords)] if node.args[1:] else ()
        yield from [ast.Call(node.func, [], node.keywords)] if node.args and node.keywords else ()
    elif isinstance(node, ast.List) and isinstance(node.ctx, ast.Load) and (items := node.elts):
        yield from map(ast.List, (items[:0], items[:1], items[1:], items[::-1], [*items, items[0]], items * 4))
    elif isinstance(node, ast.Dict):
        for at in range(min(len(node.keys), 6)):
            yield ast.Dict([*node.keys[:at], *node.keys[at + 1 :]], [*node.values[:at], *node.values[at + 1 :]])


def arguments_afterwards(code: str) -> Iterator[Reshaping]:
    """Looks at a list or a table that the last call is given, which the code may have altered."""
    span, (*steps, last) = spans(code), parsed(code).body or [ast.Pass()]
    named = {ast.unparse(each.targets[0]): each.value for each in steps if isinstance(each, ast.Assign)}
    for given in (each for call in ast.walk(last) if isinstance(call, ast.Call) for each in call.args):
        text, (start, end), (first, after) = ast.unparse(given), span(last), span(given)
        if isinstance(given, ast.List | ast.Dict):
            yield Reshaping((start, end, f"given = {text}\n{code[start:first]}given{code[after:end]}\ngiven"))
        elif isinstance(named.get(text), ast.List | ast.Dict):
            yield Reshaping((end, end, f"\n{text}"))


def other_uses(code: str, changed: Sequence[tuple[str, AnyFunction]]) -> Iterator[Reshaping]:
    """Uses that no test need have made of these functions, each after its class: a switch, a method of an object."""
    span, body = spans(code), parsed(code).body
    for call in (each for step in body for each in ast.walk(step) if isinstance(each, ast.Call)):
        name = ast.unparse(call.func).rpartition(".")[2]
        for owner, function in changed:
            if name == (owner if function.name == "__init__" else function.name):
                for switch in _switches(function):
                    if all(each.arg != switch.arg for each in call.keywords):
                        turned = ast.Call(call.func, call.args, [*call.keywords, switch])
                        yield Reshaping((*span(call), ast.unparse(turned)))
            elif name == owner and not (function.name.startswith("_") or function.decorator_list):
                required = len(function.args.args) - len(function.args.defaults) - 1
                for guess in _GUESSES:
                    used = f"{ast.unparse(call)}.{function.name}({', '.join([guess] * required)})"
                    yield Reshaping((*span(body[-1]), used), is_odd=required > 0)


def _switches(function: AnyFunction) -> Iterator[ast.keyword]:
    """Each parameter that is true or false by default, the other way round."""
    own = function.args
    defaults = zip(reversed([*own.args, *own.kwonlyargs]), reversed([*own.defaults, *own.kw_defaults]), strict=False)
    for parameter, default in defaults:
        if isinstance(default, ast.Constant) and isinstance(default.value, bool):
            yield ast.keyword(parameter.arg, ast.Constant(not default.value))


def _is_fixed(node: ast.AST) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    called = getattr(node.func, "attr", getattr(node.func, "id", "")) if isinstance(node, ast.Call) else ""
    return is_docstring or called in (*_NAMES_ITS_TARGET, "sleep") or isinstance(node, ast.JoinedStr)


def spans(code: str) -> Callable[[ast.AST], Span]:
    """`ast` counts the bytes of a line."""
    lines = code.encode(errors="replace").splitlines(keepends=True)
    starts = [0, *accumulate(len(line.decode()) for line in lines)]

    def at(line: int, column: int) -> int:
        return starts[line - 1] + len(lines[line - 1][:column].decode())

    return lambda node: (at(node.lineno, node.col_offset), at(node.end_lineno, node.end_col_offset))  # type: ignore[attr-defined]
