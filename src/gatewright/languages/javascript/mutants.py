"""How faults are spelled in JavaScript and TypeScript."""

from ast_grep_py import SgNode

from gatewright.languages import syntax
from gatewright.languages.mutants.mutator import Mutator
from gatewright.languages.mutants.results import wrapped, yielded
from gatewright.languages.syntax import Function, Splice

_HELPER = """
function _other_value(value, depth = 0) {
  const inner = (each) => _other_value(each, depth + 1);
  if (depth > 4 || value === null || value === undefined) return value;
  if (value instanceof Promise) return value.then(inner);
  let other = value;
  if (typeof value === "boolean") other = !value;
  else if (typeof value === "number") other = Number.isFinite(value) ? value + 1 + Math.floor(Math.abs(value) / 20) : 0;
  else if (typeof value === "bigint") other = value + BigInt(1);
  else if (typeof value === "string") other = "mutant";
  else if (value instanceof Date) other = new Date(value.getTime() + 86400000);
  else if (value instanceof Set) other = new Set(Array.from(value).slice(1)).add("mutant");
  else if (value instanceof Map) other = new Map(Array.from(value, ([k, v]) => [k, inner(v)])).set("mutant", 0);
  else if (Array.isArray(value)) other = value.length ? value.concat([value[0]]).map(inner) : [0];
  else if (Object.getPrototypeOf(value) === Object.prototype && !value.$$typeof) {
    other = { mutant: 0 };
    for (const key of Object.keys(value)) other[key] = inner(value[key]);
  }
  if (STRICT && other !== value) process.kill(process.pid, "SIGKILL");
  return other;
}
"""


class JavaScriptMutator(Mutator):
    swaps = Mutator.swaps | {"===": "!==", "!==": "===", "**": "*"}
    no_value = ("null", "undefined", "this")
    incidental_calls = Mutator.incidental_calls + r"|(^|\.)console\.|(^|\.)setTimeout$"
    incidental_functions = ("toString",)
    incidental_kinds = ("type_annotation", "decorator", "formal_parameters")
    start_up = r"require\.main|import\.meta"

    def results(self, function: Function) -> list[SgNode]:
        holder = function.node.parent() or function.node
        if not (function.name or holder.kind() == "export_statement") or self._is_handed_over(holder):
            return []
        return [*function.results(), *yielded(function, self.statement_kinds)]

    def other_value(self, function: Function, result: SgNode) -> list[Splice]:
        named = {syntax.field_text(each, "name"): each.field("value") for each in function.own("variable_declarator")}
        return wrapped(self.source, result, "_other_value", named)

    def helper(self, function: Function, *, strict: bool) -> list[Splice]:
        # Some runners type-check what they load, and the helper has no types.
        start, end = self.source.text.find("\n") + 1 if self.source.text.startswith("#!") else 0, len(self.source.text)
        return [(start, start, "// @ts-nocheck\n"), (end, end, _HELPER.replace("STRICT", str(strict).lower()))]

    def _is_handed_over(self, entry: SgNode) -> bool:
        """A callback, as against the methods of an object that a factory returns, or that a module exports."""
        if entry.kind() != "pair" or not self.source.function_around(entry):
            return False
        holder = syntax.enclosing(entry, ("arguments", "return_statement", *self.source.kinds.function))
        return holder is not None and holder.kind() != "return_statement"


MUTATOR = JavaScriptMutator
