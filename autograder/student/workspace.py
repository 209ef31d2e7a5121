"""A student's folder: the unpacked zip with their work in it."""

from pathlib import Path

from autograder.course import CHECKS, ENGINE, Course
from autograder.errors import UserError
from autograder.formats.archives import Refused, read_path
from autograder.formats.submissions import Brief, choose, open_submission
from autograder.submission import Submission
from autograder.testing.suite import RECORDING, Suite


def find_folder(file: Path | None) -> Path | None:
    """The unpacked zip around the file or the working directory, or the one that this engine came in."""
    starts = [file.resolve().parent] if file else []
    places = [place for start in (*starts, Path.cwd()) for place in (start, *start.parents)]
    return next((place for place in (*places, ENGINE.parent) if (place / CHECKS / RECORDING).exists()), None)


def find_suite(file: Path | None, course: Path | None) -> tuple[Suite, Path]:
    """The public tests, and the folder in which to look for the work."""
    if file and not file.exists():
        raise UserError(f"{file} does not exist; give your .py or .ipynb file, or no file at all.")
    if course is None and (folder := find_folder(file)):
        return Suite.load(folder / CHECKS), folder
    # Staff, or anyone with the package installed, can check a file that is named after its assignment.
    found = Course.find(course)
    here = file.resolve() if file else Path.cwd()
    names = [here.stem, here.parent.name, *(path.stem for path in sorted(here.glob("*.*")))]
    slug = next((name for name in names if name in found.slugs), None)
    if slug is None:
        raise UserError("There is no assignment here; run this in the folder that the student zip unpacks to.")
    return Suite.record(found.assignment(slug)).public(), here


def find_work(suite: Suite, folder: Path, file: Path | None) -> Submission:
    brief = Brief(suite.recording.slug, suite.recording.names, suite.recording.template)
    if file is None or file.is_dir() or file.suffix.lower() == ".zip":
        return open_submission(file or folder, brief)
    try:
        beside = read_path(file.parent)
    except (Refused, OSError):  # a crowded folder, such as Downloads, is not part of the work
        beside = {}
    return choose(beside | {file.name: file.read_bytes()}, brief, file.name)
