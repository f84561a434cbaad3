"""What is usual in Python code."""

import ast
import keyword
import re
import warnings
from collections.abc import Iterator, Sequence

from ast_grep_py import SgNode

from gatewright.languages.conventions.design import Design
from gatewright.languages.conventions.errors import Errors, refused_line
from gatewright.languages.conventions.reach import Reach
from gatewright.languages.python.checkers.bandit import Bandit
from gatewright.languages.python.checkers.import_linter import ImportLinter
from gatewright.languages.python.checkers.limits import stated_limit
from gatewright.languages.python.import_targets import import_targets
from gatewright.languages.syntax import Function, Source, field_text, first_line, parts
from gatewright.languages.syntax.vocabulary import NEVER

# To catch one of these and go on is how Python asks whether something is there.
_EXPECTED = re.compile(
    r"(Key|Index|Attribute|Lookup|Import|ModuleNotFound|FileNotFound|FileExists|ProcessLookup|Cancelled|Value)Error"
    r"|Stop(Async)?Iteration|KeyboardInterrupt|DoesNotExist"
)
_ENTRY_FILE = re.compile(
    r"(^|/)((__main__|manage|\w*[aw]sgi|main|app|server|serve|run|cli|gunicorn\.conf)\.py|bin/[^/]+)$"
)
_FROM_PACKAGE = re.compile(r"cannot import name '(\w+)' from (?:partially initialized module )?'([\w.]+)'")


class PythonDesign(Design):
    branch = r"(if|for|while)_statement|(elif|except)_clause|conditional_expression"
    case, condition = "case_clause", "for_in_clause|if_clause"
    imports, limit = staticmethod(import_targets), staticmethod(stated_limit)
    silencer = r"# ?noqa(?!:)|# ?noqa:.*\bC901?\b"
    type_test = r"\(?isinstance\(([\w.]+),"
    unread = r"#[^\n]*|(?s:\"\"\".*?\"\"\"|'{3}.*?'{3})"
    declaring, keywords = frozenset({"def"}), frozenset(keyword.kwlist)

    def interfaces(self, source: Source) -> Iterator[tuple[SgNode, int]]:
        for node in source.find("class_definition"):
            if re.search(r"\bProtocol\b", field_text(node, "superclasses")):
                yield node, len({field_text(each, "name") for each in source.find("function_definition", within=node)})

    def exports(self, source: Source) -> int:
        if source.path.endswith("__init__.py"):
            return 0
        if listed := re.search(r"(?m)^__all__\b[^=]*=\s*[\[(]([^\])]*)", source.text):
            return len(re.findall(r"""["']\w+["']""", listed[1]))
        return len(set(re.findall(r"(?m)^(?:class|def|async def) ([^\W_]\w*)", source.text)))

    def swallowed(self, source: Source) -> Iterator[SgNode]:
        for node in source.find("except_clause"):
            handler = re.fullmatch(r"except([^:#]*):\s*(pass|\.\.\.)\s*", node.text())
            if handler and not _EXPECTED.search(handler[1]):
                yield node

    def imported_names(self, source: Source) -> Iterator[SgNode]:
        lines = source.text.split("\n")
        for statement in () if source.path.endswith("__init__.py") else source.find(*source.kinds.imports):
            for each in statement.field_children("name"):
                is_wanted = "noqa" in lines[first_line(each) - 1] + lines[first_line(statement) - 1]
                alias = each.field("alias")
                if not is_wanted and not (alias and alias.text() == field_text(each, "name")):  # `x as x` exports x
                    yield alias or parts(each)[0]


class PythonReach(Reach):
    declaration = (
        r"(import|from) |(pass|\.\.\.)$|\w+ = (\w+\.)?(TypeVar|ParamSpec|NewType|NamedTuple|namedtuple|TypedDict)\("
    )
    logger = f"{Reach.logger}|logging|warnings"
    failure = 'assert False, "reached-" + str(NUMBER)'
    main = NEVER
    main_guard = r"__name__\s*=="
    platform = (
        r"sys\.(platform|version_info|hexversion|implementation|byteorder|maxsize)|os\.name|platform\.\w+\(\)"
        r"|\w+\.__version__|hasattr\((os|sys|signal|socket),|(\w+\.)?_?(IS_)?PY\d+\w*"
    )
    fallback = r"except\s*\(?\s*(ImportError|ModuleNotFoundError)"
    runtimes = "pypy|jython"
    logic = (*Reach.logic, "for_in_clause", "subscript")

    def is_trivial(self, source: Source, statement: SgNode) -> bool:
        """The head of a class, or a function with no body."""
        head = statement.field("definition") or statement
        if head.kind() == "function_definition":
            return all(each.text() in ("...", "pass") for each in Function(head, source).steps)
        return head.kind() == "class_definition"

    def is_entry(self, source: Source) -> bool:
        return bool(_ENTRY_FILE.search(source.path) or re.search(r"(?m)\A#!|^if __name__ ==", source.text))


class PythonErrors(Errors):
    missing_package, missing_module = "no module named|could not import", "no module named|cannot import name"
    installed = r"(^|/)(__pycache__|\.?venv|env|\.[tn]ox|[^/]*\.egg-info)/|\.pyc$"
    unset = r"KeyError: '(\w+)"

    def spelled_out(self, said: str, ignored: Sequence[str]) -> str:
        return _FROM_PACKAGE.sub(r"cannot import name '\2.\1'", said)

    def broken_line(self, source: Source) -> int | None:
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(source.text)
        except IndentationError as error:
            return error.lineno
        except SyntaxError as error:  # by itself, this may only mean that the project has a later Python
            return error.lineno if refused_line(source) else None
        return None


CONVENTIONS = (PythonDesign(), PythonReach(), PythonErrors(), Bandit(), ImportLinter())
