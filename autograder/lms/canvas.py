"""Canvas: its download, gradebook export, import and "Re-upload submissions"."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from pathlib import PurePosixPath

from autograder.files.handins import Entry, Handin, Receipt
from autograder.files.tables import Row, Table, heading
from autograder.lms.rosters import Person
from autograder.lms.system import ImportRow, System, Target, matches, number_or_none

# A name keeps the letters and the combining marks of any script.
_NAME = re.compile(
    r"(?:(?P<name>[0-9a-z_\x80-\U0010ffff]*?)_)??(?P<late>(?:LATE|late)_)?"
    r"(?:anon_(?P<anonymous>[A-Za-z0-9]{5})|(?P<id>[0-9]+))_"
    r"(?:(?P<attachment>[0-9]+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
)
_REPEAT = re.compile(r"(.+)-(?:[1-9][0-9]{0,2}|[-0-9a-f]{36})((?:\.[^.]*)?)")
_DROPPED = re.compile(r"(Current|Final) (Score|Points|Grade)")


class Canvas(System):
    name = "Canvas"
    key = "id"
    assignment_column = r"(.+) \(\d+\)"
    excused = "EX"

    def handins(self, entries: list[Entry], enrolled: Container[str]) -> Iterator[Handin]:
        for entry, found in matches(_NAME, entries):
            name, id, attachment, file = found["name"] or "", found["id"], found["attachment"], found["file"]
            # A group called 7 or team_7 puts a number before the user's id.
            shifted = re.fullmatch(r"(\d{3,})_(.+)", file or "")
            if id and shifted and id not in enrolled and (attachment in enrolled or len(id) < 3):
                name, id, attachment, file = f"{name}_{id}".lstrip("_"), attachment, shifted[1], shifted[2]
            if entry.is_folder or not (name or found["anonymous"]):
                continue
            handin = Handin(id or f"anon_{found['anonymous']}", self.name, name, parts={file or found["typed"]: entry})
            handin.late, handin.attempt = bool(found["late"]), int(attachment or 0)
            handin.review = "It is a link or typed text, which only a person can grade." if found["typed"] else ""
            yield handin

    def completed(self, attempt: Handin) -> Handin:
        """Canvas numbers a name that was used before, which would break `import model` and `open("config.json")`."""
        plain = {name: _unnumbered(name) for name in attempt.parts}
        counts = Counter(plain.values())
        parts = {}
        for name, entry in attempt.parts.items():
            parts[plain[name] if counts[plain[name]] == 1 else name] = entry
            # The student may have chosen the number, as in fold-1.csv, so data answers to both names.
            if len(plain) > 1 and not name.endswith((".py", ".ipynb", ".zip")):
                parts[name] = entry
        attempt.parts = parts
        return attempt

    def exported(self, table: Table) -> bool:
        headings = set(table.headings)
        return {"student", "id", "section"} <= headings or {"lastname", "id", "section", "sisloginid"} <= headings

    def maximum(self, target: Target) -> float | None:
        if not target.export or target.column is None:
            return None
        rows = (row for row in target.export.table.rows if not row.get("id") and _is_maximum(row))
        return next((number_or_none(row.cells[target.column]) for row in rows), None)

    def obstacle(self, target: Target, receipts: list[Receipt]) -> str:
        if any(map(is_anonymous, receipts)):
            return "Canvas cannot import scores under anonymous ids; turn anonymous grading off, and download again."
        if target.column is None and _DROPPED.search(target.header):
            return f"Canvas would take '{target.header}' for one of its totals; give another title with --column."
        if not target.export or target.column is None:
            return ""
        cells = (person.row.cells[target.column] for person in target.export.people)
        words = [cell for cell in cells if cell and cell.upper() not in ("EX", "N/A") and number_or_none(cell) is None]
        if words or self.maximum(target) == 0:
            holds = f"holds '{words[0]}'" if words else "is out of 0"
            return f"'{target.header}' {holds}; set that assignment to points, and export the gradebook again."
        return ""

    def cautions(self, target: Target) -> list[str]:
        if target.export:
            return []
        return ["If Canvas has an assignment of that title, its scores and its points are replaced, excused or not."]

    def protects(self, target: Target, row: Row) -> str:
        cell = "" if target.column is None else row.cells[target.column].upper()
        return {"EX": "are excused", "N/A": "are not assigned it"}.get(cell, "")

    def rows(self, target: Target, marks: list[ImportRow], maximum: float) -> list[list[str]]:
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", target.header]
        # Canvas reads this row as the maximum, so one that we do not know is left alone.
        is_unknown = target.column is not None and self.maximum(target) is None
        rows = [header] if is_unknown else [header, ["    Points Possible", "", "", "", "", f"{maximum:.2f}"]]
        for mark in marks:
            others = [mark.row.get(name) if mark.row else "" for name in ("sisuserid", "sisloginid", "section")]
            rows.append([mark.name, mark.id, *others, mark.score])
        return rows

    def feedback_name(self, receipt: Receipt, person: Person | None, graded: str) -> str | None:
        """The student sees the file under the name of their own upload, so the graded one is the best."""
        names = sorted(receipt.uploads, key=lambda name: (name != graded, not name.endswith((".zip", ".ipynb", ".py"))))
        upload = receipt.uploads[names[0]] if names else ""
        if not (found := re.search(rf"(?:^|_){re.escape(receipt.id)}_([0-9]+)_", upload)):
            return None  # a link or typed text has no attachment
        # Canvas goes by the first two numbers between underscores, and ignores a last piece that starts with `link`.
        if re.search(r"(?:^|_)[0-9]+(?:_|$)", upload[: found.start()]) or upload.split("_")[-1].startswith("link"):
            owner = receipt.id if is_anonymous(receipt) else f"group_{receipt.id}"
            return f"{owner}_{found[1]}_feedback{PurePosixPath(upload).suffix}"
        return upload

    def may_share(self, receipt: Receipt, person: Person | None) -> bool:
        """A group's upload has the group's name, and the id of one member."""
        if not (person and person.name and receipt.name):
            return False
        letters = [sorted(c for c in name.casefold() if c.isalpha()) for name in (person.name, receipt.name)]
        return letters[0] != letters[1]


def is_anonymous(receipt: Receipt) -> bool:
    return receipt.lms == "Canvas" and receipt.id.startswith("anon_")


def _is_maximum(row: Row) -> bool:
    return "pointspossible" in map(heading, row.cells)


def _unnumbered(name: str) -> str:
    found = _REPEAT.fullmatch(name)
    return found[1] + found[2] if found else name
