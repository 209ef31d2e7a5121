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
    due: datetime
    grace: timedelta = timedelta()
    penalty: float = 0
    is_percent: bool = False
    period: timedelta | None = timedelta(days=1)
    """The penalty is taken for each period begun, or once."""

    @classmethod
    def read(cls, due: str | None, grace: str | None, penalty: str | None) -> "Deadline | None":
        if not due:
            if grace or penalty:
                raise UserError("A late penalty or grace period needs a due date; add --due.")
            return None
        time = _option("--due", due, partial(read_time, last_moment=True))
        if not time.tzinfo:
            raise UserError(f"--due '{due}' has no time zone; write it like '2031-03-04 23:59 America/New_York'.")
        rate = _option("--late-penalty", penalty or "0", _rate)
        return cls(time, _option("--grace", grace or "0m", read_duration), *rate)

    def local(self, time: datetime) -> datetime:
        """A time without a zone is taken to be in the due date's."""
        return time.astimezone(self.due.tzinfo) if time.tzinfo else time.replace(tzinfo=self.due.tzinfo)

    def extended(self, extension: datetime | timedelta | None) -> datetime:
        return self.local(extension) if isinstance(extension, datetime) else self.due + (extension or timedelta())

    def lateness(self, submitted: datetime, due: datetime) -> timedelta:
        """Nothing within the grace period. After it, counted from the due date."""
        late = self.local(submitted).astimezone(UTC) - due.astimezone(UTC)
        return late if late > self.grace else timedelta()

    def cost(self, late: timedelta, maximum: float) -> float:
        if not late:
            return 0
        periods = math.ceil(late / self.period) if self.period else 1
        return periods * self.penalty * (maximum / 100 if self.is_percent else 1)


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
