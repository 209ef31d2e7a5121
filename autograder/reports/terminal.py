"""Results in a terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from autograder.files.text import printable
from autograder.model.results import aligned
from autograder.reports.check import Check

_COLOURS = {"passed": "green", "failed": "red"}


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


def print_check(console: Console, report: Check) -> None:
    """Every question at a glance, then the first failure in full."""

    def say(*parts: Text) -> None:
        console.print(Text.assemble(*parts), soft_wrap=True)

    say(plain(f"Checking {report.result.file}\n", "bold"))
    for state, rest in report.overview():
        say(plain(f"  {state}", _COLOURS.get(state.strip(), "dim")), plain(rest))
    say()
    for note in report.notes():
        say(plain(f"{note}\n", "yellow"))
    if report.focus and (failure := report.focus[1].failure):
        question, case = report.focus
        say(plain(f"{question.id}: {case.title}\n", "bold red"), plain(failure.message))
        details = [*report.details(), ("debug", report.debug_command)] if report.debug_command else report.details()
        for (name, _), (label, text) in zip(details, aligned(details), strict=True):
            say(plain(label, "cyan"), plain(text, "bold" if name == "hint" else ""))
        say()
    say(plain(report.summary(), "green" if report.result.passed else ""))
    for warning in report.warnings:
        say(plain(warning, "yellow"))
    if report.packed:
        say(plain(f"\n{report.receipt()}", "bold"))
