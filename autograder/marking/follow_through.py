"""Which of a question's failures follow from another's, and what it earns once they are taken away."""

from collections.abc import Callable, Collection, Mapping

from msgspec.structs import replace

from autograder.marking.evidence import Evidence
from autograder.marking.recording import Case, Question, Recording
from autograder.marking.reference import subject_of
from autograder.model.results import Failure, verdict

Calls = Mapping[str, Collection[str]]
"""For each graded name, the others that the student's code for it can reach."""

_DOUBT = "A run with the reference's help left a doubt about this test."


def own_names(question: Question, recording: Recording) -> list[str]:
    """What a question marks. Its tests may use other questions' functions besides."""
    subject = subject_of(question, recording.names)
    return [subject] if subject in recording.names else question.names


def called_by(question: Question, recording: Recording, calls: Calls) -> list[str]:
    """The functions and classes of other questions that running it can reach."""
    reached = {other for name in question.names for other in (name, *calls.get(name, ()))}
    reached -= {*own_names(question, recording), *recording.variables}
    return [name for name in dict.fromkeys([*recording.names, *recording.removed]) if name in reached]


def replaceable(
    failing: list[str], own: list[str], recording: Recording, reaches: Callable[[str], set[str]]
) -> list[str]:
    """No function is marked by way of itself, so none that `reaches` one of `own` is replaced. Pairs go together."""
    chosen: list[str] = []
    for name in failing:
        group = [name, *(other for pair in recording.pairs if name in pair for other in pair)]
        if not any(reaches(member).intersection(own) for member in group):
            chosen += group
    return list(dict.fromkeys(chosen))


def is_worth_repeating(case: Case, own: list[str]) -> bool:
    """A case that uses nothing of the question's own would be passed by the reference alone."""
    return not {*case.asides, *(answer.call.name for answer in case.answers if answer.call.is_global)}.isdisjoint(own)


def verdict_of(second: Evidence, first: Evidence | None) -> Evidence:
    """All that may be kept of a run in which the reference answered: whether it passed, and its points."""
    kept = Evidence(second.case, None, second.ends_question, review=_DOUBT * bool(second.review))
    if not second.failure:
        return kept
    kind = second.failure.kind
    if kind == "measured" and (not first or second.share > first.share):
        return replace(kept, failure=Failure(kind, "It earns part of this test's points."), measures=second.measures)
    # If the two runs end in different ways, the first one's failure was the other function's.
    if first and first.failure and verdict(kind) == verdict(first.failure.kind) and first.failure.kind != "unwritten":
        return replace(first, ends_question=second.ends_question, review=first.review or kept.review)
    return replace(kept, failure=verdict(kind))
