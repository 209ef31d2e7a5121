"""Chooses the known mistake that best explains a question's failures."""

from collections import Counter

from autograder.testing.trial import Trial


def diagnose(trials: list[Trial]) -> dict[str, str]:
    """A hint for each failed case that a mistake explains.

    One wrong number can match by chance, so a mistake counts only if the student shows it in most of the cases
    that it fails.
    """
    failed = [trial for trial in trials if trial.failure]
    shown = {t.case.id: [symptom.hint for symptom in t.case.symptoms if t.shows(symptom)] for t in failed}
    explains = Counter(hint for hints in shown.values() for hint in hints)
    predicts = Counter(symptom.hint for trial in trials for symptom in trial.case.symptoms)
    return {
        case: max(likely, key=lambda hint: (explains[hint], -predicts[hint]))
        for case, hints in shown.items()
        if (likely := [hint for hint in hints if 2 * explains[hint] > predicts[hint]])
    }
