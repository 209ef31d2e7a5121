"""Runs a public test on code in the student's own process, up to one of its calls."""

from collections.abc import Callable, Mapping
from typing import Any

from autograder.marking import session
from autograder.marking.course_marker import CourseMarker
from autograder.marking.display import name_of
from autograder.marking.local import Local
from autograder.marking.recording import Case
from autograder.marking.trial import Trial
from autograder.protocol.messages import Perform, Reply, by_slot
from autograder.worker import randomness
from autograder.worker.objects import Objects

AtTheCall = Callable[[Objects, Perform, Any], Any]
"""Takes the objects so far, the request and its target."""


class _Reached(BaseException):
    pass


class _Rehearsal(Local):
    def __init__(self, namespace: Mapping[str, Any], is_due: Callable[[Perform], bool], act: AtTheCall) -> None:
        super().__init__(namespace)
        self.is_due, self.act = is_due, act

    def run(self, request: Perform, target: Any) -> Reply:
        if not self.is_due(request):
            return super().run(request, target)
        raise _Reached(self.act(self.objects, request, target))


def rehearse(marker: CourseMarker, case: Case, number: int, namespace: Mapping[str, Any], act: AtTheCall) -> Any:
    """Gives what `act` makes of the call of this number, from 1."""

    def is_due(request: Perform) -> bool:
        made = sum(answer.run < trial.run for answer in case.answers) + len(trial.exchanges)
        return made == number and request.call is trial.exchanges[-1].call

    trial = Trial(case, _Rehearsal(namespace, is_due, act), marker.recording.supplies)
    try:
        with randomness.borrowed():
            error = session.run(marker.tests[case.id], trial)
    except _Reached as reached:
        return reached.args[0]
    cause = f" {trial.explain(error).message}" if error else ""
    raise LookupError(f"With your code as it is now, the test ends before call number {number}.{cause}")


def given_to(parameters: list[str], objects: Objects, request: Perform, target: Any) -> dict[str, Any]:
    """A call's real arguments by name, and under `self` the object that it is on."""
    owner = {"self": objects.kept[request.call.on.key]} if request.call.on else {}
    return owner | {
        name_of(slot, parameters): value for slot, value in by_slot(*objects.arguments(request, [])).items()
    }
