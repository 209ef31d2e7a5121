"""What is asked: a course's folders and an assignment's settings."""

import csv
import hashlib
import io
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from autograder.errors import UserError, suggest

ENGINE = Path(__file__).resolve().parent
COURSE_FOLDERS = ("assignments", "reference", "student_templates", "data")
CHECKS = "checks"
"""Where a student's folder keeps the public tests."""

_NUMBER = re.compile(r"[-+]?\.?\d[\d.,]*([eE][-+]?\d+)?")
_MISSING = ("", "NA", "N/A", "NaN", "nan", "null", "NULL")

T = TypeVar("T")

Points = Annotated[float, Meta(ge=0, le=1e6)]
Seconds = Annotated[float, Meta(gt=0, le=3600)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    seconds: Seconds = 5
    load_seconds: Seconds = 10
    memory_mb: Annotated[int, Meta(ge=64)] = 1024


class DataFile(Struct, frozen=True, forbid_unknown_fields=True):
    file: str
    drop: list[str] = []
    rename: dict[str, str] = {}
    held_out: Annotated[float, Meta(ge=0, lt=1)] = 0


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of assignment.toml."""

    title: str
    topics: list[str] = []
    points: dict[str, Points] = {}
    written: dict[str, Points] = {}
    allow: list[str] = []
    allow_in: dict[str, list[str]] = {}
    data: dict[str, DataFile] = {}
    limits: Limits = Limits()

    @classmethod
    def read(cls, path: Path) -> "Settings":
        return read_toml(path, cls)


def read_toml(path: Path, shape: type[T]) -> T:
    try:
        return msgspec.convert(tomllib.loads(read_text(path)), shape)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        if unknown := re.search(r"unknown field `(.*?)`", str(error)):
            tables = msgspec.json.schema(shape)["$defs"].values()
            keys = dict.fromkeys(key for table in tables for key in table["properties"] if key != unknown[1])
            fix = suggest(unknown[1], keys)
            if any(unknown[1] in table["properties"] for table in tables):
                fix = "it belongs under another [heading], or above the first."
            raise UserError(f"{path} has an unknown setting '{unknown[1]}'; {fix}") from None
        raise UserError(f"{path} cannot be read ({error}); correct it and run again.") from None


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8 text; save it again as UTF-8.") from None


class Table(Struct, frozen=True):
    """A data file as CSV, split into the rows that students get and the rows that they do not."""

    public: bytes
    held_out: bytes = b""


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def find(cls, given: Path | None = None) -> "Course":
        """The given course, else the nearest at or above the working directory, else the bundled bank."""
        if given is not None:
            if not _is_course(given):
                raise UserError(f"{given} is not a course; give a folder that holds assignments/ and reference/.")
            return cls(given.resolve())
        here = Path.cwd()
        return next((cls(path) for path in (here, *here.parents) if _is_course(path)), None) or cls.bundled()

    @classmethod
    def bundled(cls) -> "Course":
        if roots := cls.bundled_roots():
            return cls(roots[0])
        raise UserError("There is no course here; run this in a course's folder or pass --course DIR.")

    @staticmethod
    def bundled_roots() -> list[Path]:
        """The bank of a wheel, or the checkout itself. A student's copy of the engine has neither."""
        return [root for root in (ENGINE / "bank", ENGINE.parent) if _is_course(root)]

    @property
    def slugs(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("assignments/*/assignment.toml"))

    @property
    def seed_file(self) -> Path:
        return self.root / "reference" / "seed.txt"

    @property
    def seed(self) -> str:
        if not (self.seed_file.is_file() and (seed := read_text(self.seed_file).strip())):
            raise UserError(f"{self.seed_file} is missing or empty; write any long secret text in it.")
        return seed

    def assignment(self, slug: str) -> "Assignment":
        if slug not in self.slugs:
            raise UserError(f"There is no assignment '{slug}' in {self.root}; {suggest(slug, self.slugs)}")
        return Assignment(self, slug, Settings.read(self.root / "assignments" / slug / "assignment.toml"))

    def assignments(self, slugs: list[str]) -> list["Assignment"]:
        """The named assignments, or all of them when none is named."""
        return [self.assignment(slug) for slug in slugs or self.slugs]


@dataclass(frozen=True)
class Assignment:
    course: Course
    slug: str
    settings: Settings

    @property
    def folder(self) -> Path:
        return self.course.root / "assignments" / self.slug

    @property
    def reference(self) -> Path:
        return self.course.root / "reference" / self.slug

    @property
    def templates(self) -> Path:
        return self.course.root / "student_templates" / self.slug

    def read(self, path: Path) -> str:
        if not path.is_file():
            raise UserError(f"{path} is missing; the assignment '{self.slug}' needs it.")
        return read_text(path)

    def tables(self, seed: str) -> dict[str, Table]:
        tables = {}
        for name, source in self.settings.data.items():
            path = self.course.root / "data" / source.file
            tables[name] = _split(_columns(_rows(self.read(path), path), source, path), source.held_out, seed)
        return tables


def _is_course(path: Path) -> bool:
    return (path / "assignments").is_dir() and (path / "reference").is_dir()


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


def _split(table: list[list[str]], share: float, seed: str) -> Table:
    header, *rows = table
    order = sorted(range(len(rows) if share else 0), key=lambda row: hashlib.sha256(f"{seed}/{row}".encode()).digest())
    held_out = set(order[: round(share * len(rows))])

    def part(hidden: bool) -> bytes:
        out = io.StringIO()
        chosen = (row for number, row in enumerate(rows) if (number in held_out) == hidden)
        csv.writer(out, lineterminator="\n").writerows([header, *chosen])
        return out.getvalue().encode()

    return Table(part(hidden=False), part(hidden=True) if share else b"")
