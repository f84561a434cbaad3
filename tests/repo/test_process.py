import os
import sys

import psutil

from gatewright.repo import process


def test_off_linux_a_short_child_costs_no_scan_and_an_unreadable_process_is_borne(tmp_path, monkeypatch):
    read, environ = [], psutil.Process.environ

    def as_on_macos(each):
        read.append(each.pid)
        if each.pid == os.getpid():
            raise SystemError("returned a result with an exception set")
        return environ(each)

    monkeypatch.setattr(psutil.Process, "environ", as_on_macos)
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(process, "_SHORT_SECONDS", 60)
    leaves = (
        f'{sys.executable} -ISc \'import subprocess as s; print(s.Popen(["sleep", "60"], start_new_session=1).pid)\''
    )
    left = int(process.run(leaves, cwd=tmp_path, timeout=60).stdout)
    assert (left in read, os.getpid() in read) == (True, False)
    assert (process.marked(process.RUN_MARK, but=set(psutil.pids()) - {left, os.getpid()}), os.getpid() in read) == (
        [],
        True,
    )
