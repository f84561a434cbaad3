"""What a statement of a test looks at."""

import ast
import re

_EXPECTED = re.compile(r"(self_)?(expected\w*|want\w*|\w*_expected|exp|output|answer)")
_RAISES = re.compile(r"(^|[._])(raises|assertRaises\w*)$")
_FAILS = re.compile(r"assert (False|0)\b|raise |(self_|pytest\.)fail\(")
_COMPARES = re.compile(r"self_assert(Not|Almost|List|Dict|Set|Tuple|Sequence|Count|MultiLine)*(Equals?|Is|IsNot)")
_OF_A_MOCK = re.compile(r"assert_((not_)?(called|awaited)\w*|any_(call|await)|has_(calls|awaits))")
_OF_THE_FIRST = re.compile(r"self_assert(True|False|IsNone|IsNotNone|IsInstance|Regex|NotRegex|Greater\w*|Less\w*)")


def looked_at(statement: ast.stmt) -> ast.expr | None:
    if isinstance(statement, ast.Assert):
        return _subject(statement.test)
    if not (isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call)):
        return None
    if isinstance(call.func, ast.Attribute) and _OF_A_MOCK.fullmatch(call.func.attr):
        return ast.Attribute(call.func.value, "call_args_list" if call.args or call.keywords else "call_count")
    if not call.args:
        return None
    name, (first, *others) = ast.unparse(call.func), call.args
    if _OF_THE_FIRST.fullmatch(name):
        return first
    if others and _COMPARES.fullmatch(name):
        return _subject(ast.Compare(first, [ast.Eq()], others[:1]))
    if others and name in ("self_assertIn", "self_assertNotIn"):
        return _subject(ast.Compare(first, [ast.In()], others[:1]))
    called = others[name.endswith("Regex") :] if _RAISES.search(name) else []
    return ast.Call(called[0], called[1:], call.keywords) if called else None


def expects_an_error(block: ast.With | ast.AsyncWith) -> bool:
    calls = (item.context_expr for item in block.items if isinstance(item.context_expr, ast.Call))
    return any(_RAISES.search(ast.unparse(call.func)) for call in calls)


def provoking(block: ast.Try) -> list[ast.stmt]:
    """The body of a `try` that fails the test unless something is raised, without the line that fails it."""
    *first, last = block.body
    if first and _FAILS.match(ast.unparse(last)):
        return first
    is_meant = any(_FAILS.match(ast.unparse(each)) for each in block.orelse)
    checks = (looked_at(each) for handler in block.handlers for each in handler.body)
    return block.body if is_meant or any(each and not isinstance(each, ast.Constant) for each in checks) else []


def only_reports(item: ast.withitem) -> bool:
    """A context that belongs to the test runner, and changes nothing for the code."""
    return bool(re.match(r"self_(subTest|assert)|(pytest\.)?(warns|deprecated_call|raises)\(", ast.unparse(item)))


def _subject(test: ast.expr) -> ast.expr:
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return _subject(test.operand)
    if isinstance(test, ast.Call) and ast.unparse(test.func) == "isinstance" and test.args:
        return test.args[0]
    if not isinstance(test, ast.Compare):
        return test
    left, right = test.left, test.comparators[0]
    if isinstance(test.ops[0], ast.In | ast.NotIn):  # a piece of a text is wording, so the text is what counts
        return right if isinstance(right, ast.Attribute | ast.Call | ast.Subscript) and _is_given(left) else test
    if _is_given(right) and not (_is_given(left) and isinstance(right, ast.Name) and not _is_expected(right)):
        return left
    return right if _is_given(left) else left if _is_a_value(right) else test


def _is_expected(side: ast.expr) -> bool:
    return isinstance(side, ast.Name) and bool(_EXPECTED.fullmatch(side.id))


def _is_given(side: ast.expr) -> bool:
    """Written down by the test, as against worked out."""
    is_worked_out = any(isinstance(each, ast.Call | ast.Attribute) for each in ast.walk(side))
    return not is_worked_out and not (isinstance(side, ast.Name) and re.fullmatch("res(ult)?|actual|got", side.id))


def _is_a_value(side: ast.expr) -> bool:
    """Such as `approx(1.5)`, `date(2020, 1, 1)` or `Colour.RED`."""
    return not isinstance(side, ast.Call) or all(map(_is_given, side.args))
