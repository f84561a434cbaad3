"""What is usual in JavaScript and TypeScript code."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ast_grep_py import SgNode

from gatewright.languages.conventions.design import Design, Limit, is_empty
from gatewright.languages.conventions.errors import Errors, refused_line
from gatewright.languages.conventions.reach import Reach
from gatewright.languages.javascript.checkers.linters import Linter
from gatewright.languages.javascript.import_targets import import_targets
from gatewright.languages.protocol import Analyser
from gatewright.languages.syntax import Source, parts
from gatewright.languages.syntax.vocabulary import NEVER
from gatewright.workspace.trees import Tree

_COMPLEXITY_RULE = re.compile(r"""complexity["']?\s*:\s*["'\[\d]|CognitiveComplexity""")
_ENTRY_FILE = re.compile(r"(^|/)((main|server|cli|bootstrap|entry([.-]\w+)?)\.[cm]?[jt]sx?|bin/[^/]+)$")
_STARTS = re.compile(
    r"\A#!|\b(createRoot|hydrateRoot|ReactDOM\.render|registerRootComponent|bootstrapApplication)\(|\.(listen|mount)\("
)
_BEYOND_THE_GRAMMAR = re.compile(r"</|/>|\bassert\s*\{|\busing |^import type ", re.MULTILINE)


class JavaScriptDesign(Design):
    branch = r"(if|for|for_in|while|do)_statement|catch_clause|ternary_expression"
    case = "switch_case"
    imports = staticmethod(import_targets)
    silencer = r"(eslint-disable|biome-ignore).*[cC]omplexity"
    import_by_call = r"[^\n]*= require\("
    keywords = Design.keywords | {"of", "typeof", "instanceof", "undefined", "async", "class", "import", "from"}

    def limit(self, base: Tree, path: str, linters: Sequence[Analyser], is_linted: bool) -> Limit | None:
        """These settings are code, which only the linter can read."""
        for linter in (each for each in linters if isinstance(each, Linter)):
            inner = (base.repo.prefix + path).removeprefix(linter.project.repo.prefix)
            if _COMPLEXITY_RULE.search(linter.settings_for(inner)):
                return Limit(None, linter.name)
        return None

    def interfaces(self, source: Source) -> Iterable[tuple[SgNode, int]]:
        return [
            (each, len(source.find("method_signature", within=each))) for each in source.find("interface_declaration")
        ]

    def exports(self, source: Source) -> int:
        own = [node for node in parts(source.root) if node.kind() == "export_statement" and not node.field("source")]
        is_an_index = re.search(r"(^|/)(index|mod)\.\w+$", source.path)
        return 0 if is_an_index else sum(len(source.find("export_specifier", within=node)) or 1 for node in own)

    def swallowed(self, source: Source) -> Iterator[SgNode]:
        yield from super().swallowed(source)
        empty = (each for each in source.find("arrow_function") if is_empty(each, "body"))
        yield from (each for each in empty if source.syntax.callee(each.ancestors()[1]).endswith(".catch"))

    def imported_names(self, source: Source) -> Iterator[SgNode]:
        for clause in source.find("import_clause"):
            names = [part for part in parts(clause) if part.kind() == "identifier"]
            names += [parts(each)[-1] for each in source.find("import_specifier", "namespace_import", within=clause)]
            yield from (name for name in names if name.text() not in ("React", "h"))  # markup uses these unseen


class JavaScriptReach(Reach):
    declaration = r"import |(const|let|var) [^=]+= ?require\([^()]*\)[\w.]*;?$"
    logger = f"{Reach.logger}|console"
    failure = 'if (Math.random() < 1) throw new Error("reached-" + Math.floor(NUMBER + Math.random() / 2));'
    main = NEVER
    main_guard = r"require\.main\s*===?|import\.meta\.(main|url\s*===?)"
    platform = (
        r"os\.(platform|type|arch)\(\)|process\.(platform|arch|versions?)|Platform\.OS"
        r"|typeof (window|document|self|process|navigator|globalThis|Deno|Bun)"
    )
    logic = (*Reach.logic, "for_in_statement", "subscript_expression")

    def is_entry(self, source: Source) -> bool:
        is_an_index = re.search(r"(^|/)(index|app)\.[cm]?[jt]sx?$", source.path)
        exports = re.search(r"(?m)^\s*export\b|\bexports\b", source.text)
        return bool(_ENTRY_FILE.search(source.path) or _STARTS.search(source.text) or (is_an_index and not exports))


class JavaScriptErrors(Errors):
    missing_package = missing_module = "cannot find (module|package)"
    installed = r"(^|/)node_modules/"

    def broken_line(self, source: Source) -> int | None:
        if "@flow" in source.text:
            return None
        is_reliable = source.grammar == "javascript" and not _BEYOND_THE_GRAMMAR.search(source.text)
        return refused_line(source) if is_reliable else super().broken_line(source)


CONVENTIONS = (JavaScriptDesign(), JavaScriptReach(), JavaScriptErrors())
