"""Makes `otter check` and `otter.Notebook.check` work in a student's folder."""

from autograder import preflight

_latest: dict[str, list[str]] = {}


def feedback(question: str, position: int) -> str:
    """Empty if the case passed. The first case marks the question, and the others read that result."""
    if problem := preflight.problem(in_notebook=True):
        return problem
    if position == 0:
        from autograder.files.text import printable
        from autograder.student.notebook import check_now

        for marked in check_now([question]).result.questions:
            _latest[marked.id] = [printable(case.complaint()) for case in marked.cases]
    return _latest[question][position]
