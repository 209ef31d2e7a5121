"""From readings at growing sizes to a verdict. Only counts decide it, so the same code always gets the same one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from autograder.marking.cost.bounds import evaluate
from autograder.marking.cost.repetition import repeating
from autograder.model.results import Failure, Growth, Place
from autograder.protocol.messages import BYTES_IN_A_NUMBER, LARGEST, PEAK, Quantity, Reading, is_loop, locate

FIRST_BUDGET = 2_000_000
"""The steps allowed at the smallest size, where nothing is yet known of the code."""
LEAST_BUDGET = 300_000
_QUICK_STEPS = 3_000
_LEAST_BYTES = 16_384
# Far above what a step takes on a slow and busy machine.
_IDLE_SECONDS, _SECONDS_IN_A_STEP = 1.0, 5e-5
_ORDERS = ("log {0}", "{0}", "{0} log {0}", "{0}²", "{0}² log {0}", "{0}³", "{0}⁴", "2^{0}", "{0}!")


@dataclass(frozen=True)
class Verdict:
    """A pass has neither a failure nor a reason for review."""

    failure: Failure | None = None
    review: str = ""
    growth: Growth | None = None


@dataclass
class Judge:
    quantity: Quantity
    bound: str
    slack: float
    path: list[dict[str, int]]
    """The variables' values at each size."""
    place: Callable[[str, int], Place | None]
    readings: list[Reading] = field(default_factory=list)
    """Of the runs that finished."""
    suspects: list[str] = field(default_factory=list)
    """The sites that have outgrown the bound at every step so far."""

    def __post_init__(self) -> None:
        self.values = [evaluate(self.bound, sizes) for sizes in self.path]
        self.growing = [name for name, first in self.path[0].items() if self.path[-1][name] != first]

    def budget(self) -> float:
        """The next run's steps. Code within the bound needs a third of them at most, whatever its constant."""
        index = len(self.readings)
        if not index or self.quantity != "work":  # other bounds say nothing of time
            return FIRST_BUDGET
        return max(LEAST_BUDGET, 3 * self._ratio(index) * self.readings[-1].steps)

    def limits(self) -> dict[str, float]:
        """The counts that confirm a failure. Code that is quick to run is given every size to come round."""
        index = len(self.readings)
        if not self.suspects or (index < len(self.path) - 1 and self.readings[-1].steps <= _QUICK_STEPS):
            return {}
        early = index < len(self.path) - 1
        return {site: self._limit(site, index, early) for site in self.suspects if not self._in_a_block(site, index)}

    def take(self, reading: Reading | None) -> Verdict | None:
        """Takes the next size's reading, or None if the clock ended that run. Gives the verdict once it is known."""
        index = len(self.readings)
        if reading is None:
            return self._cut_short("it ran out of time")
        if reading.disturbed is not None:
            where = self.place(*locate(reading.disturbed)) or "the code"
            return self._undetermined(f"{where} stops or resets tracemalloc, which measures the memory")
        if not index:
            if reading.stopped:
                return self._hopeless(reading)
            self.readings.append(reading)
            return None
        sites = [PEAK] if self.quantity == "memory" else list(reading.counts)
        over = [site for site in sites if reading.counts.get(site, 0) > self._limit(site, index)]
        confirmed = [site for site in over if site in self.suspects]
        if reading.stopped:
            if shown := [site for site in confirmed if self._is_plain_already(site)]:
                return self._fail(shown)  # finished runs give exact figures
            if over:
                return self._fail(confirmed or over, unfinished=reading)
            return self._cut_short("it used up the work budget")
        self.readings.append(reading)
        if index == len(self.path) - 1:
            return self._fail(confirmed) if confirmed else self._pass()
        self.suspects = [site for site in (self.suspects if index > 1 else sites) if self._is_suspect(site)]
        return None if self.suspects else self._pass()

    def _ratio(self, index: int) -> float:
        return self.values[index] / self.values[index - 1]

    def _floor(self, index: int) -> float:
        """A count below the bound's own value is within the bound, however it grew."""
        value = self.values[index]
        return max(BYTES_IN_A_NUMBER * value, _LEAST_BYTES) if self.quantity == "memory" else value

    def _limit(self, site: str, index: int, lenient: bool = False) -> float:
        # Work that comes in batches may have been one batch short at the size before.
        slack = max(self.slack, 2) if lenient or not self.readings[0].counts.get(site) else self.slack
        return max(slack * self._ratio(index) * self.readings[index - 1].counts.get(site, 0), self._floor(index))

    def _is_suspect(self, site: str) -> bool:
        if self.quantity != "memory":
            return self._outgrows(site)
        # Fixed buffers can hide the start of a square in the peak. For quick code, one more size costs little.
        return self._outgrows(PEAK) or self._outgrows(LARGEST) or self.readings[-1].steps <= _QUICK_STEPS

    def _in_a_block(self, site: str, index: int) -> bool:
        """Whether the step to this size began with most of the site's count inside an unfilled block."""
        before = self.readings[index - 1]
        return 2 * before.in_blocks.get(site, 0) > before.counts.get(site, 0)

    def _is_plain_already(self, site: str) -> bool:
        """Whether the last finished step shows the excess, with no block to excuse it."""
        index = len(self.readings) - 1
        return self._outgrows(site) and not self._in_a_block(site, index) and not self._in_a_block(site, index + 1)

    def _outgrows(self, site: str) -> bool:
        """Whether a site outgrew the bound, and at that rate would be over the floor by the last size."""
        index = len(self.readings) - 1
        before, now = (reading.counts.get(site, 0) for reading in self.readings[-2:])
        growth = now / max(before, 1)
        steps_left = self._distance(index, -1) / self._distance(index - 1, index)
        is_too_fast = growth > self.slack * self._ratio(index)
        return is_too_fast and math.log(2 * now) + steps_left * math.log(growth) > math.log(self._floor(-1))

    def _distance(self, start: int, end: int) -> float:
        return sum(math.log(self.path[end][name] / self.path[start][name]) for name in self.growing)

    def _cut_short(self, cause: str) -> Verdict:
        """The sizes that finished are all there is to go by."""
        index, last = len(self.readings) - 1, self.readings[-1] if self.readings else Reading()
        if shown := [site for site in self.suspects if last.counts.get(site, 0) > self._limit(site, index)]:
            return self._fail(shown)
        return self._undetermined(f"{cause} before the count decided")

    def _pass(self) -> Verdict:
        first, last = self.readings[0], self.readings[-1]
        if self.quantity == "memory":
            return Verdict(growth=self._growth([reading.counts.get(PEAK, 0) for reading in self.readings], None))
        growth = self._growth([sum(reading.counts.values()) for reading in self.readings], None)
        if self.quantity == "steps":  # what a library does inside is free
            return Verdict(growth=growth)
        for (site, name), handled in last.unmodelled.items():
            if handled > first.unmodelled.get((site, name), 0):
                where = self.place(*locate(site)) or "the code"
                return self._undetermined(f"{where} calls {name[:80]}, whose work is not counted", growth)
        if not last.steps:
            return self._undetermined("none of the code that ran could be counted", growth)
        if last.seconds > _IDLE_SECONDS + _SECONDS_IN_A_STEP * last.steps:
            return self._undetermined("it took far more CPU time than its counted work explains", growth)
        return Verdict(growth=growth)

    def _undetermined(self, reason: str, growth: Growth | None = None) -> Verdict:
        what = self.quantity if self.quantity in ("memory", "steps") else "time"
        return Verdict(review=f"The {what} bound {self.bound} was paid without a verdict: {reason}.", growth=growth)

    def _hopeless(self, reading: Reading) -> Verdict:
        if self.quantity not in ("work", "steps"):
            return self._undetermined("it used up the work budget at the smallest size")
        place = self.place(*locate(max(reading.counts, key=reading.counts.__getitem__, default="")))
        sizes = ", ".join(f"{name} = {value}" for name, value in self.path[0].items())
        message = f"Your code was stopped after {FIRST_BUDGET:,} steps at only {sizes}, and {self.bound} is asked."
        return Verdict(Failure("cost", message, place))

    def _fail(self, sites: list[str], unfinished: Reading | None = None) -> Verdict:
        readings = [*self.readings, *filter(None, [unfinished])]
        sites = [site for site in sites if not self._in_a_block(site, len(readings) - 1)]
        if not sites:
            return self._undetermined("it works in blocks that are too large for the test's sizes to fill")
        site = max(sites, key=lambda site: readings[-1].counts.get(site, 0))
        if self.quantity == "steps" and (loops := [*filter(is_loop, sites)]):
            site = min(loops, key=lambda loop: readings[-1].counts.get(loop, 0))  # those inside it only follow suit
        counts = [reading.counts.get(site, 0) for reading in readings]
        place = self.place(*locate(readings[-1].blamed or site))
        start, end = self.path[len(counts) - 2 : len(counts)]
        growth = counts[-1] / max(counts[-2], 1)

        amount = ("over " if unfinished else "") + _times(growth)
        subject = f"Line {place.line}" if place else "Your code"
        where = f" on line {place.line}" if place else ""
        effect = {
            "work": f"{subject} does {amount} the work",
            "steps": f"The {'loop' if is_loop(site) else 'function'}{where} runs {amount} as often",
            "fits": f"{subject} makes {amount} as many fits",
            "memory": f"Peak memory grows {amount}, to {_bytes(counts[-1])},",
        }[self.quantity]
        cause = _changes(self.growing, start, end)
        if len(self.growing) == 1 and not unfinished:
            order = _nearest_order(self.growing[0], start, end, growth, self._ratio(len(counts) - 1))
            lesson = f": about {order}, and {self.bound} is asked"
        else:
            lesson = f", but {self.bound} allows {_times(self._ratio(len(counts) - 1))}"
        message = f"{effect} when {cause}{lesson}."
        repeats = repeating(site, *readings[-2:]) if self.quantity in ("work", "fits") else ""
        if loop := self.place(*locate(repeats)):
            message += f" The {'loop' if is_loop(repeats) else 'recursive call'} on line {loop.line} repeats that work."
        return Verdict(Failure("cost", message, place, loop=loop), growth=self._growth(counts, place))

    def _growth(self, counts: list[int], place: Place | None) -> Growth:
        variable, reached = self.growing[0], range(len(counts))
        sizes, measured = [self.path[index][variable] for index in reached], [*map(float, counts)]
        allowed = [max(counts[0], 1) * self.values[index] / self.values[0] for index in reached]
        if self.quantity == "memory":
            return Growth("memory", variable, sizes, measured, allowed, self.bound)
        return Growth(
            "steps" if self.quantity == "steps" else "work", variable, sizes, measured, allowed, self.bound, place
        )


def _nearest_order(name: str, start: dict[str, int], end: dict[str, int], growth: float, allowed: float) -> str:
    """The familiar order, above the bound, that grows most like this."""
    orders = [order.format(name) for order in (_ORDERS if end[name] < 30 else _ORDERS[:-2])]
    ratios = {order: evaluate(order, end) / evaluate(order, start) for order in orders}
    above = [order for order in orders if ratios[order] > allowed * 1.01] or orders[-1:]
    return min(above, key=lambda order: abs(math.log(ratios[order] / growth)))


def _changes(names: list[str], start: dict[str, int], end: dict[str, int]) -> str:
    """As in "n and m each grow 4× and d goes from 3 to 5"."""
    alike: dict[str, list[str]] = {}
    for name in names:
        times, rest = divmod(end[name], start[name])
        alike.setdefault(f"from {start[name]} to {end[name]}" if rest else f"{times}×", []).append(name)
    parts = []
    for change, group in alike.items():
        one, several = ("grows", "each grow") if change.endswith("×") else ("goes", "each go")
        parts.append(f"{_listed(group)} {several if group[1:] else one} {change}")
    return _listed(parts)


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2g}×"


def _bytes(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e6 else f"{count / 1e3:.0f} kB"
