import os
import shutil

import pytest

from gatewright.repo import pictures
from gatewright.repo.git import Repo
from support.images import png
from support.repos import make_repo, write


def test_only_a_held_picture_outlives_the_cache(tmp_path):
    repo = Repo.find(make_repo(tmp_path, {"a.txt": ""}))
    held, loose = (pictures.keep(repo, pictures.image_of(png(shade))) for shade in (1, 2))
    pictures.hold(repo, [held])
    assert pictures.renew(repo, [held, loose])

    shutil.rmtree(repo.state_dir / "cache")

    assert pictures.read(repo, held) == ("png", png(1))
    assert pictures.read(repo, loose) is None
    assert not pictures.renew(repo, [held, loose])


@pytest.mark.parametrize("name", ["text", "svg", "large", "link", "pipe", "../outside", "linked/outside", "missing"])
def test_what_is_no_image_inside_the_folder_is_not_read(tmp_path, name):
    folder = tmp_path / "inside"
    files = {"text.png": "hello", "svg.png": "<svg/>", "large.png": png() + bytes(pictures.SIZE_LIMIT)}
    write(folder, files | {"real.png": png(), "../outside.png": png()})
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    (folder / "linked").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe.png")

    assert pictures.image_in(folder, folder / "real.png")
    assert pictures.image_in(folder, folder / f"{name}.png") is None
