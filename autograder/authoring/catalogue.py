"""A course's assignments at a glance."""

from autograder.files.course import Course
from autograder.marking import recorder, session
from autograder.model.results import number

HEADERS = ("assignment", "title", "questions", "points")


def catalogue(course: Course) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for master in course.masters([]):
        questions = recorder.questions_of(master, session.collect(master.folder))
        points = number(sum(question.points for question in questions))
        rows.append((master.slug, master.settings.title, str(len(questions)), points))
    return rows
