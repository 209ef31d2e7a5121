"""Dates and durations as people write them. Each reader raises ValueError with the cause and the fix."""

import contextlib
import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

_UNITS = {"minutes": "m|min|mins|minutes?", "hours": "h|hrs?|hours?", "days": "d|days?", "weeks": "w|weeks?"}
_EXAMPLE = "write it like 2031-03-04 23:59"


def read_time(text: str, last_moment: bool = False) -> datetime:
    """With `last_moment`, a day or a minute stands for its end, as it does in a deadline."""
    text, zone = _split_zone(text.strip())
    time = _parse(text)
    if last_moment and not re.search(r"\d:\d\d|\d\s?[ap]m", text, re.IGNORECASE):
        time = time.replace(hour=23, minute=59)
    if last_moment and not time.second:
        time = time.replace(second=59, microsecond=999_999)
    return time.replace(tzinfo=zone) if zone else time


def read_duration(text: str) -> timedelta:
    for unit, spellings in _UNITS.items():
        if found := re.fullmatch(rf"\+?(\d{{1,4}}(?:[.,]\d+)?)\s*(?:{spellings})", text.strip(), re.IGNORECASE):
            return timedelta(**{unit: float(found[1].replace(",", "."))})
    raise ValueError("is not a length of time; write it like 15m, 12h or 2d")


def _split_zone(text: str) -> tuple[str, tzinfo | None]:
    # dateutil reads UTC+2 as POSIX does, two hours behind, and takes no zone after a bare date.
    if found := re.fullmatch(r"(.+?)\s*(?:UTC|GMT|(?=[+-]\d\d:))(?:([+-])([01]?\d):?(\d\d)?)?", text):
        offset = timedelta(hours=int(found[3] or 0), minutes=int(found[4] or 0))
        return found[1], timezone(-offset if found[2] == "-" else offset)
    if not (found := re.fullmatch(r"(.+?)[\s\[]+([A-Za-z]+/[\w/+-]+)\]?", text)):
        return text, None
    try:
        return found[1], ZoneInfo(found[2])
    except (KeyError, ValueError, OSError):
        raise ValueError("names an unknown time zone; use one like Europe/Paris or +01:00") from None


def _parse(text: str) -> datetime:
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(text)
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> tzinfo | None:
        if name and offset is None:
            raise LookupError
        return None if offset is None else timezone(timedelta(seconds=offset)) if offset else UTC

    # Whatever the text leaves open comes out differently in the two readings.
    day_first = not re.match(r"\d{4}", text)
    try:
        one = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=zone)
        other = parser.parse(text, default=datetime(2004, 3, 3), tzinfos=zone, dayfirst=day_first)
    except LookupError:
        raise ValueError("abbreviates its time zone; use one like Europe/Paris or +01:00") from None
    except (ValueError, OverflowError):
        raise ValueError(f"is not a date; {_EXAMPLE}") from None
    if one != other:
        raise ValueError(f"could mean more than one date; {_EXAMPLE}")
    return one
