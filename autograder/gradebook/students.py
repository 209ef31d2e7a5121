"""The class: hand-ins matched to the roster, and shared out to groups."""

import re
from collections import Counter
from dataclasses import dataclass, field

from autograder.files.digests import digest
from autograder.files.handins import Receipt
from autograder.files.tables import Table
from autograder.files.text import printable
from autograder.gradebook.index import Index, caseless, may_be_one, spellings
from autograder.lms import moodle
from autograder.lms.canvas import is_anonymous
from autograder.lms.rosters import Person, Roster, person_in
from autograder.lms.system import Terms
from autograder.lms.systems import SYSTEMS
from autograder.model.errors import UserError, listing

_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")  # on Windows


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
    def ids(self) -> list[str]:
        return [id for known in (self.handin, self.person) if known for id in (known.id, *known.aliases)]


class Directory:
    """Finds a student by the id in grades.csv, else by any that the download or the roster knows, or by name."""

    def __init__(self, students: list[Student]) -> None:
        self._exact, self._any = Index(students, lambda s: [s.id]), Index(students, lambda s: [*s.ids, s.name])
        self._names = Index(students, lambda student: spellings(student.name))

    def find(self, *ids: str) -> list[Student]:
        return self._exact.find(*ids) or self._any.find(*ids)

    def called(self, name: str) -> list[Student]:
        return self._names.find(*spellings(name)[:1])


def enrol(
    handins: list[Receipt], roster: Roster | None, groups: Table | None = None
) -> tuple[list[Student], list[str]]:
    """One student for each hand-in and for each person on the roster who has none, and notices for the grader."""
    if roster and moodle.is_translated(roster, handins):
        raise UserError(f"{roster.table.path} is Moodle's worksheet in another language", moodle.IN_ENGLISH)
    system = SYSTEMS.get(roster.lms) if roster else None
    people = [person for person in roster.people if person.is_real] if roster else []
    terms = {person: system.terms(person) for person in people} if system else {}
    of_groups = _moodle_groups(handins, terms)
    taken = {handin.id for handin in of_groups.values()}
    handins = [handin for handin in handins if handin.id not in taken]

    students = [Student(handin.id, handin, work=handin, group=handin.group) for handin in handins]
    if roster:
        for student, handin, found in zip(students, handins, _match(handins, roster), strict=True):
            if isinstance(found, Person):
                student.person = found
            elif not is_anonymous(handin):
                student.unmatched = found
        present, taken = {student.person for student in students}, {student.id for student in students}
        for person in people:
            if person not in present:
                id = printable(person.id)
                students.append(Student(f"{id} (roster)" if id in taken else id, None, person))
    for student in students:
        student.terms = terms.get(student.person, Terms()) if student.person else Terms()
        student.group = student.terms.group or student.group
        student.work = of_groups.get(student.terms.group, student.work)
    notices = _join_groups(students, groups, has_roster=bool(roster)) if groups else []

    teams: dict[tuple[str, str], list[Student]] = {}
    counts = Counter(caseless(student.id) for student in students)
    for student in students:
        student.folder = _folder(student.id, is_unique=counts[caseless(student.id)] == 1)
        if student.group and student.work:
            teams.setdefault((student.group, student.work.work), []).append(student)
    for team in teams.values():
        for student in team:
            student.partners = team if len(team) > 1 else []
    return sorted(students, key=lambda student: student.id), notices


def _moodle_groups(handins: list[Receipt], terms: dict[Person, Terms]) -> dict[str, Receipt]:
    """A group's folder has its name and its own number, which may also be some participant's."""
    names = {_plain(found.group): found.group for found in terms.values() if found.group}
    own = {(person.id, _plain(person.name)) for person in terms}
    folders = [
        h for h in handins if h.lms == "Moodle" and _plain(h.name) in names and (h.id, _plain(h.name)) not in own
    ]
    counts = Counter(_plain(handin.name) for handin in folders)
    groups = Counter(map(_plain, {found.group for found in terms.values()}))
    return {names[name]: h for h in folders if counts[name := _plain(h.name)] == groups[name] == 1}


def _plain(name: str) -> str:
    """Without the characters that a file's name may lose."""
    return "".join(spellings(name)[:1])


def _join_groups(students: list[Student], table: Table, has_roster: bool) -> list[str]:
    column = table.column("group", "groupname", "team", "teamname", "groupcode", "groupid", "groups")
    if column is None:
        raise UserError(f"{table.path} has no column of groups", "head one with group.")
    directory, strangers = Directory(students), []
    members: dict[str, dict[Student, None]] = {}
    listed: dict[Student, str] = {}
    names: dict[str, str] = {}
    for row in table.rows:
        if not row.cells[column]:
            continue
        if not (person := person_in(row)):
            raise row.refuse("there is no id; add the student's, or remove the row")
        group = names.setdefault(caseless(row.cells[column]), printable(row.cells[column]))
        found = directory.find(person.id, *person.aliases)
        if len(found) > 1:
            raise row.refuse(f"'{person.id}' may be {found[0].id} or {found[1].id}; use the id from grades.csv")
        if not found and has_roster:
            strangers.append(person.id)
            continue
        if not found:
            found = [student for student in listed if student.id == person.id and not student.handin]
        if not found:
            students.append(Student(printable(person.id), None, person))
        student = found[0] if found else students[-1]
        if listed.setdefault(student, group) != group:
            raise row.refuse(f"{student.id} is also in the group {listed[student]}; keep only one")
        members.setdefault(group, {})[student] = None
    unlisted = Index([s for s in students if s.handin and not s.person and s not in listed], lambda s: [s.id])
    for group, team in members.items():
        named = unlisted.find(group)[:1]  # a file that is called after the group
        _share(group, list(team), [student.work for student in (*named, *team) if student.work])
        for student in named:
            students.remove(student)
    return [f"These rows of {table.path.name} match no student: {listing(strangers)}."] if strangers else []


def _share(group: str, team: list[Student], handins: list[Receipt]) -> None:
    """All get the latest work. If nothing shows which that is, those who handed in keep their own."""
    latest = max(handins, key=lambda handin: handin.order, default=None)
    others = [handin for handin in handins if latest and handin.work != latest.work]
    for student in team:
        student.group = group
        if latest and not (student.work in others and student.work and student.work.order == latest.order):
            student.work = latest
        if others and student.work:
            student.doubt = f"Members of {group} handed in different work. This row is for {student.work.id}'s."


def _match(handins: list[Receipt], roster: Roster) -> list[Person | str]:
    """For each hand-in, its owner or why there is none."""

    by_key = Index(roster.people, lambda person: [person.id])
    by_id = Index(roster.people, lambda person: [person.id, *person.aliases])
    by_name = Index(roster.people, lambda person: spellings(person.name))

    def find(handin: Receipt) -> tuple[Person | None, bool]:
        """The one person that it can be, and whether an id says so."""
        if roster.keyed and handin.lms == roster.lms:
            person = _only(by_key.find(handin.id))
            # Moodle names a group's work by the group's number, which may also be some participant's.
            is_in_group = person and handin.lms == "Moodle" and person.row.get("group")
            is_other = person and is_in_group and not may_be_one(person.name, handin.name)
            return None if is_other else person, True
        found = by_id.find(handin.id, *handin.aliases)
        if handin.lms in ("Canvas", "Moodle", "Brightspace"):
            # These numbers are internal, and may by chance be somebody else's student number.
            found = [person for person in found if may_be_one(person.name, handin.name)]
        if found:
            return _only(found), True
        return _only(by_name.find(*spellings(handin.name or handin.id)[:1])), False

    claims = [find(handin) for handin in handins]
    counts = Counter(claims)
    is_sure = [counts[person, by_id] == 1 and (by_id or not counts[person, True]) for person, by_id in claims]

    def cause(person: Person | None) -> str:
        if person:
            return f"Another submission is also {printable(person.id)}'s; grade only one of them, with --forget absent."
        return "It matches no single student on the roster."

    return [person if person and sure else cause(person) for (person, _), sure in zip(claims, is_sure, strict=True)]


def _only(people: list[Person]) -> Person | None:
    return people[0] if len(people) == 1 else None


def _folder(id: str, is_unique: bool) -> str:
    """The id itself where every file system can take it. Otherwise a digest keeps the folders apart."""
    safe = re.sub(r'[<>:"/\\|?*\t\n]', "_", id).encode()[:120].decode(errors="ignore").strip(". ")
    if safe == id and is_unique and not _RESERVED.fullmatch(id):
        return id
    return f"{safe.replace('.', '_')}-{digest([id.encode()]).hex()[:8]}"
