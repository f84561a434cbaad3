"""How a Vite or Next.js application is started."""

import re
from collections.abc import Iterator

from gatewright.domain.settings.app import PORT, AppSettings
from gatewright.languages.javascript import manifest
from gatewright.languages.shared import shell
from gatewright.workspace.trees import Tree

# Each package's command that serves, its options for that, and a file that only an application of its has.
_FRAMEWORKS = {
    "next": ("next dev", f"--hostname 127.0.0.1 --port {PORT}", r"(src/)?(app|pages)/.+"),
    "vite": ("vite", f"--host 127.0.0.1 --port {PORT} --strictPort", r"(\w+/)?index\.html|src/app\.html"),
}
_SERVES = re.compile(r"(?:\S+=\S* |cross-env )*(next|vite)(?: dev| serve)?(?: (?!build|preview|start|lint)[^&|;]*)?")


def found(tree: Tree) -> Iterator[AppSettings]:
    own = manifest.read(tree)
    scripts = manifest.scripts(own)
    # Options that npm is given go to a script's last command.
    last = {name: _SERVES.fullmatch(shell.segments(scripts.get(name, ""))[-1]) for name in ("dev", "start", "serve")}
    for package, (command, options, page) in _FRAMEWORKS.items():
        script = next((name for name, serves in last.items() if serves and serves[1] == package), None)
        pages = list(filter(re.compile(page).fullmatch, tree.paths))
        is_plain = package in manifest.declared(own) and (package == "next" or "index.html" in pages)
        if pages and (script or is_plain):
            # npm runs a script whichever manager installed the packages.
            yield AppSettings(start=f"npm run {script} -- {options}" if script else f"{command} {options}")
            return
