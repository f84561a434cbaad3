"""tsconfig files: how imports are resolved is the change's to say, and how strictly code is judged is the base's."""

import json
import posixpath
import re
from collections.abc import Iterable
from typing import Any

from gatewright.languages.javascript import manifest
from gatewright.languages.shared.graphs import reachable
from gatewright.languages.shared.tables import read_jsonc, table
from gatewright.workspace.trees import Tree

Config = dict[str, Any]
NATIVE = "@typescript/native-preview"
_NAME = re.compile(r"(^|/)tsconfig[^/]*\.json$")
_OPTIONS = "compilerOptions"
_SCOPE = ("files", "include", "exclude", "references")
# Where modules and types are found, which syntax is understood, and what is written. Any other option may loosen.
_RESOLVING = re.compile(
    r"baseUrl|paths|rootDirs?|typeRoots|types|module\w*|customConditions|resolve\w+|preserveSymlinks|jsx\w*|lib|target"
    r"|allow(ImportingTsExtensions|ArbitraryExtensions|SyntheticDefaultImports|Js)|rewriteRelativeImportExtensions"
    r"|esModuleInterop|experimentalDecorators|emit\w+|downlevelIteration|useDefineForClassFields|importHelpers|plugins"
    r"|composite|incremental|tsBuildInfoFile|out\w+|declaration\w*|noEmit|(inline)?[sS]ource\w+|ignoreDeprecations"
)


def entries(tree: Tree) -> list[str]:
    """The files that tsc is started on."""
    folders = [""] if "tsconfig.json" in tree else manifest.packages(tree)
    return [path for folder in folders if (path := posixpath.join(folder, "tsconfig.json")) in tree]


def read(tree: Tree, path: str) -> Config:
    return read_jsonc(tree.text(path)) or {}


def references(tree: Tree, path: str) -> list[str]:
    names = (str(each.get("path")) for each in _listed(read(tree, path).get("references")) if isinstance(each, dict))
    return _located(tree, path, names, "/tsconfig.json")


def projects(tree: Tree) -> list[str]:
    """The entries, and all that they refer to."""
    return reachable(entries(tree), lambda path: references(tree, path))


def checker_of(tree: Tree, config: str) -> str:
    folders = [folder for folder in manifest.packages(tree) if not folder or config.startswith(f"{folder}/")]
    packages = [manifest.read(tree, folder) for folder in folders]
    declared = {name for each in packages for name in manifest.declared(each)}
    scripts = " ".join(script for each in packages for script in manifest.scripts(each).values())
    is_native = NATIVE in declared and ("tsgo" in scripts or "typescript" not in declared)
    return next((name for name in ("svelte-check", "vue-tsc") if name in declared), "tsgo" if is_native else "tsc")


def settled(tree: Tree, base: Tree) -> Tree:
    """`tree` with the base's strictness, also in other projects' files. Which files are checked stays as it is."""
    own, old = tree, _files(base.outer, (base.root + path for path in base.paths))
    tree, base = tree.outer, base.outer
    files: dict[str, bytes | None] = {}
    for path in reachable(old, lambda path: _parents(tree, path)):
        if base.entries.get(path) == tree.entries.get(path):
            continue
        if path not in tree:
            files[path] = base.read(path)
        elif (now := read_jsonc(tree.text(path))) is not None and (strict := read_jsonc(base.text(path))) is not None:
            merged = _merged(now, strict)
            files |= {path: json.dumps(merged, indent=2).encode()} if merged != now else {}
    return own.at(tree.with_files(files).id) if files else own


def with_scope_of(base: Tree, tree: Tree) -> dict[str, bytes]:
    """The files to rewrite, so that `tree` is checked as widely as the base."""
    files = {}
    for path in reachable(_files(base, base.paths), lambda path: _parents(tree, path)):
        own, old = read(tree, path), read(base, path)
        wide = {key: value for key, value in own.items() if key not in _SCOPE}
        wide |= {key: old[key] for key in _SCOPE if key in old}
        if "files" in wide:
            wide["files"] = [name for name in _listed(wide["files"]) if _located(tree, path, [str(name)], "")]
        lost = {key: value for key, value in table(old, _OPTIONS).items() if key not in table(own, _OPTIONS)}
        lost |= {"allowJs": True} if table(old, _OPTIONS).get("allowJs") else {}
        if path in tree and base.entries.get(path) != tree.entries[path] and (wide != own or "allowJs" in lost):
            files[path] = json.dumps(wide | {_OPTIONS: table(own, _OPTIONS) | lost}).encode()
    return files


def _merged(own: Config, strict: Config) -> Config:
    kept = {key: value for key, value in table(own, _OPTIONS).items() if _RESOLVING.fullmatch(key)}
    kept |= {key: value for key, value in table(strict, _OPTIONS).items() if not _RESOLVING.fullmatch(key)}
    merged = own | ({_OPTIONS: kept} if kept != table(own, _OPTIONS) else {})
    for key in ("vueCompilerOptions", "angularCompilerOptions"):
        merged |= {key: strict[key]} if key in strict else {}
    # Of several parents the last wins, so the base's come last.
    old = _listed(strict.get("extends"))
    parents = [*(name for name in _listed(own.get("extends")) if name not in old), *old]
    if parents != _listed(own.get("extends")):
        merged["extends"] = parents if len(parents) > 1 else parents[0]
    return merged


def _files(tree: Tree, among: Iterable[str]) -> list[str]:
    return reachable(filter(_NAME.search, among), lambda path: [*_parents(tree, path), *references(tree, path)])


def _parents(tree: Tree, path: str) -> list[str]:
    """What it extends in the tree. A package of the workspace counts, as a change can edit that too."""
    names = [str(name) for name in _listed(read(tree, path).get("extends"))]
    found = _located(tree, path, (name for name in names if name.startswith(".")), ".json")
    for name in (name for name in names if not name.startswith(".")):
        for folder in manifest.packages(tree):
            if f"{name}/".startswith(start := f"{manifest.read(tree, folder).get('name')}/"):
                found += _located(tree, f"{folder}/", [name[len(start) :] or "tsconfig.json"], ".json")
    return found


def _located(tree: Tree, path: str, names: Iterable[str], ending: str) -> list[str]:
    places = (posixpath.join(posixpath.dirname(path), name + end) for name in names for end in ("", ending))
    return [place for place in dict.fromkeys(map(posixpath.normpath, places)) if place in tree]


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
