"""nbgrader's own layout of a class: submitted/<student>/<assignment>/, with the time in timestamp.txt."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC

from autograder.files.handins import DiskEntry, Entry, Handin, small_text
from autograder.files.times import read_time

STAMP = "timestamp.txt"


@dataclass(frozen=True)
class Tree:
    slug: str
    others: Collection[str]
    """The course's other assignments."""
    notebooks: Collection[str]

    def student(self, entry: Entry) -> Handin | None:
        """If this is one student's folder in the tree, or the assignment's folder inside that."""
        if not entry.is_folder:
            return None
        if own := next((c for c in entry.children() if c.is_folder and self._is_this(c)), None):
            is_alone = all(c.is_folder or not c.name.lower().endswith(".ipynb") for c in entry.children())
            is_class = any(map(self.student, own.children()))
            return _handin(entry.name, own) if is_alone and not is_class else None
        return None

    def given(self, entry: DiskEntry) -> Handin | None:
        """The same for a path on the command line."""
        names = {child.name for child in entry.children()} if entry.is_folder and self._is_this(entry) else set()
        if STAMP in names or (names and entry.path.parent.parent.name == "submitted"):
            return _handin(entry.path.parent.name, entry)
        own = self.student(entry)
        return own if own and (own.time or any(name in self.notebooks for name in own.parts)) else None

    def sort(self, entries: list[Entry]) -> tuple[list[Handin], list[Entry]]:
        """The hand-ins that it knows, and the entries left over. Who has only other assignments is in neither."""
        handins, rest, loose = [], [], dict[str, Handin]()
        for entry in entries:
            if handin := self.student(entry):
                handins.append(handin)
            elif id := self._owner(entry):
                loose.setdefault(id, Handin(id)).parts[entry.name] = entry
            elif not self._has_only_others(entry):
                rest.append(entry)
        return [*handins, *loose.values()], rest

    def _is_this(self, entry: Entry) -> bool:
        return entry.name.lower() == self.slug.lower()

    def _has_only_others(self, entry: Entry) -> bool:
        def is_other(child: Entry) -> bool:
            return child.is_folder and (child.name in self.others or any(c.name == STAMP for c in child.children()))

        return entry.is_folder and bool(children := entry.children()) and all(map(is_other, children))

    def _owner(self, entry: Entry) -> str:
        """Of a loose file such as ada_problem1.ipynb, where each student has several."""
        stems = "|".join(re.escape(name.removesuffix(".ipynb")) for name in self.notebooks)
        found = re.fullmatch(rf"(?:(.+?)[-_ ]+(?:{stems})|(?:{stems})[-_ ]+(.+))\.ipynb", entry.name, re.IGNORECASE)
        return found[1] or found[2] if found and len(self.notebooks) > 1 else ""


def _handin(student: str, folder: Entry) -> Handin:
    parts = {child.name: child for child in folder.children() if child.name != "feedback"}
    handin = Handin(student, parts=parts)
    if stamp := parts.pop(STAMP, None):
        text = small_text(stamp).strip()
        try:
            time = read_time(text)
            handin.time = time if time.tzinfo else time.replace(tzinfo=UTC)  # as nbgrader reads it
        except ValueError as error:
            handin.review = f"Its {STAMP}, '{text[:60]}', {error}."
    return handin
