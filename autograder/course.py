"""What is asked: a course's folders and an assignment's settings."""

import csv
import hashlib
import io
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from autograder.errors import UserError, suggest

ENGINE = Path(__file__).resolve().parent
COURSE_FOLDERS = ("assignments", "reference", "student_templates", "data")
CHECKS = "checks"
"""Where a student's folder keeps the public tests."""

Points = Annotated[float, Meta(ge=0, le=1e6)]
Seconds = Annotated[float, Meta(gt=0, le=3600)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    seconds: Seconds = 5
    load_seconds: Seconds = 10
    memory_mb: Annotated[int, Meta(ge=64)] = 1024


class DataFile(Struct, frozen=True, forbid_unknown_fields=True):
    file: str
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
        try:
            return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), cls)
        except (OSError, ValueError, msgspec.ValidationError) as error:
            if unknown := re.search(r"unknown field `(.*?)`", str(error)):
                keys = cls.__struct_fields__ + Limits.__struct_fields__ + DataFile.__struct_fields__
                fix = suggest(unknown[1], (key for key in keys if key != unknown[1]))
                raise UserError(f"{path} has an unknown setting '{unknown[1]}'; {fix}") from None
            raise UserError(f"{path} cannot be read ({error}); correct it and run again.") from None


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
        if not self.seed_file.is_file():
            raise UserError(f"{self.seed_file} is missing; create it with any long secret text.")
        return self.seed_file.read_text(encoding="utf-8-sig").strip()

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
        return path.read_text(encoding="utf-8-sig")

    def tables(self, seed: str) -> dict[str, Table]:
        return {
            name: _split(self.read(self.course.root / "data" / source.file), source.held_out, seed)
            for name, source in self.settings.data.items()
        }


def _is_course(path: Path) -> bool:
    return (path / "assignments").is_dir() and (path / "reference").is_dir()


def _split(text: str, share: float, seed: str) -> Table:
    if not share:
        return Table(text.encode())
    header, *rows = (row for row in csv.reader(io.StringIO(text)) if any(row))
    order = sorted(range(len(rows)), key=lambda row: hashlib.sha256(f"{seed}/{row}".encode()).digest())
    held_out = set(order[: round(share * len(rows))])

    def part(hidden: bool) -> bytes:
        out = io.StringIO()
        chosen = (row for number, row in enumerate(rows) if (number in held_out) == hidden)
        csv.writer(out, lineterminator="\n").writerows([header, *chosen])
        return out.getvalue().encode()

    return Table(part(hidden=False), part(hidden=True))
