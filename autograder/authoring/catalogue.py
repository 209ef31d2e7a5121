"""A course's assignments at a glance."""

from autograder.course import Course
from autograder.results import number
from autograder.testing import recorder, session

HEADERS = ("assignment", "title", "questions", "points")


def catalogue(course: Course) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for assignment in course.assignments([]):
        questions = recorder.outline(assignment, session.collect(assignment.folder))
        points = number(sum(question.points for question in questions))
        rows.append((assignment.slug, assignment.settings.title, str(len(questions)), points))
    return rows
