"""What one run of `grade` takes over from the last."""

import contextlib
from pathlib import Path

from msgspec.structs import replace

from autograder.batch.output import keep_in_history, own_tables
from autograder.files.archives import Refused
from autograder.files.handins import Handin
from autograder.foreign.otter.manual import common_prose, survey
from autograder.gradebook.book import Gradebook, shown_time
from autograder.gradebook.cohort import Cohort, Trail
from autograder.gradebook.journal import Journal
from autograder.gradebook.options import Options
from autograder.gradebook.students import Student
from autograder.model.assignment import Assignment
from autograder.model.errors import UserError
from autograder.model.results import number
from autograder.model.writing import WrittenQuestion
from autograder.source.documents import read_documents

SURVEYED = 15


def check_same_assignment(before: Cohort | None, assignment: Assignment, journal: Journal, out: Path) -> Cohort | None:
    """Another assignment's rows are left behind. Its options and marks would do harm, so those are refused."""
    if not before or before.assignment.slug == assignment.slug:
        return before
    if before.brief.tool == "otter" and before.assignment.questions.keys() == assignment.questions.keys():
        return before  # the zip was renamed
    if journal.length or Options.recall(journal, out).given():
        raise UserError(f"{out} holds the marks and options of '{before.assignment.title}'", "choose another --out.")
    return None


def retire_deleted_marks(book: Gradebook, out: Path) -> list[str]:
    """To delete the folder's own table is to drop its marks. In case that was a slip, it is kept in history/."""
    notices = []
    for path in own_tables(out):
        if not path.exists() and (copy := book.tables.copy_of(path)) is not None:
            kept = keep_in_history(out, path.name, copy)
            book.tables.drop(path)
            notices.append(f"{path.name} is gone, so what it said no longer counts. Its last copy is {kept}.")
    return notices


def judged_work(before: Cohort | None, student: Student) -> str:
    """What a table's new value was typed for: the work of the last run, even if this one brings newer."""
    trails = before.trails if before else {}
    # A student who handed in nothing was listed under the roster's id.
    trail = trails.get(student.id) or (trails.get(student.person.id) if student.person else None)
    if trail and (trail.work or student.handin):
        return trail.work
    return student.work_digest


def carry_trails(before: Cohort | None, book: Gradebook) -> None:
    book.cohort.trails = dict(before.trails) if before else {}
    for student in book.students:
        earlier = before.deliveries.get(student.work.id) if before and student.work else None
        trail = book.cohort.trails.get(student.id, Trail())
        listed = shown_time(student.terms.submitted)
        book.cohort.trails[student.id] = trail.after(student.work, earlier.receipt if earlier else None, listed)


def sample_of(handins: list[Handin]) -> list[Handin]:
    return handins[:: max(len(handins) // SURVEYED, 1)][:SURVEYED]


def survey_otter(cohort: Cohort, before: Cohort | None, handins: list[Handin]) -> None:
    """Gives the cohort its manual questions. They stay as they are unless more notebooks can tell."""
    sample = sample_of(handins)
    if before and (len(sample) < before.surveyed or (len(sample) == before.surveyed and before.surveyed == SURVEYED)):
        written, cohort.brief, cohort.surveyed = before.assignment.written, before.brief, before.surveyed
    else:
        notebooks = []
        for handin in sample:
            with contextlib.suppress(Refused, OSError):  # its own row will say so
                notebooks.append(read_documents(handin.read())[0])
        found = survey(notebooks, cohort.assignment.questions)
        written = {id: points for id, (_, points) in found.items()}
        questions = {id: WrittenQuestion(prompt) for id, (prompt, _) in found.items()}
        cohort.brief = replace(cohort.brief, questions=questions, template=[common_prose(notebooks)] if found else [])
        cohort.surveyed = len(sample)
    cohort.assignment = replace(cohort.assignment, written=written)


def announce_written(assignment: Assignment, before: Cohort | None) -> list[str]:
    """Once, since another tool's users may not expect these in the total."""
    written = assignment.written
    if not written or (before and before.assignment.written == written):
        return []
    listed = ", ".join(f"{id} (out of {number(points)})" if points else id for id, points in written.items())
    return [f"These are marked by hand, in `autograder mark`, and count unless you add --skip-written: {listed}."]
