"""Who is enrolled: an LMS's gradebook export, or any table with ids."""

import contextlib
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.files.handins import Lms
from autograder.files.tables import Row, Table
from autograder.files.times import read_time
from autograder.model.errors import UserError

_SIGNS: dict[Lms, list[set[str]]] = {
    "Canvas": [{"student", "id", "section"}, {"lastname", "id", "section", "sisloginid"}],
    "Moodle": [{"identifier", "grade", "lastmodifiedgrade"}],
    "Brightspace": [{"orgdefinedid"}, {"endoflineindicator"}],
    "Blackboard": [{"username", "lastaccess"}, {"username", "availability"}],
}
# Canvas's and Moodle's downloads use one column of the export, and Blackboard's another.
_KEYS: dict[Lms, str] = {"Canvas": "id", "Moodle": "identifier", "Blackboard": "username"}


@dataclass(frozen=True, eq=False)
class Person:
    id: str
    aliases: list[str]
    name: str
    row: Row

    @property
    def submitted(self) -> datetime | None:
        """Moodle's worksheet has the times that its download lacks."""
        with contextlib.suppress(ValueError):
            return read_time(text) if (text := self.row.get("lastmodifiedsubmission")) else None
        return None

    @property
    def is_real(self) -> bool:
        return self.name not in ("Student, Test", "Test Student")  # Canvas adds one for previews


class Roster:
    def __init__(self, path: Path) -> None:
        self.table = table = Table(path)
        headings = set(table.headings)
        self.lms: Lms = next((lms for lms, signs in _SIGNS.items() if any(s <= headings for s in signs)), "")
        if not self.lms and "username" in headings and any(re.search(r"\|\d+$", text) for text in table.header):
            self.lms = "Blackboard"
        key = table.column(_KEYS[self.lms]) if self.lms in _KEYS else None
        self.keyed = key is not None
        """Whether the LMS's own downloads name students by `Person.id`."""
        people: dict[str, Person] = {}
        for row in table.rows:
            person = person_in(row, key)
            if person and people.setdefault(person.id, person).aliases != person.aliases:
                raise row.refuse(f"the id {person.id} is also in row {people[person.id].row.number}; correct one")
        self.people = list(people.values())
        if not self.people:
            raise UserError(f"{path} lists no students; give a table with one row for each.")


def person_in(row: Row, key: int | None = None) -> Person | None:
    """None for a row without an id, such as Canvas's Points Possible."""
    ids = [row.cells[column].removeprefix("#") for column in row.table.ids]
    id = next(filter(None, ids), "") if key is None else row.cells[key]
    if id and id == row.get("identifier") and (number := re.fullmatch(r"\D{4,}(\d+)", id)):
        id = number[1] if " " in id or key is not None else id  # Moodle's "Participant 60231"
    id = re.sub(r"^(\d+)\.0$", r"\1", id)  # as pandas writes a column with gaps
    if not id:
        return None
    name = row.get("name", "fullname", "studentname") or f"{row.get('firstname')} {row.get('lastname')}".strip()
    if not name and row.get("student") != id:
        name = row.get("student")
    return Person(id, [alias for alias in ids if alias and alias not in (id, f"{id}.0")], name, row)
