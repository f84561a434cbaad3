"""The JavaScript packages of a repository, and how they hang together."""

from collections.abc import Iterator

from gatewright.languages.javascript import manifest, workspaces
from gatewright.languages.javascript.layout import HANDS_ON
from gatewright.languages.javascript.script import Launch, Step, steps
from gatewright.languages.protocol import Package
from gatewright.languages.shared.folders import inside
from gatewright.workspace.trees import Tree


def packages(tree: Tree, folders: list[str]) -> Iterator[Package]:
    # One that only says which kind of module its folder holds is no package.
    read = {folder: manifest.read(tree, folder) for folder in folders}
    manifests = {folder: own for folder, own in read.items() if not own or own.keys() - {"type", "private", "main"}}
    by_name = {str(own["name"]): folder for folder, own in manifests.items() if "name" in own}
    scripts = {folder: steps(manifest.scripts(own), folder) for folder, own in manifests.items()}
    for folder, own in manifests.items():
        inner = inside(folder, manifests)
        members = [each for each in inner if workspaces.lists(tree, folder, each)]
        needs = [by_name[name] for name in sorted(by_name.keys() & manifest.declared(own).keys())]
        # A workspace's own build, and the checks in its test script, answer for its members.
        has_checks = any(not isinstance(step, Launch) and not HANDS_ON.search(step.text) for step in scripts[folder])
        needs += members if has_checks or "build" in manifest.scripts(own) else []
        holds = (each for each in inner if _runs_the_tests_of(scripts[folder], each, scripts[each], each in members))
        imports = tuple(quote + name for name, each in by_name.items() if each == folder for quote in "\"'")
        yield Package(
            folder, tuple(needs), tuple(holds), imported_as=imports if workspaces.around(tree, folder) else ()
        )


def _runs_the_tests_of(outer: list[Step], folder: str, own: list[Step], is_member: bool) -> bool:
    launches = [step for step in outer if isinstance(step, Launch)]
    if not any(isinstance(step, Launch) for step in own):
        return bool(launches)
    collects_all = any(not any("/" in word or word.startswith("test") for word in each.arguments) for each in launches)
    return (is_member and collects_all) or any(each.folder == folder for each in launches)
