"""Written answers. They are found by their label, since Colab may not keep a cell's metadata."""

import re

from autograder.model.submission import Submission

_PLACEHOLDER = "Write your answer here."
_IN_CELL = re.compile(r"\W*Answer \((\w+)\)[*_:]*(.*)", re.DOTALL)
# An exported notebook keeps the label's asterisks, and marks where its next cell begins.
_IN_COMMENT = re.compile(
    r"^# *\**Answer \((\w+)\)[*:]*(.*(?:\n(?:[ \t]*\n)*#(?! *\**Answer \(| %%| In\[| \+$).*)*)", re.MULTILINE
)


def answer_cell(id: str) -> str:
    return f"**Answer ({id}):**\n\n{_PLACEHOLDER}"


def answer_comment(id: str) -> str:
    return f"# Answer ({id}):\n# {_PLACEHOLDER}"


def written_answers(submission: Submission) -> dict[str, str]:
    """Each answer that is not blank, by its question's id."""
    found = [(cell[1], cell[2]) for text in submission.prose if (cell := _IN_CELL.fullmatch(text))]
    for source in submission.code.values():
        found += [(id, re.sub(r"(?m)^# ?", "", text)) for id, text in _IN_COMMENT.findall(source)]
    answers = ((id, text.replace(_PLACEHOLDER, "").strip()) for id, text in found)
    return {id: text for id, text in answers if text}
