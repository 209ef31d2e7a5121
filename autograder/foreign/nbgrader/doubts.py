"""Why a person should look at the points that a notebook gained or lost."""

import re

from autograder.foreign.nbgrader import scoring
from autograder.foreign.nbgrader.paper import Paper, Solution
from autograder.foreign.notebook_marker import run_doubts, solution_doubts
from autograder.model.errors import listing
from autograder.model.results import CaseResult
from autograder.protocol.messages import CaseEnded

# How a course's helper might fail a student on stderr.
_MAY_COMPLAIN = re.compile(r"stderr|print_exc|\bwarn\(|\b(logging|log|logger)\.(warning|error)")


def doubts_of_gains(paper: Paper, cases: dict[str, CaseResult], solution: Solution, course_code: str) -> list[str]:
    """What a test does for the course's own solution too means nothing."""
    doubts = []
    for id, ended in paper.best.items():
        if not (isinstance(ended, CaseEnded) and 0 < cases[id].score == cases[id].points):
            continue
        if (odd := scoring.oddity(ended, cases[id].points)) and ended.value != getattr(solution(id), "value", ""):
            doubts.append(f"The test {id} {odd}.")
        if ended.stderr == "test":
            is_unusual = ended.said != getattr(solution(id), "said", "")
        else:
            is_unusual = bool(
                ended.stderr and _MAY_COMPLAIN.search(course_code) and not getattr(solution(id), "stderr", "")
            )
        if is_unusual:
            doubts.append(f"The test {id} has its points despite text on stderr, which may be the course's complaint.")
    return doubts


def doubts_of_losses(
    paper: Paper, cases: dict[str, CaseResult], solution: Solution, is_timed: bool, replaced: list[str]
) -> list[str]:
    """The `replaced` modules are the course's, which the student had changed."""
    lost = {id: case.points for id, case in cases.items() if case.score < case.points}
    if not lost:
        return []
    unsolved = [id for id, points in lost.items() if scoring.score(solution(id), points, is_noisy=True) < points]
    doubts = run_doubts(paper.run, paper.transcript, is_timed) + solution_doubts(unsolved)
    if guessed := [id for id in lost if paper.is_guessed(id)]:
        doubts.append(f"Points were lost in {listing(guessed, 5)}, after a missing cell was put back at a guess.")
    if replaced:
        doubts.append(f"Points were lost, and as in nbgrader the course's {listing(replaced)} replaced the student's.")
    return doubts
