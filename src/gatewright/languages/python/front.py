"""Stands in for an install of the tree under test: a thin environment in front of the one that has its dependencies.

It holds the tree's own metadata and console scripts, and its Python finds the checkout with no variable set.
"""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from gatewright.languages.python import thin_venv
from gatewright.languages.python.distribution import Distribution, version_from_git
from gatewright.languages.python.interpreter import INSIDE, Interpreter
from gatewright.languages.python.manifests import canonical
from gatewright.repo.folders import remove
from gatewright.repo.sandbox.walls import SOURCES
from gatewright.workspace.cache import digest, stamp
from gatewright.workspace.checkouts import first_free
from gatewright.workspace.project import Checkout

_SCRIPT_GROUPS = ("console_scripts", "gui_scripts")
# A first line cannot name a Python whose path is long or has a space, so the shell starts it.
_SCRIPT = """#!/bin/sh
'''exec' {python} "$0" "$@"
' '''
import sys
from {module} import {first}

if __name__ == "__main__":
    sys.exit({function}())
"""
_GONE = '#!/bin/sh\necho "${0##*/}: the project no longer declares this script" >&2\nexit 127\n'
# In a test run, these two do what PYTHONPATH would: for this Python, and for a script that names the person's.
_START = (
    'import os, sys; "GATEWRIGHT_PYTHON_RUN" in os.environ'
    f' and (sys.path.insert(0, {str(INSIDE)!a}), __import__("_gatewright.unseen"))\n'
)
_WRAPPER = """#!/bin/sh
[ -z "$GATEWRIGHT_PYTHON_RUN" ] || export PYTHONPATH={inside}"${{PYTHONPATH:+:$PYTHONPATH}}"
exec {program} "$@"
"""


def made(
    checkout: Checkout,
    under: Interpreter,
    own: Sequence[Distribution],
    roots: Sequence[str],
    bins: Sequence[Path],
    before: Sequence[Distribution],
    *,
    is_unseen: bool,
) -> Path:
    """The environment's folder.

    `bins` hold the programs that tests may look for beside their Python, and `before` is what the base declares.
    With `is_unseen`, the tests find nothing of Gatewright's on PYTHONPATH.
    """
    known = {name for each in before for _, name, _ in each.entry_points or ()}
    home = checkout.tree.repo.work_dir / "environments"
    described = [(*each[:3], sorted(each.entry_points or ()), each.requires) for each in own]
    stamps = stamp(__file__, *bins, *under.package_folders)
    name = f"front-{digest(under, described, roots, sorted(known), is_unseen, stamps)}"
    folder = home / name / "venv"
    with first_free(home, [name]):
        if not (home / name / SOURCES).exists():
            remove(home / name)
            thin_venv.write(folder, under)
            packages = thin_venv.packages_in(folder, under)
            # With INSIDE on the path, the tree is put in its place later, and more carefully.
            line = f"import sys; {str(INSIDE)!a} in sys.path or sys.path.extend({list(roots)!a})\n"
            (packages / "a_gatewright.pth").write_text(_START * is_unseen + line)
            for each in own:
                _write_metadata(packages, each, under, checkout)
                _write_scripts(
                    folder / "bin", each, under, os.pathsep.join([*map(str, bins), checkout.env["PATH"]]), known
                )
            _link_the_rest(folder, under, bins, is_unseen)
        (home / name / SOURCES).touch()
    return folder


def _installed_entry_points(own: Distribution, under: Interpreter) -> set[tuple[str, str, str]]:
    installed = under.distribution(own.name).entry_points if under.version_of(own.name) else ()
    return {(each.group, each.name, each.value.replace(" ", "")) for each in installed}


def _write_metadata(packages: Path, own: Distribution, under: Interpreter, checkout: Checkout) -> None:
    from email import message_from_string

    from packaging.utils import canonicalize_version

    present, old = under.version_of(own.name), _installed_entry_points(own, under)
    installed = under.distribution(own.name) if present else None
    text = installed and (installed.read_text("METADATA") or installed.read_text("PKG-INFO"))
    fields = message_from_string(text or "")
    stated = own.version or present or version_from_git(checkout.tree.repo)
    version = canonicalize_version(stated, strip_trailing_zero=False)
    entry_points = old if own.entry_points is None else own.entry_points
    summary = " ".join((own.summary or fields.get("Summary", "")).split())
    is_same = (version, summary, entry_points) == (present, fields.get("Summary", ""), old)
    if is_same and under.records[canonical(own.name)].suffix == ".dist-info":
        return
    for key, value in {"Metadata-Version": "2.1", "Name": own.name, "Version": version, "Summary": summary}.items():
        del fields[key]
        fields[key] = value
    for line in () if present else own.requires:
        fields["Requires-Dist"] = line
    record = packages / f"{canonical(own.name).replace('-', '_')}-{re.sub(r'[/-]', '_', version)}.dist-info"
    record.mkdir(exist_ok=True)
    headers = "".join(f"{key}: {value}\n" for key, value in fields.raw_items() if value)
    (record / "METADATA").write_text(f"{headers}\n{fields.get_payload()}", encoding="utf-8")
    (record / "entry_points.txt").write_text("".join(_as_ini(sorted(entry_points))), encoding="utf-8")


def _as_ini(entry_points: list[tuple[str, str, str]]) -> Iterator[str]:
    for group in dict.fromkeys(group for group, _, _ in entry_points):
        yield f"[{group}]\n"
        yield from (f"{name} = {target}\n" for each, name, target in entry_points if each == group)


def _write_scripts(folder: Path, own: Distribution, under: Interpreter, path: str, known: set[str]) -> None:
    installed = _installed_entry_points(own, under)
    old, new = (
        {name: target for group, name, target in each if group in _SCRIPT_GROUPS and re.fullmatch(r"\w[\w.+-]*", name)}
        for each in (installed, installed if own.entry_points is None else own.entry_points)
    )
    for name in old.keys() | new.keys():
        # A change does not get to replace a program that the gates run.
        is_taken = name not in known and name not in old and shutil.which(name, path=path)
        if is_taken or os.path.lexists(folder / name):
            continue
        module, _, function = new.get(name, "").partition("[")[0].partition(":")
        python = shlex.quote(str(folder / "python"))
        text = _SCRIPT.format(python=python, module=module, first=function.partition(".")[0], function=function)
        thin_venv.write_program(folder / name, text if name in new else _GONE)


def _link_the_rest(folder: Path, under: Interpreter, bins: Sequence[Path], is_unseen: bool) -> None:
    for program in (program for each in bins for program in each.iterdir()):
        if os.path.lexists(link := folder / "bin" / program.name):
            continue
        if is_unseen and _is_a_python_script(program):
            text = _WRAPPER.format(inside=shlex.quote(str(INSIDE)), program=shlex.quote(str(program)))
            thin_venv.write_program(link, text)
        else:
            link.symlink_to(program)
    for name in ("share", "etc", "include") if bins else ():
        if Path(under.prefix, name).is_dir():
            (folder / name).symlink_to(Path(under.prefix, name))


def _is_a_python_script(program: Path) -> bool:
    if not (program.is_file() and os.access(program, os.R_OK | os.X_OK)):
        return False
    with program.open("rb") as file:
        return bool(re.match(rb"#!(.*python|/bin/sh\n'''exec')", file.read(500)))
