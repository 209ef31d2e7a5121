"""Results in a terminal."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.text import Text

from autograder.files.text import printable
from autograder.model.grades import Grade
from autograder.model.results import cell
from autograder.reports.check import Check

MAX_ROWS = 40
MAX_DOUBTS = 10

Item = TypeVar("Item")


def plain(text: str, style: str = "") -> Text:
    """Rich reads markup in a str, but not in a Text."""
    return Text(printable(text), style)


def print_table(console: Console, headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(plain(header), overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    console.print(table)


def print_check(console: Console, report: Check) -> None:
    pieces = [(f"Checking {report.result.file}\n\n", "bold"), *report.pieces(indent="  ")]
    console.print(Text.assemble(*(plain(*piece) for piece in pieces)), soft_wrap=True, end="")


def progress(items: Iterable[Item], total: int) -> Iterable[Item]:
    console = Console(stderr=True)
    if not console.is_terminal:
        return items
    from rich.progress import track

    # Refreshing by itself would take a thread, which must not be running when the grader forks.
    return track(items, "Grading", total, auto_refresh=False, console=console, transient=True)


def print_grades(
    grades: list[Grade],
    marked: int,
    unchanged: int,
    earlier: dict[str, float | str],
    notices: list[str],
    files: list[Path],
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
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    say([f"Graded {marked:,}" + (f", and {unchanged:,} unchanged" if unchanged else "") + f": {counts}."], "bold")
    moved = [g for g in grades if g.outcome is not None and earlier.get(g.student, g.outcome) != g.outcome]
    say(["Scores that moved:"] if moved else [])
    say([f"  {_who(g)}: {cell(earlier[g.student])} -> {cell(g.outcome)}" for g in moved])
    doubted = [grade for grade in grades if grade.review and grade.status != "error"]
    say(["To review, in `autograder mark` or under `reviewed` in marks.csv:"] if doubted else [])
    say([f"  {_who(g)}: {' '.join(g.review)}" for g in doubted[:MAX_DOUBTS]])
    say([f"  and {len(doubted) - MAX_DOUBTS:,} more in grades.csv"] if len(doubted) > MAX_DOUBTS else [])
    say(notices, "yellow")
    say([f"{_who(g)}: {g.review[0]}" for g in grades if g.status == "error"], "red", Console(stderr=True))
    say([f"Wrote {path}" for path in files])


def _who(grade: Grade) -> str:
    return " ".join((f"{grade.student} ({grade.name})" if grade.name else grade.student).split())
