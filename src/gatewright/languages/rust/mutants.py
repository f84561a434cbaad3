"""How faults are spelled in Rust."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ast_grep_py import SgNode

from gatewright.languages.mutants.mutator import Mutator
from gatewright.languages.rust.items import marks, without_generics
from gatewright.languages.syntax import Function, Splice, field_text, parts, span

# A method of `Spoil` is found before that of `Keep`, which takes every other type.
_HELPER = """
extern crate std as __std;
trait __Spoil { fn __spoil(&mut self); }
trait __Keep { fn __spoil(&self) {} }
impl<T: ?Sized> __Keep for T {}
fn __spoilt() { if STRICT { panic!("mutant") } }
macro_rules! __other {
    ($v:ident => $other:expr; $($kind:ty),*) => {
        $(impl<'a> __Spoil for $kind { fn __spoil(&mut self) { __spoilt(); let $v = &*self; *self = $other } })*
    };
}
__other!(v => !*v; bool);
__other!(v => v.checked_add(1).unwrap_or(0); u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
__other!(v => if v.is_finite() { v + 1.0 + v.abs() / 20.0 } else { 0.0 }; f32, f64);
__other!(v => if *v == 'm' { 'n' } else { 'm' }; char);
__other!(v => "mutant".into(); &'a str, __std::string::String, __std::borrow::Cow<'a, str>, __std::path::PathBuf);
__other!(v => v.saturating_add(__std::time::Duration::from_secs(1)); __std::time::Duration);
__other!(v => v.reverse().then(__std::cmp::Ordering::Less); __std::cmp::Ordering);
impl<T> __Spoil for &[T] { fn __spoil(&mut self) { if !self.is_empty() { __spoilt(); *self = &self[1..] } } }
"""
_GIVES_NOTHING = re.compile(r"(None|Ok\(\(\)\)|self)$|Err\(|(\w+::)*(panic|unreachable|todo|unimplemented|bail)!")
_COLLECTIONS = ("Vec", "VecDeque", "HashMap", "BTreeMap", "HashSet", "BTreeSet")
_DEEPEST = 4


class RustMutator(Mutator):
    incidental_calls = Mutator.incidental_calls + r"|(^|\.)(with_capacity|reserve(_exact)?|shrink_to_fit|drop|flush)$"
    incidental_functions = ("fmt", "hash", "drop", "size_hint")
    incidental_kinds = ("array_type", "type_arguments")
    start_up = r"\bcfg!"

    def results(self, function: Function) -> list[SgNode]:
        """The value must have a type that can be written down, and be changed at run time."""
        if is_constant(function) or re.search(r"\bimpl\b|!", field_text(function.node, "return_type")):
            return []
        return [each for each in super().results(function) if not _GIVES_NOTHING.match(each.text())]

    def other_value(self, function: Function, result: SgNode) -> list[Splice]:
        kind = field_text(function.node, "return_type")
        change = _Spoiler(function).at("__result", function.node.field("return_type"))
        return [(*span(result), f"{{ let mut __result: {kind} = {result.text()}; {change} __result }}")]

    def helper(self, function: Function, *, strict: bool) -> list[Splice]:
        start = span(function.steps[0])[0]
        return [(start, start, " ".join(_HELPER.replace("STRICT", str(strict).lower()).split()) + " ")]

    def is_incidental(self, node: SgNode) -> bool:
        """Also a statement that a `cfg` may leave out of a function that runs."""
        inner = (each for each in (node, *node.ancestors()) if self.source.function_around(each))
        return super().is_incidental(node) or any("cfg(" in marks(each) for each in inner)


@dataclass(frozen=True)
class _Spoiler:
    """Writes the statements that change a value, as far as the function's file shows what its type is made of."""

    function: Function

    def at(self, place: str, kind: SgNode | None, depth: int = _DEEPEST) -> str:
        if kind is None or not depth:
            return ""
        name = without_generics(kind.text()).rpartition("::")[2]
        given = next(iter(parts(kind.field("type_arguments"))), None)
        if name in ("Option", "Result") and given:
            variant = "Ok" if name == "Result" else "Some"
            return f"if let {variant}(__v) = &mut {place} {{ {self.at('(*__v)', given, depth - 1)} }}"
        if name in _COLLECTIONS and given:
            each = f"for __v in {place}.iter_mut() {{ {self.at('(*__v)', given, depth - 1)} }}" if "Vec" in name else ""
            keep = f"|{'_, _' if 'Map' in name else '_'}| {{ __left -= 1; __left > 0 }}"
            fewer = f"let mut __left = {place}.len(); {place}.retain({keep});"
            return f"{each} if !{place}.is_empty() {{ __spoilt(); {fewer} }}"
        if name == "Self" and self.function.owner:
            name = self.function.source.syntax.name_of(self.function.owner)
        body = kind if kind.kind() == "tuple_type" else self._body_of(name)
        variants = [f"{name}::{each.text()}" for each in _members(body, "enum_variant") if not parts(each)[1:]]
        if len(variants) > 1:
            first, second = variants[:2]
            return f"__spoilt(); {place} = if let {first} = {place} {{ {second} }} else {{ {first} }};"
        return (
            "".join(self.at(f"{place}.{field}", part, depth - 1) for field, part in _fields(body))
            or f"(&mut {place}).__spoil();"
        )

    def _body_of(self, name: str) -> SgNode | None:
        defined = [
            each for each in self.function.source.find("struct_item", "enum_item") if field_text(each, "name") == name
        ]
        return defined[0].field("body") if len(defined) == 1 else None


def _members(body: SgNode | None, kind: str) -> list[SgNode]:
    return [each for each in parts(body) if each.kind() == kind and "cfg(" not in marks(each)]


def _fields(body: SgNode | None) -> Iterable[tuple[object, SgNode | None]]:
    if body and body.kind() == "tuple_type":
        return enumerate(parts(body))
    if body and body.kind() == "ordered_field_declaration_list":
        return enumerate(body.field_children("type"))
    return ((field_text(each, "name"), each.field("type")) for each in _members(body, "field_declaration"))


def is_constant(function: Function) -> bool:
    return any(each.kind() == "function_modifiers" and "const" in each.text() for each in parts(function.node))


MUTATOR = RustMutator
