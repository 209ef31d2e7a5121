"""Tables of students, as people save them: CSV with any usual delimiter, or xlsx."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from autograder.files.text import decode, spreadsheet_cell
from autograder.files.times import day_comes_first
from autograder.model.errors import UserError

MAX_TABLE_BYTES = 50 * 2**20
MAX_ROWS = 100_000
MAX_COLUMNS = 2000

UNCOMPUTED = "#UNCOMPUTED!"
"""Stands for a formula that a script wrote, and that no spreadsheet has worked out."""

ID_COLUMNS = (
    "id identifier studentid userid sid studentnumber studentno idnumber orgdefinedid sisuserid username login "
    "sisloginid canvasuserid loginid netid githubusername rosteridentifier email emailaddress student"
).split()
"""The best first."""
_GRADES_HEADINGS = """status score max_score name autograded manual submitted due hours_late penalty override comment
    review student""".split()
# A table of marks is read by its headings, without their case and punctuation.
_MARKS_HEADINGS = """reviewed marker extension duedate days hours fullname firstname lastname id identifier studentid
    userid sid username login email""".split()

Value = TypeVar("Value")
_Grid = list[list[str]]
_DELIMITERS = ",;\t|"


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
            if re.fullmatch(r"#(N/A|[A-Z/0]+[!?])", self.cells[column]):
                raise ValueError("is a formula without a value; correct it in a spreadsheet, and save the file")
            return reader(self.cells[column])
        except ValueError as error:
            raise self.refuse(f"'{self.cells[column][:60]}' under {self.table.header[column]} {error}") from None

    def refuse(self, cause: str) -> UserError:
        return UserError(f"{self.table.path}, row {self.number}: {' '.join(cause.split())}.")


class Table:
    def __init__(self, path: Path, header: list[str]) -> None:
        self.path, self.header = path, header
        self.headings = [*map(heading, header)]
        self.rows: list[Row] = []
        self.ids = [column for name in ID_COLUMNS if (column := self.column(name)) is not None]

    def add(self, number: int, cells: list[str]) -> None:
        width = len(self.header)
        row = Row(self, number, (cells + [""] * width)[:width])
        if any(cells[width:]):
            raise row.refuse("there are more cells than headings; put quotes around any cell that holds a comma")
        if any(cells) and not self._repeats_header(row):
            self.rows.append(row)

    def _repeats_header(self, row: Row) -> bool:
        return heading(row.cells[0]) == self.headings[0] and [*map(heading, row.cells)] == self.headings

    @cached_property
    def day_first(self) -> bool | None:
        return day_comes_first(cell for row in self.rows for cell in row.cells)

    def column(self, *names: str) -> int | None:
        for name in names:
            if self.headings.count(name) > 1:
                called = self.header[self.headings.index(name)]
                raise UserError(f"{self.path} has two columns called '{called}'; remove or rename one.")
            if name in self.headings:
                return self.headings.index(name)
        return None


class NoIds(UserError):
    """No row of a table can be its header."""


def table_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise UserError(f"{path} is not a file; give a CSV or xlsx table.")
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_TABLE_BYTES // 2**20} MB; remove what is not needed.")
    return path.read_bytes()


def read_tables(path: Path, content: bytes) -> list[Table]:
    """A header is a row that names an id column. Tables that were pasted one below another each have their own."""
    grid, start, _ = _find_header(path, content)
    tables = [Table(path, grid[start])]
    for number, cells in enumerate(grid[start + 1 :], start + 2):
        if _is_another_header(tables[-1], cells):
            tables.append(Table(path, cells))
        else:
            tables[-1].add(number, cells)
    return tables


def read_table(path: Path, content: bytes) -> Table:
    table, *others = read_tables(path, content)
    if others:
        raise UserError(f"{path} has a second row of headings, '{', '.join(others[0].header)}'; keep one table in it.")
    return table


def with_rows(path: Path, content: bytes, rows: list[dict[str, str]]) -> bytes | None:
    """A CSV file with more rows at its end, in its own encoding and delimiter. Each gives cells by heading."""
    if not (delimiter := _find_header(path, content)[2]):
        return None
    text, encoding = decode(content)
    table = read_tables(path, content)[-1]
    names = ["student" if column == table.ids[0] else name for column, name in enumerate(table.headings)]
    added = io.StringIO()
    added.write("" if text.endswith(("\n", "\r")) else "\r\n")
    writer = csv.writer(added, delimiter=delimiter, lineterminator="\r\n" if "\r" in text else "\n")
    writer.writerows([spreadsheet_cell(row.get(name, "")) for name in names] for row in rows)
    return content + added.getvalue().encode(encoding, "replace")


def _is_another_header(table: Table, cells: list[str]) -> bool:
    """A role may be Student, and a student may be called Sid. So it takes two words, or a usual one under the ids."""
    if not any(heading(cell) in ID_COLUMNS for cell in cells if len(cell) < 30):
        return False
    headings, above = [*map(heading, cells)], [*filter(None, table.headings)]
    if [*filter(None, headings)] == above:
        return False
    under_ids = {headings[column] for column in table.ids if column < len(headings)}
    return (
        bool(under_ids & {*above, "student", "id", "studentid", "username", "email"}) or len({*above} & {*headings}) > 1
    )


def read_number(text: str) -> float:
    text = text.replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        raise ValueError("could hold a decimal comma or a thousands comma; write it with a decimal point")
    if not re.fullmatch(r"[+-]?(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][+-]?0?\d)?", text):
        raise ValueError("is not a number; write points like 2.5, or leave the cell empty")
    return float(text.replace(",", "."))


def _find_header(path: Path, content: bytes) -> tuple[_Grid, int, str]:
    """The cells, the header's place among them, and the delimiter. A workbook has none."""
    is_workbook = content.startswith(b"PK\x03\x04")
    found = []
    for delimiter, grid in _sheets(path, content) if is_workbook else _splittings(path, content):
        if len(grid) > MAX_ROWS:
            raise UserError(f"{path} has more than the limit of {MAX_ROWS:,} rows; remove what is not needed.")
        named = [number for number, row in enumerate(grid[:50]) if not set(ID_COLUMNS).isdisjoint(map(heading, row))]
        # A title such as "Student" names an id column too, but it stands alone in its row.
        wide = [number for number in named if sum(map(bool, grid[number])) > 1]
        if named:
            found.append((grid, (wide or named)[0], delimiter))
    if not found:
        raise NoIds(f"{path} has no column of ids", "head one with student, id, username or email.")
    if is_workbook and len(found) > 1:
        raise UserError(f"{path} has {len(found)} sheets with ids; save the one that you mean as its own file.")
    grid, start, delimiter = max(found, key=lambda reading: len(reading[0][reading[1]]))
    if delimiter and any("\n" in cell or "\r" in cell for row in grid for cell in row):
        _check_quotes(path, content, delimiter)
    return grid, start, delimiter


def _check_quotes(path: Path, content: bytes, delimiter: str) -> None:
    """A quote that is left open swallows the rows below it, and could show them to one student as a comment."""
    lines = list(io.StringIO(decode(content)[0], newline=""))
    reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    for number, _ in enumerate(reader, 1):
        own, start = lines[start : reader.line_num], reader.line_num
        try:
            list(csv.reader(own, delimiter=delimiter, skipinitialspace=True, strict=len(own) > 1))
        except csv.Error:
            raise UserError(
                f"{path}, row {number}: a quotation mark is not closed; close it, or take it out."
            ) from None


def _splittings(path: Path, content: bytes) -> list[tuple[str, _Grid]]:
    text, _ = decode(content)
    grids = []
    for delimiter in (d for d in _DELIMITERS if d == "," or d in text):
        try:
            rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
            grids.append((delimiter, [[_tidy(cell) for cell in row] for row in rows]))
        except csv.Error as error:
            raise UserError(f"{path} cannot be read ({error}); save it as 'CSV UTF-8' or as xlsx.") from None
    return grids


def _sheets(path: Path, content: bytes) -> list[tuple[str, _Grid]]:
    import openpyxl

    grids = []
    try:
        books = (openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=only) for only in (True, False))
        for sheet, typed in zip(*(book.worksheets for book in books), strict=True):
            sheet.reset_dimensions(), typed.reset_dimensions()  # some programs declare a wrong size
            rows = islice(zip(sheet.iter_rows(), typed.iter_rows(), strict=True), MAX_ROWS + 1)
            grids.append(("", [[*map(_shown, row[:MAX_COLUMNS], formulas)] for row, formulas in rows]))
    except Exception:  # openpyxl passes on whatever its parsers raise
        raise UserError(f"{path} is damaged, or is no xlsx file; save it as 'CSV UTF-8' or as xlsx.") from None
    return grids


def _shown(cell: Any, typed: Any) -> str:
    """A cell's value, with the part of its format that carries meaning."""
    value, style = cell.value, cell.number_format or ""
    if value is None and cell.data_type == "n" and typed.data_type == "f":
        return UNCOMPUTED
    if isinstance(value, timedelta):
        return f"{value / timedelta(hours=1):g}h"
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in style:
            return f"{value * 100:g}%"
        return f"{value:.15g}".zfill(len(style) if set(style) == {"0"} else 0)
    return "" if value is None else _tidy(str(value))


def _tidy(cell: str) -> str:
    """Without padding, and without the apostrophe or ="..." that keeps a spreadsheet from altering it."""
    cell = unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip().strip("\u200b\ufeff")
    return re.sub(r"""^'(?=[-=+@\d])|^="(.*)"$""", r"\1", cell) if cell.startswith(("'", "=")) else cell


def is_reserved(question: str, is_written: bool) -> bool:
    """Whether its column would be taken for one of the gradebook's own."""
    return heading(question) in map(heading, _GRADES_HEADINGS + _MARKS_HEADINGS * is_written)
