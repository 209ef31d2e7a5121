"""The review queue, regrades, and those who fail a question in the same way."""

from collections import Counter
from functools import partial

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from autograder.gradebook.journal import JournalEntry, Regrade, Subject
from autograder.gradebook.students import Student
from autograder.web.desk import Desk
from autograder.web.visit import Rejected, Visit, current, paged, typed_points, typed_text, version

views = Blueprint("review", __name__)


@views.get("/students")
def students() -> ResponseReturnValue:
    visit = current()
    desk, words = visit.desk, request.args.get("search", "").casefold().split()
    found = desk.flagged() if "flagged" in request.args else desk.book.students if visit.shows_names else desk.students
    found = [s for s in found if all(word in f"{s.name} {s.ids} {s.id} {desk.handles[s]}".casefold() for word in words)]
    return visit.page("students.html", **paged(found))


@views.get("/review/next")
def next_flagged() -> ResponseReturnValue:
    visit = current()
    desk, after = visit.desk, request.args.get("after", "")
    held = desk.claims.others(visit.browser)
    waiting = [student for student in desk.flagged() if student.id not in held and desk.handles[student] != after]
    if not waiting:
        return redirect(url_for("home"), 303)
    student = next((student for student in waiting if desk.handles[student] > after), waiting[0])
    visit.claim(student.id)
    return redirect(visit.link(".student", student), 303)


@views.route("/student/<handle>", methods=["GET", "POST"])
def student(handle: str) -> ResponseReturnValue:
    visit = current()
    desk, shown, rejected = visit.desk, visit.student(handle), None
    if request.method == "POST":
        try:
            if "question" in request.form:
                _regrade(visit, request.form["question"], shown.team)
                return redirect(request.path, 303)
            _accept(visit, shown)
            return redirect(url_for(".next_flagged", after=handle), 303)
        except Rejected as reason:
            rejected = reason
    key = desk.keys.get(shown)
    return visit.page(
        "student.html",
        rejected,
        student=shown,
        grade=desk.grade(shown),
        result=key and desk.store.result(key),
        sources=desk.store.sources(key) if key else {},
        holder=visit.claim(shown.id),
        seen=_doubts_seen(desk, shown),
        regrade_of=lambda id: _regrade_of(desk, shown, id),
        regrade_seen=lambda id: _regrades_seen(desk, id, shown.team),
    )


@views.get("/failures")
def failures() -> ResponseReturnValue:
    desk = current().desk
    groups = [(id, way, members) for (id, way), members in _failure_groups(desk).items() if len(members) > 1]
    groups.sort(key=lambda group: -len(group[2]))
    return current().page("failures.html", **paged(groups), regrade_of=partial(_regrade_of, desk))


@views.route("/failures/<way>", methods=["GET", "POST"])
def failure(way: str) -> ResponseReturnValue:
    visit, id = current(), request.args.get("question", "")
    desk, rejected = visit.desk, None
    members = _failure_groups(desk).get((id, way)) or abort(404)
    # Those who have a regrade of their own keep it.
    regrades = {member: _regrade_of(desk, member, id) for member in members}
    usual = next(
        (regrade for regrade, count in Counter(regrades.values()).most_common() if regrade and count > 1), None
    )
    served = [member for member in members if regrades[member] in (usual, None)]
    if request.method == "POST":
        try:
            _regrade(visit, id, served)
            return redirect(request.full_path, 303)
        except Rejected as reason:
            rejected = reason
    key = desk.keys[members[0]]
    sources = desk.store.sources(key)
    return visit.page(
        "failure.html",
        rejected,
        question=next(question for question in desk.store.result(key).questions if question.id == id),
        sources=dict(sorted(sources.items(), key=lambda source: f" {id}(" not in source[1])),  # its own cell first
        members=members,
        served=served,
        regrade=usual,
        holder=visit.claim((id, way)),
        seen=_regrades_seen(desk, id, served),
    )


def _failure_groups(desk: Desk) -> dict[tuple[str, str], list[Student]]:
    groups: dict[tuple[str, str], list[Student]] = {}
    for member in desk.keys:
        summary = desk.summary(member)
        for failed in summary.failures.items() if summary else ():
            groups.setdefault(failed, []).append(member)
    return groups


def _doubts_seen(desk: Desk, student: Student) -> str:
    return version(student.work_digest, desk.grade(student).review, desk.grade(student).score)


def _accept(visit: Visit, student: Student) -> None:
    desk = visit.desk
    if request.form.get("seen") != _doubts_seen(desk, student):
        raise Rejected("This row changed while you were looking, so nothing was accepted.")
    if desk.grade(student).status == "error":
        raise Rejected("There is no score to accept. Run `autograder grade` again.")
    entries = []
    for member in student.team:
        decision = desk.book.decision(member)
        earlier = decision.own("accept")
        if doubts := [doubt for doubt in desk.grade(member).review if doubt in desk.grade(student).review]:
            doubts += earlier.value if earlier and earlier.work == decision.work else []
            entries.append(JournalEntry(Subject("accept", member.id), doubts, decision.work))
    visit.save(entries)


def _regrade_of(desk: Desk, student: Student, id: str) -> Regrade | None:
    return next((entry.value for entry in desk.book.decision(student).shared("regrade", id)), None)


def _regrades_seen(desk: Desk, id: str, students: list[Student]) -> str:
    return version([(desk.keys.get(student), student.id, _regrade_of(desk, student, id)) for student in students])


def _regrade(visit: Visit, id: str, students: list[Student]) -> None:
    desk = visit.desk
    if id not in desk.book.assignment.questions:
        abort(404)
    score, comment = typed_points("score", 0, desk.book.assignment.questions[id]), typed_text("comment")
    if "withdraw" in request.form:
        score, comment = None, ""
    if score is not None and not comment:
        raise Rejected("A regrade needs a reason, which the student will see.")
    if request.form.get("seen") != _regrades_seen(desk, id, students):
        raise Rejected("This work or its regrade changed while you were looking, so yours was not saved.")
    entries = []
    for member in students:
        if (summary := desk.summary(member)) and id in summary.questions:
            regrade = Regrade(score, comment, summary.questions[id]) if comment else None
            entries.append(JournalEntry(Subject("regrade", member.id, id), regrade, member.work_digest))
    visit.save(entries)
