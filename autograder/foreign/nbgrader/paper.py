"""One student's notebook, run with the source's tests in their places."""

import dataclasses
import re
from collections.abc import Callable, Collection
from functools import cached_property

from autograder.foreign.nbgrader import scoring
from autograder.foreign.nbgrader.alignment import Alignment, Step
from autograder.foreign.nbgrader.cells import SourceCell, lines_of
from autograder.foreign.notebook_marker import LabelledCell, cell_notes
from autograder.foreign.notebook_run import ForeignTest, InCell, NotebookRun, Transcript
from autograder.model.errors import listing
from autograder.model.results import DECIMALS, CaseResult, Failure
from autograder.protocol.messages import CaseEnded

NewRun = Callable[[list[LabelledCell], dict[str, ForeignTest]], NotebookRun]
Solution = Callable[[str], scoring.Ending]
"""How a test ends for the course's own solution."""

_AFTER_HIDDEN = Failure("values", "This test passes on its own, but failed after the tests that you do not have.")


class Paper:
    def __init__(self, file: str, alignment: Alignment, new_run: NewRun, left_out: Collection[int] = ()) -> None:
        self.file, self.alignment, self.steps = file, alignment, alignment.steps(left_out)
        self.places: dict[str, list[int]] = {}
        """Where each test runs. One that was copied may run at each copy."""
        self.best: dict[str, scoring.Ending] = {}
        self._cells: list[LabelledCell] = []
        self._tests: dict[str, ForeignTest] = {}
        code = [own for own, cell in enumerate(alignment.cells) if cell.kind == "code"]
        self._numbers = {own: number for number, own in enumerate(code, 1)}
        for step in self.steps:
            self._add(step)
        self.run = new_run(self._cells, self._tests)
        self.transcript = self.run.perform()

    def _add(self, step: Step) -> None:
        place, source = len(self._cells), step.source
        text = "" if step.own is None else self.alignment.cells[step.own].text
        label = f"code cell {self._numbers[step.own]}" if step.own in self._numbers else f"cell {source and source.id}"
        if not source or not source.is_restored:
            self._cells.append(LabelledCell(f"{self.file} {label}", text))
        elif source.role == "locked" and source.graded == source.released:
            self._cells.append(LabelledCell(f"{self.file} {label}", source.graded))
        else:
            # Only what the student holds is public, so nothing leaks if the course marks hidden tests in its own way.
            public = source.released if set(lines_of(source.released)) <= set(lines_of(text)) else ""
            is_hidden = lines_of(public) != lines_of(source.graded)
            self._tests[str(place)] = ForeignTest(_as_run(source.graded), [is_hidden], _as_run(public))
            self._cells.append(LabelledCell("", ""))
            if source.role == "test":
                self.places.setdefault(source.id, []).append(place)

    def ending(self, place: int, transcript: Transcript | None = None) -> scoring.Ending:
        stops = (stop for at, stop in self.run.stops.items() if isinstance(at, InCell) and at.cell == place)
        return next(stops, None) or (transcript or self.transcript).cases.get(str(place), {}).get(0)

    @cached_property
    def _public(self) -> Transcript:
        """A run that no hidden test enters. Only its words are for the student."""
        if not self.transcript.saw_hidden:
            return self.transcript
        return dataclasses.replace(self.run, public_only=True).perform(self.run.stops)

    def cases(self, solution: Solution) -> dict[str, CaseResult]:
        tests = {cell.id: cell for cell in self.alignment.source if cell.id in self.places}
        return {id: self._case(cell, solution) for id, cell in tests.items()}

    def _case(self, cell: SourceCell, solution: Solution) -> CaseResult:
        endings, points = {place: self.ending(place) for place in reversed(self.places[cell.id])}, cell.points
        complains = any(isinstance(ended, CaseEnded) and ended.stderr == "test" for ended in endings.values())
        is_noisy = complains and getattr(solution(cell.id), "stderr", "") == "test"
        place = max(endings, key=lambda place: scoring.score(endings[place], points, is_noisy))
        ended = self.best[cell.id] = endings[place]
        test, score = self._tests[str(place)], round(scoring.score(ended, points, is_noisy), DECIMALS)
        failure = scoring.failure(ended, points, test.source, is_noisy)
        if not isinstance(ended, CaseEnded) or ended.passed:
            return CaseResult(cell.id, cell.id, test.hidden[0], points, score, failure)
        echo, has_code = None, any(not line.startswith("#") for line in lines_of(test.public_source))
        if has_code and (test.hidden[0] or self.transcript.spoke_since):
            alone = self.ending(place, self._public)
            if isinstance(alone, CaseEnded) and not alone.passed:
                echo = scoring.failure(alone, points, test.public_source)
            if not test.hidden[0]:
                failure, echo = echo or _AFTER_HIDDEN, None
        return CaseResult(cell.id, cell.id, test.hidden[0], points, score, failure, echo=echo)

    def is_guessed(self, id: str) -> bool:
        """Whether a cell was put back at a guess, at or before this test."""
        return any(step.is_guess for step in self.steps[: self.places[id][-1] + 1])

    def notes(self, cases: dict[str, CaseResult]) -> list[str]:
        alignment, transcript = self.alignment, self.transcript
        errors = self._public.errors if transcript.spoke_since else transcript.errors
        notes = cell_notes(self._cells, self.run, errors)
        restored = [(step.source.id, step.own) for step in self.steps if step.source and step.source.is_restored]
        if changed := [id for id, own in restored if own is not None and alignment.is_changed(own)]:
            notes.append(f"The course's own text was used for the locked cell {listing(changed)}.")
        if back := [id for id, own in restored if own is None]:
            notes.append(f"Unlike nbgrader: the missing cell {listing(back)} was put back.")
        unmarked = [id for id, own in restored if own is not None and alignment.cells[own].id != id]
        if unmarked:
            notes.append(f"Unlike nbgrader: the cell {listing(unmarked)} was known by its text.")
        if alignment.spare or alignment.extra_copies():
            notes.append("Unlike nbgrader: a cell was copied, and the better reading was scored.")
        if noisy := [id for id, ended in self.best.items() if getattr(ended, "stderr", "") and cases[id].score]:
            notes.append(f"Unlike nbgrader: {listing(noisy)} lost nothing for a warning or other text on stderr.")
        if any(stop.cause != "time" for stop in self.run.stops.values()):
            notes.append("Unlike nbgrader: a crash cost only the tests that it affected.")
        return notes


def _as_run(source: str) -> str:
    """IPython numbers a cell's lines from the first that is not blank."""
    return re.sub(r"\A\s*\n", "", source)
