"""Results in a terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from autograder.reports.text import printable
from autograder.results import QuestionResult, Result, number


def plain(text: str, style: str = "") -> Text:
    """Rich reads markup in a str, but not in a Text."""
    return Text(printable(text), style)


def print_table(console: Console, headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(plain(header), overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    console.print(table)


def print_check(console: Console, result: Result) -> None:
    """Every question at a glance, then the first failure in full."""
    console.print(plain(f"Checking {result.file}\n", "bold"))
    overview = Table.grid(padding=(0, 2))
    for question in result.questions:
        state, colour = _state(question)
        points = f"{number(round(question.score, 2))}/{number(round(question.points, 2))}"
        overview.add_row(plain(state, colour), plain(question.id), points)
    console.print(Padding(overview, (0, 0, 1, 2), expand=False))
    for note in result.notes:
        console.print(plain(note, "yellow"))
    failed = [question for question in result.questions if not question.passed]
    if not failed:
        console.print(plain("All public tests pass. Hidden tests will check more cases.", "green"))
    for question in sorted(failed, key=lambda question: _state(question)[0] != "failed")[:1]:
        assert question.first_failed
        console.print(plain(f"{question.id}: {question.first_failed.title}", "bold red"))
        console.print(plain(question.first_failed.feedback()), soft_wrap=True)


def _state(question: QuestionResult) -> tuple[str, str]:
    kinds = {case.failure.kind for case in question.cases if case.failure}
    if not kinds:
        return "passed", "green"
    if kinds == {"unwritten"}:
        return "not started", "dim"
    return ("waiting", "dim") if kinds == {"skipped"} else ("failed", "red")
