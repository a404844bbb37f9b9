"""Dates and times, as people type them and as course sites write them."""

import contextlib
import re
import warnings
from datetime import datetime, timedelta, timezone, tzinfo
from typing import Any

from dateutil import parser, tz

from .errors import Refusal

EXAMPLE = "Write it like '2026-03-01 23:59' or '2026-03-01 23:59 Europe/Paris'."
HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
HOURS |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}
LANGUAGES = ("nl", "de", "fr", "es", "it", "pt", "sv", "da", "nb")  # no word is two months in these
HALF_OF_DAY = re.compile(r"(?i)(?<![\d:./-])(\d\d?)(?:[:.h]?(\d\d)(:\d\d)?)? ?([ap])\.? ?m\b\.?")
NAMED_ZONE = re.compile(r"[\s(\[]*\b([A-Za-z]+(?:/[A-Za-z][\w+-]*)+)[)\]]?\s*$")
DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)[./-](\d\d?)[./-]\d\d")


def read_time(text: str) -> tuple[datetime, str]:
    """Gives the time, which is naive if the text names no zone, and the name of any region."""
    region = named[1] if (named := NAMED_ZONE.search(text)) else ""
    plain = re.sub(r"(?i)\b(?:UTC|GMT)\s*(?=[+-]\d)", " ", text[: named.start()] if named else text)
    plain = re.sub(r"(?i)\bnoon\b", "12:00", " ".join(plain.split()))
    plain = HALF_OF_DAY.sub(lambda f: f"{f[1]}:{f[2] or '00'}{f[3] or ''} {f[4]}m", plain)
    if is_ambiguous(plain):
        raise Refusal(f"In {text!r}, day and month could be either way round. {EXAMPLE}")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", parser.UnknownTimezoneWarning)
            offsets = {name: hours * 3600 for name, hours in HOURS.items()}
            plain = in_english(plain)
            # What the text leaves out differs between these two.
            time = parser.parse(plain.upper(), default=datetime(2000, 1, 1), tzinfos=offsets)
            other = parser.parse(plain.upper(), default=datetime(2004, 3, 31, 1), tzinfos=offsets)
            time.utcoffset()
    except parser.UnknownTimezoneWarning:
        raise Refusal(
            f"The zone in {text!r} is unknown, or has several meanings. {EXAMPLE}"
        ) from None
    except (ValueError, OverflowError):
        raise Refusal(f"{text!r} is not a date and time. {EXAMPLE}") from None
    if time.date() != other.date() or not 1970 < time.year < 3000:
        raise Refusal(f"{text!r} needs a year, a month and a day. {EXAMPLE}")
    if time.hour != other.hour:  # a date alone means the end of that day
        time += timedelta(days=1, seconds=-1)
    return (time.replace(tzinfo=zone_named(region)) if region else time), region


def is_ambiguous(text: str) -> bool:
    if not (found := DAY_AND_MONTH.search(text)):
        return False
    first, second = int(found[1]), int(found[2])
    return first != second and max(first, second) <= 12


def zone_named(region: str) -> tzinfo:
    if zone := tz.gettz(region) or tz.gettz(region.title()):
        return zone
    raise Refusal(f"{region} is no known time zone. {EXAMPLE}")


def site_time(text: str, assumed: tzinfo | None = None) -> datetime | None:
    """Reads a time that a site wrote. Gives None if it cannot be read for certain."""
    with contextlib.suppress(Refusal):
        time = read_time(text[:100])[0]
        return time if time.tzinfo else time.replace(tzinfo=assumed)
    return None


def in_english(text: str) -> str:
    """Rewrites a date in another language for dateutil. dateparser takes a second to load."""
    with contextlib.suppress(ValueError, OverflowError):
        parser.parse(text.upper(), ignoretz=True)
        return text
    from dateparser.date import DateDataParser

    strict: Any = {
        "PARSERS": ["absolute-time"],
        "STRICT_PARSING": True,
        "RETURN_TIME_AS_PERIOD": True,
    }
    found = DateDataParser(list(LANGUAGES), settings=strict).get_date_data(text[:100])
    if not found.date_obj:
        return text
    time = found.date_obj
    name = time.tzname() or ""
    zone = name if name.isalpha() else f"{time:%z}"  # a name is passed on, since it may be unclear
    return f"{time:%Y-%m-%d %H:%M:%S} {zone}" if found.period == "time" else f"{time:%Y-%m-%d}"


def as_stamp(time: datetime) -> str:
    """Writes a time as nbgrader does in timestamp.txt."""
    return f"{time.astimezone(timezone.utc):%Y-%m-%d %H:%M:%S.%f} UTC"


def show_time(time: datetime) -> str:
    offset = f"{time:%z}"
    name = time.tzname() or ""
    zone = f"UTC{offset[:3]}:{offset[3:5]}"
    return f"{time:%Y-%m-%d %H:%M} " + (f"{name} ({zone})" if name.isalpha() else zone)


def spell(time: datetime, region: str) -> str:
    """Writes a time so that `read_time` reads it back the same on any computer."""
    if region:
        there = time.astimezone(zone_named(region))
        text = f"{there:%Y-%m-%d %H:%M:%S}".removesuffix(":00") + f" {region}"
        if read_time(text)[0].timestamp() == time.timestamp():  # not so in an hour that repeats
            return text
    return f"{time:%Y-%m-%d %H:%M:%S}".removesuffix(":00") + f" {time:%z}"


def local_region() -> str:
    import tzlocal

    try:
        name = tzlocal.get_localzone_name()
    except (LookupError, ValueError):
        return ""
    return name if name and "/" in name else ""
