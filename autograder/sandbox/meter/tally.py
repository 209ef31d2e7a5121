"""What one run has cost so far, and when to stop it."""

import contextlib
import gc
import math
import sys
import tracemalloc
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

PEAK = "peak"
"""The one site of a memory reading."""

_STEPS_BETWEEN_LOOKS = 64
_ELEMENTS_IN_A_STEP = 1024


class Order(NamedTuple):
    """What to measure in one run."""

    quantity: Literal["work", "memory"]
    name: str
    """The function or method whose calls count."""
    budget: float
    """In steps. A step is a turn of a loop, or as much library work as takes about as long."""
    limits: dict[str, float]
    """The run stops when one of these sites passes its limit, since the verdict is then known."""


class Stop(BaseException):
    """Not an Exception, so that a student's handler lets it through. It comes again at every later step."""


class Tally:
    def __init__(self) -> None:
        self.begin(None)

    def begin(self, order: Order | None) -> None:
        self.order = order
        self.work: dict[str, int] = defaultdict(int)
        self.unmodelled: dict[str, int] = defaultdict(int)
        self.steps, self.next_look, self.stopped, self.imported = 0, math.inf, False, False
        self.follows_memory = False
        self._rises: dict[str, int] = defaultdict(int)
        self._peak = self._kept = self._baseline = 0
        tracemalloc.stop()
        if order and order.quantity == "memory":
            gc.collect()  # empties the free lists, and makes later collections fall at the same moments
            gc.set_threshold(100, 3, 3)  # garbage in cycles must not pile up, nor differently in each Python
            tracemalloc.start()

    def tick(self, site: str) -> bool:
        self.work[site] += 1
        self.steps += 1
        if self.steps > self.next_look:
            self._look(site)
        return True

    def charge(self, site: str, work: int, steps: int = 1) -> None:
        self.work[site] += work
        self.steps += steps + work // _ELEMENTS_IN_A_STEP
        if self.steps > self.next_look or self.follows_memory:
            self._look(site)

    def counting(self, name: str) -> contextlib.AbstractContextManager[None]:
        """Around a call of the function or method `name`. Only the ordered one leaves a count."""
        return self._counted() if self.order and name == self.order.name else self._uncounted()

    @contextlib.contextmanager
    def _uncounted(self) -> Iterator[None]:
        before = self.work, self.unmodelled, self.steps
        self.work, self.unmodelled = defaultdict(int), defaultdict(int)
        try:
            yield
        finally:
            self.work, self.unmodelled, self.steps = before

    @contextlib.contextmanager
    def _counted(self) -> Iterator[None]:
        assert self.order
        modules = len(sys.modules)
        self.next_look, self.follows_memory = self.steps, self.order.quantity == "memory"
        tracemalloc.reset_peak()
        self._baseline = tracemalloc.get_traced_memory()[0] - self._kept
        try:
            yield
        finally:
            self._note_peak("")
            self._kept = tracemalloc.get_traced_memory()[0] - self._baseline
            self.next_look, self.follows_memory = math.inf, False
            self.imported |= len(sys.modules) != modules

    def reading(self) -> dict[str, Any]:
        """Has the shape of `proxy.Reading`."""
        reading = {"steps": self.steps, "stopped": self.stopped}
        if self.order and self.order.quantity == "memory":
            blamed = max(filter(None, self._rises), key=self._rises.__getitem__, default="")
            return reading | {"counts": {PEAK: self._peak}, "blamed": blamed, "imported": self.imported}
        return reading | {"counts": self.work, "unmodelled": self.unmodelled}

    def _note_peak(self, site: str) -> None:
        peak = tracemalloc.get_traced_memory()[1] - self._baseline
        if peak > self._peak:
            self._rises[site] += peak - self._peak
            self._peak = peak

    def _look(self, site: str) -> None:
        assert self.order
        counts = self.work
        if self.follows_memory:
            self._note_peak(site)
            counts = {PEAK: self._peak}
        limits = self.order.limits
        over = limits and any(counts.get(limited, 0) > limit for limited, limit in limits.items())
        if over or self.steps > self.order.budget:
            self.stopped, self.next_look = True, -1
            raise Stop
        self.next_look = self.steps + _STEPS_BETWEEN_LOOKS
