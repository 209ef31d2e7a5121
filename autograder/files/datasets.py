"""An assignment's data files, checked and split."""

import csv
import hashlib
import io
import re
from pathlib import Path

from autograder.files.text import decode
from autograder.model.assignment import DataFile, Dataset
from autograder.model.errors import UserError, suggest

_NUMBER = re.compile(r"[-+]?\.?\d[\d.,]*([eE][-+]?\d+)?")
_GROUPING = re.compile(r"(?<=\d)[\xa0\u202f](?=\d{3})")  # only a spreadsheet writes these spaces
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_PLAIN_COLUMN = re.compile(r"-?\d++(?:\.\d++)?+(?:\0-?\d++(?:\.\d++)?+)*+")  # the cells joined, none to be changed
_MISSING = ("", "NA", "N/A", "NaN", "nan", "null", "NULL")


def read_dataset(path: Path, source: DataFile, seed: str) -> Dataset:
    text = decode(path.read_bytes())[0].replace("\r\n", "\n").replace("\r", "\n")
    delimiter = _delimiter(text)
    table = _columns(_rows(text, delimiter, path), source, path)
    columns = [
        _numbers(cells, delimiter, f"The column '{name}' of {path}") for name, *cells in zip(*table, strict=True)
    ]
    return _split([table[0], *map(list, zip(*columns, strict=True))], source.held_out, seed)


def _delimiter(text: str) -> str:
    """The one that splits the first rows evenly, and into the most columns."""
    lines = [line for line in text[:100_000].split("\n")[:20] if line.strip()]

    def merit(delimiter: str) -> tuple[bool, int]:
        widths = [len(row) for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)] or [0]
        return widths[0] > 1 and len(set(widths)) == 1, widths[0]

    return max(",;\t", key=merit)


def _rows(text: str, delimiter: str, path: Path) -> list[list[str]]:
    """The header and the rows, without blank rows, empty columns or the spaces around a cell."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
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
    fix = "save it with commas, semicolons or tabs, and the column names on the first line."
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
    return [names, *([row[n] for n in kept] for row in rows[1:])]


def _numbers(cells: list[str], delimiter: str, column: str) -> list[str]:
    """With decimal points. A comma in one number, or a row of units, would turn a whole column into text."""
    if _PLAIN_COLUMN.fullmatch("\0".join(cells)):
        return cells
    typed, cells = cells, [_GROUPING.sub("", cell).replace("\N{MINUS SIGN}", "-") for cell in cells]
    first, *rest = cells
    numbers = [cell for cell in rest if cell not in _MISSING]
    if not all(map(_NUMBER.fullmatch, numbers)):
        return typed
    if numbers and first not in _MISSING and not _NUMBER.fullmatch(first):
        raise UserError(f"{column} has '{first}' above its numbers; remove that row, or empty the cell.")
    if not (commas := [cell for cell in cells if "," in cell and _NUMBER.fullmatch(cell)]):
        return cells if numbers else typed
    is_decimal = all(cell.count(",") < 2 and "." not in cell for cell in cells)
    if delimiter == "," or not is_decimal or all(map(_THOUSANDS.fullmatch, commas)):
        raise UserError(f"{column} holds '{commas[0]}'; write numbers with a decimal point and without commas.")
    return [cell.replace(",", ".") for cell in cells]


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
