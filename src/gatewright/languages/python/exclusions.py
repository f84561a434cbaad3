"""What the base's coverage.py settings leave out."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from msgspec.structs import replace

from gatewright.languages.python.sections import COVERAGE
from gatewright.languages.runs import Coverage
from gatewright.languages.shared.tables import table, words
from gatewright.workspace.trees import Tree

_PRAGMA = r"(?i:#\s*pragma[:\s]?\s*no\s*cover)"
_MAIN_GUARD = re.compile(r"""if __name__ == ["']__main__["']:""")
_FLOOR = re.compile(r"(?m)^[^#;\n]*(?:^fail_under *= *|--cov-fail-under[= ])(\d+(?:\.\d+)?)")
_LONGEST_MAIN_BLOCK = 3


def narrowed(coverage: Coverage, tree: Tree, base: Tree) -> Coverage:
    """Without the files that the base omits, and with each suppression marked."""
    omit, include = _setting(base, "omit"), _setting(base, "include")
    sources = [source.strip("./") for key in ("source", "source_pkgs", "source_dirs") for source in _setting(base, key)]
    inside = [
        f"*/{name}{end}" for source in sources for name in {source, source.replace(".", "/")} for end in ("/*", ".py")
    ]
    kept = [path for path in coverage if not _matches(path, omit)]
    # Settings that fit nothing, such as a path with a variable in it, must not switch the gate off.
    kept = [path for path in kept if "" in sources or _matches(path, inside or include)] or kept
    markers = list(_markers(base))
    proposed = [marker for marker in _markers(tree) if marker not in markers]
    result = {}
    for path in kept:
        file, text = coverage[path], tree.text(path)
        marked = dict(_blocks(text, markers))
        if proposed and path in base:  # a pattern that the change brings is like a comment on the lines that it writes
            lines, old = text.split("\n"), base.text(path).split("\n")
            marked |= {line: block for line, block in _blocks(text, proposed) if lines[line - 1] not in old}
        blocks = {line: file.executable & block for line, block in marked.items()}
        guards = [file.executable & block for _, block in _blocks(text, [_MAIN_GUARD])]
        entry = frozenset().union(*(lines for lines in guards if len(lines) <= _LONGEST_MAIN_BLOCK))
        result[path] = replace(file, executable=file.executable - entry, suppressed=blocks)
    return result


def floor(base: Tree) -> float | None:
    """coverage.py's `fail_under`, or pytest-cov's option."""
    texts = (base.text(name) for name in ("pyproject.toml", "setup.cfg", "tox.ini", ".coveragerc", "pytest.ini"))
    return max((float(found) for text in texts for found in _FLOOR.findall(text)), default=None)


def _setting(base: Tree, key: str, separator: str = ",") -> list[str]:
    part = next(COVERAGE.parts(base), {})
    tables = table(part, "tool", "coverage") or table(part, "coverage") or part
    sections = (table(tables, name) for section in ("run", "report") for name in (section, f"coverage:{section}"))
    return [word for section in sections for word in words(section.get(key), separator)]


def _matches(path: str, patterns: Sequence[str]) -> bool:
    globs = [pattern.removeprefix("./").replace("**/", "*") for pattern in patterns]
    return any(fnmatchcase(name, glob) for glob in globs for name in (path, f"/{path}", path.rpartition("/")[2]))


def _markers(tree: Tree) -> Iterator[re.Pattern[str]]:
    for pattern in (_PRAGMA, *_setting(tree, "exclude_lines", "\n"), *_setting(tree, "exclude_also", "\n")):
        with suppress(re.error):  # coverage.py would refuse it too, and it suppresses nothing
            yield re.compile(pattern, re.MULTILINE)


def _blocks(text: str, markers: Sequence[re.Pattern[str]]) -> Iterator[tuple[int, set[int]]]:
    """Each marked line, with the lines of the block that it opens."""
    lines = text.split("\n")
    for start in {text.count("\n", 0, found.start()) for marker in markers for found in marker.finditer(text)}:
        end, decorated = start + 1, lines[start].lstrip().startswith("@")
        while end < len(lines) and (decorated or _is_under(lines[end], lines[start])):
            decorated = decorated and not re.match(r"\s*(async def|def|class) ", lines[end])
            end += 1
        yield start + 1, set(range(start + 1, end + 1))


def _is_under(line: str, head: str) -> bool:
    code = line.lstrip()
    return not code or code[0] in "#)" or len(line) - len(code) > len(head) - len(head.lstrip())
