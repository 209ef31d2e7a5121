"""What `grade` prints."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from rich.console import Console

from autograder.gradebook.book import cell
from autograder.model.grades import Grade
from autograder.reports.terminal import plain, print_table

MAX_ROWS = 40

Item = TypeVar("Item")


def progress(items: Iterable[Item], total: int) -> Iterable[Item]:
    console = Console(stderr=True)
    if not console.is_terminal:
        return items
    from rich.progress import track

    # Refreshing by itself would take a thread, which must not be running when the grader forks.
    return track(items, "Grading", total, auto_refresh=False, console=console, transient=True)


def summarise(
    grades: list[Grade], marked: int, earlier: Mapping[str, float], notices: list[str], written: list[Path]
) -> None:
    console = Console()

    def say(lines: list[str], style: str = "", console: Console = console) -> None:
        if lines:
            console.print(plain("\n".join(lines), style), soft_wrap=True)

    if len(grades) <= MAX_ROWS:
        rows = ([_who(g), g.status, cell(g.score), cell(g.max_score)] for g in grades)
        print_table(console, ["student", "status", "score", "out of"], rows)
        console.print()
    statuses = Counter(grade.status for grade in grades)
    unchanged = len(grades) - statuses["missing"] - marked
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    say([f"Graded {marked:,}" + (f", and {unchanged:,} unchanged" if unchanged else "") + f": {counts}."], "bold")
    moved = [g for g in grades if g.score is not None and earlier.get(g.student, g.score) != g.score]
    say(["Scores that moved:"] if moved else [])
    say([f"  {_who(g)}: {cell(earlier[g.student])} -> {cell(g.score)}" for g in moved])
    say(notices, "yellow")
    say([f"{_who(g)}: {g.review[0]}" for g in grades if g.status == "error"], "red", Console(stderr=True))
    say([f"Wrote {path}" for path in written])


def _who(grade: Grade) -> str:
    return " ".join((f"{grade.student} ({grade.name})" if grade.name else grade.student).split())
