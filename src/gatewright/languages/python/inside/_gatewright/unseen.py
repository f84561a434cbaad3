"""Importing this takes Gatewright's folder off PYTHONPATH, in an environment whose children find it without."""

import os

_entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
_others = [each for each in _entries if each != os.path.dirname(__file__).rpartition(os.sep)[0]]  # noqa: PTH120
if not _others:
    del os.environ["PYTHONPATH"]
elif _others != _entries:
    os.environ["PYTHONPATH"] = os.pathsep.join(_others)
