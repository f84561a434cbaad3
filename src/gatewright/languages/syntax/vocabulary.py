"""How a language spells things: the kinds of its nodes, and patterns for its idioms."""

from dataclasses import dataclass, field

NEVER = "(?!)"  # a pattern that matches nothing


@dataclass(frozen=True, kw_only=True)
class Kinds:
    """The grammar's names for its nodes. The defaults are tree-sitter's conventions."""

    function: tuple[str, ...]  # also methods and lambdas
    call: tuple[str, ...]
    string: tuple[str, ...]
    number: tuple[str, ...]
    classes: tuple[str, ...] = ()  # what methods are written in
    method: tuple[str, ...] = ()  # methods that are written outside of those
    imports: tuple[str, ...] = ()
    binding: tuple[str, ...] = ()  # gives a name its value
    declaration: tuple[str, ...] = ()  # what else defines a name, such as a type or a loop's variable
    statement: tuple[str, ...] = ()  # besides the kinds that end in statement, declaration, definition or case
    holder: tuple[str, ...] = ()  # one statement with the statement that it holds
    throw: tuple[str, ...] = ()
    types: tuple[str, ...] = ()  # annotations, which do not change what the code does
    member: tuple[str, ...] = ()  # a member's name, which another language would write as a string
    pattern: tuple[str, ...] = ()  # the text of a regular expression
    unparsed: tuple[str, ...] = ()  # code that the grammar leaves as tokens, as in a macro
    naming: dict[str, str] = field(default_factory=dict)  # holders of an anonymous function, to the field naming it
    loop: tuple[str, ...] = ("for_statement", "while_statement")
    block: tuple[str, ...] = ("block",)
    comment: tuple[str, ...] = ("comment",)
    name: tuple[str, ...] = ("identifier",)
    binary: tuple[str, ...] = ("binary_expression",)
    assignment: tuple[str, ...] = ("assignment_expression",)
    conditional: tuple[str, ...] = ("if_statement",)  # also the expressions
    returns: tuple[str, ...] = ("return_statement",)
    wrapper: tuple[str, ...] = ("parenthesized_expression", "expression_statement")  # they only hold an expression
    # For the search for hard-coded answers, which leaves out a language with no `table`.
    table: tuple[str, ...] = ()
    entry: tuple[str, ...] = ()  # of a table; its value comes last
    row: tuple[str, ...] = ()
    collection: tuple[str, ...] = ()  # besides tables and rows
    word: tuple[str, ...] = ()  # true, false and nothing
    case: tuple[str, ...] = ()
    assertion: tuple[str, ...] = ()  # one that is no call
    interpolation: tuple[str, ...] = ()
    unary: tuple[str, ...] = ("unary_expression",)
    update: tuple[str, ...] = ()  # as `+=`


@dataclass(frozen=True, kw_only=True)
class Idioms:
    """Regular expressions, up to `separator`."""

    filler: str = NEVER  # keywords that do not change what a statement does
    gives_up: str = r"throw\b"  # the start of a statement that ends a function with an error
    placeholder: str = NEVER  # a statement that only fills a body
    nothing: str = "null"  # the value
    checks_for_nothing: str = NEVER  # after a name: what asks whether it has a value
    interface: str = NEVER  # in a file's path, or in a heading around a function that need not be written
    needs_no_body: str = NEVER  # in what stands before a function that only has to be registered
    module: str = r"['\"].*['\"]"  # in an import
    names_a_member: str = NEVER  # on a line whose strings name code, as for a mock
    sets_a_member: str = NEVER  # a function that alters its first argument
    expects_failure: str = NEVER  # in a file whose failing tests may honestly be reported as skipped
    asserts: str = r"(?i)assert|expect|verify|^require\.|^t\.(Error|Fatal|Fail)"  # in what a call calls
    absence: str = (
        r"(?i)\bnot in\b|Not_?(In|Contain|Match|Called|Regex)|\.not\.to(Contain|Have|Match)"  # in one of them
    )
    failed_assertion: str = ""  # in the message of a test that failed in one, and did not crash
    not_there: str = NEVER  # in the message of a test that uses a name or an argument which the code lacks
    looks_at_code: str = NEVER  # in an assertion that code exists, or about its text
    runs_examples: str = NEVER  # in tests or settings that run the examples in documentation
    surroundings: str = r"\b([gG]etenv|env|args)\b"  # what tells a program who runs it
    test_word: str = NEVER  # in a text that hints at tests, besides "test" itself
    runner: str = NEVER  # a text or a member that names a test runner
    runner_variable: str = NEVER  # one that a runner sets for its tests, so that reading it needs no more evidence
    runner_import: str = NEVER  # in source that builds on a runner
    script: str = NEVER  # the path of a file that builds or tests the project
    miscall: str = NEVER  # in the failure of a test that uses a name or a signature wrongly
    presence: str = NEVER  # a whole assertion that asks only for a type, or for more than nothing
    copies: str = NEVER  # what makes a copy of a list or a table
    separator: str = "\n"  # between two statements, wherever they stand
    undefined_name: str = ""  # one that compiles, and fails where it is reached
    empty_statement: str = ""
    keyword: str = ""  # an argument that is given by its name
    variable: str = "{} = {}"  # a statement that makes one
    emptying: str = "{0}.clear()"  # one that empties a list or a table
    withheld_body: str = '{ throw new Error("not shown"); }'  # these stand in for what a blind tester may not see
    withheld_value: str = "null /* not shown */"
