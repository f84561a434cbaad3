"""Brings what `collectstatic` and `msgfmt` left in the person's checkout, which pages and translations need."""

import json
from pathlib import Path

from gatewright.languages.python import generated
from gatewright.workspace.project import Checkout, Project

_MANIFESTS = ("*/staticfiles.json", "*/*/staticfiles.json")


def bring_assets(project: Project, checkout: Checkout) -> None:
    own, paths = project.repo.project, checkout.tree.paths
    catalogues = [own / f"{path.removesuffix('.po')}.mo" for path in paths if path.endswith(".po")]
    homes = [own / folder for folder in checkout.tree.folders_with("manage.py")]
    manifests = [file for home in homes for pattern in _MANIFESTS for file in home.glob(pattern)]
    for file in filter(Path.is_file, [*catalogues, *manifests]):
        path = str(file.relative_to(own))
        if not any(path in tree for tree in (checkout.tree, project.head, project.base)):
            generated.add(checkout, _with_new_files(checkout, file) if file in manifests else file, path)


def _with_new_files(checkout: Checkout, manifest: Path) -> Path:
    """Django refuses a static file that was added after the person last collected them."""
    names = [name for path in checkout.tree.paths if (name := f"/{path}".partition("/static/")[2])]
    try:
        content = json.loads(manifest.read_bytes())
        content["paths"] = {name: name for name in names} | content["paths"]
    except (ValueError, LookupError, TypeError):
        return manifest
    (extended := checkout.scratch / manifest.name).write_text(json.dumps(content))
    return extended
