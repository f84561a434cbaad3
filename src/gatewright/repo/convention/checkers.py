"""What the programs that check a project's commit messages require, as far as their settings say."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from gatewright.domain.convention import USUAL_TYPES, Convention
from gatewright.repo import objects
from gatewright.repo.convention.requiring import types_in_pattern, with_types
from gatewright.repo.git import Repo
from gatewright.repo.saved_files import text_of

_SIZE_LIMIT = 256 * 1024
_Reader = Callable[[Convention, str], Convention]
# Actions and hooks that check for Conventional Commits with no settings of their own.
_ENFORCERS = re.compile(
    r"commitlint|\bcz check|commitizen|conventional[-_]?(?:pre[-_])?commits?\b|cocogitto|\bcog (?:verify|check)",
    re.I,
)
_CHECKS_IN_CI = re.compile(r"uses:.*(?:commitlint|dco|conventional-commit|cocogitto)|commitlint |cz check|grep |=~")
_DCO = re.compile(r"\bdco(?:-check|\b)|\^Signed-off-by", re.I)


def as_required(repo: Repo, base: str, convention: Convention) -> Convention:
    """The more particular settings are read last, and so have the last word."""
    entries = objects.entries(repo, repo.tree_of(base))
    near = [path for path in entries if path.startswith(".") or "/" not in path.removeprefix(repo.prefix)]
    convention = _script(convention, _installed_hook(repo))
    for names, reader in _READERS:
        for path in (path for path in near if re.fullmatch(names, path.removeprefix(repo.prefix))):
            if entries[path].mode != objects.SUBMODULE and objects.size(repo, entries[path].blob) <= _SIZE_LIMIT:
                convention = reader(convention, objects.blob(repo, entries[path].blob).decode("utf-8-sig", "replace"))
    return convention


def _installed_hook(repo: Repo) -> str:
    # The last of these is the one that Gatewright's own calls add.
    folders = repo.git("config", "--type=path", "--get-all", "core.hooksPath", check=False).split("\n")[:-1]
    hook = repo.top / (folders[-1] if folders else repo.common_dir / "hooks") / "commit-msg"
    return text_of(hook, _SIZE_LIMIT)


def _uncommented(text: str) -> str:
    return re.sub(r"(?m)^[ \t]*[#;].*$", "", text)


def _listed(text: str, key: str) -> list[str]:
    """The words after `key`, in a list of TOML, YAML or INI."""
    value = r"(\[[^\]]*\]|[|>-]*\s*\n(?:[ \t]+(?:- )?[\"']?[\w-]+[\"']?[ \t]*\r?\n)+|[^\n]*)"
    found = re.search(rf"(?m)^[ \t]*{key}[ \t]*[=:][ \t]*{value}", text + "\n")
    return re.findall(r"-{0,2}\w[\w=,-]*", found[1].replace(", ", " ").replace(",\n", " ")) if found else []


def _limited(convention: Convention, header: list[str], line: list[str]) -> Convention:
    def least(usual: int, said: list[str]) -> int:
        return min(usual, int(said[0][:9]) or usual) if said and said[0].isdecimal() else usual

    header_limit, line_limit = least(convention.header_limit, header), least(convention.line_limit, line)
    return replace(convention, header_limit=header_limit, line_limit=line_limit)


def _script(convention: Convention, text: str) -> Convention:
    """A hook, or the settings of what runs one."""
    text = _uncommented(text)
    if types := types_in_pattern(text):
        convention = with_types(convention, types)
    elif _ENFORCERS.search(text) and len(convention.header) <= 1:  # a history with marks shows what it wants
        convention = with_types(convention, USUAL_TYPES)
    # Git's own sample hook only looks for a sign-off that stands twice.
    return replace(convention, signs_off=True) if _DCO.search(text) and "uniq -c" not in text else convention


def _workflow(convention: Convention, text: str) -> Convention:
    """Most workflows have nothing to do with messages, and may still hold a word that sounds so."""
    text = _uncommented(text)
    if "semantic-pull-request" in text:
        return _conventional(convention, text.partition("semantic-pull-request")[2])
    return _script(convention, "\n".join(line for line in text.splitlines() if _CHECKS_IN_CI.search(line[:500])))


def _scoped(convention: Convention, text: str) -> Convention:
    scopes = _listed(text, "(?:allowed_)?scopes")
    is_needed = convention.needs_scope or _listed(text, "requireScope") == ["true"]
    return replace(convention, scopes=tuple(scopes) or convention.scopes, needs_scope=is_needed)


def _pre_commit(convention: Convention, text: str) -> Convention:
    hooks = re.split(r"-\s+id:\s*", _uncommented(text))[1:]
    convention = _script(convention, "\n".join(hook.partition("repo:")[0] for hook in hooks))
    for hook in (hook for hook in hooks if hook.startswith("conventional-pre-commit")):
        args = " ".join(_listed(hook, "args"))
        scopes = re.search(r"--scopes[= ](\S+)", args)
        types = [word for word in re.sub(r"--scopes[= ]\S+", "", args).split() if not word.startswith("-")]
        convention = replace(
            with_types(convention, types and ["feat", "fix", *types]),
            scopes=tuple(scopes[1].split(",")) if scopes else convention.scopes,
            needs_scope=convention.needs_scope or "--force-scope" in args,
        )
    return convention


def _commitizen(convention: Convention, text: str) -> Convention:
    text = re.sub(r"""(?m)^([ \t]*)"(\w+)":""", r"\1\2:", _uncommented(text))
    if "cz_customize" in text:
        convention = with_types(convention, types_in_pattern(text.partition("schema_pattern")[2]))
    elif not re.search(r"""name\s*[=:]\s*["']?cz_(?!conventional_commits)""", text):
        convention = with_types(convention, USUAL_TYPES)
    if _listed(text, "always_signoff") == ["true"]:
        convention = replace(convention, signs_off=True)
    return _limited(convention, _listed(text, "message_length_limit"), [])


def _pyproject(convention: Convention, text: str) -> Convention:
    return _commitizen(convention, text[at:]) if (at := text.find("[tool.commitizen")) >= 0 else convention


def _gitlint(convention: Convention, text: str) -> Convention:
    text = _uncommented(text)

    def option(sections: str, key: str) -> list[str]:
        section = re.search(rf"(?m)^\[(?:{sections})\]([^\[]*)", text)
        return " ".join(_listed(section[1], key)).replace(",", " ").split() if section else []

    extras = set(option("general", "contrib"))
    if extras & {"CT1", "contrib-title-conventional-commits"}:
        convention = with_types(convention, option("CT1|contrib-title-conventional-commits", "types") or USUAL_TYPES)
    if extras & {"CC1", "contrib-body-requires-signed-off-by"}:
        convention = replace(convention, signs_off=True)
    lengths = (option(sections, "line-length") for sections in ("T1|title-max-length", "B1|body-max-line-length"))
    return _limited(convention, *lengths)


def _committed(convention: Convention, text: str) -> Convention:
    text = _uncommented(text)
    if _listed(text, "style") == ["conventional"]:
        usual = ("fix", "feat", "chore", "docs", "style", "refactor", "perf", "test")
        convention = _scoped(with_types(convention, _listed(text, "allowed_types") or usual), text)
    convention = replace(convention, header=convention.header or ("{subject}",), full_stop=False)
    if _listed(text, "subject_capitalized") != ["false"]:
        convention = replace(convention, case="upper-first")
    return _limited(convention, _listed(text, "subject_length") or ["50"], _listed(text, "line_length"))


def _conventional(convention: Convention, text: str) -> Convention:
    return _scoped(with_types(convention, _listed(text, "types") or convention.types or USUAL_TYPES), text)


def _package(convention: Convention, text: str) -> Convention:
    if "cz-conventional-changelog" in text and not convention.types:
        convention = with_types(convention, USUAL_TYPES)
    found = re.search(r'"commitlint"\s*:\s*\{', text)
    return _commitlint(convention, text[found.start() :]) if found else convention


def _commitlint(convention: Convention, text: str) -> Convention:
    from gatewright.repo.convention import commitlint  # YAML is slow to import

    return commitlint.required(convention, text)


_READERS: tuple[tuple[str, _Reader], ...] = (
    (r"\.(?:husky|githooks|hooks)/commit-msg|\.?lefthook\.ya?ml", _script),
    (r"\.github/workflows/[^/]+\.ya?ml|\.gitlab-ci\.yml", _workflow),
    (r"\.github/dco\.yml", lambda convention, _: replace(convention, signs_off=True)),
    (r"\.github/semantic\.ya?ml|cog\.toml", _conventional),
    (r"\.pre-commit-config\.ya?ml", _pre_commit),
    (r"pyproject\.toml", _pyproject),
    (r"\.?cz\.(?:toml|json|yaml)", _commitizen),
    (r"\.gitlint", _gitlint),
    (r"\.?committed\.toml", _committed),
    (r"package\.json|\.czrc", _package),
    (r"(?:\.config/|\.github/)?(?:\.commitlintrc|commitlint\.config)(?:\.(?:json|ya?ml|[cm]?[jt]s))?", _commitlint),
)
