"""Finds a student's notebook or script, and turns it into the cells that otter would run."""

from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Any

from msgspec.structs import replace

from autograder.files.archives import Files
from autograder.files.notebooks import decode_notebook, looks_like_notebook
from autograder.foreign.notebook_marker import LabelledCell
from autograder.foreign.otter.bundle import Config
from autograder.model.assignment import Assignment
from autograder.model.submission import Submission
from autograder.source import exports
from autograder.source.choosing import folder_of, pick


def find_work(files: Files, assignment: Assignment, support: Collection[str]) -> Submission:
    """As in otter, a notebook comes before any script. Where otter gives up on several, the fullest is graded."""
    paths = {name: PurePosixPath(name) for name in files}
    given = {*support, "__init__.py"}
    own = {name: files[name] for name, path in paths.items() if path.name not in given and path.parent.name != "tests"}
    notebooks = [name for name in own if name.lower().endswith(".ipynb") or looks_like_notebook(own[name])]
    path, found = pick(own or files, assignment, notebooks)
    if found.unreadable:
        return found
    review = found.review
    if not review and (others := [name for name in notebooks if files[name] != files[path]]):
        review = f"{path} was graded, but {', '.join(others[:5])} may hold work too."
    if not review and any(exports.is_marimo(code) or exports.cells(code)[1:] for code in found.code.values()):
        review = f"{path} was exported from a notebook, and as in otter some of its cells did not run."
    beside = {name: content for name, content in folder_of(path, files).items() if not name.startswith("tests/")}
    return replace(found, name=path, files=beside, review=review)


def assignment_name(submission: Submission) -> Any:
    return _get(_decoded(submission).metadata, "otter", "assignment_name")


def cells_of(submission: Submission, settings: Config) -> list[LabelledCell]:
    """What otter's GradingPreprocessor makes of the cells. That class cannot be imported without nbconvert."""
    code = (LabelledCell(*cell) for cell in submission.code.items())
    cells = [] if submission.is_notebook else list(code)
    for cell in _decoded(submission).cells if submission.is_notebook else ():
        labelled = next(code) if cell.cell_type == "code" else None
        tags, tests = _list(cell.metadata, "tags"), _list(cell.metadata, "otter", "tests")
        if "otter_ignore" in tags or _get(cell.metadata, "otter", "ignore"):
            continue
        if labelled and "skip-execution" not in tags:
            cells.append(labelled)
        if tests:
            cells.append(LabelledCell("", "".join(f"__notebook__().check({str(test)!r})\n" for test in tests)))
    if settings.seed is None:
        return cells
    seed = f"{settings.seed_variable} = {settings.seed}\n" if settings.seed_variable else "__reseed__()\n"
    return [cell if cell.source.startswith("%%") else cell._replace(source=seed + cell.source) for cell in cells]


def _decoded(submission: Submission) -> Any:
    return decode_notebook(submission.files[PurePosixPath(submission.name).name])


def _get(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _list(value: Any, *keys: str) -> list[Any]:
    found = _get(value, *keys)
    return found if isinstance(found, list) else []
