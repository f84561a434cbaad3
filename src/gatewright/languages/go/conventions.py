"""What is usual in Go code."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from ast_grep_py import SgNode

from gatewright.languages.conventions.design import Design, Import, Limit, is_empty
from gatewright.languages.conventions.errors import Errors
from gatewright.languages.conventions.reach import Reach
from gatewright.languages.go.golangci import stated_limit
from gatewright.languages.protocol import Analyser
from gatewright.languages.syntax import Function, Source, enclosing, field_text, first_line
from gatewright.workspace.trees import Tree

_ERROR_CHECK = re.compile(r"\w*[eE]rr\w* != nil")


class GoDesign(Design):
    branch, case = "(if|for)_statement", "(expression|type|communication)_case"
    silencer = r"// ?nolint(?!:)|// ?nolint:.*(cyclo|gocognit|all)|//gocyclo:ignore"
    keywords = Design.keywords | {"nil", "range", "defer", "go", "select", "map"}

    def limit(self, base: Tree, path: str, linters: Sequence[Analyser], is_linted: bool) -> Limit | None:
        return stated_limit(base, path)

    def passes_error_on(self, branch: SgNode) -> bool:
        returns = re.match(r"\{\s*return\b", field_text(branch, "consequence")) and not branch.field("alternative")
        return bool(returns and _ERROR_CHECK.fullmatch(field_text(branch, "condition")))

    def owner(self, function: Function) -> str:
        receiver = re.search(r"(\w+)(?:\[.*\])?\s*\)$", field_text(function.node, "receiver"))
        return receiver[1] if receiver else ""

    def interfaces(self, source: Source) -> Iterable[tuple[SgNode, int]]:
        return [(each, len(found)) for each in source.find("type_spec") if (found := each.find_all(kind="method_elem"))]

    def exports(self, source: Source) -> int:
        return len(set(re.findall(r"(?m)^(?:func|type) ([A-Z]\w*)", source.text)))

    def swallowed(self, source: Source) -> Iterable[SgNode]:
        checks = (each for each in source.find("if_statement") if field_text(each, "condition") == "err != nil")
        return [each for each in checks if is_empty(each, "consequence")]

    def imports(self, source: Source, tree: Tree) -> Iterator[Import]:
        home = next(
            (each for each in PurePosixPath(source.path).parents if str(each / "go.mod") in tree), PurePosixPath()
        )
        module = re.search(r'(?m)^module\s+"?([^\s"]+)', tree.text(str(home / "go.mod")))
        for node in source.find("import_spec"):
            name = field_text(node, "path")[1:-1]
            if module and f"{name}/".startswith(f"{module[1]}/"):
                folder = home / name[len(module[1]) + 1 :]
                yield Import(first_line(node), str(folder), str(folder / "*.go"))
            else:
                yield Import(first_line(node), name)


class GoReach(Reach):
    logger = f"{Reach.logger}|slog"
    failure = 'if mark := "NUMBER"; mark != "" { panic("reached-" + mark) };'
    main, main_file = "main|init|run", r"(?m)^package main\b"
    platform = r"runtime\.GO(OS|ARCH)"

    def is_trivial(self, source: Source, statement: SgNode) -> bool:
        """It passes an error on."""
        branch = enclosing(statement, ("if_statement",))
        if not branch or not _ERROR_CHECK.fullmatch(field_text(branch, "condition")):
            return False
        is_plain = not source.find("binary_expression", within=statement)
        passes_on = re.match(r"return\b.*\b\w*[eE]rr|_?log\w*\.", statement.text(), re.DOTALL)
        return bool(is_plain and passes_on and branch.field("consequence") in statement.ancestors())


class GoErrors(Errors):
    missing_package = "cannot find (module|package)"
    missing_module = "cannot find (module|package)|no matching files|no required module"

    def spelled_out(self, said: str, ignored: Sequence[str]) -> str:
        """The compiler names only what a missing file of the package would define."""
        folders = set(map(posixpath.dirname, re.findall(r"(?m)^(?:\./)?(\S+\.go):\d+:\d+: undefined: ", said)))
        beside = (path for path in ignored if path.endswith(".go") and posixpath.dirname(path) in folders)
        return "\n".join([*(f"{path}: no such file" for path in beside), said])


CONVENTIONS = (GoDesign(), GoReach(), GoErrors())
