"""What kind of file a path names."""

import re
from enum import StrEnum
from functools import cache


class Kind(StrEnum):
    RULES = "Gatewright's settings"
    TESTS = "tests"
    INFRASTRUCTURE = "CI and infrastructure files"
    DOCS = "docs"
    CODE = "code"


# The first that fits wins, so a Dockerfile or a Markdown file among the tests is test data.
_PATTERNS = {
    Kind.RULES: r"^gatewright\.toml$|^\.gatewright/|^\.qoder/delphi-config\.json$",
    Kind.TESTS: (
        r"(^|/)(tests?|__tests__|__mocks__|__snapshots__|__fixtures__|testdata|e2e|unit_?tests)/|^testing/"
        r"|(^|/)(test-d|_*type-?tests_*)/|\.((test|spec)-d|tst)\.[cm]?tsx?$"
        r"|(^|/)(test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$|(^|/)test\.[cm]?[jt]sx?$"
        r"|[._-](test|spec)\.([cm]?[jt]sx?|go|rb|exs?|rs|c|cc|cpp)$|(?-i:[a-z]Tests?)\.(java|kt|cs|php|swift)$"
    ),
    Kind.INFRASTRUCTURE: (
        r"(^|/)(\.github/(workflows|actions)|\.circleci|\.buildkite|\.ci|\.husky|\.githooks|k8s|helm|terraform)/"
        r"|(^|/)(\.gitlab-ci\.yml|\.travis\.yml|azure-pipelines\.yml|bitbucket-pipelines\.yml|Jenkinsfile|CODEOWNERS)$"
        r"|(^|/)(Dockerfile|Containerfile)(\.(?!py$)[^/]*)?$|(^|/)(docker-)?compose(\.[^/]*)?\.ya?ml$"
        r"|\.(dockerfile|tf|tfvars)$"
    ),
    Kind.DOCS: (
        r"\.(md|mdx|markdown|rst|adoc)$|^(docs?|documentation|man)/"
        r"|(^|/)(README|CHANGELOG|CHANGES|NEWS|HISTORY|LICEN[CS]E|NOTICE|AUTHORS|CONTRIBUTING)(\.txt)?$"
    ),
}
SOURCE_CODE = re.compile(
    r"\.(c|cc|cpp|cxx|h|hh|hpp|cu|cs|fs|vb|java|kt|scala|groovy|clj[cs]?|rs|rb|php|swift|m|mm|dart|exs?|[eh]rl|gleam|hs|mli?"
    r"|elm|purs|res|lua|p[lm]|r|jl|zig|nim|cr|f9[05]|ad[bs]|pas|sol|rkt|scm|lisp|el|tcl|gd|coffee|[cm]?[jt]sx?|go|pyx?)$",
    re.IGNORECASE,
)
# Code that still runs with a NUL in a comment or a string.
MAY_HOLD_NUL = re.compile(r"\.([cm]?[jt]sx?|vue|svelte|rs|java|kt|c|cc|cpp|h|hpp|cs|rb|php)$", re.IGNORECASE)
PROSE = re.compile(r"\.(md|markdown|rst|adoc|txt|png|jpe?g|gif|svg)$|(^|/)[A-Z]+$")
# The tools that test the examples in a page.
RUNS_PROSE = rb"doctest[-_]glob|sybil|markdown-docs|codeblocks|mktestdocs|pytest_examples|doctest-rst"
BESIDE_THE_PRODUCT = re.compile(
    r"^(docs?|documentation|website|playground|Formula)/"
    r"|^(scripts?|tools|hack|ci|contrib|extras?|misc)/.*\.(py|[cm]?[jt]s|rb|pl|lua|tcl|el|R)$"
    r"|(^|/)(\.[^/]+|examples?|samples?|demos?|bench(marks?)?|vendor(ed)?|third[_-]?party|dist|templates?)/"
    r"|(^|/)(\.[^/]*|[\w.-]*\.conf(ig)?\.\w+|[gG](ulp|runt)file\.\w+|noxfile\.py|dangerfile\.\w+)$|\.(min\.js|d\.[cm]?ts)$"
)
# No runner is expected to own these.
AUXILIARY = re.compile(
    r"\.((ba|z|k)?sh|fish|ps1|bat|cmd|awk|css|s[ac]ss|less|styl|x?html?|jinja2?|j2|hbs|ejs|pug|njk|twig|liquid|erb"
    r"|mustache|mako|vue|svelte|astro|tm?pl|sql|proto|graphql|gql|ipynb|gradle(\.kts)?|cmake)$",
    re.IGNORECASE,
)
ONLY_TYPES = re.compile(r"\.(d\.[cm]?ts|pyi)$")
# Of languages that need not have a toolchain.
OTHER_MANIFESTS = re.compile(
    r"(^|/)((Cargo|Gemfile|composer|mix|pubspec|packages|flake|conan|Podfile)\.lock(\.json)?|Cargo\.toml|Gemfile|pom\.xml"
    r"|composer\.json|Package\.resolved|(build|settings)\.gradle(\.kts)?|gradle\.lockfile|[^/]*\.[cf]sproj)$"
)
_COMPILED = {kind: re.compile(pattern, re.IGNORECASE) for kind, pattern in _PATTERNS.items()}


@cache
def kind_of(path: str) -> Kind:
    """`path` is relative to the project's folder."""
    return next((kind for kind, pattern in _COMPILED.items() if pattern.search(path)), Kind.CODE)
