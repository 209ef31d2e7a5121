"""Finds each of an assignment's notebooks among what a student handed in, whatever it is now called."""

import contextlib
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.files.archives import Files
from autograder.files.notebooks import looks_like_notebook
from autograder.foreign.nbgrader.alignment import Alignment
from autograder.foreign.nbgrader.cells import marked_cells
from autograder.foreign.nbgrader.source import Source
from autograder.model.errors import listing
from autograder.source.reading import parse_file

MAX_CELLS = 2000


@dataclass
class Found:
    notebooks: dict[str, tuple[str, Alignment]] = field(default_factory=dict)
    """By the source's file name, with the student's path."""
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def find_notebooks(files: Files, source: Source) -> Found:
    found, candidates, strays = Found(), {name: dict[str, Alignment]() for name in source.notebooks}, []
    for path, content in files.items():
        if path.lower().endswith(".ipynb") or looks_like_notebook(content):
            if match := _match(path, content, source):
                candidates[match[0]][path] = match[1]
            else:
                strays.append(path)
        elif path.lower().endswith((".py", ".zip", ".html", ".pdf")) and PurePosixPath(path).name not in source.support:
            strays.append(path)
    for name, options in candidates.items():
        if options:
            _choose(found, name, options)
    graded = {path for path, _ in found.notebooks.values()}
    unlike = [path for options in candidates.values() for path, other in options.items() if not _resembles(other)]
    others = listing([path for path in strays + unlike if path not in graded], 5)
    for name in (name for name, cells in source.notebooks.items() if any(cell.points for cell in cells)):
        if name not in found.notebooks:
            torn = [parse_file(path, files[path]).unreadable for path in strays if _is_named(path, name)]
            found.notes.append("".join(torn[:1]) or f"{name} is not in the submission.")
            if others:
                found.doubts.append("".join(torn[:1]) or f"{name} was not found, but {others} may hold its work.")
        elif others and not found.notebooks[name][1].work():
            found.doubts.append(f"{name} is untouched, but {others} may hold its work.")
    return found


def _match(path: str, content: bytes, source: Source) -> tuple[str, Alignment] | None:
    """The source's notebook that it is most like. Its name only settles a tie."""
    with contextlib.suppress(ValueError):  # it is then a stray
        if len(cells := marked_cells(content)) <= MAX_CELLS and not parse_file(path, content).unreadable:
            alignments = {name: Alignment(own, cells) for name, own in source.notebooks.items()}
            ranks = {name: (sum(found.likeness()), _is_named(path, name)) for name, found in alignments.items()}
            best = max(ranks, key=ranks.__getitem__)
            if any(ranks[best]) or len(ranks) == 1:
                return best, alignments[best]
    return None


def _choose(found: Found, name: str, options: dict[str, Alignment]) -> None:
    """The one of the right name, as in nbgrader, unless it is untouched."""

    def rank(path: str) -> tuple[object, ...]:
        alignment = options[path]
        is_it = _resembles(alignment) or _is_named(path, name)
        return is_it, bool(alignment.work()), _is_named(path, name), len(alignment.work()), -path.count("/")

    best = max(sorted(options), key=rank)
    found.notebooks[name] = best, (chosen := options[best])
    if PurePosixPath(best).name != name:
        found.notes.append(f"Unlike nbgrader: {best} was graded as {name}.")
    if not _resembles(chosen):
        found.doubts.append(f"{best} was graded, but has few of the cells of {name}.")
    elif rivals := [p for p, other in options.items() if _resembles(other) and set(other.work()) - set(chosen.work())]:
        found.doubts.append(f"{best} was graded, but {listing(rivals, 5)} may hold work too.")


def _resembles(alignment: Alignment) -> bool:
    return 3 * max(alignment.likeness()) >= sum(bool(cell.id) for cell in alignment.source)


def _is_named(path: str, name: str) -> bool:
    return PurePosixPath(path).name.lower() == name.lower()
