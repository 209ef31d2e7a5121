"""Brings a newer bank's fixes into a course. Only files that the instructor never changed are replaced."""

import contextlib
import shutil
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from packaging.version import Version

from autograder.authoring.origin import Origin, bank_files, fingerprint, this_version
from autograder.export.brief import read_brief
from autograder.export.templates import Templates
from autograder.files import packages
from autograder.files.archives import write_files
from autograder.files.course import COURSE_FOLDERS, Course
from autograder.marking.course_marker import CourseMarker
from autograder.model.errors import UserError

BACKUPS = "before-update"

Changes = dict[str, bytes | None]
"""The new content of each file, or None for one that goes."""


@dataclass
class Update:
    changes: Changes = field(default_factory=dict)
    added: list[str] = field(default_factory=list)
    """Those of the changes that are new files."""
    both_changed: list[str] = field(default_factory=list)
    own_changes: list[str] = field(default_factory=list)
    """Where the bank has nothing new."""
    held_back: dict[str, str] = field(default_factory=dict)
    """Why each of these assignments is left whole as it is."""
    backup: Path | None = None


def plan_update(course: Course, bank: Course) -> Update:
    origin, offered, update = Origin.of(course), bank_files(bank), Update()
    if Version(origin.version) > Version(this_version()):
        raise UserError(
            f"{course.root} has the bank of version {origin.version}, and this is {this_version()}", "upgrade."
        )
    once_had = {_slug_of(name) for name in origin.files}
    for slug in {*bank.slugs} - once_had:
        if _is_own(course, slug, offered):
            update.held_back[slug] = "the bank now has an assignment of this name, and yours is another"
    deleted = once_had - {*course.slugs, ""}
    needed = {
        f"data/{table.file}" for slug in {*bank.slugs} - deleted for table in bank.master(slug).settings.data.values()
    }
    for name in sorted({*offered, *origin.files}):
        if _slug_of(name) not in (*deleted, *update.held_back):
            _place(update, course.root / name, name, origin.files.get(name), offered.get(name), name in needed)
    for slug in sorted({*map(_slug_of, update.changes)} & {*course.slugs}):
        is_mixed = slug in map(_slug_of, update.both_changed + update.own_changes)
        if is_mixed and (reason := _objection(course, slug, update.changes)):
            update.held_back[slug] = reason
            update.changes = {name: new for name, new in update.changes.items() if _slug_of(name) != slug}
    update.added = [name for name in update.added if name in update.changes]
    return update


def _place(update: Update, path: Path, name: str, original: str | None, new: bytes | None, is_needed: bool) -> None:
    ours = fingerprint(path.read_bytes()) if path.is_file() else None
    theirs = None if new is None else fingerprint(new)
    if ours == theirs:
        return
    if not path.exists() and not path.is_symlink() and (original is None or is_needed):
        update.changes[name] = new
        update.added.append(name)
    elif ours == original and ours and not path.is_symlink():
        update.changes[name] = new
    elif not name.startswith("student_templates/") and (ours or _slug_of(name)):  # `build` writes those
        (update.own_changes if theirs == original else update.both_changed).append(name)


def apply_update(course: Course, bank: Course, update: Update) -> None:
    """The old files are saved first and the origin last, so that a run that is cut short can be repeated."""
    if old := {name: (course.root / name).read_bytes() for name in update.changes if name not in update.added}:
        (course.root / BACKUPS).mkdir(exist_ok=True)
        update.backup = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-"), dir=course.root / BACKUPS))
        write_files(update.backup, old)
    _write(course.root, update.changes)
    files = Origin.of(course).files
    for name, content in bank_files(bank).items():
        path = course.root / name
        is_as_offered = path.is_file() and fingerprint(path.read_bytes()) == fingerprint(content)
        if is_as_offered and _slug_of(name) not in update.held_back:
            files[name] = fingerprint(content)
    Origin(this_version(), files).save(course)


def _write(root: Path, changes: Changes) -> None:
    write_files(root, {name: content for name, content in changes.items() if content is not None})
    for name in (name for name, content in changes.items() if content is None):
        (root / name).unlink()


def _slug_of(name: str) -> str:
    """Nothing for a data file."""
    top, *rest = name.split("/")
    return rest[0] if top != "data" and rest[1:] else ""


def _is_own(course: Course, slug: str, offered: dict[str, bytes]) -> bool:
    """Whether the course uses this name for an assignment that did not come from the bank."""
    is_taken = any((course.root / top / slug).exists() for top in COURSE_FOLDERS[:3])
    paths = ((course.root / name, content) for name, content in offered.items() if _slug_of(name) == slug)
    return is_taken and not any(path.is_file() and path.read_bytes() == content for path, content in paths)


def _objection(course: Course, slug: str, changes: Changes) -> str:
    """To mixing the bank's new files with those that the instructor changed."""
    with contextlib.suppress(UserError):  # settings that cannot be read were broken before
        if unmet := packages.lacking(course.master(slug).settings.requires):
            return f"the bank's files cannot be tried with the ones that you changed, without {' and '.join(unmet)}"
    if (fault := _fault(course, slug, changes)) and not _fault(course, slug, {}):
        return f"the bank's files do not work with the ones that you changed ({fault})"
    return ""


def _fault(course: Course, slug: str, changes: Changes) -> str:
    """Why the assignment would not work after these changes, which are made in a copy."""
    with tempfile.TemporaryDirectory() as folder:
        trial = Course(Path(folder).resolve())
        for name in ("data", f"assignments/{slug}", f"reference/{slug}"):
            if (course.root / name).is_dir():
                shutil.copytree(course.root / name, trial.root / name)
        write_files(trial.root, {"reference/seed.txt": course.seed.encode()})
        own = {name: new for name, new in changes.items() if _slug_of(name) in (slug, "")}
        _write(trial.root, {name: new for name, new in own.items() if not name.startswith("student_templates/")})
        try:
            master = trial.master(slug)
            marker = CourseMarker.record(master)
            Templates(master, marker.recording)
            read_brief(master, marker.recording)
        except UserError as error:
            return error.cause.replace(f"{trial.root}/", "")
    return ""
