"""Tables of students, as people save them: CSV with any usual delimiter, or xlsx."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path
from typing import Any, TypeVar

from autograder.model.errors import UserError

MAX_TABLE_BYTES = 50 * 2**20
MAX_ROWS = 100_000
MAX_COLUMNS = 2000

ID_COLUMNS = (
    "id identifier studentid userid sid studentnumber studentno idnumber orgdefinedid sisuserid username login "
    "sisloginid netid githubusername rosteridentifier email emailaddress student"
).split()
"""The best first."""

Value = TypeVar("Value")
_Grid = list[list[str]]


def heading(text: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())


@dataclass(frozen=True)
class Row:
    table: "Table"
    number: int
    cells: list[str]

    def get(self, *names: str) -> str:
        """The cell under the first of these headings that the table has."""
        column = self.table.column(*names)
        return "" if column is None else self.cells[column]

    def read(self, column: int, reader: Callable[[str], Value]) -> Value:
        try:
            return reader(self.cells[column])
        except ValueError as error:
            raise self.refuse(f"'{self.cells[column][:60]}' under {self.table.header[column]} {error}") from None

    def refuse(self, cause: str) -> UserError:
        return UserError(f"{self.table.path}, row {self.number}: {' '.join(cause.split())}.")


class Table:
    def __init__(self, path: Path) -> None:
        """The header is the row that names an id column. Titles above it and empty rows are passed over."""
        self.path = path
        grid, start = _find_header(path)
        self.header = grid[start]
        self.headings = [*map(heading, self.header)]
        self.rows: list[Row] = []
        width = len(self.header)
        for number, cells in enumerate(grid[start + 1 :], start + 2):
            row = Row(self, number, (cells + [""] * width)[:width])
            if any(cells[width:]):
                raise row.refuse("there are more cells than headings; put quotes around any cell that holds a comma")
            if any(cells) and row.cells != self.header:
                self.rows.append(row)
        self.ids = [column for name in ID_COLUMNS if (column := self.column(name)) is not None]

    def column(self, *names: str) -> int | None:
        for name in names:
            if self.headings.count(name) > 1:
                raise UserError(f"{self.path} has two columns called '{name}'; remove or rename one.")
            if name in self.headings:
                return self.headings.index(name)
        return None


def read_number(text: str) -> float:
    text = text.replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        raise ValueError("could hold a decimal comma or a thousands comma; write it with a decimal point")
    if not re.fullmatch(r"[+-]?(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][+-]?0?\d)?", text):
        raise ValueError("is not a number; write points like 2.5, or leave the cell empty")
    return float(text.replace(",", "."))


def _find_header(path: Path) -> tuple[_Grid, int]:
    if not path.is_file():
        raise UserError(f"{path} is not a file; give a CSV or xlsx table.")
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_TABLE_BYTES // 2**20} MB; remove what is not needed.")
    content = path.read_bytes()
    is_workbook = content.startswith(b"PK\x03\x04")
    found = []
    for grid in _sheets(path, content) if is_workbook else _splittings(path, content):
        if len(grid) > MAX_ROWS:
            raise UserError(f"{path} has more than the limit of {MAX_ROWS:,} rows; remove what is not needed.")
        # A title such as "Student" names an id column too, but the header is wider.
        named = [number for number, row in enumerate(grid[:50]) if not set(ID_COLUMNS).isdisjoint(map(heading, row))]
        if named:
            found.append((grid, max(named, key=lambda number: sum(map(bool, grid[number])))))
    if not found:
        raise UserError(f"{path} has no column of ids; head one with student, id, username or email.")
    if is_workbook and len(found) > 1:
        raise UserError(f"{path} has {len(found)} sheets with ids; save the one that you mean as its own file.")
    return max(found, key=lambda pair: len(pair[0][pair[1]]))


def _splittings(path: Path, content: bytes) -> list[_Grid]:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8' or as xlsx.") from None
    grids = []
    for delimiter in (d for d in ",;\t|" if d == "," or d in text):
        try:
            rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
            grids.append([[_tidy(cell) for cell in row] for row in rows])
        except csv.Error as error:
            raise UserError(f"{path} cannot be read ({error}); save it as 'CSV UTF-8' or as xlsx.") from None
    return grids


def _sheets(path: Path, content: bytes) -> list[_Grid]:
    import openpyxl

    grids = []
    try:
        for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs declare a wrong size
            rows = zip(range(MAX_ROWS + 1), sheet.iter_rows(), strict=False)
            grids.append([[_shown(cell) for cell in row[:MAX_COLUMNS]] for _, row in rows])
    except Exception:  # openpyxl passes on whatever its parsers raise
        raise UserError(f"{path} is damaged, or is no xlsx file; save it as 'CSV UTF-8' or as xlsx.") from None
    return grids


def _shown(cell: Any) -> str:
    """A cell's value, with the part of its format that carries meaning."""
    value, style = cell.value, cell.number_format or ""
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in style:
            return f"{value * 100:g}%"
        return f"{value:.15g}".zfill(len(style) if set(style) == {"0"} else 0)
    return "" if value is None else _tidy(str(value))


def _tidy(cell: str) -> str:
    """Without padding, and without the apostrophe or ="..." that keeps a spreadsheet from altering it."""
    cell = unicodedata.normalize("NFC", cell).strip().strip("\u200b\ufeff")
    return re.sub(r"""^'(?=[-=+@\d])|^="(.*)"$""", r"\1", cell) if cell.startswith(("'", "=")) else cell
