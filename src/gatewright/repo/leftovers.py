"""Tells what tools and habits leave in a folder from what somebody wrote. Paths are from the top of a checkout."""

import os
import re
from collections.abc import Container
from pathlib import Path, PurePosixPath

from gatewright.repo.git_calls import succeeds

_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.(py|cfg)|package\.json|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|Gemfile"
    r"|composer\.json|mix\.exs|pubspec\.yaml|CMakeLists\.txt|gatewright\.toml|.*\.[cf]sproj"
)
_FIXTURE = re.compile(
    r"(^|/)(test[-_]?data|_*fixtures?_*|__snapshots__|goldens?)/"
    r"|(^|/)(tests?|spec|e2e|__tests__)/(.*/)?(data|resources|samples|examples|cases|assets|files|expected|inputs?)/"
)
_DISPOSABLE = re.compile(
    r"(^|/)(\.DS_Store|Thumbs\.db|\.coverage(\.[^/]+)?|\.eslintcache|[^/]+\.tsbuildinfo)$"
    r"|(^|/)(htmlcov|\.nyc_output|\.aider\.tags\.cache[^/]*)/"
)
_SESSIONS = re.compile(
    r"(^|/)(nohup\.out|\.[^/]+\.sw[a-p]|\.#[^/]+|#[^/]+#|\.aider\.(chat|input|llm)\.history[^/]*"
    r"|\.claude/settings\.local\.json)$|(^|/)\.idea/"
)
# These have one meaning only in the folder in which a tool is run.
_REPORT = re.compile(
    r"(?i)((test[-_])?reports?/|coverage/)?"
    r"(([\w.-]+[-_.])?(junit|cobertura|clover)[\w.-]*\.xml|(?-i:TEST)-[\w.-]+\.xml|lcov\.info"
    r"|(py)?test[-_]?(results?|report|output)\.(xml|json|html|txt)|coverage(-final)?\.(xml|json|out|lcov)|cover\.out)"
    r"|(playwright-report|test-results|coverage/lcov-report)/.+"
)
_ANY_XML = re.compile(r"(reports?/)?[^/]+\.xml")
_LOG = re.compile(r"[^/]+\.(log|tmp|pid|prof|cpuprofile)")
_THROWAWAY = re.compile(
    r"((debug|tmp|try)[-_][\w-]+|(scratch|repro|reproduce)([-_][\w-]+)?)\.\w+|[^/]+\.(patch|diff)|tmp/[^.].*"
)
_BACKUP = re.compile(r"(.+?)(~|\.(bak|orig|rej)\d*)")
_MAYBE_BACKUP = re.compile(r"(.+?)(-e|\.(old|backup|save|tmp))")
_LOCK_FILE = re.compile(r"(\.lockb?|\.lockfile|[-.]lock\.(json|yaml|hcl)|shrinkwrap\.json|(^|/)go(\.work)?\.sum)$")
_DOTENV = re.compile(r"(^|/)\.env((\.[^/]+)?\.local)?$")
_TOOL_FOLDER = re.compile(
    r"node_modules|bower_components|__pycache__|site-packages|_build|.+\.(egg|dist)-info|\.[\w.-]*cache"
    r"|\.(venv|tox|nox|eggs|hypothesis|benchmarks|ipynb_checkpoints|next|nuxt|svelte-kit|astro|turbo|vite|angular|expo"
    r"|output|docusaurus|wrangler|pnpm-store|gradle|terraform|dart_tool|sprint-state)"
)
_TOOL_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt")
_OUTPUT_FOLDER = re.compile(r"dist|target|obj|_site|storybook-static")
_COMPILED = re.compile(r"\.(py[cod]|[oa]|so|dylib|dll|pdb|exe|class|tsbuildinfo|(css|[cm]?js|ts)\.map)$")
_LIKELY_OUTPUT = re.compile(
    r"(build|out|coverage|te?mp|logs?|\.yarn|\.husky/_|bin/(Debug|Release)|vendor/(bundle|composer))/.+"
)
_LIKELY_GENERATED = re.compile(
    r"\.(log|pid|(db|sqlite3?)(-\w+)?)$|(^|/)(_version\.py|next-env\.d\.ts)$|_pb2(_grpc)?\.pyi?$"
)
_FROM_SOURCE = re.compile(r"(.+?)\.(d\.[cm]?ts|[cm]?js|css)")
_PROGRAMS = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


def is_fixture(path: str) -> bool:
    return bool(_FIXTURE.search(path))


def is_disposable(top: Path, path: str) -> bool:
    """A test run's report, or the like, which nobody would miss."""
    if is_fixture(path):
        return False
    if path.endswith(".xml") and _fits_at_a_root(_ANY_XML, top, path) and b"<testsuite" in _beginning(top / path):
        return True
    return bool(_DISPOSABLE.search(path)) or _fits_at_a_root(_REPORT, top, path)


def is_litter(top: Path, path: str) -> bool:
    """That, or what an editor or a shell keeps for itself."""
    return is_disposable(top, path) or (bool(_SESSIONS.search(path)) and not is_fixture(path))


def is_scratch(top: Path, path: str, old: Container[str]) -> bool:
    """Litter, a log, a backup, or a throwaway that nothing refers to. `old` are the files that there were before."""
    if (backup := _BACKUP.fullmatch(path)) and (not is_fixture(path) or backup[1] in old):
        return True
    if (backup := _MAYBE_BACKUP.fullmatch(path)) and backup[1] in old:
        return True
    if _fits_at_a_root(_THROWAWAY, top, path) and not is_fixture(path) and not is_mentioned(top, path):
        return True
    return is_litter(top, path) or (not is_fixture(path) and _fits_at_a_root(_LOG, top, path))


def is_mentioned(top: Path, path: str) -> bool:
    name, elsewhere = PurePosixPath(path), f":(exclude,literal){path}"
    word = name.stem if name.suffix in (".py", ".js", ".mjs", ".cjs", ".ts") else name.name
    return name.suffix == ".go" or succeeds(top, "grep", "-qFw", "--untracked", "-e", word, "--", elsewhere)


def is_lock_file(path: str) -> bool:
    return bool(_LOCK_FILE.search(path))


def is_local_dotenv(path: str) -> bool:
    """One that no project commits, unlike `.env.test` or `.env.example`."""
    return bool(_DOTENV.search(path)) and not is_fixture(path)


def is_cache(top: Path, folder: str) -> bool:
    """A cache or an environment, under whichever name."""
    is_marked = any(os.access(f"{top}/{folder}/{mark}", os.F_OK, follow_symlinks=False) for mark in _TOOL_MARKS)
    return is_marked and not _has_manifest(top / folder)  # a build may be made among the sources


def is_tools_folder(top: Path, folder: str, *, builds: bool = True) -> bool:
    """A cache, installed packages or a build, which a command makes again."""
    name = folder.rpartition("/")[2]
    is_build = builds and _OUTPUT_FOLDER.fullmatch(name) and _fits_at_a_root(_OUTPUT_FOLDER, top, folder)
    is_vendored = name == "vendor" and any((top / folder / each).exists() for each in ("modules.txt", "autoload.php"))
    return bool(_TOOL_FOLDER.fullmatch(name) or is_build or is_vendored) or is_cache(top, folder)


def is_compiled(path: str) -> bool:
    return bool(_COMPILED.search(path)) and not is_fixture(path)


def seems_generated(top: Path, path: str, tracked: Container[str]) -> bool:
    """Too doubtful to delete a person's file for, and likely enough not to trouble a coder with."""
    if is_fixture(path):
        return False
    if _LIKELY_GENERATED.search(path) or is_lock_file(path) or _fits_at_a_root(_LIKELY_OUTPUT, top, path):
        return True
    if built := _FROM_SOURCE.fullmatch(path):
        stems = (built[1], re.sub(r"(^|/)(lib|esm?|cjs|types)/", r"\1src/", built[1], count=1))
        return any(f"{stem}.{kind}" in tracked for stem in stems for kind in ("ts", "tsx", "mts", "scss", "less"))
    return _beginning(top / path).startswith(_PROGRAMS)


def _beginning(path: Path) -> bytes:
    if path.is_symlink() or not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(200)


def _has_manifest(folder: Path) -> bool:
    return any(_MANIFEST.fullmatch(each.name) for each in folder.glob("*"))


def _fits_at_a_root(pattern: re.Pattern[str], top: Path, path: str) -> bool:
    """Whether the path fits as seen from the top, or from a folder with a manifest."""
    whole = PurePosixPath(path)
    roots = (root for root in whole.parents if pattern.fullmatch(str(whole.relative_to(root))))
    return any(not root.name or _has_manifest(top / root) for root in roots)
