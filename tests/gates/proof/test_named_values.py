"""What a criterion names, and the spellings in which code may have it."""

import pytest

from gatewright.domain.spec import Criterion
from gatewright.gates.proof import stated, wording
from gatewright.gates.proof.named_values import has_a_figure


@pytest.mark.parametrize(
    ("text", "figures", "limits", "texts"),
    [
        ("A stay never costs more than 1,500 cents.", ["1500"], ["1500"], []),
        ("From 14.5 kg it is 'heavy'.", ["14.5"], [], ["heavy"]),
        ("With a limit of 5, at most 5 are listed.", ["5", "5"], [], []),
        ("It follows RFC 3339, UTF-8, #41 and the 24-hour clock, as of 2020-01-05 at 10:30.", [], [], []),
        ("It reads 'H:MM' and `hours`, such as 75 or 'noon'.", [], [], []),
        ("It doesn't pass 100 and isn't below 0.", [], [], []),
    ],
)
def test_what_a_criterion_names(text, figures, limits, texts):
    criterion = Criterion("AC-1", text)
    assert (stated.figures(criterion), stated.limits(criterion), stated.texts(criterion)) == (figures, limits, texts)


@pytest.mark.parametrize(
    ("figure", "code", "is_there"),
    [
        ("15", "price * 0.85", True),
        ("25", "price // 4", True),
        ("4.80", "FEE = 480", True),
        ("3", "WAIT = 10_800", True),
        ("80", "hours < 81", True),
        ("60", "GRACE = 5", False),
        ("45", "days * 25 + utf45", False),
    ],
)
def test_a_figure_in_another_unit(figure, code, is_there):
    assert has_a_figure(code, [figure], Criterion("AC-1", "It waits hours." * ("WAIT" in code))) == is_there


@pytest.mark.parametrize(
    ("text", "is_one"),
    [
        ("`slug` is exported from the package.", True),
        ("The module exports parseDate.", True),
        ("It can be imported from `shop`.", True),
        ("The report exports its rows as CSV.", False),
        ("A negative export is refused.", False),
        ("Imported rows are exported to a file.", False),
    ],
)
def test_an_export_of_data_is_no_declaration(text, is_one):
    assert wording.is_about_a_declaration(Criterion("AC-1", text)) == is_one
