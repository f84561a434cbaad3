from datetime import UTC, datetime

import pytest

from gatewright.agents.resets import reset_in_text

NOW = datetime(2026, 12, 30, 12, 5, tzinfo=UTC).timestamp()  # a Wednesday
HOUR, DAY = 3600, 86_400


@pytest.mark.parametrize(
    ("said", "seconds"),
    [
        ("You've hit your limit · resets 3pm (UTC)", 3 * HOUR - 300),
        ("You've hit your limit · resets 12:05am (Europe/Paris)", 11 * HOUR),
        ("Your limit will reset at 7:05 AM (Asia/Tokyo).", 10 * HOUR),
        ("Weekly limit reached ∙ resets Fri 12:05pm (UTC)", 2 * DAY),
        ("You've hit your weekly limit · resets Jan 2, 12:05pm (UTC)", 3 * DAY),
        (f"Claude AI usage limit reached|{NOW + 90:.0f}", 90),
        ("Upgrade, or try again in 4 days 2 hours 46\nminutes.", 4 * DAY + 2 * HOUR + 46 * 60),
        ("Your quota will reset after 4h12m3s.", 4 * HOUR + 723),
        ("Please try again in 250ms.", 0.25),
        ("Your limit will reset at 2026-12-30 21:05:00]", HOUR),
        ("You will regain access on 2027-01-01 at 00:00 UTC.", 1.5 * DAY - 300),
        ('{"resetsAt": "2026-12-30T13:05:00.000Z"}', HOUR),
        (f'{{\\"resets_at\\":{NOW + 60:.0f}}}', 60),
        ('"retryDelay": "31s"', 31),
        # These have passed, and do not mean tomorrow or next year.
        ("resets 12pm (UTC)", 0),
        ("try again at Dec 20th, 2026 8:19 PM.", 0),
        ("Wait for limits to reset (every 5h and every week).", None),
        ("connection reset\n13:45:10 giving up", None),
        ("Try again in a moment, or retry 3 times.", None),
        ("resets 1am (Not/AZone)", None),
        ("resets 47:99", None),
        ('{"resetsAt": null}', None),
    ],
)
def test_the_end_of_a_limit_as_programs_word_it(said, seconds):
    assert reset_in_text(said, NOW) == seconds


def test_a_time_with_no_zone_is_this_machines():
    end = datetime.fromtimestamp(NOW + 2 * DAY)
    assert reset_in_text(f"or try again at {end:%b} {end.day}st, {end:%Y %I:%M %p}.", NOW) == 2 * DAY
