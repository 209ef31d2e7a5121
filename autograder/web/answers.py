"""Marking written answers, question by question."""

from collections import Counter

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from autograder.gradebook.decisions import Standing
from autograder.gradebook.journal import HandMark, JournalEntry, Subject
from autograder.gradebook.students import Student
from autograder.model.writing import Rubric, RubricItem
from autograder.web.visit import Rejected, Visit, current, paged, typed_points, typed_text, version

views = Blueprint("answers", __name__, url_prefix="/question/<path:id>")

_MOST = 10_000


@views.before_request
def _know_question() -> None:
    if (request.view_args or {})["id"] not in current().desk.piles:
        abort(404)


@views.get("/all")
def listed(id: str) -> ResponseReturnValue:
    desk = current().desk
    rows: list[list[Student]] = []
    for pile in desk.piles[id]:
        alike: dict[object, list[Student]] = {}
        for student in pile:
            alike.setdefault(version(_state(desk.standing(student, id))), []).append(student)
        rows += alike.values()
    if item := request.args.get("item", type=int):
        rows = [row for row in rows if item in desk.standing(row[0], id).mark.items]
    return current().page("answers.html", id=id, **paged(rows))


@views.get("/next")
def next_unmarked(id: str) -> ResponseReturnValue:
    visit = current()
    desk, piles = visit.desk, visit.desk.piles[id]
    after = desk.by_handle.get(request.args.get("after", ""))
    start = desk.places[id].get(after, 0) if after else 0
    # One who is passed over comes up last. Others with the same answer may still need a mark of their own.
    first = 1 if after and after in desk.keys and not desk.standing(after, id).is_done else 0
    held = desk.claims.others(visit.browser)
    for step in range(first, first + len(piles)):
        pile = piles[(start + step) % len(piles)]
        student = next((student for student in pile if not desk.standing(student, id).is_done), None)
        if student and (id, pile[0].id) not in held:
            visit.claim((id, pile[0].id))
            return redirect(visit.link("answers.answer", student, id=id), 303)
    return redirect(url_for("home", finished=id), 303)


@views.route("/answer/<handle>", methods=["GET", "POST"])
def answer(id: str, handle: str) -> ResponseReturnValue:
    visit = current()
    desk, student, rejected = visit.desk, visit.student(handle), None
    if student not in desk.keys:
        abort(404)
    if request.method == "POST":
        try:
            if "rubric" in request.form:
                _edit_rubric(visit, id)
            else:
                _mark(visit, id, student)
        except Rejected as reason:
            rejected = reason
        else:
            is_next = request.form.get("do") == "next"
            return redirect(url_for(".next_unmarked", id=id, after=handle) if is_next else request.full_path, 303)
    pile, rubric = desk.piles[id][desk.places[id][student]], desk.book.rubric(id)
    return visit.page(
        "answer.html",
        rejected,
        id=id,
        student=student,
        question=desk.book.cohort.brief.questions.get(id),
        writing=desk.writing(student, id),
        standing=desk.standing(student, id),
        together=_together(visit, id, student),
        holder=visit.claim((id, pile[0].id)),
        rubric=rubric,
        uses=Counter(item for other in desk.keys for item in desk.standing(other, id).mark.items),
        seen=_seen(visit, id, student),
        fields=version(desk.standing(student, id).mark.points, desk.standing(student, id).mark.comment),
        rubric_seen=version(rubric, desk.book.written[id]),
    )


def _state(standing: Standing) -> tuple[object, ...]:
    return standing.mark, standing.typed, standing.doubt


def _together(visit: Visit, id: str, student: Student) -> list[Student]:
    """Those whom one mark serves: they gave the same answer, and so far it stands the same for them."""
    desk = visit.desk
    pile = student.team if "alone" in request.args else desk.piles[id][desk.places[id][student]]
    state = _state(desk.standing(student, id))
    return [other for other in pile if _state(desk.standing(other, id)) == state]


def _seen(visit: Visit, id: str, student: Student) -> str:
    desk = visit.desk
    ids = [other.id for other in _together(visit, id, student)]
    return version(desk.writing(student, id), _state(desk.standing(student, id)), ids)


def _mark(visit: Visit, id: str, student: Student) -> None:
    desk, form = visit.desk, request.form
    standing, rubric = desk.standing(student, id), desk.book.rubric(id)
    points, comment = typed_points("points", 0, desk.book.written[id] or _MOST), typed_text("comment")
    is_untouched = version(points, comment) == form.get("fields")
    if is_untouched and form.get("do", "save") in ("next", "save") and "toggle" not in form:
        return
    if form.get("seen") != _seen(visit, id, student):
        entry = desk.journal.last(Subject("mark", student.id, id)) or standing.entry
        by = f" The last mark is from {entry.author}." if entry else ""
        raise Rejected(f"This answer or its mark changed while you were looking, so yours was not saved.{by}")
    mark = replace(standing.mark, points=points, comment=comment, replaces=standing.typed)
    if "toggle" in form:
        mark = replace(mark, items=_toggled(rubric, mark.items, form.get("toggle", type=int)))
        mark = replace(mark, points=None) if points == standing.mark.points else mark
    elif form.get("do") == "zero":
        mark = replace(mark, points=0.0, items=[item for item in mark.items if item != _full_marks(rubric)])
    elif form.get("do") == "keep" and rubric.score(mark.items, 1) is None and points is None:
        mark = replace(mark, points=standing.points)
    _own_rubric(visit, id)
    if form.get("do") == "clear":
        mark = HandMark(comment=comment)
    together = _together(visit, id, student)
    visit.save(JournalEntry(Subject("mark", s.id, id), mark, s.work_digest) for s in together)


def _full_marks(rubric: Rubric) -> int | None:
    """A first item that takes nothing off says that all is right, which no deduction goes with."""
    return rubric.items[0].id if rubric.items and not (rubric.from_zero or rubric.items[0].points) else None


def _toggled(rubric: Rubric, chosen: list[int], toggle: int | None) -> list[int]:
    points = {item.id: item.points for item in rubric.items}
    if toggle is None or toggle not in points:
        raise Rejected("That item has been taken out of the rubric.")
    if toggle in chosen:
        return [item for item in chosen if item != toggle]
    if toggle == _full_marks(rubric):
        chosen = [item for item in chosen if points.get(item, 0) >= 0]
    elif points[toggle] < 0:
        chosen = [item for item in chosen if item != _full_marks(rubric)]
    return sorted([*chosen, toggle])


def _own_rubric(visit: Visit, id: str) -> None:
    """Marks name their items by number, so the folder takes a copy of the assignment's rubric before the first."""
    journal, subject = visit.desk.journal, Subject("rubric", question=id)
    if not journal.last(subject):
        journal.add([JournalEntry(subject, visit.desk.book.rubric(id), author="rubric.toml")])


def _edit_rubric(visit: Visit, id: str) -> None:
    book = visit.desk.book
    rubric, most = book.rubric(id), book.written[id]
    if request.form["rubric"] != version(rubric, most):
        entry = book.journal.last(Subject("rubric", question=id))
        raise Rejected(f"{entry.author if entry else 'Somebody'} changed the rubric meanwhile, so yours was not saved.")
    worth, from_zero = typed_points("worth", 0, _MOST) or most, "from_zero" in request.form
    unused = 1000 + book.journal.length  # above any that an assignment ships, and any that the journal has had
    items = []
    for name, number in [*((item.id, item.id) for item in rubric.items), ("new", unused)]:
        points, comment = typed_points(f"points-{name}", -_MOST, _MOST), typed_text(f"comment-{name}")
        if f"remove-{name}" in request.form or (name == "new" and points is None and not comment):
            continue
        if points is None or not comment:
            raise Rejected("Each item needs its points and a comment.")
        is_known = any((item.id, item.points) == (number, points) for item in rubric.items)
        if points > 0 and not (from_zero or is_known or request.form[f"points-{name}"].strip().startswith("+")):
            raise Rejected(
                f"Marks start at full points here. Write -{points:g} to take off, or +{points:g} to give back."
            )
        items.append(RubricItem(points, comment, number))
    _own_rubric(visit, id)
    changes = {"rubric": (rubric, Rubric(items, from_zero)), "points": (most, worth)}
    visit.save(JournalEntry(Subject(kind, question=id), new) for kind, (old, new) in changes.items() if new != old)
