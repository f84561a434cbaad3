"""Brings what `collectstatic` and `msgfmt` left in the person's checkout, which pages and translations need."""

import json
import posixpath
from pathlib import Path

from gatewright.gates.copies import bring
from gatewright.gates.project import Project, Site
from gatewright.gates.toolchains.python.generated import is_safe_to_add

_MANIFESTS = ("*/staticfiles.json", "*/*/staticfiles.json")


def bring_assets(project: Project, site: Site) -> None:
    own, paths = project.repo.project, site.tree.paths
    catalogues = [own / f"{path.removesuffix('.po')}.mo" for path in paths if path.endswith(".po")]
    homes = [own / posixpath.dirname(path) for path in paths if posixpath.basename(path) == "manage.py"]
    manifests = [file for home in homes for pattern in _MANIFESTS for file in home.glob(pattern)]
    for file in filter(Path.is_file, [*catalogues, *manifests]):
        path = str(file.relative_to(own))
        if not any(path in tree for tree in (site.tree, project.head, project.base)) and is_safe_to_add(site, path):
            bring(_with_new_files(site, file) if file in manifests else file, site.folder, path, project.repo.prefix)


def _with_new_files(site: Site, manifest: Path) -> Path:
    """Django refuses a static file that was added after the person last collected them."""
    names = [name for path in site.tree.paths if (name := f"/{path}".partition("/static/")[2])]
    try:
        content = json.loads(manifest.read_bytes())
        content["paths"] = {name: name for name in names} | content["paths"]
    except (ValueError, LookupError, TypeError):
        return manifest
    (extended := site.scratch / manifest.name).write_text(json.dumps(content))
    return extended
