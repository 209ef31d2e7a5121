"""An assignment's source folder: its notebooks, questions and support files."""

import fnmatch
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.files.archives import STORE, Files, is_clutter
from autograder.files.course import read_text
from autograder.files.notebooks import decode_notebook
from autograder.files.tables import is_reserved
from autograder.foreign.nbgrader.cells import MarkedCell, SourceCell, marked_cells, source_cell
from autograder.foreign.nbgrader.config import NbgraderConfig, course_root, read_config
from autograder.model.errors import UserError, listing
from autograder.model.writing import Brief, WrittenQuestion

MAX_BYTES = 8 * 2**30


@dataclass
class Source:
    slug: str
    config: NbgraderConfig
    notebooks: dict[str, list[SourceCell]]
    """By file name."""
    support: dict[str, Path]
    solution_files: Files
    """The source's own version of the files that students write in. No student's code gets them."""
    requirements: tuple[str, str]
    """The texts of environment.yml and requirements.txt."""
    notices: list[str]

    @cached_property
    def _shared_ids(self) -> set[str]:
        counts = Counter(cell.id for _, cell in self.cells("test", "manual", "task"))
        return {id for id, count in counts.items() if count > 1}

    def cells(self, *roles: str) -> Iterator[tuple[str, SourceCell]]:
        return ((name, cell) for name, cells in self.notebooks.items() for cell in cells if cell.role in roles)

    def question(self, notebook: str, cell: SourceCell) -> str:
        """Its column. An id need only be unique within its notebook."""
        id = f"{notebook.removesuffix('.ipynb')}.{cell.id}" if cell.id in self._shared_ids else cell.id
        return f"{id}_manual" if cell.role != "test" and is_reserved(id, is_written=True) else id

    def written(self) -> Iterator[tuple[str, SourceCell]]:
        return ((name, cell) for name, cell in self.cells("manual", "task") if cell.is_written)

    def brief(self) -> Brief:
        questions = {self.question(name, cell): self._asked(name, cell) for name, cell in self.written()}
        solutions = {
            name: "\n\n".join(cell.whole for cell in cells if cell.is_answer and cell.kind == "code")
            for name, cells in self.notebooks.items()
        }
        return Brief(questions, solutions=solutions, tool="nbgrader")

    def _asked(self, notebook: str, cell: SourceCell) -> WrittenQuestion:
        """The prompt of an answer is the nearest prose above it. A task's model answer is its mark scheme."""
        config, cells = self.config, self.notebooks[notebook]
        marks = [config.begin_solution_delimeter, config.end_solution_delimeter]
        marks += [config.begin_mark_scheme_delimeter, config.end_mark_scheme_delimeter]
        lines = [line for line in cell.whole.split("\n") if not any(mark in line for mark in marks)]
        if cell.role == "task":
            given = set(cell.released.split("\n")) - {""}
            return WrittenQuestion(cell.released, "\n".join(line for line in lines if line not in given).strip())
        above = (other for other in reversed(cells[: cells.index(cell)]) if other.kind == "markdown")
        prompt = next((other.released for other in above if not other.is_answer), "")
        answer = "\n".join(lines).strip("\n")
        return WrittenQuestion(prompt, f"````python\n{answer}\n````" if cell.kind == "code" else answer)


def read_source(folder: Path) -> Source:
    root, slug = course_root(folder), folder.resolve().name
    config, notices = read_config(root)
    paths = [path for path in sorted(folder.glob("*.ipynb")) if not _is_ignored(path.name, config)]
    if not paths:
        inner = sorted({path.parent for path in (*folder.glob("*/*.ipynb"), *folder.glob("source/*/*.ipynb"))})
        example = inner[0] if inner else "source/ps1"
        raise UserError(f"{folder} holds no notebook; give one nbgrader assignment's folder, such as {example}.")
    notebooks = {path.name: _read(path, root, config) for path in paths}
    support = _support(folder, config)
    own = [Path(name).as_posix() for name in config.exclude_overwriting.get(slug, [])]
    solution_files = {name: support.pop(name).read_bytes() for name in own if name in support}
    requirements = _nearest("environment.yml", folder, root), _nearest("requirements.txt", folder, root)
    source = Source(slug, config, notebooks, support, solution_files, requirements, notices)
    if not any(source.cells("test", "manual", "task")):
        fix = "give nbgrader's source/<name> folder, or for otter its zip or notebook."
        raise UserError(f"No notebook in {folder} has a cell that nbgrader would score", fix)
    if free := [cell.id for _, cell in source.cells("manual", "task") if not cell.points]:
        notices.append(f"These are worth no points, so they are not offered for marking: {listing(free)}.")
    return source


def _nearest(name: str, *folders: Path) -> str:
    return next((read_text(folder / name) for folder in folders if (folder / name).is_file()), "")


def _read(path: Path, root: Path, config: NbgraderConfig) -> list[SourceCell]:
    def part(name: str) -> list[MarkedCell]:
        return _cells(root / name) if name else []

    marked = part(config.header) + _cells(path) + part(config.footer)
    if any(cell.marks.get("checksum") for cell in marked) and not _has_regions(marked, config) and _has_stubs(marked):
        fix = "give the folder under source/, which has the hidden tests."
        raise UserError(f"{path} is the version that students get", fix)
    if any(_has_autotests(cell, config) for cell in marked):
        marked = _expanded(marked, path, root, config)
    cells = []
    for number, cell in enumerate(marked, 1):
        try:
            cells.append(source_cell(cell, config))
        except ValueError as error:
            raise UserError(f"In {path}, the cell {cell.id or number} {error}; correct it.") from None
    for id, count in Counter(cell.id for cell in cells if cell.id).items():
        if count > 1:
            raise UserError(f"In {path}, {count} cells have the id {id}; give each its own.")
    return cells


def _cells(path: Path) -> list[MarkedCell]:
    try:
        metadata = decode_notebook(content := path.read_bytes()).metadata
    except ValueError:
        raise UserError(f"{path} is damaged; open it in Jupyter, and save it again.") from None
    match metadata:
        case {"kernelspec": {"language": str(language)}} if not language.lower().startswith("python"):
            raise UserError(f"{path} is a notebook in {language}, and only Python is graded; use nbgrader.")
    return marked_cells(content)


def _has_regions(cells: list[MarkedCell], config: NbgraderConfig) -> bool:
    return any(config.begin_solution_delimeter in c.text or config.begin_test_delimeter in c.text for c in cells)


def _has_stubs(cells: list[MarkedCell]) -> bool:
    answers = [cell.text for cell in cells if cell.marks.get("solution") and cell.kind == "code"]
    return bool(answers) and all("YOUR CODE HERE" in text for text in answers)


def _has_autotests(cell: MarkedCell, config: NbgraderConfig) -> bool:
    line = rf"^\s*#.*{re.escape(config.autotest_delimiter)}"
    return cell.kind == "code" and bool(re.search(line, cell.text, re.MULTILINE))


def _expanded(cells: list[MarkedCell], path: Path, root: Path, config: NbgraderConfig) -> list[MarkedCell]:
    """nbgrader makes assertions of AUTOTEST lines by running the solution, and can keep what it made."""
    slug = path.resolve().parent.name
    other = root / config.source_with_tests_directory / slug / path.name
    fix = f"run `nbgrader generate_assignment {slug} --source_with_tests --force` first."
    if not other.is_file():
        raise UserError(f"{path} has autotests, which must be expanded", fix)
    made = {cell.id: cell.text for cell in _cells(other) if cell.id and not _has_autotests(cell, config)}
    is_same = all(cell.id in made for cell in cells if _has_autotests(cell, config)) and all(
        made.get(cell.id, cell.text) == cell.text for cell in cells if cell.marks.get("solution")
    )
    if not is_same:
        raise UserError(f"{other} is not what {path} would now expand to", fix)
    return [cell._replace(text=made[cell.id]) if _has_autotests(cell, config) else cell for cell in cells]


def _support(folder: Path, config: NbgraderConfig) -> dict[str, Path]:
    """What nbgrader copies over the student's files."""
    files, size = {}, 0
    for home, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(f for f in folders if not _is_ignored(f, config) and not Path(home, f, STORE).exists())
        for path in (Path(home, name) for name in sorted(names) if not _is_ignored(name, config)):
            if path.suffix != ".ipynb" and path.is_file():
                files[path.relative_to(folder).as_posix()] = path
                if (size := size + path.stat().st_size) > MAX_BYTES:
                    raise UserError(f"{folder} holds more than the limit of {MAX_BYTES // 2**30} GB; trim its files.")
    return files


def _is_ignored(name: str, config: NbgraderConfig) -> bool:
    return is_clutter(name) or any(fnmatch.fnmatch(name, pattern) for pattern in config.ignore)
