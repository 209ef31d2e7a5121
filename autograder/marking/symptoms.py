"""Runs a question's known mistakes, and adds to its cases how each fails them. Only a failure needs that."""

from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec
import pytest

from autograder.marking import session
from autograder.marking.local import Local
from autograder.marking.noticeboard import Noticeboard
from autograder.marking.recording import Case, Question, Symptom
from autograder.marking.trial import Trial
from autograder.worker import randomness


@dataclass
class Symptoms:
    tests: dict[str, pytest.Function]
    right: dict[str, Trial]
    """The reference's trials, by case."""
    _waiting: dict[str, tuple[Question, list[tuple[str, Callable[[], Local]]]]] = field(default_factory=dict)
    _board: Noticeboard = field(default_factory=Noticeboard)

    def expect(self, question: Question, hint: str, mistaken: Callable[[], Local]) -> None:
        if not question.metered:  # a slow solution gives the right answers, so it has no symptom
            self._waiting.setdefault(question.id, (question, []))[1].append((hint, mistaken))

    def record(self, id: str) -> None:
        """Once for each question and batch. Every copy of a case shares its list of symptoms."""
        if id not in self._waiting:
            return
        question, mistakes = self._waiting[id]
        if posted := self._board.read(id):
            found = msgspec.msgpack.decode(posted, type=list[list[Symptom | None]])
        else:
            with randomness.borrowed():
                found = [[self._symptom(case, *mistake) for case in question.cases] for mistake in mistakes]
            self._board.post(id, msgspec.msgpack.encode(found))
        del self._waiting[id]
        for case, symptoms in zip(question.cases, zip(*found, strict=True), strict=True):
            case.symptoms.extend(filter(None, symptoms))

    def record_all(self) -> None:
        for id in list(self._waiting):
            self.record(id)

    def _symptom(self, case: Case, hint: str, mistaken: Callable[[], Local]) -> Symptom | None:
        right = self.right[case.id]
        trial = Trial(case, mistaken(), right.supplies)
        return Symptom(hint, trial.endings(right)) if session.run(self.tests[case.id], trial) else None
