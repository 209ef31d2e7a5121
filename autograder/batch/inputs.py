"""Who handed in what."""

import contextlib
import os
import re
import zipfile
from collections.abc import Collection, Container
from pathlib import Path

from autograder.files.archives import Refused
from autograder.files.digests import digest
from autograder.files.handins import DiskEntry, Entry, Handin, Receipt, ZipEntry, small_text
from autograder.files.text import printable, sendable
from autograder.foreign.nbgrader.submitted import Tree
from autograder.lms.systems import read_download
from autograder.model.errors import UserError
from autograder.source.imports import imported_words
from autograder.source.reading import parse_file

_WORK = (".py", ".ipynb", ".zip")
_PROJECT_FOLDERS = ("autograder", "checks", "data", "src", "tests")


def find_handins(
    inputs: list[Path],
    ours: Collection[Path],
    slug: str,
    enrolled: Container[str] = (),
    known: Collection[Receipt] = (),
    modules: Collection[str] = (),
    tree: Tree | None = None,
) -> list[Handin]:
    """Each student's latest attempt, by id.

    `ours` are the grader's own files, which may lie among the work. `known` hand-ins keep their ids.
    `modules` are the files that one submission is made of, and `tree` is nbgrader's layout, if it may be in use.
    """
    classes = {receipt.origin for receipt in known}
    members = {name for receipt in known for name in receipt.uploads.values()}
    by_origin: dict[Path, list[Handin]] = {}
    loose: dict[Path, list[Entry]] = {}
    for path in dict.fromkeys(inputs):
        if not path.exists():
            raise UserError(f"{path} does not exist; give a submission, a folder of them or an LMS download.")
        whole = Path(os.path.abspath(path))
        if _is_ours(DiskEntry(whole), ours):
            continue
        if tree and (own := tree.given(DiskEntry(whole))):
            by_origin.setdefault(whole.parents[whole.name != own.id], []).append(own)
            continue
        is_member = _origin(whole.parent) in classes and whole.name in members
        if is_member or (found := _read_class(whole, ours, slug, enrolled, modules, tree)) is None:
            loose.setdefault(whole.parent, []).append(DiskEntry(whole))
        else:
            by_origin[whole] = found
    for folder, entries in loose.items():
        if folder not in by_origin:
            by_origin[folder] = read_download(entries, folder.name, enrolled) or _plain(entries, tree)
    if not any(by_origin.values()):
        raise UserError(f"{inputs[0]} is empty; give a folder that holds submissions.")
    handins = _one_each(by_origin)
    # An id that told namesakes apart stays when only one of them is graded again.
    ids = {
        (receipt.origin, receipt.aliases[-1]): receipt.id for receipt in known if "/" in receipt.id and receipt.aliases
    }
    uploads = {receipt.id: receipt for receipt in known if receipt.lms}
    for handin in handins:
        if not handin.lms and handin.id in uploads:
            _stand_in(handin, uploads[handin.id])
        if id := ids.get((handin.origin, handin.id)):
            handin.aliases, handin.id = [*handin.aliases, handin.id], id
    return handins


def _stand_in(handin: Handin, upload: Receipt) -> None:
    """A file that is named by a student's id replaces their upload, and is as late as that was."""
    for fact in ("lms", "name", "aliases", "time", "attempt", "late", "group", "assignment", "uploads"):
        setattr(handin, fact, getattr(upload, fact))
    handin.review = upload.review
    if handin.work != upload.work:
        handin.review = (
            f"This file differs from the upload to {upload.lms} that it replaces, and keeps that one's time."
        )


def _origin(folder: Path) -> str:
    return digest([bytes(folder)]).hex()[:12]


def _read_class(
    path: Path, ours: Collection[Path], slug: str, enrolled: Container[str], modules: Collection[str], tree: Tree | None
) -> list[Handin] | None:
    """None if this is one submission."""
    if not (root := DiskEntry(path) if path.is_dir() else _open_zip(path)):
        return None
    top = entries = [entry for entry in root.children() if not _is_ours(entry, ours)]
    folder = root
    if tree and any(map(tree.student, top)) and not read_download(top, root.name, enrolled):
        return _plain(top, tree)
    while not (download := read_download(entries, folder.name, enrolled)) and len(entries) == 1:
        if not (inner := _inside(entries[0])):
            break
        folder, entries = inner, inner.children()
        if tree and any(map(tree.student, entries)) and not read_download(entries, folder.name, enrolled):
            return _plain(entries, tree)
    if download:
        return download
    if (own := read_download([DiskEntry(path)], "", enrolled)) and own[0].lms:  # one student's part of a download
        return None
    if _is_one_project(entries if isinstance(root, ZipEntry) else top, modules):
        return None
    if isinstance(root, ZipEntry):
        return _plain(entries, tree) if _is_class(entries, slug) else None
    is_clone = (path / ".git").exists() and slug in map(_stem, top)
    return None if is_clone or (path / "checks/recording.bin").exists() else _plain(top, tree)


def _inside(entry: Entry) -> Entry | None:
    """What a wrapping folder or zip holds. Links are not followed, since one could lead anywhere."""
    if isinstance(entry, ZipEntry):
        return entry if entry.is_folder else None
    if entry.is_folder:
        return None if entry.path.is_symlink() else entry
    with contextlib.suppress(UserError):
        return _open_zip(entry.path)
    return None


def _open_zip(path: Path) -> ZipEntry | None:
    if path.suffix.lower() != ".zip" or not path.is_file():
        return None
    try:
        return ZipEntry.root(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        fix = "download it again, or put it in a folder if it is one student's."
        raise UserError(f"{path} is damaged", fix) from None


def _is_ours(entry: Entry, ours: Collection[Path]) -> bool:
    """A table, the output folder, or a folder that is there only to hold one of them."""
    if isinstance(entry, ZipEntry) or not any(entry.name in path.parts for path in ours):
        return False
    real = entry.path.resolve()
    holds = any(path.is_relative_to(real) for path in ours)
    return real in ours or (holds and all(_is_ours(child, ours) for child in entry.children()))


def _is_one_project(entries: list[Entry], modules: Collection[str]) -> bool:
    """The modules lie loose, and not as stubs beside students' folders or zips."""
    if not any(entry.name in modules for entry in entries):
        return False
    notebooks = {entry.name for entry in entries if entry.name.endswith(".ipynb")}
    if notebooks & {*modules} and notebooks - {*modules}:
        return False  # loose notebooks, of which one student's has kept its name
    nested = (entry for entry in entries if entry.is_folder or entry.name.lower().endswith(".zip"))
    return not any(entry.name not in _PROJECT_FOLDERS and _holds_work(entry) for entry in nested)


def _is_class(entries: list[Entry], slug: str) -> bool:
    """Whether a zip holds several pieces of work, none of them named after the assignment or part of another."""
    stems = {_stem(entry) for entry in entries if entry.name not in _PROJECT_FOLDERS and _holds_work(entry)}
    if len(stems) < 10:
        texts = (_code_in(entry) for entry in entries if not entry.is_folder and _holds_work(entry))
        stems -= {name for text in texts for name in imported_words(text)}
        if slug in stems:
            return False
    return len(stems) > 1


def _code_in(entry: Entry) -> str:
    return "\n".join(parse_file(entry.name, small_text(entry).encode()).code.values())


def _holds_work(entry: Entry) -> bool:
    with contextlib.suppress(Refused):
        names = (name for name, _ in entry.files()) if entry.is_folder else [entry.name]
        return any(name.lower().endswith(_WORK) for name in names)
    return True


def _stem(entry: Entry) -> str:
    return entry.name if entry.is_folder else re.sub(r"(?:\.py|\.ipynb|\.tar)?\.[^.]*$", "", entry.name)


def _plain(entries: list[Entry], tree: Tree | None) -> list[Handin]:
    """Each file, folder or zip is one student, named by its stem."""
    known, entries = tree.sort(entries) if tree else ([], entries)
    handins: dict[str, Handin] = {}
    for handin in known:
        handins.setdefault(handin.id, handin).parts |= handin.parts
    # Git clones are called assignment-username, and a roster has the username.
    shared = "".join(os.path.commonprefix([entry.name for entry in entries]).rpartition("-")[:2])
    for entry in entries:
        stem = _stem(entry) or entry.name
        aliases = [stem.removeprefix(shared)] if shared else []
        handins.setdefault(stem, Handin(stem, aliases=aliases)).parts[entry.name] = entry
    return list(handins.values())


def _one_each(by_origin: dict[Path, list[Handin]]) -> list[Handin]:
    """An LMS's id means one student in every download. A file's name does so only within its own folder."""
    people: dict[str, dict[object, tuple[Path, Handin]]] = {}
    for origin, handins in by_origin.items():
        for handin in handins:
            _describe(handin, origin)
            namesakes = people.setdefault(handin.id, {})
            _, earlier = namesakes.get(handin.lms or origin, (origin, handin))
            if earlier.work != handin.work:
                handin.follows = earlier.follows = True
                if earlier.order == handin.order:
                    handin.review = "There is another attempt, and the download does not show which is the later."
            handin.follows |= earlier.follows
            if handin.order >= earlier.order:
                namesakes[handin.lms or origin] = origin, handin
    for namesakes in people.values():
        if len(namesakes) > 1:
            common = os.path.commonpath([origin.parent for origin, _ in namesakes.values()])
            for origin, handin in namesakes.values():
                handin.aliases.append(handin.id)
                handin.id = printable(f"{origin.relative_to(common).as_posix()}/{handin.id}")
    return sorted((handin for found in people.values() for _, handin in found.values()), key=lambda h: h.id)


def _describe(handin: Handin, origin: Path) -> None:
    """Fills in its receipt, in text that can be stored and shown."""
    handin.id, handin.aliases = printable(handin.id), [*map(printable, handin.aliases)]
    handin.name, handin.group, handin.assignment = map(printable, (handin.name, handin.group, handin.assignment))
    handin.uploads = {sendable(name): sendable(entry.name) for name, entry in handin.parts.items()}
    handin.origin = _origin(origin)
    handin.take_digests()
