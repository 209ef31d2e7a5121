"""Blackboard: its download, and the Grade Center's export and upload. It takes comments, but no files."""

import os
import re
from collections.abc import Container, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.files.handins import Entry, Handin, Receipt, small_text
from autograder.files.tables import Row, Table, heading
from autograder.lms.system import ImportRow, System, Target, as_html, inert, matches, number_or_none, time_or_none

_NAME = re.compile(r"(?P<who>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
_RECEIPT_OWNER = re.compile(r"[^:\n]*+: *+(.{0,300}) \((.{1,300})\)")
_POINTS = re.compile(r"\[Total Pts: (?:up to )?([\d.,]+) *([^\]]*)\]")
_FEEDBACK = ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"]


class Blackboard(System):
    name = "Blackboard"
    key = "username"
    assignment_column = r"(?!(?:Weighted )?Total \[)(.+?) *(?:\[.*\])? *\|\d+"
    quotes_all = True
    takes_files = False

    def handins(self, entries: list[Entry], enrolled: Container[str]) -> Iterator[Handin]:
        """A name is title_username, and both may hold underscores. A receipt or the roster tells them apart."""
        named = matches(_NAME, entries)
        shared = os.path.commonprefix([found["who"] for _, found in named])
        titles = [shared[: cut.start()] for cut in re.finditer("_", shared)] or [""]

        def confirmed() -> Iterator[str]:
            for entry, found in named:
                owner = None if found["file"] else _RECEIPT_OWNER.match(small_text(entry))
                users = {title: found["who"].removeprefix(f"{title}_") for title in titles}
                yield from (title for title, user in users.items() if user in enrolled or (owner and owner[2] == user))

        title = next(confirmed(), titles[-1])
        for entry, found in named:
            time = time_or_none("{}-{}-{} {}:{}:{}".format(*found["time"].split("-")))
            id = found["who"].removeprefix(f"{title}_")
            yield Handin(id, self.name, time=time, assignment=title, parts={found["file"] or "": entry})

    def completed(self, attempt: Handin) -> Handin:
        """Blackboard's receipt has the student's name, and the real names of files that the zip mangles."""
        if not (receipt := attempt.parts.pop("", None)):
            return attempt
        text = small_text(receipt)
        pairs = re.findall(r"(?m)^\t[^:\n]+: *(.+?)\r?\n\t[^:\n]+: *(.+?)\r?$", text)
        real = {zipped: PurePosixPath(original).name.lstrip(".") for original, zipped in pairs}
        renamed = {real.get(entry.name) or name: entry for name, entry in attempt.parts.items()}
        owner = _RECEIPT_OWNER.match(text)
        parts = renamed if len(renamed) == len(attempt.parts) else attempt.parts
        return replace(attempt, parts=parts, name=owner[1] if owner else "")

    def exported(self, table: Table) -> bool:
        has_column = any(re.search(r"\|\d+$", text) for text in table.header)
        return "username" in table.headings and (has_column or bool({"lastaccess", "availability"} & {*table.headings}))

    def maximum(self, target: Target) -> float | None:
        return number_or_none(found[1]) if (found := _POINTS.search(target.header)) else None

    def obstacle(self, target: Target, receipts: list[Receipt]) -> str:
        if (found := _POINTS.search(target.header)) and found[2] not in ("Score", ""):
            return f"'{target.header}' shows {found[2]}; set its primary display to Score, and download it again."
        return ""

    def protects(self, target: Target, row: Row) -> str:
        is_exempt = target.column is not None and row.cells[target.column].lower().startswith(("ex", "(ex"))
        return "are excused" if is_exempt else ""

    def old_comment(self, row: Row) -> str:
        return row.get("feedbacktolearner")

    def rows(self, target: Target, marks: list[ImportRow], maximum: float) -> list[list[str]]:
        names = ["Last Name", "First Name"] if target.export else []
        has_comments = any(mark.comment for mark in marks)
        rows = [[*names, "Username", target.header, *(_FEEDBACK if has_comments else [])]]
        for mark in marks:
            old = {name: mark.row.get(heading(name)) if mark.row else "" for name in (*names, *_FEEDBACK)}
            notes, notes_format, comment, comment_format = (inert(old[name]) for name in _FEEDBACK)
            if mark.comment:
                comment, comment_format = as_html(mark.comment), "HTML"
            feedback = [notes, notes_format or "SMART_TEXT", comment, comment_format or "SMART_TEXT"]
            rows.append([*(old[name] for name in names), mark.id, mark.score, *(feedback if has_comments else [])])
        return rows
