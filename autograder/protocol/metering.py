"""What the grader orders of the work meter, and what the meter reads."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Quantity = Literal["work", "memory", "fits"]
Count = Annotated[int, Meta(ge=0, le=2**62)]

PEAK, LARGEST = "peak", "largest"
"""The sites of a memory reading: the peak, and the numbers that the largest single operation handled, in bytes."""
BYTES_IN_A_NUMBER = 8


class Order(Struct, frozen=True):
    """What to measure in one run."""

    quantity: Quantity
    name: str
    """The function or method whose calls count."""
    budget: float
    """In steps. A step is a turn of a loop, or as much library work as takes about as long."""
    limits: dict[str, float]
    """The run stops when one of these sites passes its limit, since the verdict is then known."""
    draw: int = 0
    """Each draw gives the student's code other random numbers."""


class Reading(Struct):
    """What a run has cost."""

    counts: dict[str, Count] = {}
    """Work by site, or the peak in bytes."""
    steps: Count = 0
    stopped: bool = False
    unmodelled: dict[tuple[str, str], Count] = {}
    """The elements handed to unknown functions, by site and name."""
    in_blocks: dict[str, Count] = {}
    """Each site's count inside a block that the data did not fill. How that grows is unknown."""
    blamed: str = ""
    """The site that raised the peak most."""
    imported: bool = False
    disturbed: str | None = None
    """The site that stopped or reset `tracemalloc`."""
    seconds: float = 0
    """The CPU time of the counted calls, as seen from outside."""


def site_at(file: str, line: int, label: str) -> str:
    """A place that reports work. It is one string, since the meter looks it up at every step."""
    return f"{line}:{label}:{file}"


def locate(site: str) -> tuple[str, int]:
    """The file and the line of a site. Any text is safe, since sites come back from a worker."""
    line, _, rest = site.partition(":")
    return rest.partition(":")[2], int(line[:9]) if line.isdecimal() else 0
