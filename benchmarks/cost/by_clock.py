"""The same tests, inputs and range of sizes, judged by timing with the `big_o` package."""

import contextlib
import functools
import io
import math
import signal
from collections.abc import Callable
from typing import Any
from unittest import mock

import big_o
import numpy as np

from autograder.files.course import Master
from autograder.marking import session
from autograder.marking.cost.bounds import evaluate
from autograder.marking.cost.measurement import DEFAULT_SIZES, SLACK, Measurement
from autograder.marking.course_marker import CourseMarker
from autograder.marking.local import Local
from autograder.marking.reference import Reference
from autograder.marking.reference_trial import ReferenceTrial
from autograder.protocol import messages

PATIENCE = 5
"""Seconds of CPU time after which a solution counts as too slow."""
_DEGREES = {"Constant": 0, "Logarithmic": 0.1, "Linear": 1, "Linearithmic": 1.1, "Quadratic": 2, "Cubic": 3}


def share_by_clock(master: Master, marker: CourseMarker, question: str, code: str) -> float:
    """The share of the question's points. The solution is the repository's own, so it runs in this process."""
    namespace: dict[str, Any] = {"__name__": "submission"}
    exec(code, namespace)
    (cases,) = [q.cases for q in marker.recording.questions if q.id == question]
    reference, share = Reference(master), 1.0
    with mock.patch.object(Measurement, "_hold_to", functools.partialmethod(_hold_to, namespace)):
        for case in cases:
            trial = ReferenceTrial(case, reference.subject(), marker.recording.supplies)
            error = session.run(marker.tests[case.id], trial)
            if error and not isinstance(error, _TooSlow):
                raise error
            if error and not case.stretch:
                return 0
            if error:
                share = float(sum(c.points for c in cases if not c.stretch) / sum(c.points for c in cases))
    return round(share, 3)


class _TooSlow(Exception):
    pass


def _give_up(*_: object) -> None:
    raise _TooSlow


def _hold_to(self: Measurement, namespace: dict[str, Any], quantity: str, bound: str, slack: float) -> None:
    if quantity == "fits":
        return  # a clock cannot tell fits from other work
    path = self._path(DEFAULT_SIZES[quantity])
    growing = [name for name in path[0] if path[0][name] != path[-1][name]]
    lead = [sizes[max(growing, key=path[-1].__getitem__)] for sizes in path]

    def sizes_at(n: int) -> dict[str, int]:
        return {name: round(np.interp(n, lead, [sizes[name] for sizes in path])) for name in path[0]}

    def prepared(n: int) -> Callable[[], Any]:
        """Learns the test's calls from the reference, and makes those that come before the counted ones."""
        self._play(1, sizes_at(n), None)
        calls, objects = [exchange.call for exchange in self.trial.exchanges], Local(namespace).objects
        counted = [index for index, call in enumerate(calls) if call.name == self.name]
        for call in calls[: counted[0]]:
            objects.perform(messages.Perform(call), objects.find(call, namespace))
        return lambda: [
            objects.perform(messages.Perform(c), objects.find(c, namespace))
            for c in calls[counted[0] : counted[-1] + 1]
        ]

    signal.signal(signal.SIGVTALRM, _give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            prepared(lead[0])()  # a warm-up
            measures = min(10, lead[-1] - lead[0] + 1)
            ns, seconds = big_o.measure_execution_time(lambda run: run(), prepared, lead[0], lead[-1], measures)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    allowed = np.array([evaluate(bound, sizes_at(n)) for n in ns])
    # As the meter does, it forgives a logarithm unless the test is about one.
    if _degree(ns, seconds) > _degree(ns, allowed) + (0.5 if slack >= SLACK else 0.05):
        raise _TooSlow


def _degree(ns: np.ndarray, values: np.ndarray) -> float:
    best, _ = big_o.infer_big_o_class(ns, values)
    kind = type(best).__name__
    return float(best.coeff[1]) if kind == "Polynomial" else _DEGREES.get(kind, math.inf)
