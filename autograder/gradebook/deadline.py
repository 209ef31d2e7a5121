"""The due date, and what lateness costs."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TypeVar

from autograder.files.tables import read_number
from autograder.files.times import read_duration, read_time
from autograder.model.errors import UserError

Value = TypeVar("Value")


@dataclass(frozen=True)
class Deadline:
    due: datetime | None = None
    """None if there is none, or if the roster has each student's."""
    grace: timedelta = timedelta()
    penalty: float = 0
    is_percent: bool = False
    period: timedelta | None = timedelta(days=1)
    """The penalty is taken for each period begun, or once."""

    @classmethod
    def read(cls, due: str | None, grace: str | None, penalty: str | None, in_roster: bool = False) -> "Deadline":
        if (grace or penalty) and not (due or in_roster):
            raise UserError("A late penalty or grace period needs a due date; add --due.")
        time = _option("--due", due, partial(read_time, last_moment=True)) if due else None
        if time and not time.tzinfo:
            raise UserError(f"--due '{due}' has no time zone; write it like '2031-03-04 23:59 America/New_York'.")
        rate = _option("--late-penalty", penalty or "0", _rate)
        return cls(time, _option("--grace", grace or "0m", read_duration), *rate)

    def local(self, time: datetime) -> datetime:
        """A time without a zone is taken to be in the due date's. Without that, all are read off one clock."""
        zone = self.due.tzinfo if self.due else None
        return time.astimezone(zone) if time.tzinfo and zone else time.replace(tzinfo=zone)

    def lateness(self, submitted: datetime, due: datetime) -> timedelta:
        """Nothing within the grace period. After it, counted from the due date."""
        submitted, days = self.local(submitted), timedelta(days=self.grace.days)
        return _between(due, submitted) if _between(due + days, submitted) > self.grace - days else timedelta()

    def cost(self, submitted: datetime, due: datetime, maximum: float) -> float:
        if not (late := self.lateness(submitted, due)):
            return 0
        if self.period == timedelta(days=1):
            late = self.local(submitted) - due  # by the clock, so a day on which it changes is still one day
        periods = max(math.ceil(late / self.period), 1) if self.period else 1
        return periods * self.penalty * (maximum / 100 if self.is_percent else 1)


def _between(start: datetime, end: datetime) -> timedelta:
    """The time that passed. Python subtracts two times of one zone by the clock."""
    return end.astimezone(UTC) - start.astimezone(UTC) if start.tzinfo else end - start


def _option(name: str, text: str, reader: Callable[[str], Value]) -> Value:
    try:
        return reader(text)
    except ValueError as error:
        raise UserError(f"{name} '{text}' {error}.") from None


def _rate(text: str) -> tuple[float, bool, timedelta | None]:
    found = re.fullmatch(r"([\d.,]+) *(%?)(?:[/ ](day|hour|once))?", text.strip())
    if not found:
        raise ValueError("is not a penalty; write it like 10%/day, 2/hour or 25%/once")
    periods = {"day": timedelta(days=1), "hour": timedelta(hours=1), "once": None}
    return read_number(found[1]), bool(found[2]), periods[found[3] or "day"]
