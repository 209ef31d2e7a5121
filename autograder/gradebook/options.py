"""What a results folder was last graded with. It is used again unless it is replaced or forgotten."""

import contextlib
import dataclasses
import json
import os
import shlex
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.files.tables import table_bytes
from autograder.gradebook.journal import Journal

_PATHS = ("roster", "groups", "marks", "extensions", "against")
_LISTS = ("marks", "extensions", "against")


@dataclass(frozen=True)
class Options:
    roster: Path | None = None
    column: str | None = None
    groups: Path | None = None
    marks: list[Path] | None = None
    extensions: list[Path] | None = None
    due: str | None = None
    grace: str | None = None
    late_penalty: str | None = None
    skip_written: bool | None = None
    against: list[Path] | None = None
    install: bool | None = None

    @property
    def tables(self) -> list[Path]:
        return [path for path in (self.roster, self.groups, *(self.marks or []), *(self.extensions or [])) if path]

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value}

    def over(self, remembered: "Options", forget: Collection[str]) -> tuple["Options", list[str]]:
        """These options with the rest of the remembered ones, and what to tell the grader of that."""
        forgotten = {name.replace("-", "_") for name in forget} | (
            {"grace", "late_penalty"} if "due" in forget else set()
        )
        earlier, given = remembered.given(), self.given()
        kept = {name: value for name, value in earlier.items() if not {name, "all"} & forgotten and name not in given}
        dropped = {name: value for name, value in earlier.items() if name not in kept and name not in given}
        for name in _LISTS:
            if name in given:
                now = {path.resolve() for path in given[name]}
                dropped[name] = [path for path in earlier.get(name, []) if path.resolve() not in now]
        notices = []
        if kept:
            notices.append(f"As in the last run: {Options(**kept)}. --forget NAME drops one.")
        if any(dropped.values()):
            notices.append(f"No longer used: {Options(**dropped)}.")
        return dataclasses.replace(self, **kept), notices

    def __str__(self) -> str:
        words = []
        for name, given in self.given().items():
            for value in given if isinstance(given, list) else [given]:
                words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
        return shlex.join(words)

    def save(self, journal: Journal, out: Path) -> None:
        """Paths are kept as seen from the folder, so that it can move together with its tables."""
        options = _with_paths(self.given(), lambda path: _relative(path, out))
        journal.note("options", json.dumps(options).encode())

    @classmethod
    def recall(cls, journal: Journal, out: Path) -> "Options":
        def nearby(name: str) -> Path:
            path = Path(os.path.normpath(out.resolve() / name))
            return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path

        return cls(**_with_paths(json.loads(journal.recall("options") or "{}"), nearby))


class TableCopies:
    """Reads tables, and keeps a copy of each, so that the marks in one are not lost when it is moved."""

    def __init__(self, journal: Journal, out: Path) -> None:
        self.journal, self.out = journal, out
        self.notices: list[str] = []

    def read(self, path: Path) -> bytes:
        if not path.exists() and (copy := self.copy_of(path)) is not None:
            self.notices.append(f"{path} is gone, so it is used as it last stood. Give its new place, or --forget it.")
            return copy
        self.journal.note(self._name(path), content := table_bytes(path))
        return content

    def copy_of(self, path: Path) -> bytes | None:
        return self.journal.recall(self._name(path)) or None

    def drop(self, path: Path) -> None:
        self.journal.note(self._name(path), b"")

    def _name(self, path: Path) -> str:
        return ascii(f"table/{_relative(path, self.out)}")


def _relative(path: Path, out: Path) -> str:
    with contextlib.suppress(ValueError):  # on another drive
        return Path(os.path.relpath(path.resolve(), out.resolve())).as_posix()
    return str(path.resolve())


def _with_paths(options: dict[str, Any], convert: Callable[[Any], Any]) -> dict[str, Any]:
    paths = {name: value for name, value in options.items() if name in _PATHS}
    return options | {name: [*map(convert, v)] if name in _LISTS else convert(v) for name, v in paths.items()}
