"""grades.csv, and the marks.csv that staff fill in."""

from autograder.files.tables import heading
from autograder.files.text import spreadsheet
from autograder.gradebook.book import Gradebook
from autograder.model.grades import Grade
from autograder.model.results import cell, figure


def grades_table(book: Gradebook, grades: list[Grade]) -> bytes:
    questions, written = book.assignment.questions, book.assignment.written
    policy = ["manual", "submitted", "due", "hours_late", "penalty", "override", "comment"]
    first, middle = ["student", "status", "score", "max_score"], ["name", "autograded"]
    # Our own assignments may not use these names, but another tool's cannot be made to change them.
    names = [f"{id} (question)" if id in (*first, *middle, *policy, "review") else id for id in questions]
    header = [*first, *names, *middle, *written, *policy, "review"]
    measures = book.assignment.measures
    taken = {*map(heading, header)}
    header += [f"{name} (measured)" if heading(name) in taken else name for name in measures]

    def cells(grade: Grade) -> list[str]:
        values = [grade.student, grade.status, grade.score, grade.max_score, *map(grade.questions.get, questions)]
        values += [grade.name, grade.autograded, *map(grade.written.get, written)]
        values += [*(getattr(grade, name) for name in policy), " ".join(grade.review)]
        return [
            *map(cell, values),
            *(figure(grade.measures[name]) if name in grade.measures else "" for name in measures),
        ]

    return spreadsheet([header, *map(cells, grades)])


def blank_marks(book: Gradebook) -> bytes:
    columns = [*book.written, "manual", "override", "extension", "submitted", "comment", "reviewed"]
    columns += [f"{id}_comment" for id in book.written]
    rows = ([student.id, student.name, *[""] * len(columns)] for student in book.students)
    return spreadsheet([["student", "name", *columns], *rows])
