"""Python's code, as the gates read it."""

import re

from ast_grep_py import SgNode

from gatewright.languages.python.doctests import examples_in, slots_in
from gatewright.languages.python.expected_errors import sieved
from gatewright.languages.syntax import WRONG, Definition, Function, Idioms, Kinds, Source, Splice, Syntax
from gatewright.languages.syntax.nodes import operator_of, parts, span

# Any other decorator may have an honest reason to let a failing test through.
_PLAIN_DECORATOR = re.compile(r"@(pytest\.)?(mark\.(?!xfail)|(unittest\.)?(mock\.)?patch\b|unittest\.skip(If|Unless))")
_COMPARES = re.compile(r"\w+\.assert(Almost|List|Dict|Tuple)?Equal")
_EXAMPLE_IMPORT = re.compile(r">>> from (?P<module>[\w.]+) import (?P<names>.*)")


class PythonSyntax(Syntax):
    kinds = Kinds(
        function=("function_definition", "lambda"),
        call=("call",),
        string=("string",),
        number=("integer", "float"),
        classes=("class_definition",),
        imports=("import_statement", "import_from_statement"),
        throw=("raise_statement",),
        types=("type", "type_parameter", "line_continuation"),
        binding=("assignment",),
        declaration=("named_expression", "for_statement", "for_in_clause", "as_pattern"),
        statement=("elif_clause", "except_clause", "case_clause"),
        holder=("decorated_definition",),
        binary=("binary_operator", "boolean_operator", "comparison_operator"),
        assignment=("assignment",),
        conditional=("if_statement", "elif_clause", "conditional_expression"),
        wrapper=("parenthesized_expression", "expression_statement", "expression_list", "case_pattern", "await"),
        table=("dictionary",),
        entry=("pair",),
        row=("tuple", "list"),
        collection=("set", "tuple_pattern", "list_pattern", "expression_list"),
        word=("true", "false", "none"),
        case=("case_clause",),
        assertion=("assert_statement",),
        interpolation=("interpolation",),
        unary=("unary_operator",),
        update=("augmented_assignment",),
        naming={"assignment": "left", "pair": "key"},
    )
    idioms = Idioms(
        filler="as",
        gives_up=r"raise\b",
        placeholder=r"pass|\.\.\.",
        nothing="None",
        checks_for_nothing=r" (is|is not|==|!=) None| or ['\"\[{0]",
        miscall=r"\b(NameError|ImportError|ModuleNotFoundError):|fixture '.*' not found|AttributeError: module '"
        r"|TypeError: .*\(\) (missing \d+ required|takes |got (an unexpected|multiple values|some positional))",
        withheld_body='raise NotImplementedError("not shown")',
        withheld_value="...",
        interface=r"\b(Protocol|ABC|ABCMeta|abstract\w*|overload|singledispatch\w*|hookspec|TYPE_CHECKING)\b|\.pyi$",
        needs_no_body=r"(?m)^\s*@[\w.]*?(\b|_)(group|callback|register|\w*dispatch|hook\w*|receiver|listens_for)\b",
        module=r"(?<=^from )\S+",
        names_a_member=r"patch|[mM]ock|[sg]etattr|import_module",
        sets_a_member="setattr",
        expects_failure="xfail",
        asserts=r"(^|\.)(_?assert\w*|raises|warns|deprecated_call|fail|expect)\b",
        failed_assertion=r"(?m)^(E +|\S+:\d+: )?(AssertionError\b|assert |Failed: |Failed example)",
        not_there=r"(?m)^(E +|\S+:\d+: )?((Import|ModuleNotFound|Name)Error"
        r"|AttributeError: (?!'NoneType)|TypeError: .*argument)",
        looks_at_code=r"\b(callable|getsource)\(|\.__code__|(\.py['\"]|__file__)\)\.read",
        presence=r"assert (isinstance\(.*\)|\S+ (is not None|>=? [01]))|self\.assert(IsNotNone|IsInstance)\(.*\)",
        copies=r"\b(list|dict|set|tuple|sorted|\w*copy)\(|\[:\]|[\[{]\*",
        keyword="{}={}",
        runs_examples="(?i)doctest|sybil|mktestdocs",
        surroundings=r"\b(environb?|getenv|(orig_)?argv|_getframe|currentframe|modules|(extract|format|walk)_stack"
        r"|f_back|__main__\.\w+)|\.env\b|[.\s]stack\b",
        test_word=r"(?<![a-z])pytest|conftest",
        runner=r"(?i)^_?(pytest|py\.test|unittest)$|^(PYTEST_|_pytest\.)",
        runner_variable="PYTEST_(CURRENT_TEST|VERSION)",
        runner_import=r"(?m)^(import|from) _?pytest\b",
        script=r"(^|/)(setup|noxfile|tasks)\.py$",
        separator="; ",
        undefined_name="_was_reached",
        empty_statement="pass",
    )
    inline_tests = staticmethod(slots_in)
    examples_in = staticmethod(examples_in)
    without_own_errors = staticmethod(sieved)

    def test_of(self, function: Function) -> Definition | None:
        if not function.name.lower().startswith("test") or function.source.function_around(function.node):
            return None
        holder = function.node.parent()
        node = holder if holder and holder.kind() == "decorated_definition" else function.node
        return Definition(function.name, node, function, self.name_of(function.owner) if function.owner else "")

    def failing_statement(self, test: Definition) -> str | None:
        holders = [each for each in (test.node, *test.node.ancestors()) if each.kind() == "decorated_definition"]
        decorators = [each for holder in holders for each in parts(holder) if each.kind() == "decorator"]
        return f"assert 0 == {WRONG}" if all(_PLAIN_DECORATOR.match(each.text()) for each in decorators) else None

    def following_moves(self, examples: str, edited: str, gone: set[str]) -> str:
        homes = {found["names"]: found["module"] for found in _EXAMPLE_IMPORT.finditer(edited)}
        moved = {names: home for names, home in homes.items() if gone.issuperset(re.findall(r"\w+", names))}
        return _EXAMPLE_IMPORT.sub(lambda old: f">>> from {moved.get(old[2], old[1])} import {old[2]}", examples)

    def assertion_libraries(self, source: Source) -> list[str]:
        if not re.search(r"unittest|pytest", source.text):
            return []
        aliases = re.findall(r"\b(?:TestCase|TestResult|_?pytest[\w.]*) as (\w+)", source.text)
        aliases += re.findall(r"(\w+) = unittest\.TestCase$", source.text, re.MULTILINE)
        return ["unittest", "TestCase", "pytest", "_pytest", *aliases]

    def compared(self, assertion: SgNode) -> list[SgNode]:
        if assertion.kind() == "assert_statement":
            claim = self.unwrapped(parts(assertion)[0])
            operator = operator_of(claim)
            return parts(claim) if operator and operator.text() == "==" else []
        return self.arguments(assertion)[:2] if _COMPARES.fullmatch(self.callee(assertion)) else []

    def arguments(self, call: SgNode) -> list[SgNode]:
        return [each for each in parts(call.field("arguments")) if each.kind() != "keyword_argument"]

    def aliases(self, source: Source) -> dict[str, str]:
        return {each.text().split()[-1]: each.text() for each in source.find("aliased_import")}

    def wording(self, node: SgNode) -> str | None:
        if node.kind() == "concatenated_string":
            return "".join(self.wording(each) or "" for each in parts(node))
        return "".join(each.text() for each in parts(node)[1:-1]) if node.kind() == "string" else None

    def case_of(self, case: SgNode) -> tuple[list[list[SgNode]], list[SgNode]]:
        patterns = [each for each in parts(case) if each.kind() == "case_pattern"]
        first = self.unwrapped(parts(case)[0])
        runs = [[each] for each in parts(first)] if first.kind() == "union_pattern" else [patterns]
        return runs, parts(case)[len(patterns) :]

    def inserted_before(self, statement: SgNode, code: str) -> Splice:
        root, start = statement.get_root().root(), span(statement)[0]
        indent = root.text()[: start - span(root)[0]].rpartition("\n")[2]
        return start, start, f"{code}; " if indent.strip() else f"{code}\n{indent}"

    def condition_of(self, conditional: SgNode) -> SgNode | None:
        is_inline = conditional.kind() == "conditional_expression"
        return parts(conditional)[1] if is_inline else conditional.field("condition")

    def consequence_of(self, conditional: SgNode) -> SgNode | None:
        is_inline = conditional.kind() == "conditional_expression"
        return parts(conditional)[0] if is_inline else conditional.field("consequence")


SYNTAX = PythonSyntax()
