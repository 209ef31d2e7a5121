"""What a class saves by precedents and by known mistakes that run late, and that no result shows it."""

import dataclasses
import io
import sys

import pytest
from support import FULL, SOLUTION, TOY, first_failure, with_double

from autograder.marking import session
from autograder.marking.course_marker import CourseMarker
from autograder.sandbox.pool import run_jobs
from autograder.sandbox.worker import Worker

SIGNED = "def f(x): return -np.asarray(x) / 3"
WORKS = {
    "the same": SOLUTION,
    "a list": with_double("return [2 * value for value in x]"),
    "rounded otherwise": with_double("return x * 2.0000001"),
    "a known mistake": with_double("return x**2"),
    "wrong when hidden": with_double("return 2 * x * (len(x) != 9)"),
    "counts its calls": with_double("calls.append(1)\nreturn 2 * x * (len(calls) != 4)", "calls = []"),
    "prints and raises": with_double("print(len(x))\nreturn 2 * x[range(max(len(x), 5))]"),
    "exits": with_double("import os\nos._exit(0)"),
    "an object": with_double("return object()"),
    "another method": SOLUTION + "\n    def reset(self): self.sum = 0\n",
    "a wrong method": SOLUTION + "\n    def add(self, amount): self.sum = amount\n",
    "a wrong helper": with_double("return np.array([total([v, v]) for v in x])", "def total(x): return x[0]"),
    "blank": "",
}


@pytest.fixture
def spy(monkeypatch):
    """Lists the arguments of every call of a function."""

    def spy(owner, name):
        calls, original = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args: (calls.append(args), original(*args))[1])
        return calls

    return spy


def alone(marker):
    """The marker as it is before anybody has been marked."""
    return dataclasses.replace(marker)


@pytest.mark.parametrize("work", WORKS.values(), ids=WORKS)
def test_a_classmate_changes_neither_the_result_nor_the_requests(toy, mark, spy, work):
    experienced = alone(toy)
    for classmate in ("the same", "another method", "a list"):
        mark(WORKS[classmate], experienced)
    asked = spy(Worker, "ask")
    first = mark(work, alone(toy)), [args[1] for args in asked]
    asked.clear()
    assert (mark(work, experienced), [args[1] for args in asked]) == first


@pytest.mark.parametrize("name", ["the same", "a list", "rounded otherwise"])
def test_right_answers_need_no_test_run(toy, mark, spy, name):
    marker = alone(toy)
    mark(SOLUTION, marker)
    runs = spy(session, "run")
    assert mark(WORKS[name], marker).passed
    assert not runs


def test_several_forms_of_an_answer_are_known_at_once(toy, mark, spy):
    marker, works = alone(toy), [SOLUTION, WORKS["another method"]]
    assert all(mark(work, marker).passed for work in works)
    runs = spy(session, "run")
    assert all(mark(work, marker).passed for work in works)
    assert not runs


@pytest.mark.parametrize(
    "body",
    [
        "got = expect.f([3.0])\nassert got[0] == -1, 'Inexact.'",
        "kept = []\nkept.extend(map(expect.f, [[3.0]]))\nassert kept[0][0] == -1, 'Inexact.'",
        "assert (lambda: expect.f([3.0]))()[0] == -1, 'Inexact.'",
        """
        for tolerance in (0, 1):
            def compare(got, want, args):
                assert abs(got[0] - want[0]) <= tolerance, 'Inexact.'
            expect.using(compare).f([3.0])
        """,
    ],
)
def test_a_test_still_sees_an_answer_that_it_looks_at(assignment, verdict, body):
    marker = assignment(SIGNED, body)
    assert verdict(marker, SIGNED) == ""
    assert verdict(marker, SIGNED + " - 1e-9") == "Inexact."


def test_a_test_that_reads_the_clock_always_runs(assignment, verdict, spy):
    marker = assignment(SIGNED, "expect.f([3.0])", before="import time")
    runs = spy(session, "run")
    assert verdict(marker, SIGNED) == verdict(marker, SIGNED) == ""
    assert len(runs) == 2


def test_a_test_whose_inputs_vary_marks_no_right_work_down(assignment, verdict):
    body = "x = next(numbers)\nassert abs(student.f([x])[0] + x / 3) < 1e-6"
    marker = assignment(SIGNED, body, before="numbers = iter(range(100))")
    assert [verdict(marker, SIGNED + error) for error in ("", " + 1e-9", " - 1e-9")] == ["", "", ""]
    assert verdict(marker, SIGNED + " + 1")


def test_known_mistakes_run_when_their_question_first_fails(toy, mark):
    marker = CourseMarker.record(TOY.master("toy"), lazily=True)

    def recorded():
        return [q.id for q in marker.recording.questions if any(case.symptoms for case in q.cases)]

    assert mark(SOLUTION, marker).passed
    assert recorded() == []
    assert first_failure(mark(WORKS["a known mistake"], marker)).hint == "That is the square."
    assert recorded() == ["double"]
    for work in WORKS.values():
        assert mark(work, marker) == mark(work, alone(toy))


@pytest.mark.skipif(sys.platform != "linux", reason="nothing is forked")
def test_known_mistakes_run_once_for_all_processes(toy, spy):
    marker = CourseMarker.record(TOY.master("toy"), lazily=True)
    list(run_jobs(lambda _, id: marker.symptoms.record(id), list(FULL), io.StringIO, 2))
    runs = spy(session, "run")
    marker.symptoms.record_all()
    assert marker.recording == toy.recording
    assert not runs


def test_a_bundle_holds_every_known_mistake(toy):
    assert CourseMarker.record(TOY.master("toy"), lazily=True).bundle(hidden=True) == toy.bundle(hidden=True)
