"""The `cost` fixture: runs the student's code at growing sizes, and holds it to a bound."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec.structs import replace

from autograder.marking.comparing import Comparison
from autograder.marking.cost.verdict import FIRST_BUDGET, Judge, Verdict
from autograder.marking.exchange import Manner
from autograder.marking.proxy import Failed, Proxy
from autograder.marking.standins import ModuleStandIn
from autograder.marking.trial import Trial
from autograder.model.errors import Slip
from autograder.protocol.messages import Order, Quantity, Reading

Sizes = int | Sequence[int]

DEFAULT_SIZES = {"work": (64, 256, 1024, 4096), "memory": (256, 1024, 4096), "fits": (4, 8, 16)}
DEFAULT_SIZES["steps"] = (16, 64, 256)
SLACK = 1.5
"""How much faster than the bound a count may grow from one size to the next. It forgives a logarithm."""
REDRAWS = 3
"""A failure that luck had a part in must hold on the average of this many further draws."""


class Cost:
    def __init__(self, trial: Trial, comparison: Comparison) -> None:
        self._trial, self._comparison = trial, comparison

    def using(self, comparison: Comparison) -> "Cost":
        return Cost(self._trial, comparison)

    def __getattr__(self, name: str) -> Callable[..., "Measurement"]:
        """`cost.f(inputs, **sizes)` measures `f(*inputs(rng, **sizes))`."""
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda inputs, /, **sizes: Measurement(self._trial, self._comparison, name, inputs, False, sizes)

    def calls_to(self, name: str, script: Callable[..., Any], /, **sizes: Sizes) -> "Measurement":
        """Runs `script(expect, rng, **sizes)`, and measures its calls of the method or function `name`."""
        return Measurement(self._trial, self._comparison, name, script, True, sizes)


@dataclass(frozen=True)
class Measurement:
    trial: Trial
    comparison: Comparison
    name: str
    source: Callable[..., Any]
    is_script: bool
    sizes: dict[str, Sizes]

    def grows_at_most(self, bound: str, *, slack: float = SLACK) -> None:
        """Fails the test if the work of any line grows faster than `bound`."""
        self._hold_to("work", bound, slack)

    def memory_grows_at_most(self, bound: str, *, slack: float = SLACK) -> None:
        """Fails the test if peak memory, beyond the inputs, grows faster than `bound`."""
        self._hold_to("memory", bound, slack)

    def fits_grow_at_most(self, bound: str, *, slack: float = SLACK) -> None:
        """Fails the test if any line's number of solves, factorisations or library fits grows faster than `bound`."""
        self._hold_to("fits", bound, slack)

    def steps_grow_at_most(self, bound: str, *, slack: float = SLACK) -> None:
        """Fails the test if any of Python's loops turns more often than `bound` allows. Loops in C are free."""
        self._hold_to("steps", bound, slack)

    def _hold_to(self, quantity: Quantity, bound: str, slack: float) -> None:
        __tracebackhide__ = True
        trial, path = self.trial, self._path(DEFAULT_SIZES[quantity])
        # Every draw reseeds the student's code. Under a tight slack an input can be unlucky too, so each has its own.
        inputs = 1 + REDRAWS if slack < SLACK else 1
        runs = range(trial.run + 1, trial.run + 1 + inputs * len(path))
        if isinstance(proxy := trial.subject, Proxy):
            judge = Judge(quantity, bound, slack, path, proxy.loading.submission.place)
            verdict = self._judge(judge, runs, range(1), proxy)
            if verdict.failure and quantity != "memory" and not self._is_steady(judge, runs, proxy):
                afresh = Judge(quantity, bound, slack, path, proxy.loading.submission.place)
                verdict = self._judge(afresh, runs, range(1, 1 + REDRAWS), proxy)
            trial.review = trial.review or verdict.review
            trial.growth = verdict.growth if verdict.failure else trial.growth or verdict.growth
            if verdict.failure:
                call = f"{self.name}, on {getattr(self.source, '__name__', 'the inputs')} with {_describe(path)}"
                raise Failed(replace(verdict.failure, call=call))
        else:
            # Which sizes a verdict will need is not known, so the reference answers them all.
            Judge(quantity, bound, slack, path, lambda file, line: None)
            for run, sizes in zip(runs, path * inputs, strict=True):
                self._play(run, sizes, None)
                if not any(exchange.call.name == self.name for exchange in trial.exchanges):
                    raise Slip(f"measures '{self.name}' but never calls it", "correct the name.")
        trial.start_run(runs.stop, None)

    def _judge(self, judge: Judge, runs: range, draws: range, proxy: Proxy) -> Verdict:
        """`runs` goes through every size for each input in turn."""
        for index, sizes in enumerate(judge.path):
            limits = judge.limits() if len(draws) == 1 else {}  # one draw cannot decide an average
            readings = []
            for draw in draws:
                order = Order(judge.quantity, self.name, judge.budget(), limits, draw)
                run = runs[(draw * len(judge.path) + index) % len(runs)]
                reading = self._read(run, sizes, order, proxy)
                if reading and reading.imported:  # a library's lazy import is not the student's memory
                    reading = self._read(run, sizes, order, proxy)
                if reading is None or reading.stopped:
                    break
                readings.append(reading)
            else:
                reading = _average(readings)
            if verdict := judge.take(reading):
                return verdict
        raise AssertionError("the last size always decides")

    def _is_steady(self, judge: Judge, runs: range, proxy: Proxy) -> bool:
        """Whether another draw changes no count, so that luck had no part in the failure."""
        index = 1 if judge.slack < SLACK else 0  # such a test may begin at a size that leaves nothing to choose
        if len(judge.readings) <= index:
            return True
        order = Order(judge.quantity, self.name, FIRST_BUDGET, {}, draw=1)
        again = self._read(runs[(len(judge.path) + index) % len(runs)], judge.path[index], order, proxy)
        # A site that is now missing was cached, which is not luck.
        return again is None or again.counts.items() <= judge.readings[index].counts.items()

    def _read(self, run: int, sizes: dict[str, int], order: Order, proxy: Proxy) -> Reading | None:
        try:
            self._play(run, sizes, order)
        except Failed as failed:
            if failed.failure.kind == "limit" and failed.ends_question:
                return None
            if failed.failure.kind != "cost":
                raise
        return proxy.reading

    def _play(self, run: int, sizes: dict[str, int], order: Order | None) -> None:
        self.trial.start_run(run, order)
        expect = ModuleStandIn(self.trial, Manner(self.comparison))
        if not (self.is_script or self.trial.needs_inputs):
            getattr(expect, self.name)()  # the trial supplies the recorded inputs
            return
        given: dict[str, Any] = dict(sizes)
        if "rng" in inspect.signature(self.source).parameters:
            given["rng"] = np.random.default_rng([int(self.trial.case.seed, 16), run])
        if self.is_script:
            self.source(expect, **given)
        else:
            inputs = self.source(**given)
            getattr(expect, self.name)(*inputs if isinstance(inputs, tuple) else [inputs])

    def _path(self, default: tuple[int, ...]) -> list[dict[str, int]]:
        """Each variable's value at each size. A parameter without a value grows through `default`."""
        parameters = list(inspect.signature(self.source).parameters.values())[1 if self.is_script else 0 :]
        own = {p.name: default if p.default is p.empty else p.default for p in parameters if p.name != "rng"}
        if unknown := self.sizes.keys() - own.keys():
            raise Slip(f"gives sizes for '{min(unknown)}', which its inputs do not take", "correct the name.")
        values = {name: v for name, v in own.items() if type(v) is int or v is default} | self.sizes
        series = [list(value) for value in values.values() if isinstance(value, Sequence)]
        rising = all(0 < small < large for sizes in series for small, large in pairwise(sizes))
        if len(set(map(len, series))) != 1 or len(series[0]) < 3 or not rising:
            raise Slip("needs three or more rising sizes, as many for each variable that grows", "correct them.")
        columns = [value if isinstance(value, Sequence) else [value] * len(series[0]) for value in values.values()]
        return [dict(zip(values, row, strict=True)) for row in zip(*columns, strict=True)]


def _average(readings: list[Reading]) -> Reading:
    sites = dict.fromkeys(site for reading in readings for site in reading.counts)
    counts = {site: sum(reading.counts.get(site, 0) for reading in readings) // len(readings) for site in sites}
    return replace(max(readings, key=lambda reading: reading.steps), counts=counts)


def _describe(path: list[dict[str, int]]) -> str:
    values = {name: dict.fromkeys(str(sizes[name]) for sizes in path) for name in path[0]}
    return "; ".join(f"{name} = {', '.join(sizes)}" for name, sizes in values.items())
