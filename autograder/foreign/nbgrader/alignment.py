"""Matches a student's cells with the source's, and gives the notebook that is run."""

import functools
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.foreign.nbgrader.cells import MarkedCell, SourceCell, lines_of
from autograder.source.documents import AnswerPlace


class Step(NamedTuple):
    """A cell to run: the student's, the source's in its place, or the source's where the student has none."""

    source: SourceCell | None
    own: int | None
    is_guess: bool = False
    """It was put back among cells that could not be told apart, or beside the student's rewrite of it."""


@dataclass
class Alignment:
    source: list[SourceCell]
    cells: list[MarkedCell]
    origins: dict[int, int] = field(default_factory=dict)
    """The source's cell that each of the student's is, or is a copy of."""
    spare: set[int] = field(default_factory=set)
    """Untouched copies of a cell that is answered elsewhere."""

    def __post_init__(self) -> None:
        self._given = [lines_of(cell.released) for cell in self.source]
        self._own = [lines_of(cell.text) for cell in self.cells]
        self._match_by_id()
        self._match_by_text()
        self._match_tests()
        self._match_answers()

    def copies(self, index: int) -> list[int]:
        return [own for own, origin in self.origins.items() if origin == index]

    def is_changed(self, own: int) -> bool:
        """Whether the student wrote in it."""
        return bool(self._own[own]) and (own not in self.origins or self._own[own] != self._given[self.origins[own]])

    def _match_by_id(self) -> None:
        """Of a locked cell's copies, one that was written in is the student's own."""
        places = {cell.id: index for index, cell in enumerate(self.source) if cell.id}
        holders: dict[int, list[int]] = {}
        for own, cell in enumerate(self.cells):
            if cell.id in places:
                holders.setdefault(places[cell.id], []).append(own)
        for index, copies in holders.items():
            untouched = [own for own in copies if self._own[own] == self._given[index]]
            if not self.source[index].is_answer:
                copies = untouched or copies[-1:]
            elif len(untouched) < len(copies):
                self.spare.update(untouched)
            self.origins |= dict.fromkeys(copies, index)

    def _match_by_text(self) -> None:
        """In order, since prose and stubs repeat."""
        free: dict[tuple[str, ...], list[int]] = {}
        for own, lines in enumerate(self._own):
            if lines and own not in self.origins:
                free.setdefault(lines, []).append(own)
        located, last = {origin: own for own, origin in self.origins.items()}, -1
        for index, lines in enumerate(self._given):
            if index not in located:
                is_common = self._given.count(lines) > 1
                end = min((own for i, own in located.items() if i > index and own > last), default=len(self.cells))
                options = [own for own in free.get(lines, []) if not is_common or last < own < end]
                if not options or (is_common and self.source[index].is_answer):
                    continue
                located[index] = own = next((own for own in options if own > last), options[0])
                self.origins[own] = index
                free[lines].remove(own)
            last = located[index]

    def _match_tests(self) -> None:
        """A test without its id is known despite comments and prints, and so is each further copy of it."""
        unknown = {own: _code(cell.text) for own, cell in enumerate(self.cells) if own not in self.origins}
        for index, cell in enumerate(self.source):
            if cell.role == "test" and (code := _code(cell.released)):
                is_common = sum(_code(other.released) == code for other in self.source) > 1
                alike = [own for own in unknown if own not in self.origins and unknown[own] == code]
                self.origins |= dict.fromkeys([] if is_common else alike, index)

    def _match_answers(self) -> None:
        """An answer without its id is known by standing alone in its place, or by a line of its stub."""
        for index, cell in enumerate(self.source):
            if cell.is_answer and index not in self.origins.values():
                rivals, between = self.gap(index)
                between = [own for own in between if self.cells[own].kind == cell.kind]
                rivals = [other for other in rivals if self.source[other].kind == cell.kind]
                others = {line for other in rivals if other != index for line in self._given[other]}
                telling = set(self._given[index]) - others
                found = [own for own in between if telling.intersection(self._own[own])]
                if not found and len(between) == len(rivals):
                    found = [between[rivals.index(index)]]
                self.origins |= dict.fromkeys(found[:1], index)

    def gap(self, index: int) -> tuple[list[int], list[int]]:
        """Around a source cell that was not found: the others of its kind, and the student's unknown cells."""
        located = set(self.origins.values())
        start, end = self._bounds(index)
        first = max((i for i in located if i < index), default=-1)
        last = min((i for i in located if i > index), default=len(self.source))
        missing = [i for i in range(first + 1, last) if self._given[i]]
        return missing, [own for own in range(start, end) if own not in self.origins and self._own[own]]

    def _bounds(self, index: int) -> tuple[int, int]:
        """From after the nearest cell that precedes it in the source, up to the next that follows it there."""
        before = [(origin, own) for own, origin in self.origins.items() if origin < index]
        start = max(before, default=(0, -1))[1] + 1
        after = (own for own, origin in self.origins.items() if origin > index and own >= start)
        return start, min(after, default=len(self.cells))

    def extra_copies(self) -> set[int]:
        """Of each test, all but the first copy that follows the work."""
        extra = set()
        for index, cell in enumerate(self.source):
            if cell.role == "test" and len(copies := sorted(self.copies(index))) > 1:
                start, _ = self._bounds(index)
                extra |= {*copies} - {next((own for own in copies if own >= start), copies[-1])}
        return extra

    def steps(self, left_out: Collection[int] = ()) -> list[Step]:
        located = set(self.origins.values())
        put_back: dict[int, list[Step]] = {}
        for index, cell in enumerate(self.source):
            if cell.is_restored and cell.kind == "code" and index not in located:
                (start, end), (missing, unknown) = self._bounds(index), self.gap(index)
                # As late as it can, so that the work has run, unless later work may be among those cells.
                later = (self.source[i] for i in missing if i > index)
                follows = any(other.kind == "code" and not other.is_restored for other in later)
                precedes = any(i < index and self.source[i].is_answer for i in missing)
                place = start if follows and cell.role == "locked" and not precedes else end
                has_rewrite = any(_code(cell.released) & _code(self.cells[own].text) for own in unknown)
                put_back.setdefault(place, []).append(Step(cell, None, has_rewrite or (follows and bool(unknown))))
        steps = []
        for own, theirs in enumerate(self.cells):
            steps += put_back.get(own, [])
            origin = self.source[self.origins[own]] if own in self.origins else None
            kind = origin.kind if origin and origin.id else theirs.kind
            is_skipped = origin.is_skipped if origin and origin.is_restored else theirs.is_skipped
            if kind == "code" and not is_skipped and own not in self.spare and own not in left_out:
                steps.append(Step(origin, own))
        return steps + put_back.get(len(self.cells), [])

    def answers(self) -> Iterator[tuple[SourceCell, AnswerPlace]]:
        """Where each written question is answered. A task may be about any of the work."""
        asked = {index: cell for index, cell in enumerate(self.source) if cell.is_written}
        answers = {index: self._answer(index) for index in asked}
        written = [own for own in range(len(self.cells)) if self.is_changed(own)]
        taken = {*self.origins, *(own for cells in answers.values() for own in cells)}
        for index, cell in asked.items():
            cells = answers[index] or written * (cell.role == "task")
            elsewhere = [own for own in written if own not in (cells if cell.role == "task" else taken)]
            yield cell, AnswerPlace(cells, elsewhere)

    def _answer(self, index: int) -> list[int]:
        """The cells that a manual answer or a task was written in: its own, and those added right after it."""
        copies = self.copies(index)
        if not copies:
            return self.gap(index)[1]
        cells = [own for own in copies if self.source[index].is_answer and self.is_changed(own)]
        own = max(copies) + 1
        while own < len(self.cells) and own not in self.origins:
            if self.is_changed(own):
                cells.append(own)
            own += 1
        return sorted(cells)

    def likeness(self) -> tuple[int, int]:
        """How many of the source's cells it has by their ids, and by their text."""
        ids = sum(self.cells[own].id == (self.source[index].id or None) for own, index in self.origins.items())
        return ids, sum(self._own[own] == self._given[index] for own, index in self.origins.items())

    def work(self) -> list[tuple[str, ...]]:
        return [self._own[own] for own in range(len(self.cells)) if self.is_changed(own)]


@functools.lru_cache(4096)
def _code(text: str) -> frozenset[str]:
    """Its lines, but for those that change nothing."""
    lines = (line.partition("#")[0].strip() for line in text.split("\n"))
    return frozenset(line for line in lines if line and not line.startswith(("print(", "display(")))
