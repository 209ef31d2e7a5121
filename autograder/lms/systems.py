"""Tells which LMS made a download or an export."""

import functools
import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from autograder.files.handins import Entry, Handin, Lms
from autograder.files.tables import NoIds, read_table
from autograder.lms import gradescope
from autograder.lms.blackboard import Blackboard
from autograder.lms.brightspace import Brightspace
from autograder.lms.canvas import Canvas
from autograder.lms.moodle import IN_ENGLISH, Moodle
from autograder.lms.rosters import Roster
from autograder.lms.system import System
from autograder.model.errors import UserError

SYSTEMS: dict[Lms, System] = {system.name: system for system in (Moodle(), Brightspace(), Blackboard(), Canvas())}
"""Canvas's names are the least particular, so it comes last."""

_NOT_WORK = ("index.html", "scores.csv", gradescope.METADATA)


@functools.lru_cache(1)  # `grade` needs it for the ids, and again for the gradebook
def read_roster(path: Path, content: bytes) -> Roster:
    try:
        table = read_table(path, content)
    except NoIds as error:
        raise UserError(f"{error} If it is Moodle's worksheet, {IN_ENGLISH}") from None
    system = next((system for system in SYSTEMS.values() if system.exported(table)), None)
    return Roster(table, system.name, system.key) if system else Roster(table)


def read_download(entries: list[Entry], folder: str, enrolled: Container[str] = ()) -> list[Handin] | None:
    """Every attempt, or None if this is no download. `enrolled` ids settle names that read two ways."""
    work = [entry for entry in entries if entry.name not in _NOT_WORK]
    readings = [gradescope.handins(entries), *(system.handins(work, enrolled) for system in SYSTEMS.values())]
    for found in map(list, [*readings, _clones(work, folder)]):
        claimed = {entry.name for handin in found for entry in handin.parts.values()}
        if 2 * len(claimed) >= len(work) and found:
            review = "Its name does not follow the download's pattern, so its owner is unknown."
            strays = [Handin(e.name, review=review, parts={e.name: e}) for e in work if e.name not in claimed]
            return [*_attempts(found), *strays]
    return None


def _attempts(found: Iterable[Handin]) -> Iterator[Handin]:
    """Joins the files that one student handed in at one time."""
    attempts: dict[object, Handin] = {}
    for handin in found:
        first = attempts.setdefault((handin.id, handin.time, handin.group), handin)
        if first is not handin:
            for name, entry in handin.parts.items():
                first.parts[entry.name if name in first.parts else name] = entry
            first.attempt = max(first.attempt, handin.attempt)
    for attempt in attempts.values():
        yield SYSTEMS[attempt.lms].completed(attempt) if attempt.lms in SYSTEMS else attempt


def _clones(entries: list[Entry], folder: str) -> Iterator[Handin]:
    """Classroom tools name the folder after the prefix of its repositories. A commit's time is not trusted."""
    if found := re.fullmatch(r"(.+)[-_]submissions(?:_[\dT_]+)?", folder):
        for entry in entries:
            if entry.is_folder and entry.name.startswith(f"{found[1]}-"):
                yield Handin(entry.name.removeprefix(f"{found[1]}-"), aliases=[entry.name], parts={entry.name: entry})
