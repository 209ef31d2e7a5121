"""Brightspace: its download, grades export and import, and "Add Feedback Files"."""

import re
from collections.abc import Container, Iterator

from autograder.files.handins import Entry, Handin, Receipt
from autograder.files.tables import Table, heading
from autograder.lms.rosters import Person
from autograder.lms.system import ImportRow, System, Target, matches, number_or_none, time_or_none

_NAME = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<who>.+?) ?- "
    r"(?P<date>[^-]*\d{4}),? (?P<clock>\d{3,4})(?P<half>\s?[AP]M)?(?: - (?P<file>.+))?"
)


class Brightspace(System):
    name = "Brightspace"
    assignment_column = r"(.+) (?:Points Grade|Grade Symbol|Text Grade)(?: <.*>)?"

    def handins(self, entries: list[Entry], enrolled: Container[str]) -> Iterator[Handin]:
        for entry, found in matches(_NAME, entries):
            *aliases, name = found["who"].split(" - ")
            time = time_or_none(f"{found['date']} {found['clock'][:-2]}:{found['clock'][-2:]}{found['half'] or ''}")
            handin = Handin(found["id"], self.name, name, aliases, time, parts={found["file"] or "files": entry})
            if not time:  # keeps the attempts apart, though their order is unknown
                handin.group = f"{found['id']} {found['date']} {found['clock']}{found['half']}"
            yield handin

    def exported(self, table: Table) -> bool:
        return "orgdefinedid" in table.headings or "endoflineindicator" in table.headings

    def new_header(self, title: str) -> str:
        return f"{title} Points Grade"

    def maximum(self, target: Target) -> float | None:
        return number_or_none(found[1]) if (found := re.search(r"MaxPoints:([\d.,]+)", target.header)) else None

    def obstacle(self, target: Target, receipts: list[Receipt]) -> str:
        if not target.export:
            return "Brightspace's download lacks the ids that it needs; add --roster with the grades export."
        if "Points Grade" not in target.header or re.search(r"<(?!Numeric)", target.header):
            return f"'{target.header}' takes no points; name a numeric grade item with --column."
        return ""

    def rows(self, target: Target, marks: list[ImportRow], maximum: float) -> list[list[str]]:
        assert target.export
        ids = [name for name in ("OrgDefinedId", "Username") if heading(name) in target.export.table.headings]
        rows = [[*(mark.row.get(heading(name)) for name in ids if mark.row), mark.score, "#"] for mark in marks]
        return [[*ids, target.header, "End-of-Line Indicator"], *rows]

    def feedback_name(self, receipt: Receipt, person: Person | None, graded: str) -> str | None:
        """In the download's own folder, or under its prefix if it had no folders."""
        upload = next(iter(receipt.uploads.values()), "")
        if not (found := _NAME.fullmatch(upload)):
            return None
        return f"{upload[: found.start('file')]}feedback.html" if found["file"] else f"{upload}/feedback.html"
