"""Otter's exception-based test files, one for each question. They hold no logic: each case asks the engine."""

from autograder.files.archives import Files
from autograder.marking.recording import Question, Recording
from autograder.student.drafts import OTTER_TESTS

_HEAD = """\
# Generated, for otter. The tests themselves are in checks/.
from otter.test_files import test_case

OK_FORMAT = False
name = {name!a}
points = {points!r}
"""
_CASE = """

@test_case(name={title!a}, hidden={hidden})
def case_{number}():
    assert not (problem := feedback(name, {position})), problem
"""
# Otter's cases pass or fail whole. So one that always passes takes over the points that a measure has earned.
_PARTIAL = """

points = split_points(name, {position}, points, {row})


@test_case(name={title!a}, hidden=True)
def partial_{position}():
    pass
"""


def otter_tests(recording: Recording, feedback: str, for_grading: bool = False) -> Files:
    """`feedback` is the source that defines the function of that name."""
    return {f"{OTTER_TESTS}/{q.id}.py": _test_file(q, feedback, for_grading).encode() for q in recording.questions}


def _test_file(question: Question, feedback: str, for_grading: bool) -> str:
    cases = question.cases
    # `otter check` goes by the share of the points, and would overlook a case that has none.
    rows = [(case.title, case.hidden, float(case.points if for_grading else case.points or 1)) for case in cases]
    if for_grading:
        # Otter shows public cases at once, and a hidden test can take their points. So hidden twins hold those.
        rows = [(c.title, False, 0.0) for c in cases if not c.hidden] + [(title, True, p) for title, _, p in rows]
    head = _HEAD.format(name=question.id, points=[points for _, _, points in rows])
    tests = (_CASE.format(title=row[0], hidden=row[1], number=n + 1, position=n) for n, row in enumerate(rows))
    text = f"{head}\n{feedback}{''.join(tests)}"
    for position, case in enumerate(cases if for_grading else ()):
        if case.measures:
            title = f"{case.title.rstrip('.')}: the points earned on the way"
            text += _PARTIAL.format(title=title, row=len(rows) - len(cases) + position, position=position)
    return text
