import pytest

from gatewright.domain.sprint.forge import Comment
from gatewright.engine.shipping import outside_text

RANDOM = "r8Kq2Lm9Xw4Tz7Vb1Nc6Hd3Jf5Gs0PaYeUiO"


@pytest.mark.parametrize(
    "text",
    [
        f"ghp_{RANDOM[::-1]} and ghp_{RANDOM}",
        f"gh\x1b[1mp_{RANDOM}",
        f"+ export DEPLOY_TOKEN={RANDOM}",
        f"> Authorization: Bearer {RANDOM}",
        f"cannot reach postgres://app:{RANDOM}@db.internal/app",
        "-----BEGIN RSA PRIVATE" + " KEY-----\n" + f"{RANDOM}\n" * 400 + "-----END RSA PRIVATE KEY-----",
    ],
    ids=["two", "coloured", "variable", "header", "address", "longer than the limit"],
)
@pytest.mark.parametrize("cut", [outside_text.cleaned, outside_text.end_of])
def test_a_secret_that_nobody_has_named_is_masked(cut, text):
    kept = cut(f"before\n{text}\nafter", 1000, str)
    assert (kept.startswith("before"), kept.endswith("after"), RANDOM[5:20] in kept) == (True, True, False)


def test_an_ordinary_failure_stays_as_it_is():
    log = "tests/test_auth.py:12: in test_token\n    token = make_token(user)\nE   KeyError: 'password'"
    assert outside_text.end_of(f"{'noise ' * 10**5}\n{log}", len(log), str) == log


def test_comments_that_do_not_fit_are_left_whole_for_later():
    comments = [Comment(str(number), "someone", "word " * 10**4) for number in range(20)]
    kept = outside_text.first_comments(comments, str)
    assert [each.id for each in kept] == list("01234")
    assert sum(len(each.text) for each in kept) < 24_000
