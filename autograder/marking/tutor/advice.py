"""Chooses what to say of each failed case. A wrong hint is worse than none, so each must fit all the evidence."""

from collections import Counter
from typing import NamedTuple

from autograder.marking.evidence import Evidence

# These come of a slip of the pen, whatever the input.
_SLIPS = ("NameError", "ImportError", "ModuleNotFoundError")


class Advice(NamedTuple):
    hint: str
    clues: list[str]
    follows: list[str]


def advise(trials: list[Evidence], failing: list[str]) -> dict[str, Advice]:
    """By case. `failing` are the failed functions of other questions that the code can call."""
    known, relations, trait = known_hints(trials), _shared_relations(trials), _shared_trait(trials)
    advice = {}
    for trial in trials:
        if not trial.failure:
            continue
        id = trial.case.id
        if trial.failure.kind in ("load", "unwritten", "forbidden"):
            advice[id] = Advice("", [], failing if trial.failure.kind == "unwritten" and not trial.given else [])
        elif failing and not trial.given and trial.failure.kind != "cost":
            advice[id] = Advice("", trial.flaws, failing)
        elif id in known:
            advice[id] = Advice(known[id], [], [])
        elif relations and trial.relations:
            advice[id] = Advice("", [*relations, *trial.flaws], [])
        else:
            # A known mistake that explains other cases would fail this one too.
            is_explained = any(symptom.hint in known.values() for symptom in trial.case.symptoms)
            is_explained |= bool(trial.given) and trial.failure.kind != "cost"
            hint = trial.case.hint if not is_explained and _is_its_own_failure(trial, trials) else ""
            advice[id] = Advice(hint, [*trait, *trial.flaws], [])
    return advice


def known_hints(trials: list[Evidence]) -> dict[str, str]:
    """The hint of the known mistake that best explains each failed case.

    One wrong number can match by chance, so a mistake counts only if the student shows it in most of the cases
    that it fails.
    """
    explains = Counter(hint for trial in trials for hint in {*trial.hints})
    predicts = Counter(hint for trial in trials for hint in {symptom.hint for symptom in trial.case.symptoms})
    return {
        trial.case.id: max(likely, key=lambda hint: (explains[hint], -predicts[hint]))
        for trial in trials
        if (likely := [hint for hint in trial.hints if 2 * explains[hint] > predicts[hint]])
    }


def _shared_relations(trials: list[Evidence]) -> list[str]:
    """For each part of the answer, the first relation that holds wherever an answer is wrong."""
    wrong = [trial for trial in trials if trial.relations is not None]
    if not wrong or wrong[0].case.hidden:
        return []
    chosen: dict[str, str] = {}
    for clue in wrong[0].relations or []:
        if all(clue in (trial.relations or []) for trial in wrong):
            chosen.setdefault(clue.about, clue.text)
    return [chosen[""]] if "" in chosen else list(chosen.values())[:3]


def _shared_trait(trials: list[Evidence]) -> list[str]:
    """The one thing, if there is just one, that sets the failing inputs apart from the others."""
    failed = [trial for trial in trials if trial.failure]
    if not failed or failed[0].case.hidden:
        return []
    passed = {trait for trial in trials for trait in trial.passed_traits}
    shared = [trait for trait in failed[0].traits if trait not in passed and all(trait in t.traits for t in failed)]
    return [f"It fails whenever {shared[0]}, and is right on the other inputs."] if len(shared) == 1 else []


def _is_its_own_failure(trial: Evidence, trials: list[Evidence]) -> bool:
    """A test's fixed hint is about what is special in that test. It does not fit code that fails most others too."""
    assert trial.failure
    kind = trial.failure.kind
    if trial.case.metered:
        return kind in ("cost", "limit")
    others = [other for other in trials if other.case.hint != trial.case.hint]
    failed = [other.failure for other in others if other.failure]
    if kind == "raised":
        is_shared = 2 * sum(failure.place == trial.failure.place for failure in failed) > len(others)
        return any(not t.failure for t in trials) and not is_shared and trial.failure.error not in _SLIPS
    rivals = {other.case.hint for other in others if other.failure and other.case.hint}
    return kind == "measured" or (2 * len(failed) <= len(others) and len(rivals) < 2)
