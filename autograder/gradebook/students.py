"""The class: submissions matched to the roster, and the ways to look a student up."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from autograder.files.digests import digest
from autograder.files.handins import Handin
from autograder.files.text import printable
from autograder.lms.rosters import Person, Roster

Item = TypeVar("Item")

_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")  # on Windows


@dataclass(eq=False, slots=True)
class Student:
    id: str
    handin: Handin | None
    person: Person | None = None
    unmatched: bool = False
    folder: str = ""

    @property
    def name(self) -> str:
        return printable((self.person and self.person.name) or (self.handin.name if self.handin else ""))

    @property
    def ids(self) -> list[str]:
        return [id for known in (self.handin, self.person) if known for id in (known.id, *known.aliases)]


class Index(Generic[Item]):
    """Finds by the exact id if it can, else without the case or the leading zeros that spreadsheets lose."""

    def __init__(self, items: Iterable[Item], ids: Callable[[Item], Iterable[str]]) -> None:
        self._items: dict[tuple[bool, str], dict[Item, None]] = {}
        for item in items:
            for id in filter(None, ids(item)):
                for key in ((True, id), (False, _loose(id)), (False, _loose(id.partition("@")[0]))):
                    self._items.setdefault(key, {})[item] = None

    def find(self, *ids: str) -> list[Item]:
        """The first id that means one item decides. Otherwise, all that the first known id may mean."""
        keys = [(True, id) for id in ids] + [(False, _loose(id)) for id in ids]
        found = [self._items[key] for key in keys if key in self._items]
        return list(next((items for items in found if len(items) == 1), found[0] if found else {}))


def enrol(handins: list[Handin], roster: Roster | None) -> list[Student]:
    """One student for each submission, and one for each person on the roster who has none."""
    students = [Student(handin.id, handin) for handin in handins]
    if roster:
        for student, person in zip(students, _match(handins, roster), strict=True):
            student.person, student.unmatched = person, person is None
        present, taken = {student.person for student in students}, {student.id for student in students}
        for person in roster.people:
            if person not in present and person.is_real:
                id = printable(person.id)
                students.append(Student(f"{id} (roster)" if id in taken else id, None, person))
    spellings = Counter(_caseless(student.id) for student in students)
    for student in students:
        student.folder = _folder(student.id, is_unique=spellings[_caseless(student.id)] == 1)
    return sorted(students, key=lambda student: student.id)


def _match(handins: list[Handin], roster: Roster) -> list[Person | None]:
    by_key = Index(roster.people, lambda person: [person.id])
    by_id = Index(roster.people, lambda person: [person.id, *person.aliases])
    by_name = Index(roster.people, lambda person: _spellings(person.name))

    def find(handin: Handin) -> tuple[Person | None, bool]:
        """The one person that it can be, and whether an id says so."""
        if roster.keyed and handin.lms == roster.lms:
            person = _only(by_key.find(handin.id))
            # Moodle names a group's work by the group's number, which may also be some participant's.
            is_in_group = person and handin.lms == "Moodle" and person.row.get("group")
            is_other = person and is_in_group and not _may_be_one(person.name, handin.name)
            return None if is_other else person, True
        found = by_id.find(handin.id, *handin.aliases)
        if handin.lms in ("Canvas", "Moodle", "Brightspace"):
            # These numbers are internal, and may by chance be somebody else's student number.
            found = [person for person in found if _may_be_one(person.name, handin.name)]
        if found:
            return _only(found), True
        return _only(by_name.find(*_spellings(handin.name or handin.id)[:1])), False

    claims = [find(handin) for handin in handins]
    counts = Counter(claims)
    is_sure = [counts[person, by_id] == 1 and (by_id or not counts[person, True]) for person, by_id in claims]
    return [person if sure else None for (person, _), sure in zip(claims, is_sure, strict=True)]


def _only(people: list[Person]) -> Person | None:
    return people[0] if len(people) == 1 else None


def _caseless(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _loose(id: str) -> str:
    return re.sub(r"^0*(\d+)(?:\.0)?$", r"\1", _caseless(id))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", _caseless(name))


def _spellings(name: str) -> list[str]:
    """Run together as Canvas does, starting from each word in turn, so that the surname may come first or last."""
    words = _words(name)[:8]
    return ["".join(words[start:] + words[:start]) for start in range(len(words))]


def _may_be_one(listed: str, given: str) -> bool:
    return not (listed and given) or any(word in "".join(_words(given)) for word in _words(listed))


def _folder(id: str, is_unique: bool) -> str:
    """The id itself where every file system can take it. Otherwise a digest keeps the folders apart."""
    safe = re.sub(r'[<>:"/\\|?*\t\n]', "_", id).encode()[:120].decode(errors="ignore").strip(". ")
    if safe == id and is_unique and not _RESERVED.fullmatch(id):
        return id
    return f"{safe.replace('.', '_')}-{digest([id.encode()]).hex()[:8]}"
