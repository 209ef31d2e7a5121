"""The class: hand-ins matched to the roster."""

import re
from collections import Counter

from autograder.files.digests import digest
from autograder.files.handins import Receipt
from autograder.files.tables import Table
from autograder.files.text import printable
from autograder.gradebook.groups import group_folders, join_groups
from autograder.gradebook.index import Index, caseless, may_be_one, spellings
from autograder.gradebook.students import Student
from autograder.lms import moodle
from autograder.lms.canvas import is_anonymous
from autograder.lms.rosters import Person, Roster
from autograder.lms.system import Terms
from autograder.lms.systems import SYSTEMS
from autograder.model.errors import UserError

_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")  # on Windows


def enrol(
    handins: list[Receipt], roster: Roster | None, groups: Table | None = None
) -> tuple[list[Student], list[str]]:
    """One student for each hand-in and for each person on the roster who has none, and notices for the grader."""
    if roster and moodle.is_translated(roster, handins):
        raise UserError(f"{roster.table.path} is Moodle's worksheet in another language", moodle.IN_ENGLISH)
    system = SYSTEMS.get(roster.lms) if roster else None
    people = [person for person in roster.people if person.is_real] if roster else []
    terms = {person: system.terms(person) for person in people} if system else {}
    of_groups = group_folders(handins, terms)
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
    notices = join_groups(students, groups, has_roster=bool(roster)) if groups else []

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
