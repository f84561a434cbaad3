"""How faults are spelled in Java."""

import re

from ast_grep_py import SgNode

from gatewright.languages import syntax
from gatewright.languages.mutants.mutator import Mutator
from gatewright.languages.mutants.results import wrapped
from gatewright.languages.syntax import Function, Splice

_PRIMITIVES = ("boolean", "byte", "short", "char", "int", "long", "float", "double")
_CONTAINER = re.compile(r"(java\.util\.)?(Collection|List|Set|Map|Optional)<")
_HELPER = """
@SuppressWarnings({"unchecked", "rawtypes"})
final class OtherValue_ {
    static <T> T of(T value) {
        Object it = value, other = it;
        if (it instanceof Boolean) other = !(Boolean) it;
        if (it instanceof Byte) other = (byte) ((Byte) it + 1);
        if (it instanceof Short) other = (short) ((Short) it + 1);
        if (it instanceof Character) other = (char) ((Character) it + 1);
        if (it instanceof Integer) other = (Integer) it + 1;
        if (it instanceof Long) other = (Long) it + 1;
        if (it instanceof Float) other = (Float) it * 1.05f + 1;
        if (it instanceof Double) other = (Double) it * 1.05 + 1;
        if (it instanceof String) other = "mutant";
        if (it instanceof java.math.BigDecimal) other = ((java.math.BigDecimal) it).add(java.math.BigDecimal.ONE);
        if (it instanceof Enum) {
            Object[] all = ((Enum) it).getDeclaringClass().getEnumConstants();
            other = all[(((Enum) it).ordinal() + 1) % all.length];
        }
        return (T) seen(it, other);
    }

    static <T> T emptied(T value) {
        Object it = value, other = it;
        if (it instanceof java.util.List) other = new java.util.ArrayList();
        if (it instanceof java.util.Set) other = new java.util.HashSet();
        if (it instanceof java.util.Map) other = new java.util.HashMap();
        if (it instanceof java.util.Optional) other = java.util.Optional.empty();
        return (T) seen(it, other);
    }

    private static Object seen(Object it, Object other) {
        if (it == other || it.equals(other)) return it;
        if (STRICT) throw new AssertionError("mutant");
        return other;
    }
}
"""


class JavaMutator(Mutator):
    no_value = ("null", "this")
    incidental_calls = Mutator.incidental_calls + r"|^System\.(out|err)\.|\.printStackTrace$"
    incidental_functions = ("toString", "hashCode", "main")
    incidental_kinds = ("assert_statement",)

    def other_value(self, function: Function, result: SgNode) -> list[Splice]:
        declared, place = syntax.field_text(function.node, "type"), syntax.span(result)
        if declared in _PRIMITIVES:
            return [(*place, f"OtherValue_.of(({declared}) ({result.text()}))")]
        if _CONTAINER.match(declared):
            return [(*place, f"OtherValue_.<{declared}>emptied({result.text()})")]
        return wrapped(self.source, result, "OtherValue_.of", {})

    def helper(self, function: Function, *, strict: bool) -> list[Splice]:
        end = len(self.source.text)
        return [(end, end, _HELPER.replace("STRICT", str(strict).lower()))]


MUTATOR = JavaMutator
