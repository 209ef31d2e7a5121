"""Otter's exception-based test files, one for each question. They hold no logic: each case asks the engine."""

from autograder.formats.archives import Files
from autograder.student.drafts import OTTER_TESTS
from autograder.testing.recording import Question, Recording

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


def otter_tests(recording: Recording, feedback: str) -> Files:
    """`feedback` is the source that defines the function of that name."""
    return {f"{OTTER_TESTS}/{q.id}.py": _test_file(q, feedback).encode() for q in recording.questions}


def _test_file(question: Question, feedback: str) -> str:
    cases = sorted(question.cases, key=lambda case: case.hidden)  # as a result lists them
    head = _HEAD.format(name=question.id, points=[float(case.points) for case in cases])
    tests = (_CASE.format(title=c.title, hidden=c.hidden, number=n + 1, position=n) for n, c in enumerate(cases))
    return f"{head}\n{feedback}{''.join(tests)}"
