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
        """If this is one student's folder in the tree. What lies beside the assignment's folder comes with it."""
        children = entry.children() if entry.is_folder else []
        if not (own := next((child for child in children if child.is_folder and self._is_this(child)), None)):
            return None
        beside = [child for child in children if child is not own and not self._is_other(child)]
        # Otherwise this may be a class, with the assignment's blank folder among its students.
        is_one = _has_stamp(own) or all(child.name.lower().startswith(self.slug.lower()) for child in beside)
        return _handin(entry.name, own, beside) if is_one and not any(map(self.student, own.children())) else None

    def given(self, entry: DiskEntry) -> Handin | None:
        """The same for a path on the command line."""
        names = {child.name for child in entry.children()} if entry.is_folder and self._is_this(entry) else set()
        if STAMP in names or (names and entry.path.parent.parent.name == "submitted"):
            return _handin(entry.path.parent.name, entry, [])
        own = self.student(entry)
        return own if own and (own.time or any(name in self.notebooks for name in own.parts)) else None

    def sort(self, entries: list[Entry]) -> tuple[list[Handin], list[Entry]]:
        """The hand-ins that it knows, and the entries left over. Who has only other assignments is in neither."""
        handins, rest, loose = [], [], dict[str, Handin]()
        for entry in entries:
            if handin := self.student(entry):
                handins.append(handin)
            elif not entry.is_folder and entry.name.lower().endswith(".ipynb") and len(self.notebooks) > 1:
                id = self._owner(entry.name[: -len(".ipynb")])
                loose.setdefault(id.lower(), Handin(id)).parts[entry.name] = entry
            elif not (entry.is_folder and entry.children() and all(map(self._is_other, entry.children()))):
                rest.append(entry)
        for handin in loose.values():
            if len(handin.parts) < len(self.notebooks):
                handin.review = "It has only some of the notebooks. The rest may be loose files under another name."
        return [*handins, *loose.values()], rest

    def _is_this(self, entry: Entry) -> bool:
        return entry.name.lower() == self.slug.lower()

    def _is_other(self, entry: Entry) -> bool:
        return entry.is_folder and (entry.name in self.others or _has_stamp(entry)) and not self._is_this(entry)

    def _owner(self, stem: str) -> str:
        """Of a loose file such as ada_problem1.ipynb, where each student has several."""
        parts = (re.findall(r"[^\W\d_]+|\d+", name.removesuffix(".ipynb")) for name in self.notebooks)
        stems = "|".join("[-_. ]*".join(words) for words in parts)
        bare = re.sub(r" ?\(\d+\)$", "", stem)
        found = re.fullmatch(rf"(.+?)[-_ ]+(?:{stems})|(?:{stems})[-_ ]+(.+)", bare, re.IGNORECASE)
        return found[1] or found[2] if found else stem


def _has_stamp(folder: Entry) -> bool:
    return any(child.name == STAMP for child in folder.children())


def _handin(student: str, folder: Entry, beside: list[Entry]) -> Handin:
    parts = {child.name: child for child in (*beside, *folder.children()) if child.name != "feedback"}
    handin = Handin(student, parts=parts)
    if stamp := parts.pop(STAMP, None):
        text = small_text(stamp).strip()
        try:
            time = read_time(text)
            handin.time = time if time.tzinfo else time.replace(tzinfo=UTC)  # as nbgrader reads it
        except ValueError as error:
            handin.review = f"Its {STAMP}, '{text[:60]}', {error}."
    return handin
