"""Why a test that fails or skips on both trees may do so, and what would make it run."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from gatewright.languages.conventions import of_tree
from gatewright.languages.conventions.errors import Errors
from gatewright.languages.runs import Result, TestCase
from gatewright.languages.shared.failures import BUSY, OUTAGE, cause
from gatewright.repo.git_calls import git, split_nul
from gatewright.repo.redaction import is_provider_key
from gatewright.workspace import variables
from gatewright.workspace.isolation import REFUSED_WRITE
from gatewright.workspace.project import Project

_MISSING = r"(failed to|could not) (resolve|load)|no such file|ENOENT|does ?not ?exist|not ?found"
_NOT_INSTALLED = r"not installed|: (command )?not found|executable (file not found|doesn't exist)|spawn \S+ ENOENT"
_UNSET = re.compile(r"(?i)environ|\benv\b|variable|not (set|defined|found)|must be set|is required|missing")
_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b")


class Cures:
    def __init__(self, project: Project) -> None:
        self._project, self._languages = project, of_tree(project.candidate, Errors)

    def withheld(self, test: TestCase) -> str | None:
        """The cure, if the test lacks what the person's own run has. There it may pass, and notice the change."""
        said = "\n".join(cause(test.message))
        if path := next(self._ignored_in(said), None):
            path = self._project.root + path
            return (
                f"It needs {path}, which git ignores. Name that in `copy` under [environment], or make it in `setup`."
            )
        if name := next(self._unset_in(said), None):
            return f'It needs the variable {name}. Set pass_env = ["{name}"] under [environment].'
        if REFUSED_WRITE.search(said) and self._project.policy.gates.sandbox != "off":
            return "The sandbox refused it a write. Name that folder in `writable` under [environment]."
        return None

    def likely(self, test: TestCase) -> str:
        said = "\n".join(cause(test.message))
        if BUSY.search(said):
            return "Free the port or the database that another program holds."
        if OUTAGE.search(said):
            return "Start the service that is needed, or name it in `up` and `ready` under [environment]."
        if re.search("|".join([_NOT_INSTALLED, *(each.missing_package for each in self._languages)]), said, re.I):
            return "Install what is missing, or name a `setup` command under [environment]."
        if self._variables_in(said):
            return "Set the variable, and name it in `pass_env` under [environment]."
        if test.result is Result.SKIPPED:
            return ""
        return "Mend it on the base. If it passes in your own run, name what that has under [environment]."

    def _variables_in(self, said: str) -> list[str]:
        named = [name for line in filter(_UNSET.search, said.splitlines()) for name in _VARIABLE.findall(line)]
        return named + [name for language in self._languages for name in re.findall(language.unset, said)]

    def _unset_in(self, said: str) -> Iterator[str]:
        withheld = os.environ.keys() - variables.minimal(self._project.policy.environment).keys()
        return (name for name in self._variables_in(said) if name in withheld and not is_provider_key(name))

    def _ignored_in(self, said: str) -> Iterator[str]:
        for language in self._languages:
            said = language.spelled_out(said, self._ignored)
        missing = re.compile("|".join([_MISSING, *(each.missing_module for each in self._languages)]), re.IGNORECASE)
        for line in filter(missing.search, said.splitlines()):
            for word in re.findall(r"[\w.@~/-]+", line):
                if re.search(r"[./]\w", word) or f"'{word}'" in line:
                    yield from (path for path in self._ignored if self._names(word.rstrip("."), path))

    def _names(self, word: str, path: str) -> bool:
        """Whether a module or a path in a message is this ignored file, or lies in this ignored folder."""
        relative = re.sub(r"^([.@~]+/)+", "", word)
        for name in (relative, relative.replace(".", "/")):
            if not path.endswith("/"):
                forms = {f"/{path}", f"/{posixpath.splitext(path)[0]}"}
                if any(form.endswith(f"/{name}") or f"/{name}".endswith(form) for form in forms):
                    return True
            elif (inside := f"/{name}/".partition(f"/{posixpath.basename(path[:-1])}/"))[1]:
                place = self._project.repo.project / path / inside[2]
                if place.is_file() or any(place.parent.glob(f"{place.name}.*")) or any(place.glob("*.*")):
                    return True
        return False

    @cached_property
    def _ignored(self) -> list[str]:
        """What the person's checkout has, and no tree; apart from installed packages and what `copy` brings."""
        repo, whole = self._project.repo, self._project.whole.repo
        if not repo.project.is_dir():
            return []
        listed = git(repo.project, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        copied = {path for pattern in self._project.policy.environment.copy for path in whole.project.glob(pattern)}
        installed = "|".join([r"(^|/)\.\w*cache/", *(each.installed for each in self._languages)])
        paths = (path for path in split_nul(listed) if not re.search(installed, path))
        return [path for path in paths if repo.project / path not in copied]
