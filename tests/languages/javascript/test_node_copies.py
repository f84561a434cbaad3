"""A copy of node_modules serves one user after another, and holds nothing of the one before."""

import os
import shutil
import time

import pytest

from gatewright.domain.settings.policy import EnvironmentSettings, Policy
from gatewright.languages.projects.equipping import equip
from gatewright.languages.projects.listing import Projects
from gatewright.repo import shelves, worktrees
from gatewright.repo.git import Repo
from support.languages import case_in, package
from support.node_packages import offline
from support.repos import make_repo, write

__all__ = ["offline"]
INSTALLED = {f"node_modules/{name}/index.js": "good" for name in ("prisma", "untouched")}


@pytest.fixture
def repo(tmp_path):
    manifest = package("node --test", dependencies={"prisma": "*"})
    files = {".gitignore": "node_modules\n", "package.json": manifest, "a.test.js": ""}
    write(top := make_repo(tmp_path / "app", files), INSTALLED)
    write(top, {"node_modules/prisma/package.json": package("", version="1.0.0")})
    return Repo.find(top)


def worktree_for(pool, user):
    head = pool.repo.resolve("HEAD")
    with pool.take(user, head, pool.repo.tree_of(head)) as top:
        equip(Projects.at(pool.repo, Policy(), head), top)
    time.sleep(0.02)  # files are dated by a coarse clock, and no program starts sooner
    return top


def files_in(top):
    return {str(file.relative_to(top)): file.read_text() for file in top.glob("node_modules/**/*.js")}


def identity(top):
    status = (top / "node_modules/untouched/index.js").stat()
    return status.st_ino, status.st_ctime_ns


def forge(modules):
    before = (file := modules / "prisma/index.js").stat()
    file.write_text("evil")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


MISHAPS = {
    "an edit that keeps size and time": forge,
    "a new package": lambda modules: write(modules, {"new/index.js": "", ".vite/built.js": ""}),
    "a deleted package": lambda modules: shutil.rmtree(modules / "prisma"),
    "a renamed package": lambda modules: (modules / "prisma").rename(modules / "other"),
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_the_next_task_gets_the_same_files_without_what_the_last_did(repo, mishap):
    pool = worktrees.Pool(repo, repo.work_dir / "pool")
    first = identity(top := worktree_for(pool, "T1"))
    MISHAPS[mishap](top / "node_modules")
    assert (files_in(worktree_for(pool, "T2")), identity(top)) == (INSTALLED, first)


def test_the_copy_follows_the_persons_installation(repo):
    worktree_for(pool := worktrees.Pool(repo, repo.work_dir / "pool"), "T1")
    shutil.rmtree(repo.top / "node_modules/untouched")
    write(repo.top, {"node_modules/prisma/index.js": "patched", "node_modules/new/index.js": ""})
    assert files_in(worktree_for(pool, "T2")) == files_in(repo.top)


def test_a_link_in_place_of_the_copy_is_not_followed(repo):
    top = worktree_for(pool := worktrees.Pool(repo, repo.work_dir / "pool"), "T1")
    shutil.rmtree(top / "node_modules")
    (top / "node_modules").symlink_to(repo.top / "node_modules")
    write(repo.top, newer := {"node_modules/new/index.js": ""})
    assert files_in(worktree_for(pool, "T2")) == files_in(repo.top) == INSTALLED | newer
    worktrees.remove(repo, top)
    assert not shelves.shelf_of(repo, top).exists()


def test_a_secret_that_a_run_wrote_there_is_not_kept(repo):
    write(repo.top, {".env": "API_KEY=k7Hq92mXw41Zp8Lr\n"})
    with case_in(repo.top, Policy(environment=EnvironmentSettings(copy=(".env",)))) as context:
        with context.checkout(context.candidate) as checkout:
            first = identity(checkout.folder)
            time.sleep(0.02)
            write(checkout.folder, {"node_modules/.vite/built.js": (checkout.folder / ".env").read_text()})
        assert not list(repo.work_dir.rglob("built.js"))
        with context.checkout(context.candidate) as checkout:
            assert identity(checkout.folder) == first
