"""Who is enrolled: an LMS's gradebook export, or any table with ids."""

import re
from dataclasses import dataclass

from autograder.files.handins import Lms
from autograder.files.tables import Row, Table
from autograder.model.errors import UserError

_SHORTENED = re.compile(r"\d(?:[.,]\d+)?E\+\d+")


@dataclass(frozen=True, eq=False)
class Person:
    id: str
    aliases: list[str]
    name: str
    row: Row

    @property
    def is_real(self) -> bool:
        return self.name not in ("Student, Test", "Test Student")  # Canvas adds one for previews


class Roster:
    def __init__(self, table: Table, lms: Lms = "", key_heading: str = "") -> None:
        self.table, self.lms = table, lms
        key = table.column(key_heading) if key_heading else None
        self.keyed = key is not None
        """Whether the LMS's own downloads name students by `Person.id`."""
        people: dict[str, Person] = {}
        for row in table.rows:
            person = person_in(row, key)
            if person and lms == "Moodle" and not person.id.isdecimal():
                continue  # such as a total that somebody added
            if person and people.setdefault(person.id, person).aliases != person.aliases:
                raise row.refuse(f"the id {person.id} is also in row {people[person.id].row.number}; correct one")
        self.people = list(people.values())
        if not self.people:
            raise UserError(f"{table.path} lists no students; give a table with one row for each.")


def person_in(row: Row, key: int | None = None) -> Person | None:
    """None for a row without an id, such as Canvas's Points Possible."""
    ids = [row.cells[column].removeprefix("#") for column in row.table.ids]
    id = next(filter(None, ids), "") if key is None else row.cells[key]
    if id and id == row.get("identifier") and (number := re.fullmatch(r"\D{4,}(\d+)", id)):
        id = number[1] if " " in id or key is not None else id  # Moodle's "Participant 60231"
    id = re.sub(r"^(\d+)\.0$", r"\1", id)  # as pandas writes a column with gaps
    if not id:
        return None
    if _SHORTENED.fullmatch(id):
        raise row.refuse(f"a spreadsheet has shortened the id to {id}; format that column as text, and paste it again")
    name = row.get("name", "fullname", "studentname") or f"{row.get('firstname')} {row.get('lastname')}".strip()
    if not name and row.get("student") != id:
        name = row.get("student")
    return Person(id, [alias for alias in ids if alias and alias not in (id, f"{id}.0")], name, row)
