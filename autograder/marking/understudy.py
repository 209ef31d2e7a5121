"""The reference, answering a student's calls of the functions that they got wrong. It stays in the grader's process."""

from collections.abc import Collection, Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from autograder.marking import lending
from autograder.marking.authors_code import Solution
from autograder.marking.comparing.containers import conform
from autograder.marking.display import name_of
from autograder.marking.recording import Answer
from autograder.marking.slips import authors_lines
from autograder.protocol.messages import Call, Slot, by_slot, from_slots
from autograder.worker.meter.formulas import size

_FITS = "solve lstsq inv pinv svd qr cholesky eig eigh polyfit fit".split()


class Answered(NamedTuple):
    value: Any
    after: dict[Slot, Any] = {}
    work: int = 0
    fits: int = 0


class Understudy:
    def __init__(
        self, solution: Solution, names: Collection[str], recorded: list[Answer], forms: Mapping[str, Any]
    ) -> None:
        """`forms` are the containers in which the student's own functions and methods answer."""
        self._solution, self._forms = solution, forms
        examples = {answer.call.name: answer for answer in reversed(recorded)}
        self._arrays = {name: _array_slots(answer) for name, answer in examples.items() if answer.call.mode == "call"}
        self._changing = {answer.call.name for answer in recorded if answer.changed}
        self._fitting = {name for name in names if solution.graph.mentions(name, _FITS)}
        self._functions = {name: vars(solution.module)[name] for name in names}
        self.used: set[str] = set()
        self.has_balked = False
        """Whether it was asked for a parameter or an attribute that it does not have."""
        modules = {name.removesuffix(".py") for name in solution.sources}
        for value in vars(solution.module).values():
            if isinstance(value, type) and value.__module__ in modules:
                lending.REFERENCE_CLASSES.add(value)

    def offer(self) -> SimpleNamespace:
        """What a trial lends."""
        return _Offer(**self._functions)

    def owns(self, lent: Any) -> bool:
        return type(lent) in lending.REFERENCE_CLASSES

    def answer(self, lent: Any, call: Call, args: list[Any], kwargs: dict[str, Any]) -> Answered:
        name = call.name
        if type(lent) is _Offer:
            if call.mode != "call" or name not in self._functions:
                raise AttributeError(name[:80])
            self.used.add(name)
        given = by_slot(args, kwargs)
        for slot in self._arrays.get(name, set()) & given.keys():  # their own version may have taken a list there
            if isinstance(given[slot], list | tuple) or hasattr(type(given[slot]), "iloc"):
                given[slot] = np.asarray(given[slot])
        try:
            value = self._solution.run(lambda: lending.use(lent, call, *from_slots(given)))
        except (TypeError, AttributeError) as error:
            self.has_balked |= not authors_lines(error, [self._solution.folder])
            raise
        changed = {slot: part for slot, part in given.items() if isinstance(part, np.ndarray | list | dict)}
        # Whatever else it does, it reads its largest array and writes its answer.
        arrays = (part for part in (*given.values(), value) if hasattr(type(part), "shape"))
        work = max(1, max(map(size, arrays), default=0))
        value = conform(value, self._forms[name]) if name in self._forms and call.mode == "call" else value
        return Answered(value, changed if name in self._changing else {}, work, int(name in self._fitting))


def _array_slots(example: Answer) -> set[Slot]:
    slots = {slot for slot, value in by_slot(*example.call.fresh_arguments()).items() if type(value) is np.ndarray}
    return slots | {name_of(slot, example.parameters) for slot in slots}


class _Offer(SimpleNamespace):
    pass


lending.REFERENCE_CLASSES.add(_Offer)
