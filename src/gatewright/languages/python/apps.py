"""How a Django or FastAPI application is started."""

import posixpath
import re
from collections.abc import Iterator

from gatewright.domain.files import BESIDE_THE_PRODUCT, Kind, kind_of
from gatewright.domain.settings.app import PORT, AppSettings
from gatewright.languages.python.requirements import is_manifest
from gatewright.workspace.trees import Tree

_FASTAPI = re.compile(r"(?m)^(\w+)(?:: *[\w.]+)? *= *(?:fastapi\.)?FastAPI\(|^def (\w+)\(\) *-> *FastAPI:")
_HAS_A_SERVER = re.compile(r"(?i)\buvicorn\b|fastapi\[[^]]*\b(standard|all)\b")
_OWN_DATABASE = re.compile(r"backends\.sqlite3['\"],\s*['\"]NAME['\"]: [^\n]*\bBASE_DIR\b")
_OTHER_DATABASE = re.compile(r"(?i)backends\.(?!sqlite3)(postg|mysql|oracle)|database_url|env\.db")


def found(tree: Tree) -> Iterator[AppSettings]:
    own = [path for path in tree.paths if path.endswith(".py") and kind_of(path) is Kind.CODE]
    code = sorted((path for path in own if not BESIDE_THE_PRODUCT.search(path)), key=lambda path: path.count("/"))
    for path in code:
        if posixpath.basename(path) == "manage.py" and "django" in tree.text(path):
            yield _django(tree, path, code)
    if any(_HAS_A_SERVER.search(tree.text(path)) for path in tree.paths if is_manifest(path)):
        naming = set(tree.files_with("FastAPI("))
        made = ((path, _FASTAPI.search(tree.text(path))) for path in code if path in naming)
        yield from [_fastapi(tree, path, app) for path, app in made if app][:1]


def _django(tree: Tree, script: str, code: list[str]) -> AppSettings:
    """A clean checkout has no tables yet. A change's migrations must never reach a database outside it."""
    settings = "\n".join(tree.text(path) for path in code if "settings" in path)
    is_own = _OWN_DATABASE.search(settings) and not _OTHER_DATABASE.search(settings)
    steps = [*["migrate --no-input"] * bool(is_own), f"runserver --noreload 127.0.0.1:{PORT}"]
    return AppSettings(start=" && ".join(f"python manage.py {step}" for step in steps), root=posixpath.dirname(script))


def _fastapi(tree: Tree, path: str, app: re.Match[str]) -> AppSettings:
    """Its own /docs page loads its scripts from another host."""
    is_in_src = path.startswith("src/") and "src/__init__.py" not in tree
    module = path.removeprefix("src/") if is_in_src else path
    target = f"{module.removesuffix('.py').removesuffix('/__init__').replace('/', '.')}:{app[1] or app[2]}"
    options = [*["--factory"] * bool(app[2]), *["--app-dir src"] * is_in_src, f"--port {PORT}"]
    has_a_front_page = re.search(r"""\.(get|mount)\(\s*["']/["']""", tree.text(path))
    pages = ("/",) if has_a_front_page else ("/openapi.json",)
    return AppSettings(start=f"python -m uvicorn {target} {' '.join(options)}", pages=pages)
