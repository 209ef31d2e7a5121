"""Reads the code out of one file: a notebook, a script or a Markdown notebook."""

import re

from msgspec.structs import replace

from autograder.files.notebooks import Cell, is_markdown, markdown_cells, read_cells, starts_as_json
from autograder.model.submission import Submission
from autograder.source.syntax import script_text

MAX_CODE_BYTES = 2 * 2**20

_CONFLICT = re.compile(r"^<{7}(?: |$)|^>{7} ", re.MULTILINE)
_NOT_PYTHON = re.compile(r"\s*(?:<(?!<)|%PDF|version https://git-lfs)")
_NOTEBOOK_JSON = re.compile(r'^ *"cell_type": "code",\n *"', re.MULTILINE)


def parse_file(name: str, content: bytes) -> Submission:
    """Goes by the content, since a notebook may be saved as .py and a script as .ipynb."""
    if not content.strip():
        return Submission(name, unreadable=f"{name} is empty.")
    conflict = f"{name} holds the markers of an unfinished merge."
    try:
        submission = from_cells(name, read_cells(content)) if starts_as_json(content) else _from_text(name, content)
    except (ValueError, SyntaxError, LookupError):
        if b"\n<<<<<<< " in content:
            return unread(name, conflict)
        return unread(name, f"{name} is damaged, is not UTF-8, or is neither a notebook nor a Python file.")
    if sum(map(len, submission.code.values())) > MAX_CODE_BYTES:
        return unread(name, f"{name} holds more than the limit of {MAX_CODE_BYTES // 2**20} MB of code.")
    if any(_CONFLICT.search(source) for source in submission.code.values() if "<<<<" in source or ">>>>" in source):
        return replace(submission, review=conflict)
    return submission


def unread(name: str, reason: str) -> Submission:
    """Work that may be right, for all we know, so a person has to see it."""
    return Submission(name, unreadable=reason, review=reason)


def from_cells(name: str, cells: list[Cell]) -> Submission:
    code = [cell.source for cell in cells if cell.kind == "code"]
    labelled = {f"{name} code cell {number}": source for number, source in enumerate(code, 1)}
    return Submission(name, labelled, is_notebook=True)


def _from_text(name: str, content: bytes) -> Submission:
    text = script_text(content)
    if "\0" in text:
        raise ValueError("not text")
    if is_markdown(name) and (found := from_cells(name, list(markdown_cells(text)))).code:
        return replace(found, is_notebook=False)  # it has no metadata, and is no JSON
    # The second is a notebook that has lost its beginning.
    if _NOT_PYTHON.match(text) or (text.rstrip().endswith("}") and _NOTEBOOK_JSON.search(text)):
        raise ValueError("not Python")
    return Submission(name, {name: text})
