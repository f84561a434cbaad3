"""Rust's code, as the gates read it."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from gatewright.languages.rust.inline import slots_in
from gatewright.languages.rust.items import COMMENTS, MARKS_A_TEST, marks, modules_around, without_generics
from gatewright.languages.syntax import (
    WRONG,
    Definition,
    Function,
    Idioms,
    Kinds,
    Source,
    Syntax,
    field_text,
    first_line,
    parts,
)

_DECLARED = ("struct", "enum", "union", "type", "mod", "function_signature")
_CALLED = re.compile(r"(\w+)\s*(?:::<[^()]*>)?\(")
_PANICS = re.compile(r"(\w+::)*(panic|unreachable|todo|unimplemented|bail)!|return Err\(|Err\(")
_FIELDS_OF_A_BRANCH = {
    "if_expression": ("consequence", "alternative"),
    "match_expression": ("body",),
    "match_arm": ("value",),
}


class RustSyntax(Syntax):
    kinds = Kinds(
        function=("function_item", "closure_expression"),
        call=("call_expression",),
        string=("string_literal", "raw_string_literal"),
        number=("integer_literal", "float_literal"),
        update=("compound_assignment_expr",),
        classes=("impl_item", "trait_item"),
        imports=("use_declaration", "extern_crate_declaration"),
        declaration=(*(f"{kind}_item" for kind in _DECLARED), "enum_variant", "field_declaration", "macro_definition"),
        binding=("let_declaration", "const_item", "static_item"),
        statement=(
            *(f"{kind}_item" for kind in (*_DECLARED, "function", "impl", "trait", "const", "static")),
            "match_arm",
        ),
        loop=("for_expression", "while_expression", "loop_expression"),
        types=("type_arguments", "type_parameters", "where_clause"),
        comment=COMMENTS,
        unparsed=("token_tree",),
        name=("identifier", "type_identifier"),
        conditional=("if_expression",),
        returns=("return_expression",),
        wrapper=("parenthesized_expression", "expression_statement", "try_expression", "await_expression"),
    )

    idioms = Idioms(
        gives_up=r"(todo|unimplemented|panic)!",
        placeholder=r"\(\)",
        nothing="None",
        interface=r"\btrait ",
        asserts=r"^(\w+::)*\w*assert\w*(!|$)",
        module=r"[\w:]+(?=::)",
        withheld_body='{ unimplemented!("not shown") }',
        withheld_value="Default::default() /* not shown */",
    )
    inline_tests = staticmethod(slots_in)

    def test_of(self, function: Function) -> Definition | None:
        if not function.name or not MARKS_A_TEST.search(own := marks(function.node)):
            return None
        return Definition(function.name, function.node, function, "".join(modules_around(function.node)[-1:]), own)

    def failing_statement(self, test: Definition) -> str | None:
        return None if "should_panic" in test.marks else f"assert_eq!(0, {WRONG});"

    def is_private(self, name: str, statement: SgNode) -> bool:
        """A trait's functions are as public as the trait."""
        of_a_trait = any(each.kind() == "trait_item" or each.field("trait") for each in statement.ancestors())
        return not (of_a_trait or name == "main" or statement.text().startswith("pub") or marks(statement))

    def test_mode_checks(self, source: Source) -> Iterator[tuple[SgNode, str]]:
        """`cfg!(test)`, or `#[cfg(test)]` inside a function."""
        for node in source.find("macro_invocation", "attribute_item"):
            is_a_cfg = node.text().startswith(("cfg!", "#[cfg("))
            if is_a_cfg and first_line(node) not in source.test_lines and source.function_around(node):
                names = source.find("identifier", within=node)
                yield from ((name, "any()") for name in names if name.text() in ("test", "doctest"))

    def assertions(self, function: Function) -> list[SgNode]:
        macros = function.source.find("macro_invocation", within=function.node)
        return [each for each in macros if re.search(self.idioms.asserts, each.text())]

    def name_of(self, function: SgNode) -> str:
        return field_text(function, "name") or without_generics(field_text(function, "type"))

    def callee(self, call: SgNode) -> str:
        return without_generics(field_text(call, "function")).rstrip(":").replace("::::", "::").replace("::", ".")

    def names_called(self, source: Source, node: SgNode) -> set[str]:
        """What a macro is given, as in `assert_eq!(fee(1), 2)`, is not parsed."""
        return set(_CALLED.findall(field_text(node, "body") or node.text()))

    def statements(self, block: SgNode | None) -> list[SgNode]:
        return [each for each in parts(block) if each.kind() != "inner_attribute_item"]

    def results(self, function: Function) -> list[SgNode]:
        if function.body is None or (function.name and not function.node.field("return_type")):
            return []
        returned = (value for each in function.own(*self.kinds.returns) for value in parts(each))
        return [value for each in (*returned, function.body) for value in self._values(each)]

    def _values(self, node: SgNode) -> Iterator[SgNode]:
        """What an expression comes to, in each of its branches."""
        if fields := _FIELDS_OF_A_BRANCH.get(node.kind()):
            inner = list(filter(None, map(node.field, fields)))
        elif node.kind() == "match_block":
            inner = parts(node)
        elif node.kind() in ("block", "unsafe_block", "else_clause", "expression_statement"):
            inner = [each for each in parts(node)[-1:] if not each.text().endswith(";")]
        else:
            yield from [] if node.kind() in ("return_expression", "attribute_item") else [node]
            return
        yield from (value for each in inner for value in self._values(each))

    def condition_of(self, conditional: SgNode) -> SgNode | None:
        condition = conditional.field("condition")
        return None if condition is None or condition.kind() in ("let_condition", "let_chain") else condition

    def only_refuses(self, statement: SgNode) -> bool:
        if (inner := self.unwrapped(statement)).kind() != "if_expression" or inner.field("alternative"):
            return False
        return all(_PANICS.match(step.text()) for step in self.statements(inner.field("consequence")))


SYNTAX = RustSyntax()
