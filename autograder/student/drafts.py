"""Finds the work in a student's folder, which may hold anything else too."""

import contextlib
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from autograder.files.archives import MAX_FILE_BYTES, Files, Refused, is_clutter, read_path
from autograder.files.course import CHECKS
from autograder.files.text import sendable
from autograder.marking.recording import Recording
from autograder.model.errors import UserError
from autograder.model.submission import Submission
from autograder.source.choosing import holds_answers
from autograder.source.imports import imported_words
from autograder.source.reading import parse_file

OTTER_TESTS = "tests"

_SUFFIXES = (".py", ".ipynb")
_MAX_DRAFTS = 20  # each is read with all that it imports, and `submit` marks each
_GIVEN = ("autograder", CHECKS, OTTER_TESTS, "conftest.py")
_STRINGS = re.compile(r"""(?=["']([^"'\n\0]{1,200})["'])""")


def find_drafts(folder: Path, recording: Recording) -> list[Submission]:
    """The files that hold answers, the last saved first. If none does, a template."""
    paths = [path for path in folder.iterdir() if path.suffix in _SUFFIXES and path.is_file()]
    paths = [path for path in paths if not is_clutter(path.name) and path.stat().st_size <= MAX_FILE_BYTES]
    paths.sort(key=lambda path: (path.stat().st_mtime_ns, path.name), reverse=True)
    templates = [read_draft(path, recording) for path in paths if path.stem == recording.slug]
    is_draft = partial(holds_answers, names=recording.names, template=recording.template)
    drafts: list[Submission] = []
    for path in paths:
        if template := next((found for found in templates if found.name == path.name), None):
            modules = (parse_file(name, content) for name, content in template.files.items() if name.endswith(".py"))
            if template.unreadable or any(map(is_draft, [template, *modules])):
                drafts.append(template)
            continue
        with contextlib.suppress(OSError):
            if len(drafts) < _MAX_DRAFTS and is_draft(parse_file(path.name, path.read_bytes())):
                drafts.append(read_draft(path, recording))
    # Two templates that only import the same modules are one draft.
    shells = [draft for draft in drafts if draft in templates and not draft.unreadable and not is_draft(draft)]
    if recording.modules:
        spare = shells if any(map(is_draft, templates)) else shells[1:]
        drafts = [draft for draft in drafts if draft not in spare]
    # A module that a draft imports is part of that draft.
    drafts = [draft for draft in drafts if not any(draft.name in other.files for other in drafts)] or drafts
    if not drafts and not templates:
        slug = recording.slug
        raise UserError(f"{folder} has neither {slug}.py nor {slug}.ipynb; give the name of the file with your work.")
    return sorted(drafts, key=lambda draft: bool(draft.unreadable)) or [min(templates, key=lambda t: t.is_notebook)]


def read_draft(path: Path, recording: Recording) -> Submission:
    draft = parse_file(sendable(path.name), path.read_bytes())
    files = companions(path.parent, "\n".join(draft.code.values()), recording)
    files.pop(path.name, None)
    return replace(draft, files=files)


def companions(folder: Path, source: str, recording: Recording) -> Files:
    """The student's own files that this code imports or names, directly or through one another."""
    folder = folder.resolve()
    given = recording.given_files() | {"handout.md": b"", "handout.html": b""}
    files: Files = {}
    seen, pending = {folder}, [source, *map(repr, recording.modules)]
    while pending:
        for path in _mentioned(folder, pending.pop()):
            if path in seen:
                continue
            seen.add(path)
            try:
                found = read_path(path)
            except Refused as refusal:
                raise UserError(f"Your code uses {path}, which is too much to hand in. {refusal}") from None
            for name, content in found.items():
                name = (path / name if path.is_dir() else path).relative_to(folder).as_posix()
                is_own = name not in given or (name.endswith(".py") and content != given[name])
                if is_own and name not in files:
                    files[name] = content
                    if name.endswith(".py"):
                        pending.append(content.decode(errors="replace"))
    return files


def _mentioned(folder: Path, source: str) -> Iterator[Path]:
    modules = imported_words(source)
    for name in sorted({*modules, *(f"{module}.py" for module in modules), *_STRINGS.findall(source)}):
        with contextlib.suppress(OSError, ValueError):  # most strings are not paths, and none outside counts
            path = folder / name
            if path.is_relative_to(folder) and path.exists() and path.suffix not in (".zip", ".ipynb"):
                parts = path.resolve().relative_to(folder).parts
                if parts and parts[0] not in _GIVEN and not any(map(is_clutter, parts)):
                    yield folder.joinpath(*parts)
