"""Which of a language's statements a project's tests are not expected to run, for the coverage gate."""

from ast_grep_py import SgNode

from gatewright.languages.syntax import Source
from gatewright.languages.syntax.vocabulary import NEVER


class Reach:
    # Patterns of text.
    declaration = NEVER  # the start of a statement that only imports or declares
    logger = "log|logger|LOG|LOGGER"
    main, main_file = "main", ""  # the name of a function that surely starts the program, and what its file has
    main_guard = NEVER  # a condition that holds only when the file is started as a program
    platform = NEVER  # asks for the system or a version
    fallback = NEVER  # the start of a block that runs only where something is not installed
    runtimes = NEVER  # the language's other implementations

    # Kinds of node that decide or calculate, beside conditionals and binary operators.
    logic: tuple[str, ...] = ("for_statement", "while_statement")

    # A statement that fails with "reached-NUMBER". It puts that together, as a test may also quote the code.
    failure = ""

    def is_trivial(self, source: Source, statement: SgNode) -> bool:
        """Whether it has no logic, in a way that its start does not show."""
        return False

    def is_entry(self, source: Source) -> bool:
        """Whether the file looks like one that is started, and not imported."""
        return False

    def switch_of(self, case: SgNode) -> SgNode | None:
        holders = case.ancestors()[:2] if "case" in case.kind() or "default" in case.kind() else []
        return next((each for each in holders if each.kind().endswith("switch_statement")), None)
