"""What is usual in Rust code."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from ast_grep_py import SgNode

from gatewright.languages.conventions.design import Design, Import
from gatewright.languages.conventions.errors import Errors
from gatewright.languages.conventions.reach import Reach
from gatewright.languages.rust.items import modules_around, paths_used
from gatewright.languages.syntax import Source, enclosing, first_line
from gatewright.workspace.trees import Tree

_PATHS = ("scoped_identifier", "scoped_type_identifier")
_OWN = ("crate", "self", "super")
_ONLY_LOGS = re.compile(r"((log|tracing)::)?(trace|debug|info|warn|error)!|debug_assert")


class RustDesign(Design):
    silencer = r"#\[(allow|expect)\(.*clippy::cognitive_complexity"
    keywords = Design.keywords | {"loop", "mut", "as", "self", "Self", "Some", "None", "Ok", "Err"}

    def interfaces(self, source: Source) -> Iterable[tuple[SgNode, int]]:
        """A method with a default burdens nobody."""
        return [(each, len(each.find_all(kind="function_signature_item"))) for each in source.find("trait_item")]

    def imports(self, source: Source, tree: Tree) -> Iterator[Import]:
        """Code may also spell out a path, with no `use`."""
        for node in source.find("use_declaration", *_PATHS):
            if enclosing(node, ("use_declaration", *_PATHS)):
                continue
            for path in paths_used(node):
                names = path.removeprefix("::").split("::")
                if names[0] in _OWN:
                    yield Import(first_line(node), _file_of(source, tree, modules_around(node), names))
                elif node.kind() == "use_declaration" or names[0].islower():
                    yield Import(first_line(node), names[0])


def _file_of(source: Source, tree: Tree, around: list[str], names: list[str]) -> str:
    """The file of the innermost module that a path leads through."""
    own = PurePosixPath(source.path)
    roots = (folder / name for folder in own.parents for name in ("lib.rs", "main.rs"))
    root = next((each for each in roots if str(each) in tree), own)
    here = own.parent if own.name in ("lib.rs", "main.rs", "mod.rs") else own.with_suffix("")
    module = root.parent if names[0] == "crate" else here.joinpath(*around)
    for name in names:
        module = module.parent if name == "super" else module if name in _OWN else module / name
    files = (f"{each}{ending}" for each in (module, *module.parents) for ending in (".rs", "/mod.rs"))
    return next((path for path in files if path in tree), str(root))


class RustReach(Reach):
    declaration = r"(pub(\(.*?\))? )?(use|mod|const(?! fn)|static|type) "
    platform = r"cfg!\((unix|windows|target_\w+ = \"\w+\")\)"
    failure = 'assert!(false, "reached-{}", NUMBER);'
    logic = ("for_expression", "while_expression", "loop_expression", "match_expression")

    def is_trivial(self, source: Source, statement: SgNode) -> bool:
        return bool(_ONLY_LOGS.match(statement.text()))


class RustErrors(Errors):
    missing_package = "no matching package named|failed to download"
    missing_module = r"file not found for module|couldn't read `"
    unset = r"environment variable `(\w+)` not defined"
    installed = r"(^|/)target/"


CONVENTIONS = (RustDesign(), RustReach(), RustErrors())
