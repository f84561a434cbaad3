"""The convention that the branches of a project's remotes keep to."""

import re
from collections.abc import Iterable

from gatewright.domain.convention import KNOWN_TYPES, Form
from gatewright.repo.convention.history import commonest, is_usual
from gatewright.repo.git import Repo

_READ = 200
# Those that last, and those that a program has named.
_NOT_FOR_A_CHANGE = re.compile(
    r"(?:HEAD|main|master|trunk|dev|develop|development|next|beta|alpha|canary|staging|stable|production|gh-pages)$"
    r"|(?:releases?|gatewright|dependabot|renovate|snyk|revert|backport|changeset|pre-commit-ci|gh-readonly-queue|l10n"
    r"|claude|codex|copilot|cursor|devin|jules)\b|v?\d+\.[\dx]|(?:.*-)?patch-\d+$"
)
_NAME = re.compile(
    r"(?:(?P<prefix>[^/]+)/)?(?:(?P<ticket>(?:[A-Z][A-Z\d]{1,9}-)?\d{1,7})(?P<after>[-_/]))?(?P<words>.+)"
)


def known(repo: Repo, merged: Iterable[str]) -> list[re.Match[str]]:
    """Most hosts delete a branch once it is merged, so those that merges name count too."""
    listed = ("--sort=-committerdate", f"--count={_READ}", "--format=%(refname:lstrip=3)", "refs/remotes/")
    names = dict.fromkeys([*repo.git("for-each-ref", *listed).split(), *merged])
    return [found for name in names if not _NOT_FOR_A_CHANGE.match(name) and (found := _NAME.match(name))]


def tickets(names: list[re.Match[str]]) -> list[str]:
    return [each["ticket"] for each in names if each["ticket"]]


def convention_of(names: list[re.Match[str]]) -> tuple[Form, tuple[str, ...]]:
    """The form of a name, and the types. Where a name begins with its owner's, `gatewright/…` fits as it is."""
    typed = [each for each in names if (each["prefix"] or "").lower() in KNOWN_TYPES]
    if is_usual((each in typed for each in names), at_least=2):
        keeping, form = typed, ["{type}/"]
    elif is_usual(not each["prefix"] for each in names):
        keeping, form = [each for each in names if not each["prefix"]], []
    else:
        return (), ()
    if is_usual((bool(each["ticket"]) for each in keeping), at_least=2):
        form.append("{ticket}" + commonest(each["after"] for each in keeping if each["ticket"])[0])
    has_underscores = is_usual((each["words"].count("_") > each["words"].count("-") for each in keeping), at_least=2)
    return (*form, "{underscored}" if has_underscores else "{dashed}"), _types([each["prefix"] for each in typed])


def _types(prefixes: list[str]) -> tuple[str, ...]:
    """A fix is not called a feature only because no other fix is under way."""
    seen = commonest(prefixes)
    fixes = {"fix", "bugfix", "bug", "hotfix"}.intersection(each.lower() for each in seen)
    return seen if fixes or not seen else (*seen, "bugfix" if "feature" in seen else "fix")
