"""Grades a class."""

import csv
import io
from pathlib import Path

from rich.console import Console
from rich.progress import track

from autograder.batch.exam import ExamSource
from autograder.batch.inputs import find_submissions
from autograder.formats.archives import Refused, read_path, write_files
from autograder.reports.terminal import plain, print_table
from autograder.reports.text import spreadsheet_cell
from autograder.results import Result, number
from autograder.sandbox.host import Sandbox
from autograder.sandbox.pool import GraderFailure, cores, run_jobs
from autograder.sandbox.probe import require_confinement
from autograder.submission import Submission


def grade(
    source: ExamSource,
    inputs: list[Path],
    out: Path,
    jobs: int | None = None,
    unconfined: bool = False,
    release_hidden: bool = False,
) -> bool:
    """Whether every submission has a result."""
    students = find_submissions(inputs, out)
    out.mkdir(parents=True, exist_ok=True)

    def new_sandbox() -> Sandbox:
        return Sandbox([*source.secrets, out, *inputs], "none" if unconfined else "any")

    with new_sandbox() as sandbox:
        exam = source.open()
        if not unconfined:
            require_confinement(sandbox)

    def mark(sandbox: Sandbox, student: str) -> Result:
        try:
            submission = exam.read(read_path(students[student]))
        except Refused as refusal:
            submission = Submission("", unreadable=f"The submission was refused. {refusal}")
        return exam.mark(sandbox, submission)

    ids = list(exam.questions)
    most = number(exam.points)
    rows = {}
    results: dict[str, Result | None] = {}
    progress = Console(stderr=True)
    outcomes = run_jobs(mark, list(students), new_sandbox, jobs or cores())
    for student, result in track(
        outcomes,
        "Grading",
        len(students),
        auto_refresh=False,
        console=progress,
        disable=not progress.is_terminal,
    ):
        results[student] = None if isinstance(result, GraderFailure) else result
        if isinstance(result, GraderFailure):
            progress.print(plain(f"{student} could not be graded: {result}", "red"))
            rows[student] = ["error", "", most, *[""] * len(ids)]
            continue
        shown = result if release_hidden else result.for_student()
        write_files(out / "students" / student, {"results.json": exam.results_json(shown)})
        rows[student] = [
            result.status,
            number(result.score),
            most,
            *(number(q.score) for q in result.questions),
        ]

    table = io.StringIO()
    csv.writer(table).writerows(
        [["student", "status", "score", "max_score", *ids]]
        + [[spreadsheet_cell(student), *row] for student, row in sorted(rows.items())]
    )
    write_files(out, {"grades.csv": table.getvalue().encode()} | exam.class_files(results))
    console = Console()
    for notice in exam.notices:
        console.print(plain(notice, "yellow"))
    print_table(console, ["student", "status", "score", "out of"], ([s, *r[:3]] for s, r in sorted(rows.items())))
    console.print(plain(f"\nWrote {out / 'grades.csv'}"), soft_wrap=True)
    return all(row[0] != "error" for row in rows.values())
