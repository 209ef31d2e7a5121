"""Tries several questions in one worker, since a worker costs more than most questions do.

It is only for code that keeps no state, and only passes count. Any other question is marked in a worker of its own.
"""

import contextlib
import math
from collections.abc import Callable

from autograder.marking.evidence import Evidence
from autograder.marking.loading import Loading
from autograder.marking.recording import Case, Question
from autograder.marking.trial import Trial

# Code that hangs will do so again in its own worker, which decides.
_SHARE_OF_THE_TIME = 0.2

Passes = dict[str, tuple[Trial, Evidence]]
"""By case."""


def sweep(
    loading: Loading, questions: list[Question], run: Callable[[Case, Loading], tuple[Trial, Evidence]]
) -> Passes:
    """Gives a question's public cases only if all of them pass, and likewise its hidden ones.

    The public cases of every question come first, and what they show stands whatever the hidden ones do.
    """
    passes: Passes = {}
    standing = [question for question in questions if loading.keeps_no_state(question.names)]
    # Before a deadline, each question is finished in its turn, and no time goes on a first try.
    if len(standing) < 2 or loading.sandbox.deadline < math.inf:
        return passes
    with contextlib.closing(loading.aside()) as shared:
        shared.time_factor *= _SHARE_OF_THE_TIME
        shared.may_reuse = True
        for hidden in (False, True):
            for question in list(standing):
                own: Passes = {}
                for case in (case for case in question.cases if case.hidden == hidden):
                    _, found = own[case.id] = run(case, shared)
                    if found.ends_question or not shared.is_untroubled:
                        return passes
                    if found.failure:
                        standing.remove(question)
                        break
                else:
                    passes |= own
    return passes
