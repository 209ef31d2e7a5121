"""A course's folders."""

import re
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from autograder import ENGINE
from autograder.files.datasets import read_dataset
from autograder.model.assignment import Dataset, Settings
from autograder.model.errors import UserError, suggest

COURSE_FOLDERS = ("assignments", "reference", "student_templates", "data")
CHECKS = "checks"
"""Where a student's folder keeps the public tests."""

BLANK_NOTEBOOK = f"{CHECKS}/blank_notebook"
"""A copy to tell the student's writing from the handout. It has no suffix, so that nobody works in it."""

SOLUTION = "solution.py"
_NOT_MODULES = ("solution", "mistakes", "helpers", "conftest", "submission", "autograder", "numpy", "pandas", "torch")

T = TypeVar("T")


def read_settings(path: Path) -> Settings:
    return read_toml(path, Settings, ignored="topics")  # which the first release wrote into every course


def read_toml(path: Path, shape: type[T], ignored: str = "") -> T:
    try:
        document = tomllib.loads(read_text(path))
        document.pop(ignored, None)
        return msgspec.convert(document, shape)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        if unknown := re.search(r"unknown field `(.*?)`", str(error)):
            tables = msgspec.json.schema(shape)["$defs"].values()
            keys = dict.fromkeys(key for table in tables for key in table["properties"] if key != unknown[1])
            fix = suggest(unknown[1], keys)
            if any(unknown[1] in table["properties"] for table in tables):
                fix = "it belongs under another [heading], or above the first."
            raise UserError(f"{path} has an unknown setting '{unknown[1]}'", fix) from None
        raise UserError(f"{path} cannot be read ({error})", "correct it and run again.") from None


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8 text", "save it again as UTF-8.") from None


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

    def master(self, slug: str) -> "Master":
        if slug not in self.slugs:
            raise UserError(f"There is no assignment '{slug}' in {self.root}; {suggest(slug, self.slugs)}")
        folder, reference, templates = (self.root / name / slug for name in COURSE_FOLDERS[:3])
        return Master(self, slug, read_settings(folder / "assignment.toml"), folder, reference, templates)

    def masters(self, slugs: list[str]) -> list["Master"]:
        """The named assignments, or all of them when none is named."""
        return [self.master(slug) for slug in slugs or self.slugs]


@dataclass(frozen=True)
class Master:
    """An assignment as its author keeps it: the settings, the tests, the handout and the reference."""

    course: Course
    slug: str
    settings: Settings
    folder: Path
    reference: Path
    templates: Path

    @property
    def notebooks(self) -> list[Path]:
        return sorted(self.templates.glob("*.ipynb"))

    @property
    def rubric(self) -> Path:
        return self.reference / "rubric.toml"

    @property
    def solution(self) -> str:
        """With `modules`, there need not be one."""
        path = self.reference / SOLUTION
        return "" if self.settings.modules and not path.exists() else self.read(path)

    @property
    def sources(self) -> dict[str, str]:
        """The whole reference by file, solution.py first."""
        for name in self.settings.modules:
            stem = name.removesuffix(".py")
            if stem == name or not stem.isidentifier() or stem in (self.slug, *_NOT_MODULES, *sys.stdlib_module_names):
                fix = 'use a plain name of its own, like "layers.py".'
                raise UserError(f"`modules` in {self.folder / 'assignment.toml'} cannot hold '{name}'", fix)
        return {SOLUTION: self.solution} | {name: self.read(self.reference / name) for name in self.settings.modules}

    def read(self, path: Path) -> str:
        return read_text(self.needed(path))

    def needed(self, path: Path) -> Path:
        if not path.is_file():
            raise UserError(f"{path} is missing; the assignment '{self.slug}' needs it.")
        return path

    def datasets(self, seed: str) -> dict[str, Dataset]:
        datasets = {}
        for name, source in self.settings.data.items():
            path = self.course.root / "data" / source.file
            datasets[name] = read_dataset(self.needed(path), source, seed)
        return datasets


def _is_course(path: Path) -> bool:
    return (path / "assignments").is_dir() and (path / "reference").is_dir()
