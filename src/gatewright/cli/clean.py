"""`gatewright clean`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from gatewright.cli.terminal import say
from gatewright.domain.errors import UsageError
from gatewright.languages.projects.around import project_around
from gatewright.repo import freeing
from gatewright.repo.freeing import Item
from gatewright.store.format import refuse_if_newer


@click.command()
@click.option("--all", "everywhere", is_flag=True, help="For every repository, not only this one.")
@click.option("--dry-run", "-n", is_flag=True, help="Say what would be freed, and delete nothing.")
def clean(everywhere: bool, dry_run: bool) -> None:
    """Free checkouts, environments and caches. The log, branches and unsaved work stay."""
    import platformdirs

    try:
        repo = project_around(Path.cwd())
    except UsageError:  # outside a repository there are still those that are gone
        own = None
    else:
        refuse_if_newer(repo.state_dir)
        own = repo.work_dir
    total = 0
    for folder in freeing.repository_folders(platformdirs.user_cache_path("gatewright").resolve()):
        origin, is_gone = freeing.origin_of(folder), freeing.is_gone(folder)
        if everywhere or folder == own or is_gone:
            items = freeing.free(folder, dry_run=dry_run, measure=True)
            if origin and not any(item.path == folder for item in items):
                items += _results(origin, dry_run)
            total += _show(f"{origin or folder}{' (gone)' if is_gone else ''}", items)
    say(f"{'Would free' if dry_run else 'Freed'} {_amount(total)}.")


def _results(origin: Path, dry_run: bool) -> Iterator[Item]:
    if files := list((results := origin / "gatewright/cache").glob("*")):
        yield Item(results, "cached results", freeing.size_of(results))
    for file in () if dry_run else files:
        file.unlink(missing_ok=True)


def _show(title: str, items: list[Item]) -> int:
    sizes = Counter[str]()
    for item in items:
        sizes[item.kind] += 0 if item.kept_because else item.size
    rows = [f"  {_amount(size):>10}  {kind}" for kind, size in sizes.most_common() if size]
    rows += [f"  Kept {item.path}: {item.kept_because}." for item in items if item.kept_because]
    if rows:
        say("\n".join([title, *rows]))
    return sizes.total()


def _amount(size: int) -> str:
    return f"{size / 2**30:.1f} GiB" if size >= 2**30 else f"{size / 2**20:.1f} MiB"
