"""A disk whose power can be cut: ext4 in a file. A copy of that file holds only what was written out."""

import subprocess
from contextlib import contextmanager


class Disk:
    def __init__(self, folder):
        self.folder, self.image = folder, folder.with_suffix(".ext4")

    def sync(self):
        _run("sync", "--file-system", self.folder)

    def cut_the_power(self):
        _run("cp", "--sparse=always", self.image, copy := self.image.with_suffix(".copy"))
        _run("umount", "--lazy", self.folder)
        copy.replace(self.image)
        _run("mount", "-o", "loop", self.image, self.folder)


@contextmanager
def mounted(folder):
    disk = Disk(folder)
    folder.mkdir()
    _run("mkfs.ext4", "-q", "-b", "4096", "-N", "8000", disk.image, "64M")
    _run("mount", "-o", "loop", disk.image, folder)
    try:
        yield disk
    finally:
        _run("umount", "--lazy", folder)


def _run(*command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
