"""A member of the class, and the ways to look one up."""

from dataclasses import dataclass, field

from autograder.files.handins import Receipt
from autograder.files.tables import Row
from autograder.files.text import printable
from autograder.gradebook.index import Index, spellings
from autograder.lms.rosters import Person
from autograder.lms.system import Terms


@dataclass(eq=False, slots=True)
class Student:
    id: str
    handin: Receipt | None
    """Their own, if they made one."""
    person: Person | None = None
    unmatched: str = ""
    """Why they are not taken for anyone on the roster, if so."""
    folder: str = ""
    terms: Terms = Terms()
    work: Receipt | None = None
    """What they are graded on: their own hand-in, or their group's."""
    group: str = ""
    partners: list["Student"] = field(default_factory=list)
    """All who share the work, this student included, if anyone else does."""
    doubt: str = ""

    @property
    def name(self) -> str:
        return printable((self.person and self.person.name) or (self.handin.name if self.handin else ""))

    @property
    def team(self) -> list["Student"]:
        """All who share the work, even if that is this student alone."""
        return self.partners or [self]

    @property
    def work_digest(self) -> str:
        return self.work.work if self.work else ""

    @property
    def ids(self) -> list[str]:
        return [id for known in (self.handin, self.person) if known for id in (known.id, *known.aliases)]


class Directory:
    """Finds a student by the id in grades.csv, else by any that the download or the roster knows, or by name."""

    def __init__(self, students: list[Student]) -> None:
        self._exact, self._any = Index(students, lambda s: [s.id]), Index(students, lambda s: [*s.ids, s.name])
        self._names = Index(students, lambda student: spellings(student.name))

    def find(self, *ids: str) -> list[Student]:
        return self._exact.find(*ids) or self._any.find(*ids)

    def at_most_one(self, person: Person, row: Row) -> list[Student]:
        """Whom a table's row is for. A row that fits several is refused."""
        found = self.find(person.id, *person.aliases)
        if len(found) > 1:
            raise row.refuse(f"'{person.id}' may be {found[0].id} or {found[1].id}; use the id from grades.csv")
        return found

    def called(self, name: str) -> list[Student]:
        return self._names.find(*spellings(name)[:1])
