"""Dates and durations as people write them. Each reader raises ValueError with the cause and the fix."""

import contextlib
import functools
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo

_UNITS = {"minutes": "m|min|mins|minutes?", "hours": "h|hrs?|hours?", "days": "d|days?", "weeks": "w|weeks?"}
_NUMERIC_DATE = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](?:\d{4}|\d\d)(?![\d/.-])")
_EXAMPLE = "write it like 2031-03-04 23:59"


def read_time(text: str, last_moment: bool = False, day_first: bool | None = None) -> datetime:
    """With `last_moment`, a day or a minute stands for its end, as it does in a deadline."""
    text, zone = _split_zone(text.strip())
    time = _parse(text, day_first)
    if not 1970 < time.year < 3000:  # sums with it could leave the calendar
        raise ValueError(f"is not a likely date; {_EXAMPLE}")
    if last_moment and not re.search(r"\d:\d\d|\d\s?[ap]m", text, re.IGNORECASE):
        time = time.replace(hour=23, minute=59)
    if last_moment and not time.second:
        time = time.replace(second=59, microsecond=999_999)
    return time.replace(tzinfo=zone) if zone else time


def day_comes_first(cells: Iterable[str]) -> bool | None:
    """What dates such as 25/3/2031 say of those such as 4/3/2031, if they agree."""
    dates = [(int(found[1]), int(found[2])) for cell in cells if (found := _NUMERIC_DATE.match(cell))]
    orders = {first > 12 for first, second in dates if min(first, second) <= 12 < max(first, second)}
    return orders.pop() if len(orders) == 1 else None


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
    from zoneinfo import ZoneInfo  # which a student's check does without

    try:
        return found[1], ZoneInfo(found[2])
    except (KeyError, ValueError, OSError):
        raise ValueError("names an unknown time zone; use one like Europe/Paris or +01:00") from None


@functools.lru_cache(maxsize=256)
def _parse(text: str, day_first: bool | None) -> datetime:
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(text)
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> tzinfo | None:
        if name and offset is None:
            raise LookupError
        return None if offset is None else timezone(timedelta(seconds=offset)) if offset else UTC

    # Whatever the text leaves open comes out differently in the two readings.
    orders = (False, not re.match(r"\d{4}", text))
    if day_first is not None and _NUMERIC_DATE.match(text):
        orders = (day_first, day_first)
    try:
        one = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=zone, dayfirst=orders[0])
        other = parser.parse(text, default=datetime(2004, 3, 3), tzinfos=zone, dayfirst=orders[1])
    except LookupError:
        raise ValueError("abbreviates its time zone; use one like Europe/Paris or +01:00") from None
    except (ValueError, OverflowError):
        raise ValueError(f"is not a date; {_EXAMPLE}") from None
    if one != other:
        raise ValueError(f"could mean more than one date; {_EXAMPLE}")
    return one
