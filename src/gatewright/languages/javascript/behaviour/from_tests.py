"""Turns a test into inputs: one for each thing that it asserts, in each of its cases."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice, product

from ast_grep_py import SgNode

from gatewright.languages import syntax
from gatewright.languages.javascript.behaviour.code import CONTEXT, Step, declaring, plain, standing_alone, steps_of
from gatewright.languages.syntax import Source

_ASSERTS = re.compile(
    rf"expect(\.soft)?|({CONTEXT}\.)?assert(\.\w+)*|(deepS|s)trictEqual|deepEqual|equal"
    rf"|{CONTEXT}\.(is|not|true|false|truthy|falsy|like|ok|\w*([eE]qual|[sS]ame|[tT]hrows|match|rejects)\w*)"
)
_DECLARES_TESTS = re.compile(
    rf"(await )?({CONTEXT}\.|tap\.)?[xf]?(it|test|describe|suite|context|after(Each|All)?)\b[\w.]*[(`]"
)
_SETS_UP = re.compile(r"(t\.)?before(Each|All)?")
_CHECKS = ("call_expression", "member_expression")
_OF_A_SPY = re.compile(r"\.to(HaveBeen|Be)\w*Called")
_MOST_CASES = 60


def inputs_of(source: Source) -> Iterator[tuple[int, str]]:
    """Each with the line of its assertion."""
    as_steps = cache(lambda statement: list(_as_steps(statement, source)))  # each test needs those around it
    for call in source.find(*_CHECKS):
        if subject := _looked_at(call, source):
            choices = [list(_before(node, source, as_steps)) for node in reversed([call, *call.ancestors()])]
            for chosen in islice(product(*choices), _MOST_CASES):
                if code := standing_alone(subject, [step for steps in chosen for step in steps]):
                    yield syntax.first_line(call), code


def _looked_at(call: SgNode, source: Source) -> str | None:
    if not (subject := _subject(call, source)):
        return None
    statement = syntax.enclosing(call, ("expression_statement", "arrow_function", "return_statement"))
    if statement and _OF_A_SPY.search(statement.text()):
        return f"{plain(subject)}.mock.calls"
    waits = "await " * bool(re.search(r"\.(rejects|resolves|throwsAsync)\b", statement.text() if statement else ""))
    if subject.kind() in source.kinds.function and (body := subject.field("body")):
        return waits + (
            f"({plain(subject)})()" if body.kind() in source.kinds.block else plain(body).removeprefix(waits)
        )
    if subject.kind() == "binary_expression" and syntax.field_text(subject, "operator") in ("===", "=="):
        subject = subject.field("left") or subject
    return waits + plain(subject)


def _subject(check: SgNode, source: Source) -> SgNode | None:
    if check.kind() == "member_expression":
        owner, holder = check.field("object"), check.parent()
        if not (owner and syntax.field_text(check, "property") == "should" and holder and holder.field("property")):
            return None
        return syntax.parts(owner)[0] if owner.kind() == "parenthesized_expression" else owner
    callee, arguments = source.syntax.callee(check), syntax.parts(check.field("arguments"))
    if not (_ASSERTS.fullmatch(callee) and arguments) or callee.endswith((".fail", ".plan", ".ifError")):
        return None
    return arguments[len(arguments) > 1 and arguments[0].kind() in (*source.kinds.string, *source.kinds.number)]


def _before(node: SgNode, source: Source, as_steps: Callable[[SgNode], list[Step]]) -> Iterator[list[Step]]:
    """What has happened when the code comes to this node, in its parent: one list, or one for each case."""
    holder = node.parent()
    if holder and holder.kind() in ("program", *source.kinds.block):
        yield [step for each in _earlier(node, holder) for step in as_steps(each)]
    elif holder and holder.kind() == "for_in_statement" and node == holder.field("body"):
        # A row of an object is a key and a value, of which `in` takes the first.
        takes_keys = syntax.field_text(holder, "operator") == "in"
        yield from _cases(holder.field("right"), [holder.field("left")], source, is_spread=takes_keys)
    elif holder and node == holder.field("body") and (first := holder.field("initializer")):
        yield list(steps_of(first, source))
    elif (
        holder
        and node.kind() == "catch_clause"
        and (name := node.field("parameter"))
        and (body := holder.field("body"))
    ):
        error = name.text()
        yield [declaring(f"let {error}; try {plain(body)} catch (thrown) {{ {error} = thrown; }}", name, source)]
    elif (
        node.kind() in source.kinds.function
        and holder
        and (call := holder.parent())
        and (callee := call.field("function"))
    ):
        declared = syntax.parts(node.field("parameters")) or filter(None, [node.field("parameter")])
        parameters = [each.field("pattern") or each for each in declared]
        if callee.text().endswith(".forEach"):
            yield from _cases(callee.field("object"), parameters[:1], source, is_spread=False)
        elif source.syntax.callee(callee).endswith((".each", ".for")):
            table = next(iter(syntax.parts(callee.field("arguments"))), None)
            yield from _cases(table, parameters, source, is_spread=source.syntax.callee(callee).endswith(".each"))
        else:
            yield []
    else:
        yield []


def _earlier(node: SgNode, block: SgNode) -> list[SgNode]:
    """Around a test, every other statement has run before it does."""
    statements = syntax.parts(block)
    return (
        [each for each in statements if each != node]
        if _DECLARES_TESTS.match(node.text())
        else statements[: statements.index(node)]
        if node in statements
        else []
    )


def _as_steps(statement: SgNode, source: Source) -> Iterator[Step]:
    checks = source.find(*_CHECKS, within=statement) if statement.kind().endswith("_statement") else []
    calls = [each for each in checks if each.kind() == "call_expression"]
    if calls and _SETS_UP.fullmatch(source.syntax.callee(calls[0])):
        body = next((each.field("body") for each in syntax.parts(calls[0].field("arguments"))), None)
        inner = syntax.parts(body) if body and body.kind() in source.kinds.block else filter(None, [body])
        yield from (step for each in inner for step in _as_steps(each, source))
    elif any(_DECLARES_TESTS.match(call.text()) for call in calls):
        return
    elif not (subject := next(filter(None, (_looked_at(each, source) for each in checks)), None)):
        yield from steps_of(statement, source)
    elif (body := statement.field("body")) and statement.kind() == "try_statement":
        # What it sets up is needed further down, unless it is meant to throw.
        handler = statement.field("handler")
        is_safe = not (handler and any(_subject(each, source) for each in source.find(*_CHECKS, within=handler)))
        yield from (step for each in syntax.parts(body) if is_safe for step in _as_steps(each, source))
    elif statement.kind() == "expression_statement" and not re.search("hrow|reject", statement.text()):
        yield Step(f"{subject};", is_aside=True)


def _cases(
    table: SgNode | None, patterns: Sequence[SgNode | None], source: Source, *, is_spread: bool
) -> Iterator[list[Step]]:
    for row in _rows(table, source):
        values = (
            row if is_spread and isinstance(row, list) else [f"[{', '.join(row)}]" if isinstance(row, list) else row]
        )
        pairs = ((pattern, value) for pattern, value in zip(patterns, values, strict=False) if pattern)
        yield [step for pattern, value in pairs for step in _bound(pattern, value, row, source)]


def _bound(pattern: SgNode, value: str, row: str | list[str], source: Source) -> Iterator[Step]:
    names = syntax.parts(pattern)
    if (
        pattern.kind() == "array_pattern"
        and isinstance(row, list)
        and all(each.kind() == "identifier" for each in names)
    ):
        yield from (
            declaring(f"const {name.text()} = {item};", name, source) for name, item in zip(names, row, strict=False)
        )
    else:
        yield declaring(f"const {plain(pattern)} = {value};", pattern, source)


def _rows(table: SgNode | None, source: Source) -> Iterator[str | list[str]]:
    """Of a table that is written out, here or under a name. A row that is a list comes as its items."""
    if table is None:
        return
    if table.kind() == "identifier":
        around = set(table.ancestors())
        named = (each for each in source.find("variable_declarator") if syntax.field_text(each, "name") == table.text())
        visible = [each for each in named if syntax.enclosing(each, ("program", *source.kinds.block)) in around]
        yield from _rows(visible[-1].field("value") if visible else None, source)
    elif (
        table.kind() in ("as_expression", "satisfies_expression", "parenthesized_expression")
        or source.syntax.callee(table) == "Object.entries"
    ):
        yield from _rows(next(iter(syntax.parts(table.field("arguments") or table)), None), source)
    elif table.kind() in ("array", "object"):
        for row in syntax.parts(table):
            if (key := row.field("key")) and (value := row.field("value")):
                yield [key.text() if key.kind() != "property_identifier" else f"'{key.text()}'", plain(value)]
            else:
                yield [plain(each) for each in syntax.parts(row)] if row.kind() == "array" else plain(row)
