"""Moodle: its download, offline grading worksheet and "Upload multiple feedback files in a zip"."""

import re
from collections.abc import Container, Iterator
from datetime import datetime

from autograder.files.handins import Entry, Handin, Receipt
from autograder.files.tables import Row, Table
from autograder.files.times import read_time
from autograder.lms.rosters import Person, Roster
from autograder.lms.system import ImportRow, System, Target, Terms, as_html, inert, matches, number_or_none

IN_ENGLISH = "set your language in Moodle to English, export the worksheet again, and upload it in English too."

_NAME = re.compile(r"(?P<name>.*?)_(?:(?P<id>\d+)_)?assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)")
_EXTENSION = re.compile(r"Extension granted until:? *(.*?)(?: - |$)")
_NO_GROUP = ("Not a member of any group", "Member of more than one group")


class Moodle(System):
    name = "Moodle"
    key = "identifier"
    assignment_column = r"(?i)(Grade)"
    is_one_assignment = True

    def handins(self, entries: list[Entry], enrolled: Container[str]) -> Iterator[Handin]:
        for entry, found in matches(_NAME, entries):
            parts = {found["file"] or found["kind"]: entry}
            yield Handin(found["id"] or found["name"], self.name, found["name"], parts=parts)

    def exported(self, table: Table) -> bool:
        return {"identifier", "grade", "lastmodifiedgrade"} <= set(table.headings)

    def terms(self, person: Person) -> Terms:
        """The worksheet has the times and the groups that the download lacks."""
        row, unread = person.row, []

        def time(text: str, is_limit: bool = True) -> datetime | None:
            try:
                return read_time(text, is_limit, row.table.day_first) if text.strip("- ") else None
            except ValueError:
                unread.append(f"The worksheet's date '{text}' cannot be read.")
                return None

        status, group = row.get("status"), row.get("group")
        extension = _EXTENSION.search(status)
        submitted = time(row.get("lastmodifiedsubmission"), is_limit=False)
        due, extended = time(row.get("duedate")), time(extension[1]) if extension else None
        if "extension" in status.lower() and not extension:
            unread.append(f"The worksheet's status '{status}' cannot be read.")
        if not submitted and "lastmodifiedsubmission" in row.table.headings:
            unread.append("The worksheet has no time for this work; export it again.")
        doubt = "Moodle calls it a draft that was not submitted." if status.startswith("Draft") else ""
        return Terms(submitted, due, extended, "" if group.startswith(_NO_GROUP) else group, doubt, "".join(unread[:1]))

    def new_header(self, title: str) -> str:
        return "Grade"

    def maximum(self, target: Target) -> float | None:
        return number_or_none(target.export.people[0].row.get("maximumgrade")) if target.export else None

    def obstacle(self, target: Target, receipts: list[Receipt]) -> str:
        if target.export and "scale" in target.export.table.headings:
            scale = ", ".join(target.export.people[0].row.get("scale").splitlines())
            return f"Moodle grades this on a scale ({scale}); set its grade type to Point, and export it again."
        return ""

    def cautions(self, target: Target) -> list[str]:
        if target.export and "feedbackcomments" in target.export.table.headings:
            return []
        if target.export:
            return ["The worksheet has no column of feedback comments, so those are only in the feedback files."]
        return [
            "Without the worksheet, the scores are not scaled and carry no comments. If students handed in as groups, "
            "upload nothing yet: a group's number may be another student's."
        ]

    def protects(self, target: Target, row: Row) -> str:
        return "have a locked grade" if row.get("gradecanbechanged") == "No" else ""

    def old_comment(self, row: Row) -> str:
        return row.get("feedbackcomments")

    def rows(self, target: Target, marks: list[ImportRow], maximum: float) -> list[list[str]]:
        """An empty feedback cell would erase a comment in Moodle, so the worksheet's other cells are kept."""
        if not target.export:
            header = ["Identifier", "Full name", "Grade", "Last modified (grade)"]
            return [header, *([f"Participant {mark.id}", mark.name, mark.score, "-"] for mark in marks)]
        table = target.export.table
        rows = [table.header]
        for mark in marks:
            assert mark.row
            comment = as_html(mark.comment) or inert(mark.row.get("feedbackcomments"))
            changes = {"grade": mark.score, "feedbackcomments": comment}
            rows.append([changes.get(name, cell) for name, cell in zip(table.headings, mark.row.cells, strict=True)])
        return rows

    def feedback_name(self, receipt: Receipt, person: Person | None, graded: str) -> str | None:
        """The importer knows participants and no groups, so each member has a folder. It does not check the name."""
        id, name = (person.id, person.name) if person else (receipt.id, receipt.name)
        # Moodle splits at underscores, and skips what starts with a dot or a tilde.
        name = re.sub(r"[_/\\]", " ", name).strip(" .~") or "Participant"
        return f"{name}_{id}_assignsubmission_file/feedback.html" if id.isdecimal() else None


def is_translated(roster: Roster, receipts: list[Receipt]) -> bool:
    """Whether this is a worksheet for these hand-ins, with headings that we cannot read."""
    if roster.lms or not any(receipt.lms == "Moodle" for receipt in receipts):
        return False
    ids = {receipt.id for receipt in receipts}
    found = [re.fullmatch(r"\D{2,}(\d+)", row.cells[0]) for row in roster.table.rows]
    is_listed = any(match and match[1] in ids for match in found)
    has_dashes = any("-" in row.cells for row in roster.table.rows)  # for the dates that it lacks
    return all(found) and len(roster.table.header) > 5 and (is_listed or has_dashes)
