"""Reading the times that people type, and those that sites write."""

from datetime import datetime, timedelta, timezone

import pytest

from holy_queens.grader.errors import Refusal
from holy_queens.grader.times import read_time, site_time

DUE = datetime(2026, 3, 14, 22, 0, tzinfo=timezone.utc)


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14 22:00 UTC",
        "2026-03-14t22:00:00z",
        "2026-03-15 00:00:00.000000 +0200",
        "2026-03-15 00:00 UTC+2",
        "14/03/2026 23:00 Europe/Paris",
        "14.3.2026 23:00 cet",
        "March 14, 2026 6pm america/new_york",
        "Saturday, 14 March 2026, 3:00 PM PDT",
    ],
)
def test_a_time_can_be_spelled_in_many_ways(text):
    assert read_time(text)[0] == DUE


def test_a_date_alone_is_the_end_of_that_day():
    assert read_time("2026-03-14")[0] == datetime(2026, 3, 14, 23, 59, 59)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2026", "either way"),
        ("March 14", "year"),
        ("soon", "not a date"),
        ("2026-03-14 10:00 XYZ", "zone"),
        ("2026-03-14 10:00 Mars/Base", "zone"),
    ],
)
def test_an_unclear_time_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_time(text)


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("2 marzo 2026 1159 p.m.", None),
        ("2 marzo 2026 11:59 p. m.", None),
        ("March 2, 2026 11:59 p.m.", None),
        ("Montag, 2. März 2026, 23:59", None),
        ("lundi 2 mars 2026, 23:59 +01:00", 1),
        ("2 mars 2026 à 23h59 CET", 1),
    ],
)
def test_a_time_is_read_in_any_language(text, hours):
    zone = hours and timezone(timedelta(hours=hours))
    assert site_time(text) == read_time(text)[0] == datetime(2026, 3, 2, 23, 59, tzinfo=zone)


@pytest.mark.parametrize(
    "text", ["3/4/2026", "lundi 3/4/2026 10:00", "2 mars", "2 mars 2026 10:00 IST"]
)
def test_a_time_that_is_unclear_is_refused(text):
    with pytest.raises(Refusal):
        read_time(text)


@pytest.mark.parametrize(
    "text", ["9 maart 2026 21:02", "lundi 9 mars 2026, 21:02", "9. März 2026 21:02"]
)
def test_a_sites_time_may_be_in_another_language(text):
    assert f"{site_time(text):%F %R}" == "2026-03-09 21:02"
