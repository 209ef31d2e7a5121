"""Grades a class."""

import csv
import io
from pathlib import Path

from rich.console import Console
from rich.progress import track

from autograder.batch.inputs import find_submissions
from autograder.course import Assignment
from autograder.formats.archives import write_files
from autograder.formats.gradescope import results_json
from autograder.formats.submissions import Brief, open_submission
from autograder.reports.terminal import plain, print_table
from autograder.reports.text import spreadsheet_cell
from autograder.results import Result, number
from autograder.sandbox.host import Sandbox
from autograder.sandbox.pool import GraderFailure, cores, run_jobs
from autograder.sandbox.probe import require_confinement
from autograder.testing.suite import Suite


def grade(
    assignment: Assignment,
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
        return Sandbox([assignment.course.root, out, *inputs], "none" if unconfined else "any")

    with new_sandbox() as sandbox:
        suite = Suite.record(assignment)
        if not unconfined:
            require_confinement(sandbox)
    recording = suite.recording
    brief = Brief(recording.slug, recording.names, recording.template)

    def mark(sandbox: Sandbox, student: str) -> Result:
        return suite.mark(sandbox, open_submission(students[student], brief))

    ids = [question.id for question in recording.questions]
    most = number(sum(question.points for question in recording.questions))
    rows = {}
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
        if isinstance(result, GraderFailure):
            progress.print(plain(f"{student} could not be graded: {result}", "red"))
            rows[student] = ["error", "", most, *[""] * len(ids)]
            continue
        shown = result if release_hidden else result.for_student()
        write_files(out / "students" / student, {"results.json": results_json(shown)})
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
    write_files(out, {"grades.csv": table.getvalue().encode()})
    console = Console()
    print_table(console, ["student", "status", "score", "out of"], ([s, *r[:3]] for s, r in sorted(rows.items())))
    console.print(plain(f"\nWrote {out / 'grades.csv'}"), soft_wrap=True)
    return all(row[0] != "error" for row in rows.values())
