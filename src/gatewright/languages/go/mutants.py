"""How faults are spelled in Go."""

from ast_grep_py import SgNode

from gatewright.languages import syntax
from gatewright.languages.mutants.mutator import Mutator
from gatewright.languages.syntax import Function, Source, Splice

_HELPER = """
var _other_value func(_reflect.Value)
_other_value = func(value _reflect.Value) {
	if !value.CanSet() {
		return
	}
	switch kind := value.Kind(); {
	case kind == _reflect.Bool:
		value.SetBool(!value.Bool())
	case kind >= _reflect.Int && kind <= _reflect.Int64:
		value.SetInt(value.Int() + 1)
	case kind >= _reflect.Uint && kind <= _reflect.Uint64:
		value.SetUint(value.Uint() + 1)
	case kind == _reflect.Float32 || kind == _reflect.Float64:
		value.SetFloat(value.Float()*1.05 + 1)
	case kind == _reflect.String:
		value.SetString("mutant")
	case kind == _reflect.Slice:
		size := value.Len() + 1
		value.Set(_reflect.MakeSlice(value.Type(), size, size))
	case kind == _reflect.Map && value.Len() > 0:
		value.Set(_reflect.MakeMap(value.Type()))
	case kind == _reflect.Struct:
		for index := 0; index < value.NumField(); index++ {
			_other_value(value.Field(index))
		}
		return
	default:
		return
	}
	if STRICT {
		panic("mutant")
	}
}
"""


class GoMutator(Mutator):
    statement_kinds = ("expression_statement", "assignment_statement")
    do_nothing = ""
    no_value = ("nil",)
    incidental_calls = Mutator.incidental_calls + r"|(^|\.)slog\.|(^|\.)(Fprint(f|ln)?|Errorf|errors\.New|panic|make)$"
    incidental_functions = ("String", "Error")

    def other_value(self, function: Function, result: SgNode) -> list[Splice]:
        types, values = _result_types(function), syntax.parts(result)
        change = "_other_value(_reflect.ValueOf(&_v).Elem())"
        return [
            (*syntax.span(value), f"func() (_v {kind}) {{ _v = {value.text()}; {change}; return }}()")
            for kind, value in (zip(types, values, strict=True) if len(types) == len(values) else ())
            if kind != "error"
        ]

    def helper(self, function: Function, *, strict: bool) -> list[Splice]:
        start = syntax.span(function.steps[0])[0]
        return [importing(self.source, "reflect"), (start, start, _HELPER.replace("STRICT", str(strict).lower()))]


def importing(source: Source, package: str) -> Splice:
    """Under its name with an underscore before it."""
    end = syntax.span(source.find("package_clause")[0])[1]
    return end, end, f'; import _{package} "{package}"'


def _result_types(function: Function) -> list[str]:
    declared = function.node.field("result")
    if declared is None or declared.kind() != "parameter_list":
        return [declared.text()] if declared else []
    return [
        syntax.field_text(each, "type")
        for each in syntax.parts(declared)
        for _ in range(max(1, len(each.field_children("name"))))
    ]


MUTATOR = GoMutator
