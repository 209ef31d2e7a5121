"""Who decided what, and undoing it."""

import textwrap
from datetime import datetime
from itertools import groupby

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from autograder.gradebook.journal import HandMark, JournalEntry, Regrade, Subject
from autograder.model.results import number
from autograder.model.writing import Rubric
from autograder.reports.sums import signed
from autograder.web.desk import Desk
from autograder.web.visit import Rejected, current

views = Blueprint("history", __name__)

_ENTRIES = 200
_WORDS = {
    "typed_mark": "mark",
    "typed_comment": "comment",
    "accept": "accepted",
    "release": "accepted",
    "suspect": "doubt",
}


@views.get("/history")
def history(rejected: Rejected | None = None) -> ResponseReturnValue:
    visit = current()
    desk = visit.desk
    student = desk.by_handle.get(request.args.get("student", ""))
    before = request.args.get("before", desk.journal.length + 1, type=int)
    entries = desk.journal.history(_ENTRIES, before, student.id if student else None)
    rows = []
    for _, run in groupby(
        entries, lambda entry: (entry.action, entry.subject.kind, entry.subject.question, entry.value)
    ):
        same = list(run)
        students = [desk.by_id[entry.subject.student] for entry in same if entry.subject.student in desk.by_id]
        time = datetime.fromisoformat(same[0].time).astimezone()
        rows.append((f"{time:%Y-%m-%d %H:%M}", same[0], students, _described(desk, same[0])))
    return visit.page("history.html", rejected, rows=rows, older=entries[-1].number if len(entries) == _ENTRIES else 0)


@views.post("/undo")
def undo() -> ResponseReturnValue:
    """Takes back this marker's last action, and shows where that was."""
    visit = current()
    desk, journal = visit.desk, visit.desk.journal
    if not (entries := journal.to_undo(visit.marker)):
        return history(Rejected("You have nothing left to undo."))
    later = (journal.last(entry.subject) for entry in entries)
    changed = [
        (e, now) for e, now in zip(entries, later, strict=True) if now and (now.value, now.work) != (e.value, e.work)
    ]
    if changed:
        reason = f"{changed[0][1].author} has changed that since, so it was not undone."
        visit.save([JournalEntry(Subject("undo"), reason, undoes=entries[0].action)])
        return history(Rejected(f"{reason} Undo again for your action before it."))
    visit.save(replace(journal.before(entry), undoes=entry.action) for entry in entries)
    kind, student_id, question = entries[0].subject
    if not (student := desk.by_id.get(student_id)):
        return redirect(url_for(".history"), 303)
    if kind == "mark" and question in desk.piles and student in desk.keys:
        return redirect(visit.link("answers.answer", student, id=question), 303)
    return redirect(visit.link("review.student", student), 303)


def _described(desk: Desk, entry: JournalEntry) -> str:
    (kind, _, question), value = entry.subject, entry.value
    match value:
        case None:
            said = "withdrawn"
        case HandMark(items, points, comment):
            keys = [str(key) for key, item in enumerate(desk.book.rubric(question).items, 1) if item.id in items]
            parts = [
                f"item {', '.join(keys)}" if keys else "",
                "" if points is None else f"{number(points)} points",
                comment,
            ]
            said = "; ".join(filter(None, parts)) or "no item"
        case Regrade(score, comment, automatic):
            said = comment if score is None else f"{number(automatic)} to {number(score)}; {comment}"
        case Rubric(rubric_items):
            said = "\n".join(f"{signed(item.points)} {textwrap.shorten(item.comment, 80)}" for item in rubric_items)
        case list():
            said = " ".join(value) or "nothing was in doubt"
        case _:
            said = number(value) if isinstance(value, float) else str(value)
    return f"{'Undo. ' if entry.undoes else ''}{question} {_WORDS.get(kind, kind)}: {said}".replace("  ", " ").strip()
