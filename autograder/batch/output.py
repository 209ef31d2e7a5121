"""The output folder. It never writes over an input, or over a table that it has not kept a copy of."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from autograder.files.archives import Files, write_file, write_files
from autograder.files.digests import digest, digest_engine
from autograder.gradebook.journal import JOURNAL
from autograder.gradebook.store import Store
from autograder.lms.systems import SYSTEMS
from autograder.model.errors import UserError

GRADES, MARKS, REPORT, STUDENTS = "grades.csv", "marks.csv", "report.html", "students"
IMPORTS = [system.import_file for system in SYSTEMS.values()]
FEEDBACK_ZIPS = [system.feedback_file for system in SYSTEMS.values()]


def check_apart(out: Path, inputs: Iterable[Path]) -> None:
    folder = out.resolve()
    ours = [folder / name for name in (GRADES, REPORT, STUDENTS, JOURNAL, *IMPORTS, *FEEDBACK_ZIPS)]
    for path in inputs:
        if path.resolve() == folder or any(map(path.resolve().is_relative_to, ours)):
            raise UserError(f"Grading would write over or into {path}; copy it elsewhere, or choose another --out.")


def own_tables(out: Path) -> list[Path]:
    """The prepared table of marks, also as Excel saves it."""
    return [out / MARKS, (out / MARKS).with_suffix(".xlsx")]


def keep_in_history(out: Path, name: str, content: bytes) -> Path:
    copies = (out / "history" / name.replace(".", f"-{number}.") for number in itertools.count(1))
    write_file(path := next(copy for copy in copies if not copy.exists()), [content])
    return path


class Output:
    def __init__(self, folder: Path, store: Store) -> None:
        self.folder, self.store, self._engine = folder, store, digest_engine()

    def refresh(self, label: str, stamp: bytes, make: Callable[[], Mapping[str, Iterable[bytes]]]) -> None:
        """Writes files from their pieces, unless this engine made them under this stamp and they are untouched."""

        def state(names: Iterable[str]) -> dict[str, tuple[int, int]]:
            return {name: ((found := (self.folder / name).stat()).st_size, found.st_mtime_ns) for name in names}

        stamp = digest([stamp, self._engine])
        left = self.store.recall(f"files/{label}", dict[str, tuple[int, int]], stamp)
        with contextlib.suppress(FileNotFoundError):
            if left is not None and left == state(left):
                return
        files = make()
        for name, pieces in files.items():
            write_file(self.folder / name, pieces)
        self.store.note(f"files/{label}", state(files), stamp)

    def write_tables(self, tables: Files, in_passing: bool) -> None:
        """An earlier table that differs is kept in history/. So is an import that this run did not make.

        Marking writes them after every few keys. Those that it writes `in_passing` are kept only by `grade`.
        """
        for name in (GRADES, *IMPORTS):
            path = self.folder / name
            earlier = path.read_bytes() if path.exists() else None
            if earlier == tables.get(name):
                continue
            if earlier is not None and not (
                in_passing and self.store.recall(f"passing/{name}", bool, digest([earlier]))
            ):
                keep_in_history(self.folder, name, earlier)
            if name in tables:
                self.store.note(f"passing/{name}", in_passing, digest([tables[name]]))
                write_files(self.folder, {name: tables[name]})
            else:
                path.unlink()

    def edited_marks(self) -> list[Path]:
        """The folder's own tables, once anybody has changed them."""
        found = (path for path in own_tables(self.folder) if path.exists())
        return [path for path in found if not self.store.recall(_blank(path.read_bytes()), bool)]

    def prepare_marks(self, blank: bytes) -> None:
        path = self.folder / MARKS
        if not path.exists() or (path not in self.edited_marks() and path.read_bytes() != blank):
            self.store.note(_blank(blank), True)
            write_files(self.folder, {MARKS: blank})


def _blank(table: bytes) -> str:
    return f"blank/{digest([table]).hex()}"
