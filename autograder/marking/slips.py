"""Finds the author's own line behind an error."""

import traceback
from collections.abc import Iterable
from pathlib import Path


def authors_lines(error: BaseException | None, folders: Iterable[Path]) -> list[str]:
    """The innermost line in each of the author's files, outermost first, as in "helpers.py, line 3"."""
    roots, lines = list(folders), dict[str, int]()
    for _ in range(10):  # the error and its causes
        if error is None:
            break
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError) and error.filename:
            places.append((error.filename, error.lineno or 0))
        lines |= {Path(file).name: line for file, line in places if any(map(Path(file).is_relative_to, roots))}
        error = error.__cause__
    return [f"{name}, line {line}" for name, line in lines.items()]


def where(error: BaseException | None, *folders: Path) -> str:
    """The same in brackets, to follow a test's id or a file's name."""
    lines = authors_lines(error, folders)
    return f" ({'; '.join(lines)})" if lines else ""
