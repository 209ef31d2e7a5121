"""One request: who is marking, and the steps that every view takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from flask import abort, g, request, url_for
from msgspec.structs import replace

from autograder.files.digests import digest
from autograder.files.tables import read_number
from autograder.files.text import printable
from autograder.gradebook.journal import JournalEntry
from autograder.gradebook.students import Student
from autograder.model.results import number
from autograder.reports.pages import environment
from autograder.web.desk import Desk

TEMPLATES = Path(__file__).parent / "templates"
PAGE_SIZE = 50

Item = TypeVar("Item")


class Rejected(Exception):
    """Nothing was saved. The page is shown again with this reason, and with what the marker typed."""


@dataclass
class Visit:
    desk: Desk
    marker: str
    browser: str
    shows_names: bool
    status: str
    """Of the files."""

    def who(self, student: Student) -> str:
        if not self.shows_names:
            return f"Student {self.desk.handles[student][:6]}"
        return f"{student.name} ({student.id})" if student.name else student.id

    def student(self, handle: str) -> Student:
        return self.desk.by_handle.get(handle) or abort(404)

    def link(self, view: str, student: Student, **others: Any) -> str:
        return url_for(view, handle=self.desk.handles[student], **others)

    def claim(self, what: object) -> str:
        return self.desk.claims.take(self.browser, self.marker, what)

    def save(self, entries: Iterable[JournalEntry]) -> None:
        self.desk.journal.add(replace(entry, author=self.marker) for entry in entries)
        self.desk.refresh()

    def page(self, name: str, rejected: Rejected | None = None, **values: Any) -> tuple[str, int]:
        values |= {"visit": self, "desk": self.desk, "book": self.desk.book, "url_for": url_for, "request": request}
        values["onward"] = "" if rejected else "Enter"  # which is pressed by habit, and would hide the refusal
        page = environment(TEMPLATES).get_template(name).render(values, rejected=rejected and str(rejected))
        return page, 409 if rejected else 200


def current() -> Visit:
    return g.visit


def version(*facts: object) -> str:
    """Goes out with a form and comes back with it, to show that the marker saw what they are changing."""
    return digest([msgspec.msgpack.encode(facts)]).hex()[:16]


def typed_text(name: str) -> str:
    return printable(request.form.get(name, "").replace("\r\n", "\n").strip())


def typed_points(name: str, least: float, most: float) -> float | None:
    if not (text := request.form.get(name, "").strip()):
        return None
    try:
        points = read_number(text)
    except ValueError:
        raise Rejected(f"'{text[:40]}' is not a number; write points like 2.5.") from None
    if not least <= points <= most:
        raise Rejected(f"{number(points)} is not between {number(least)} and {number(most)}.")
    return points


def paged(items: list[Item]) -> dict[str, Any]:
    start = max(request.args.get("start", 0, type=int), 0)
    return {"items": items[start : start + PAGE_SIZE], "start": start, "count": len(items), "size": PAGE_SIZE}
