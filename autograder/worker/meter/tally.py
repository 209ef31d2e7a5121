"""What one run has cost so far, and when to stop it."""

import contextlib
import gc
import math
import sys
import tracemalloc
import weakref
from collections import defaultdict
from collections.abc import Iterator
from types import CodeType

from autograder.protocol.messages import BYTES_IN_A_NUMBER, LARGEST, PEAK, Order, Reading, lines_of, site_at
from autograder.worker import randomness

_STEPS_BETWEEN_LOOKS = 64
_ELEMENTS_IN_A_STEP = 1024


class Stop(BaseException):
    """Not an Exception, so that a student's handler lets it through. It comes again at every later step."""


class Tally:
    def __init__(self) -> None:
        self.begin(None)

    def begin(self, order: Order | None) -> None:
        self.order = order
        self.work: dict[str, int] = defaultdict(int)
        self.fits: dict[str, int] = defaultdict(int)
        self.calls: dict[tuple[str, CodeType], int] = defaultdict(int)
        self.counts_steps = bool(order and order.quantity == "steps")
        """Then `work` takes only the turns of Python's loops and the calls of its functions."""
        self._outside = 0
        """The bytes of live tensors, which `tracemalloc` does not see."""
        self.unmodelled: dict[tuple[str, str], int] = defaultdict(int)
        self.in_blocks: dict[str, int] = defaultdict(int)
        self.steps, self.next_look, self.stopped, self.imported = 0, math.inf, False, False
        self.follows_memory = self._is_counting = False
        self.disturbed: str | None = None
        self._rises: dict[str, int] = defaultdict(int)
        self._peak = self._largest = self._kept = self._baseline = self._highest = 0
        tracemalloc.stop()
        if order and order.draw:
            randomness.seed(order.draw)
        if order and order.quantity == "memory":
            gc.collect()  # empties the free lists, and makes later collections fall at the same moments
            gc.set_threshold(100, 3, 3)  # garbage in cycles must not pile up, nor differently in each Python
            tracemalloc.start()
            self._witness = bytes(64)  # its trace is lost if tracing is stopped or cleared, by whatever means

    def tick(self, site: str) -> bool:
        self.work[site] += 1
        self.steps += 1
        if self.steps > self.next_look:
            self._look(site)
        return True

    def charge(self, site: str, work: int, steps: int = 1) -> None:
        if self.counts_steps:
            self.steps += 1
        else:
            self.work[site] += work
            self.steps += steps + work // _ELEMENTS_IN_A_STEP
        if self.follows_memory:
            if work > self._largest:
                self._largest = work
            self._look(site)
        elif self.steps > self.next_look:
            self._look(site)

    def draw(self, site: str) -> None:
        """A library takes an item from an iterator. That is work, but in a loop of C's."""
        if not self.counts_steps:
            self.tick(site)

    def hold(self, owner: object, size: int) -> None:
        """Counts memory that a library took by itself, for as long as `owner` lives."""
        order = self.order

        def release() -> None:
            self._outside -= size if self.order is order else 0

        self._outside += size
        weakref.finalize(owner, release)

    def disturb(self, site: str) -> None:
        """The student's code stopped, cleared or reset `tracemalloc`."""
        if self.order and self.order.quantity == "memory" and self.disturbed is None:
            self.disturbed = site

    def unfilled(self, block: range) -> Iterator[int]:
        """The one turn of a loop over blocks."""
        before = dict(self._counts())
        yield from block
        for site, count in list(self._counts().items()):
            self.in_blocks[site] += count - before.get(site, 0)

    def counting(self, name: str) -> contextlib.AbstractContextManager[None]:
        """Around a call of the function or method `name`. Only the ordered one leaves a count."""
        if self._is_counting:  # a callback has called the student's code in turn
            return contextlib.nullcontext()
        return self._counted() if self.order and name == self.order.name else self._uncounted()

    @contextlib.contextmanager
    def _uncounted(self) -> Iterator[None]:
        before = self.work, self.fits, self.unmodelled, self.in_blocks, self.steps
        self.work, self.fits, self.in_blocks = defaultdict(int), defaultdict(int), defaultdict(int)
        self.unmodelled = defaultdict(int)
        try:
            yield
        finally:
            self.work, self.fits, self.unmodelled, self.in_blocks, self.steps = before

    @contextlib.contextmanager
    def _counted(self) -> Iterator[None]:
        assert self.order
        modules = len(sys.modules)
        self.next_look, self.follows_memory = self.steps, self.order.quantity == "memory"
        self._is_counting = True
        tracemalloc.reset_peak()
        self._baseline, self._highest = tracemalloc.get_traced_memory()[0] - self._kept, 0
        try:
            yield
        finally:
            self._note_peak("")
            self._kept = tracemalloc.get_traced_memory()[0] - self._baseline
            self.next_look, self.follows_memory, self._is_counting = math.inf, False, False
            self.imported |= len(sys.modules) != modules

    def reading(self) -> Reading:
        reading = Reading(self._counts(), self.steps, self.stopped, self.unmodelled, self.in_blocks)
        reading.turns = {site: count for site, count in self.work.items() if lines_of(site)}
        for (site, code), count in self.calls.items():
            reading.calls[site, site_at(code.co_filename, code.co_firstlineno, "")] = count
        if self.order and self.order.quantity == "memory":
            if tracemalloc.get_object_traceback(self._witness) is None:
                self.disturb("")
            reading.blamed = max(filter(None, self._rises), key=self._rises.__getitem__, default="")
            reading.counts = {PEAK: self._peak, LARGEST: BYTES_IN_A_NUMBER * self._largest}
            reading.imported, reading.disturbed = self.imported, self.disturbed
        return reading

    def _counts(self) -> dict[str, int]:
        quantity = self.order and self.order.quantity
        return {PEAK: self._peak} if quantity == "memory" else self.fits if quantity == "fits" else self.work

    def _note_peak(self, site: str) -> None:
        now, highest = tracemalloc.get_traced_memory()
        if highest == self._highest and not self._outside:  # as at most steps. Arithmetic is slow when traced.
            return
        self._highest, peak = highest, max(highest, now + self._outside) - self._baseline
        if peak > self._peak:
            self._rises[site] += peak - self._peak
            self._peak = peak

    def _look(self, site: str) -> None:
        assert self.order
        if self.follows_memory:
            self._note_peak(site)
        if self.steps > self.order.budget or (self.order.limits and self._is_over(self.order.limits)):
            self.stopped, self.next_look = True, -1
            raise Stop
        self.next_look = self.steps + _STEPS_BETWEEN_LOOKS

    def _is_over(self, limits: dict[str, float]) -> bool:
        counts = self._counts()
        return any(counts.get(site, 0) > limit for site, limit in limits.items())
