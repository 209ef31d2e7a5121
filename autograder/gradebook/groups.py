"""Shares one piece of work out to a group."""

from collections import Counter

from autograder.files.handins import Receipt
from autograder.files.tables import Table
from autograder.files.text import printable
from autograder.gradebook.index import Index, caseless, spellings
from autograder.gradebook.students import Directory, Student
from autograder.lms.rosters import Person, person_in
from autograder.lms.system import Terms
from autograder.model.errors import UserError, listing


def group_folders(handins: list[Receipt], terms: dict[Person, Terms]) -> dict[str, Receipt]:
    """In Moodle a group's folder has its name and its own number, which may also be some participant's."""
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


def join_groups(students: list[Student], table: Table, has_roster: bool) -> list[str]:
    column = table.column("group", "groupname", "team", "teamname", "groupcode", "groupid", "groups")
    if column is None:
        raise UserError(f"{table.path} has no column of groups", "head one with group.")
    directory, strangers = Directory(students), []
    members: dict[str, dict[Student, None]] = {}
    listed: dict[Student, str] = {}
    names: dict[str, str] = {}
    added: dict[str, Student] = {}  # those whom only this table names
    for row in table.rows:
        if not row.cells[column]:
            continue
        if not (person := person_in(row)):
            raise row.refuse("there is no id; add the student's, or remove the row")
        group = names.setdefault(caseless(row.cells[column]), printable(row.cells[column]))
        found = directory.at_most_one(person, row)
        if not found and has_roster:
            strangers.append(person.id)
            continue
        student = found[0] if found else added.get(person.id)
        if not student:
            student = Student(printable(person.id), None, person)
            added[student.id] = student
            students.append(student)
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
