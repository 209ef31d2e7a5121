"""Gets past code that hangs or crashes, so that it costs only what depends on it."""

from collections.abc import Callable
from typing import TypeVar

from autograder.model.errors import Trouble
from autograder.protocol.messages import Obstacle
from autograder.sandbox.worker import Stopped

Where = TypeVar("Where")
Outcome = TypeVar("Outcome")


def persist(
    attempt: Callable[[], Outcome], culprit: Callable[[Stopped], Where | None], stops: dict[Where, Stopped], most: int
) -> Outcome:
    """Makes attempts until one ends. Each must leave out what is in `stops`, which gains the `culprit` of a stop.

    The stop is raised if nothing can be blamed, or if there are `most` already.
    """
    while True:
        try:
            return attempt()
        except Stopped as stop:
            place = culprit(stop)
            if place is None or place in stops or len(stops) >= most:
                raise
            stops[place] = stop


def heed(obstacle: Obstacle | None, met: list[str]) -> None:
    """Adds to the few obstacles that a person is told of, unless the grader itself must try again."""
    if obstacle and obstacle.is_full_disk:
        raise Trouble("The temporary disk is full; make room, or set TMPDIR.")
    if obstacle and obstacle.text not in met and len(met) < 3:
        met.append(obstacle.text)
