"""Opens other tools' assignments."""

import hashlib
import zipfile
from dataclasses import replace as changed
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from autograder.batch.lazy_marker import LazyMarker
from autograder.files.digests import digest
from autograder.foreign import LIMITS
from autograder.foreign.nbgrader.submitted import Tree
from autograder.marking.marker import Marker
from autograder.model.assignment import Limits
from autograder.model.errors import UserError
from autograder.model.writing import Brief
from autograder.worker.kernel import KERNELS


def for_otter(path: Path, limits: Limits, install: bool = False) -> LazyMarker:
    def open_marker() -> Marker:
        from autograder.foreign.otter.marker import OtterMarker

        return OtterMarker(path, limits, install)

    if not path.is_file():
        raise UserError(f"{path} does not exist; give the autograder zip that otter made.")
    fingerprint = digest([_file_digest(path), repr(limits).encode()])
    slug = path.stem.partition("-autograder")[0].removesuffix("-otter")
    brief, modules = Brief(tool="otter"), (KERNELS["otter"],)
    return LazyMarker(cache(open_marker), slug, fingerprint, path, lambda _: brief, modules, has_own_files=True)


def for_notebook(path: Path, limits: Limits, install: bool, never: list[Path], folder: Path) -> LazyMarker:
    """Its zip is made in `folder`, anew each time. Only what that holds tells whether anything has changed."""
    from autograder.foreign.otter.from_notebook import zip_of

    if not path.is_file():
        raise UserError(f"{path} does not exist; give the master notebook, or one that holds its tests.")
    made = zip_of(path, folder, never)
    with zipfile.ZipFile(made) as archive:
        # Otter gives the cells of the solution new ids each time.
        members = sorted((m.filename, m.CRC) for m in archive.infolist() if not m.filename.endswith(path.name))
    fingerprint = digest([ascii([members, limits]).encode(), _file_digest(path)])
    return changed(for_otter(made, limits, install), fingerprint=fingerprint, home=path)


def for_nbgrader(folder: Path, given: dict[str, int], install: bool) -> LazyMarker:
    from autograder.foreign.nbgrader.source import read_source

    source = read_source(folder)
    timeout = min(source.config.timeout or 0, 3600)
    timed = {"seconds": timeout, "load_seconds": timeout} if timeout > 0 else {}
    limits = replace(LIMITS, **timed | given)

    def open_marker() -> Marker:
        from autograder.foreign.nbgrader.marker import NbgraderMarker

        return NbgraderMarker(source, limits, "seconds" in timed | given, install)

    facts = [source.notebooks, source.solution_files, source.requirements, source.notices, [*source.support], limits]
    fingerprint = digest([ascii(facts).encode(), *map(_file_digest, source.support.values())])
    notebooks, others = tuple(source.notebooks), [path.name for path in folder.resolve().parent.iterdir()]
    return LazyMarker(
        cache(open_marker),
        source.slug,
        fingerprint,
        folder,
        lambda _: source.brief(),
        (KERNELS["nbgrader"],),
        modules=notebooks,
        tree=Tree(source.slug, others, notebooks),
    )


def installed(lazy: LazyMarker) -> LazyMarker:
    """Builds the course's environment now, since the first sandbox starts on it."""
    from autograder.foreign.notebook_marker import NotebookMarker

    marker = lazy.open()
    assert isinstance(marker, NotebookMarker)
    fingerprint = digest([lazy.fingerprint, ascii(marker.environment.versions()).encode()])
    return changed(lazy, fingerprint=fingerprint, python=marker.python)


def _file_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
