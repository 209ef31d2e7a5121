"""An assignment's data files, checked and split."""

import csv
import hashlib
import io
import re
from pathlib import Path

from autograder.model.assignment import DataFile, Dataset
from autograder.model.errors import UserError, suggest

_NUMBER = re.compile(r"[-+]?\.?\d[\d.,]*([eE][-+]?\d+)?")
_MISSING = ("", "NA", "N/A", "NaN", "nan", "null", "NULL")


def read_dataset(text: str, path: Path, source: DataFile, seed: str) -> Dataset:
    return _split(_columns(_rows(text, path), source, path), source.held_out, seed)


def _rows(text: str, path: Path) -> list[list[str]]:
    """The header and the rows, without blank rows, empty columns or the spaces around a cell."""
    reader = csv.reader(io.StringIO(text), skipinitialspace=True)
    lines = {}
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                lines[reader.line_num] = cells
    except csv.Error as error:
        raise UserError(f"{path} cannot be read at line {reader.line_num} ({error}); correct it.") from None
    if len(lines) < 2:
        raise UserError(f"{path} holds no table; give it a line of column names, then the rows.")
    header = next(iter(lines.values()))
    fix = "save it as comma-separated values with decimal points, and the column names on the first line."
    if len(header) == 1 and (separator := re.search(r"[;\t|]", header[0])):
        raise UserError(f"{path} separates its columns with {separator[0]!r}; {fix}")
    for line, row in lines.items():
        if len(row) != len(header):
            raise UserError(f"Line {line} of {path} has {len(row)} cells, but the first has {len(header)}; {fix}")
    return [list(row) for row in zip(*filter(any, zip(*lines.values(), strict=True)), strict=True)]


def _columns(rows: list[list[str]], source: DataFile, path: Path) -> list[list[str]]:
    header, drop = rows[0], [name.strip() for name in source.drop]
    rename = {old.strip(): new for old, new in source.rename.items()}
    kept = [n for n, name in enumerate(header) if name not in drop]
    names = [rename.get(header[n], header[n]) for n in kept]
    for position, name in zip(kept, names, strict=True):
        if not name or names.count(name) > 1:
            fix = "give it one." if name else 'put the names on the first line, or leave it out with drop = [""].'
            raise UserError(f"Column {position + 1} of {path} has no name of its own; {fix}")
    for name in (*drop, *rename):
        if name not in header:
            raise UserError(f"{path} has no column '{name}'; {suggest(name, header)}")
    if not names:
        raise UserError(f"Every column of {path} is dropped; keep at least one.")
    for position, name in zip(kept, names, strict=True):
        _check_numbers([row[position] for row in rows[1:]], f"The column '{name}' of {path}")
    return [names, *([row[n] for n in kept] for row in rows[1:])]


def _check_numbers(cells: list[str], column: str) -> None:
    """A comma in one number, or a row of units, would turn a whole column into text."""
    first, *rest = cells
    numbers = [cell for cell in rest if cell not in _MISSING]
    if all(map(_NUMBER.fullmatch, numbers)):
        if numbers and first not in _MISSING and not _NUMBER.fullmatch(first):
            raise UserError(f"{column} has '{first}' above its numbers; remove that row, or empty the cell.")
        for cell in filter(lambda cell: "," in cell and _NUMBER.fullmatch(cell), cells):
            raise UserError(f"{column} holds '{cell}'; write numbers with a decimal point and without commas.")


def _split(table: list[list[str]], share: float, seed: str) -> Dataset:
    header, *rows = table
    order = sorted(range(len(rows) if share else 0), key=lambda row: hashlib.sha256(f"{seed}/{row}".encode()).digest())
    held_out = set(order[: round(share * len(rows))])

    def part(hidden: bool) -> bytes:
        out = io.StringIO()
        chosen = (row for number, row in enumerate(rows) if (number in held_out) == hidden)
        csv.writer(out, lineterminator="\n").writerows([header, *chosen])
        return out.getvalue().encode()

    return Dataset(part(hidden=False), part(hidden=True) if share else b"")
