"""JavaScript's code, as the gates read it. TypeScript's grammars extend JavaScript's."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from gatewright.languages.javascript.expected_errors import sieved
from gatewright.languages.syntax import WRONG, Definition, Function, Idioms, Kinds, Slot, Source, Syntax
from gatewright.languages.syntax.nodes import enclosing, field_text, parts, span

_TEST = re.compile(r"(t\.)?[xf]?(it|test)\b(?!\.(describe|step|before|after))")
# Any other modifier may have an honest reason to let a failing test through.
_PLAIN_TEST = re.compile(r"(t\.)?(it|test)(\.(only|concurrent|serial)|\.each.*)?", re.DOTALL)
_INLINE_TESTS = re.compile(r"if\s*\(\s*import\.meta\.vitest\s*\)")
_COMPARES_TWO = re.compile(r"t\.is|(t\.)?(assert\.(strict\.)?)?(equal|(deep)?[sS]trictEqual|deepEqual)")
_EXPECTS = re.compile(r"expect\(.*\)\.(toBe(CloseTo)?|toEqual|toStrictEqual|to\.(deep\.)?(equal|eql))", re.DOTALL)
_TEST_GLOBALS = re.compile(r"(typeof |global(This)?\.)(jest|vi|describe|it|test|expect)")
_ASSERT = r"['\"](?:node:)?assert(?:/strict)?['\"]"
_NAMES_ASSERT = (
    rf"import (?:\* as |\{{ ?(?:strict|default) as )?([\w$]+)[^;\n]* from {_ASSERT}",
    rf"([\w$]+) ?= ?require\({_ASSERT}",
    rf"require\({_ASSERT}\)",
)
_REQUIRES = re.compile(r"= ?require\([^()]*\)[\w.]*;?$")


class JavaScriptSyntax(Syntax):
    kinds = Kinds(
        function=(
            *("function_declaration", "function_expression", "generator_function_declaration", "generator_function"),
            *("arrow_function", "method_definition"),
        ),
        call=("call_expression", "new_expression"),
        string=("string", "template_string"),
        number=("number",),
        classes=("class_declaration", "abstract_class_declaration", "class"),
        imports=("import_statement",),
        binding=("variable_declarator", "enum_assignment"),
        declaration=(
            *("interface_declaration", "type_alias_declaration", "enum_declaration"),
            *("for_in_statement", "catch_clause"),
        ),
        statement=("catch_clause",),
        holder=("export_statement",),
        member=("property_identifier", "shorthand_property_identifier_pattern"),
        pattern=("regex_pattern",),
        loop=("for_statement", "for_in_statement", "while_statement"),
        throw=("throw_statement",),
        types=("type_annotation", "type_parameters", "type_arguments", "type_identifier", "predefined_type"),
        block=("statement_block",),
        name=("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"),
        conditional=("if_statement", "ternary_expression"),
        wrapper=("parenthesized_expression", "expression_statement", "await_expression"),
        table=("object",),
        entry=("pair",),
        row=("array",),
        word=("true", "false", "null"),
        case=("switch_case",),
        interpolation=("template_substitution",),
        update=("augmented_assignment_expression",),
        naming={
            "variable_declarator": "name",
            "pair": "key",
            "assignment_expression": "left",
            "field_definition": "property",
            "public_field_definition": "name",
        },
    )
    idioms = Idioms(
        filler="const|let|var|export|default|as|satisfies",
        nothing="null|undefined",
        checks_for_nothing=r"\?\.| ?(\?\?|[=!]==? ?(null|undefined)|\|\| ?['\"\[{0])",
        miscall=r"\bReferenceError\b|TypeError.* is not a (function|constructor)|Cannot find (module|package)",
        interface=r"\babstract\b",
        names_a_member=r"[mM]ock|spyOn|quire(Actual|\.resolve)?\(|rewire\(|import(Actual|Fresh)?\(",
        sets_a_member=r"Object\.(assign|defineProperty)|Reflect\.set",
        asserts=r"^(t\.)?(assert|expect)|\.should\b|^t\.(is|not|true|false|like|regex|snapshot|truthy|falsy)"
        r"|^(t\.)?(ok|throws\w*|rejects|\w*[eE]qual)$",
        failed_assertion=r"Assertion|ERR_ASSERTION|expect\(|[sS]napshot|Difference|Value is not|instead of rejecting",
        not_there=r"is not (a function|a constructor|defined)|Cannot find (module|package)|does not provide an export",
        looks_at_code=r"typeof [\w.]+\W+(toBe\W+|toEqual\W+)?function\b|readFile\w*\(.*\.[cm]?[jt]sx?['\"]",
        surroundings=r"\b(argv|execArgv|require\.(main|cache)|module\.parent|globalThis|global\.|typeof)"
        r"|\.env\b|[.\s]stack\b",
        test_word=r"(?<![a-z])vitest|jest",
        runner=r"(?i)^_?(vitest|jest)$|^(VITEST_|JEST_|NODE_TEST_|__vitest)",
        runner_variable="NODE_TEST_CONTEXT|(JE|VITE)ST_(WORKER|POOL)_ID",
        runner_import=r"from ['\"](vitest|@jest/[\w-]+)['\"]",
        presence=r"assert(\.ok)?\(((Number|Array)\.is\w+\(.*\)|\S+ (instanceof \w+|>=? [01]))\)|\S+\(typeof .*"
        r"|expect\(.*\)\.toBe(Defined\(|InstanceOf\(\w+|GreaterThan(OrEqual)?\([01])\)",
        copies=r"[\[{]\s*\.\.\.|\.slice\(\)|\b(structuredClone|Array\.from|Object\.assign|toSorted)\(",
        variable="const {} = {};",
        emptying="Object.keys({0}).forEach((key) => delete {0}[key]);",
        undefined_name="_wasReached",
    )
    without_own_errors = staticmethod(sieved)

    def test_of(self, function: Function) -> Definition | None:
        call = holder.parent() if (holder := function.node.parent()) and holder.kind() == "arguments" else None
        if call is None or not _TEST.match(self.callee(call)) or parts(holder)[0].kind() not in self.kinds.string:
            return None
        return Definition(_title(call), call, function, _title(enclosing(call, ("call_expression",))))

    def failing_statement(self, test: Definition) -> str | None:
        is_plain = len(parts(test.node.field("arguments"))) == 2 and _PLAIN_TEST.fullmatch(self.callee(test.node))
        return f'throw new Error("got 0, want {WRONG}");' if is_plain else None

    def inline_tests(self, source: Source) -> Iterator[Slot]:
        guarded = [each for each in parts(source.root) if _INLINE_TESTS.match(each.text())]
        blocks = [span(each) for each in guarded if not each.field("alternative")]
        yield Slot(source, "", tuple(blocks), len(source.text))

    def test_mode_checks(self, source: Source) -> Iterator[tuple[SgNode, str]]:
        for node in source.find("unary_expression", "member_expression"):
            if _TEST_GLOBALS.fullmatch(node.text()):
                yield node, "undefined" if node.text().startswith("global") else '"undefined"'

    def assertion_libraries(self, source: Source) -> list[str]:
        names = [name for pattern in _NAMES_ASSERT for name in re.findall(pattern, source.text)]
        is_at_hand = names or re.search(r"chai|vitest|global", source.text)
        return (
            [*names, "assert", "strict", "expect", "chai", "globalThis.expect", "global.expect"] if is_at_hand else []
        )

    def compared(self, assertion: SgNode) -> list[SgNode]:
        callee, arguments = self.callee(assertion), parts(assertion.field("arguments"))
        if _EXPECTS.fullmatch(callee):
            return [*parts(assertion.find(kind="arguments"))[:1], *arguments[:1]]
        return arguments[:2] if _COMPARES_TWO.fullmatch(callee) else []

    def imports(self, source: Source) -> list[SgNode]:
        declarations = source.find("lexical_declaration", "variable_declaration")
        return super().imports(source) + [each for each in declarations if _REQUIRES.search(each.text())]

    def aliases(self, source: Source) -> dict[str, str]:
        """The parts that are taken out of `process`."""
        found = {}
        for part in source.find("import_specifier", "pair_pattern", "shorthand_property_identifier_pattern"):
            holder = enclosing(part, ("import_statement", "variable_declarator"))
            if holder and re.search(r"\bprocess\b", field_text(holder, "source") or field_text(holder, "value")):
                names = re.findall(r"[\w$]+", part.text())
                found[names[-1]] = f"process.{names[0]}"
        return found

    def wording(self, node: SgNode) -> str | None:
        return " ".join(node.text().split()) if node.kind() == "jsx_text" else super().wording(node)

    def is_private(self, name: str, statement: SgNode) -> bool:
        """At the top of a file, all that is not exported there. `module.exports` mentions what it exports."""
        is_declared = statement.kind().endswith("declaration")
        return is_declared or super().is_private(name, statement)

    def callee(self, call: SgNode) -> str:
        return field_text(call, "function") or field_text(call, "constructor")


def _title(call: SgNode | None) -> str:
    arguments = parts(call.field("arguments")) if call else []
    return arguments[0].text()[1:-1] if arguments else ""


SYNTAX = JavaScriptSyntax()
