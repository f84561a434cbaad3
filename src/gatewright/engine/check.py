"""`gatewright check`: works out which change a person means, and under which rules, and puts it to the gates."""

import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from gatewright.domain.errors import UsageError
from gatewright.domain.policy import Policy
from gatewright.domain.report import Change, Depth, Report, Waiver
from gatewright.domain.settings import SETTINGS_FILE
from gatewright.domain.settings_text import SIZE_LIMIT, parse_settings
from gatewright.domain.spec import Requirement, Spec
from gatewright.gates.project import Progress, silent
from gatewright.gates.runner import judge
from gatewright.repo import forks, readiness
from gatewright.repo.git import GitError, Repo, call_git
from gatewright.repo.saved_files import read_within
from gatewright.repo.snapshot import at_project, working_tree
from gatewright.store.format import refuse_if_newer

_TRAILER = re.compile(r"^Gatewright-(Waive|Allow-Test-Change): *(.+?)(?: +(?:--?|—) +(.*))?$", re.I | re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Request:
    base: str | None = None
    staged: bool = False
    commit: str | None = None
    spec: Path | None = None
    config: Path | None = None
    quick: bool = False
    use_cache: bool = True
    test_changes: tuple[str, ...] = ()
    waivers: tuple[str, ...] = ()


def check(repo: Repo, request: Request, progress: Progress = silent) -> Report:
    readiness.check_version(repo)
    refuse_if_newer(repo.state_dir)  # its cached results lie beside the log
    if request.spec and request.spec.is_file():
        from gatewright.specs.source import on_disk

        on_disk().open(str(request.spec))  # refuses one that is too large, before git stores it
    tip, notes = _commit(repo, request.commit, "--commit") if request.commit else repo.resolve("HEAD"), list[str]()
    base = _base(repo, request, tip, notes)
    policy = _policy(repo, request, base)
    notes += readiness.check_checkout(repo, repo.tree_of(tip or base))
    if request.commit:
        candidate = repo.tree_of(request.commit)
    elif request.staged:
        candidate = _index_tree(repo)
    else:
        candidate = working_tree(repo.top, at_project(repo.prefix, policy.environment.copy))
    requirements, base_requirements = _requirements(repo, request, base, candidate, notes)
    test_changes, waivers = _permissions(repo, request, policy, base, tip, notes)
    change = Change(
        base=base,
        candidate=candidate,
        depth=Depth.QUICK if request.quick else Depth.FULL,
        requirements=requirements,
        base_requirements=base_requirements,
        test_changes=(*test_changes, *_allowed_by(base_requirements)),
        waivers=waivers,
    )
    if not request.config and SETTINGS_FILE not in repo.files(base) and SETTINGS_FILE in repo.files(candidate):
        notes.append(f"The base has no {SETTINGS_FILE}. To use the new one now, pass --config {SETTINGS_FILE}.")
    if repo.tree_of(base) == candidate:
        notes.append("Nothing differs from the base. To judge commits that are already made, name a base with --base.")
    report = judge(repo, change, policy, use_cache=request.use_cache, progress=progress, start_services=True)
    found = {finding.id for gate in report.gates for finding in gate.findings}
    notes += [f"--waive {target} matches no finding so far." for target in request.waivers if target not in found]
    return replace(report, notes=(*report.notes, *notes))


def _commit(repo: Repo, ref: str, option: str) -> str:
    if commit := repo.resolve(ref):
        return commit
    fix = "name a branch, a tag or a commit. In a shallow clone, fetch it first."
    raise UsageError(f"{option} {ref}: git knows no such commit.", fix)


def _base(repo: Repo, request: Request, tip: str | None, notes: list[str]) -> str:
    if request.base:
        if not repo.resolve(request.base) and (tree := repo.resolve(request.base, "tree")):
            return tree
        named = _commit(repo, request.base, "--base")
        if not (fork := tip and forks.merge_base(repo, named, tip)) and forks.is_shallow(repo):
            notes.append(
                f"This clone is too shallow to tell where the change left {request.base}, so all that differs counts."
            )
        return fork or named
    if tip is None:
        return repo.git("hash-object", "-w", "-t", "tree", "--stdin")
    if request.staged:
        return _merged_parents(repo) or tip
    fork = forks.fork_point(repo, tip)
    if request.commit and fork in (None, tip):
        if (
            not (parent := repo.resolve(f"{tip}^"))
            and "\nparent " in repo.git("cat-file", "commit", tip).partition("\n\n")[0]
        ):
            raise UsageError(f"this clone is too shallow to hold the parent of {request.commit}.", forks.DEEPEN)
        return parent or repo.git("hash-object", "-w", "-t", "tree", "--stdin")
    return fork or tip


def _merged_parents(repo: Repo) -> str | None:
    """During a merge, only what git would not have done by itself is the person's change."""
    if not repo.resolve("MERGE_HEAD"):
        return None
    done = call_git(repo.top, "merge-tree", "--write-tree", "--no-messages", "HEAD", "MERGE_HEAD", check=False)
    return done.stdout.decode(errors="replace").partition("\n")[0] if done.returncode == 0 else None


def _index_tree(repo: Repo) -> str:
    """From a copy, as writing a tree also writes the index. `git commit -a` names an index of its own."""
    index = repo.top / (os.environ.get("GIT_INDEX_FILE") or repo.git("rev-parse", "--git-path", "index"))
    with tempfile.TemporaryDirectory(prefix="gatewright-") as scratch:
        if index.exists():
            shutil.copy2(index, f"{scratch}/index")
        try:
            return repo.git("write-tree", env={"GIT_INDEX_FILE": f"{scratch}/index"})
        except GitError:
            raise UsageError("the index has unresolved conflicts.", "resolve them, and `git add` the files.") from None


def _policy(repo: Repo, request: Request, base: str) -> Policy:
    if request.config:
        return parse_settings(read_within(request.config, SIZE_LIMIT), str(request.config)).policy
    if (data := repo.read(base, SETTINGS_FILE, SIZE_LIMIT)) is None:
        return Policy()
    try:
        return parse_settings(data, SETTINGS_FILE).policy
    except UsageError as error:
        fix = f"{error.fix} This is the base's copy; until it is mended there, pass --config {SETTINGS_FILE}."
        raise UsageError(error.problem, fix, file=error.file, line=error.line) from None


def _requirements(
    repo: Repo, request: Request, base: str, candidate: str, notes: list[str]
) -> tuple[tuple[Requirement, ...], tuple[Requirement, ...]]:
    """The spec to hold the change to, and the spec as the base has it."""
    if not request.spec:
        return (), ()
    from gatewright.specs.reader import holds_spec, read_spec, read_spec_in
    from gatewright.specs.source import SIZE_LIMIT as SPEC_LIMIT

    whole, place = Repo(repo.top, repo.common_dir, ""), request.spec.resolve()
    inside = place.relative_to(repo.top).as_posix() if place.is_relative_to(repo.top) else None

    def spec_in(revision: str) -> Spec | None:
        paths, read = whole.files(revision), partial(whole.read, revision, limit=SPEC_LIMIT)
        return read_spec_in(read, paths, inside) if inside and holds_spec(paths, inside) else None

    if (before := spec_in(base)) is None:
        return (spec_in(candidate) or read_spec(request.spec)).whole, ()
    try:
        after = spec_in(candidate)
    except UsageError:
        after = None
    if not after or after.digest != before.digest:
        notes.append(f"The change edits {request.spec}. That counts from the next change on.")
    return before.whole, before.whole


def _allowed_by(requirements: tuple[Requirement, ...]) -> list[Waiver]:
    listed = ((task.id, pattern) for task in requirements for pattern in task.changes_tests)
    return [Waiver(pattern, f"{task} lists it under changes_tests", "spec") for task, pattern in listed]


def _permissions(
    repo: Repo, request: Request, policy: Policy, base: str, tip: str | None, notes: list[str]
) -> tuple[tuple[Waiver, ...], tuple[Waiver, ...]]:
    test_changes = [Waiver(pattern, "--allow-test-change") for pattern in request.test_changes]
    waivers = [Waiver(target, "--waive") for target in request.waivers]
    span = [tip, f"^{base}"] if tip and repo.resolve(base) else []
    trailers = (
        _TRAILER.findall(repo.git("log", "--no-show-signature", "--format=%(trailers:only,unfold)", *span, "--"))
        if span
        else []
    )
    if trailers and not policy.gates.integrity.allow_trailers:
        notes.append("Commit trailers are ignored, as the base does not set `allow_trailers` under [gates.integrity].")
        trailers = []
    for kind, target, reason in trailers:
        (waivers if kind.lower() == "waive" else test_changes).append(
            Waiver(target, reason or "no reason given", "trailer")
        )
    return tuple(test_changes), tuple(waivers)
