from msgspec.structs import replace

from gatewright.languages import runs
from gatewright.languages.shared.failures import is_same

FAILED = runs.TestCase(id="a_test.go::TestA", result=runs.Result.FAILED)


def test_a_long_message_is_cut_once_and_still_matches_itself_cut_elsewhere():
    rows = [f"row {number} differs" for number in range(900)]
    before, now = (replace(FAILED, message="\n".join(["no match", *extra, *rows])) for extra in ([], ["  at f"]))
    assert before.is_cut and len(before.message) < 4100
    assert replace(before, flaky=True).message == before.message
    assert is_same(now, before)


def test_a_message_that_only_reads_as_cut_is_compared_whole():
    before, now = (replace(FAILED, message=f"no match\n[… 9 characters left out …]\n{end}") for end in ("a", "b"))
    assert not is_same(now, before)
