"""Which of the bank's files a course was made from, so that the instructor's own changes can be told."""

import hashlib
from importlib import metadata
from pathlib import Path

import msgspec
from msgspec import Struct

from autograder.files.archives import Files, walk, write_files
from autograder.files.course import COURSE_FOLDERS, Course
from autograder.model.errors import UserError

ORIGIN = "bank.lock"
_FIRST_RELEASE = Path(__file__).with_name("bank-0.1.0.lock")
"""For the courses of that release, which wrote no such file."""


class Origin(Struct):
    version: str
    files: dict[str, str]
    """The fingerprint of each file, as the bank last gave it."""

    @classmethod
    def of(cls, course: Course) -> "Origin":
        path = course.root / ORIGIN if (course.root / ORIGIN).exists() else _FIRST_RELEASE
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except msgspec.DecodeError as error:
            fix = "restore it, or delete it, and every file that differs from the bank's will be left alone."
            raise UserError(f"{path} is damaged ({error})", fix) from None

    def save(self, course: Course) -> None:
        write_files(course.root, {ORIGIN: msgspec.json.format(msgspec.json.encode(self, order="sorted")) + b"\n"})


def this_version() -> str:
    return metadata.version("ml-autograder")


def fingerprint(content: bytes) -> str:
    """Git on Windows changes the line endings, and that is no change of the instructor's."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:20]


def bank_files(bank: Course) -> Files:
    """All but the seed."""
    paths = ((f"{top}/{name}", path) for top in COURSE_FOLDERS for name, path in walk(bank.root / top))
    return {name: path.read_bytes() for name, path in paths if path != bank.seed_file}
