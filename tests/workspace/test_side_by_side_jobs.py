"""Independent jobs at once."""

import os
import threading
from functools import partial

import pytest

from gatewright.repo import process
from gatewright.workspace.side_by_side import at_most, side_by_side, started_early


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)


def test_jobs_meet_and_answer_in_their_order():
    meeting = threading.Barrier(2, timeout=60)
    with at_most(None):
        assert side_by_side([lambda n=n: (meeting.wait(), n)[1] for n in range(4)]) == [0, 1, 2, 3]


def test_a_limit_of_one_leaves_all_to_the_caller():
    with at_most(1):
        assert set(side_by_side([threading.get_ident] * 3)) == {threading.get_ident()}


def test_an_interrupt_ends_the_helpers_job_before_it_goes_on():
    meeting, caller, ended = threading.Barrier(2, timeout=60), threading.get_ident(), []

    def job():
        meeting.wait()
        if threading.get_ident() == caller:
            raise KeyboardInterrupt
        try:
            process.run(["sleep", "600"], cwd=os.curdir, timeout=600)
        except process.Interrupted:
            ended.append(True)

    with at_most(None), pytest.raises(KeyboardInterrupt):
        side_by_side([job, job])
    assert ended


def test_a_helpers_error_is_the_callers():
    meeting, caller = threading.Barrier(2, timeout=60), threading.get_ident()
    with at_most(None), pytest.raises(ZeroDivisionError):
        side_by_side([lambda: (meeting.wait(), 1 / (threading.get_ident() == caller))] * 2)


def test_an_early_job_runs_beside_its_caller_and_only_once():
    meeting, runs = threading.Barrier(2, timeout=60), []
    with at_most(None), started_early(lambda: (runs.append(1), meeting.wait(), "answer")[2]) as finish:
        meeting.wait()
        assert (finish(), runs) == ("answer", [1])


def test_with_no_free_core_an_early_job_waits_until_it_is_needed():
    with at_most(1):
        with started_early(threading.get_ident) as finish:
            assert finish() == threading.get_ident()
        with started_early(partial(pytest.fail, "nobody asked for it")):
            pass


def test_an_early_job_that_is_not_needed_is_interrupted():
    meeting, ended = threading.Barrier(2, timeout=60), []

    def job():
        meeting.wait()
        with pytest.raises(process.Interrupted):
            process.run(["sleep", "600"], cwd=os.curdir, timeout=600)
        ended.append(True)

    with at_most(None), started_early(job):
        meeting.wait()
    assert ended
