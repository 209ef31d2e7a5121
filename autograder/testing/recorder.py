"""Runs the tests on the reference and on each known mistake, and keeps what happens."""

import hashlib
import inspect
import re
from collections import Counter
from fractions import Fraction

import pytest
from msgspec.structs import replace

from autograder.course import Assignment, Table
from autograder.errors import UserError, suggest
from autograder.sandbox import randomness, wire
from autograder.sandbox.calls import Call
from autograder.testing import session
from autograder.testing.recording import Case, Question, Recording, Symptom
from autograder.testing.reference import Reference
from autograder.testing.stub import Stubs
from autograder.testing.trial import Trial
from autograder.testing.vacuity import require_substance

_COLUMNS = """status score max_score name autograded manual submitted due hours_late penalty override comment review
    student""".split()
# A table of marks is read by its headings, without their case and punctuation.
_MARKS_HEADINGS = """comments extension duedate days hours fullname firstname lastname id identifier studentid
    userid sid username login email""".split()


def outline(assignment: Assignment, tests: dict[str, pytest.Function], seed: str = "") -> list[Question]:
    """The questions with their points, and their cases without answers."""
    settings = assignment.settings
    groups: dict[str, dict[str, pytest.Function]] = {id: {} for id in settings.points}
    for id, test in tests.items():
        groups.setdefault(_mark(id, test).kwargs["id"], {})[id] = test
    tested = [id for id, group in groups.items() if group]
    for id in (*settings.points, *settings.allow_in):
        if id not in tested:
            path = assignment.folder / "assignment.toml"
            raise UserError(f"{path} names the question '{id}', which has no test; {suggest(id, tested)}")

    _check_names(tested, list(settings.written))

    questions: list[Question] = []
    for id, group in groups.items():
        question = _question(id, group, settings.points.get(id), f"{assignment.slug}/", seed)
        if question.needs and question.needs not in (earlier.id for earlier in questions):
            raise UserError(f"'{id}' needs '{question.needs}', which must be a question that comes before it.")
        questions.append(question)
    return questions


def _check_names(questions: list[str], written: list[str]) -> None:
    def plain(name: str) -> str:
        return re.sub(r"[\W_]", "", name.casefold())

    for id in (*questions, *written):
        taken = [*_COLUMNS, *_MARKS_HEADINGS] if id in written else _COLUMNS
        if plain(id) in map(plain, taken) or (id in written and id in questions):
            raise UserError(f"The question '{id}' has the name of another column of the gradebook; rename it.")


def record(assignment: Assignment, tests: dict[str, pytest.Function], seed: str) -> Recording:
    reference, tables = Reference(assignment), assignment.tables(seed)
    questions = outline(assignment, tests, seed)
    ids = [question.id for question in questions]
    for mistake in reference.mistakes:
        if mistake.question not in ids:
            fix = suggest(mistake.question, ids)
            raise UserError(f"The mistake {mistake.name} is of '{mistake.question}', not a question; {fix}")
    with randomness.borrowed():
        right = {case.id: _right_trial(case, tests[case.id], reference, tables) for q in questions for case in q.cases}
        require_substance(list(right.values()))
        questions = [
            replace(q, cases=[_record_case(q, right[case.id], tests[case.id], reference) for case in q.cases])
            for q in questions
        ]
    calls = _calls(questions)
    names, metered = _names(calls), _names(_calls([question for question in questions if question.metered]))
    inputs = [
        value
        for trial in right.values()
        for call in (e.call for e in trial.history)
        for value in (*call.args, *call.kwargs.values())
    ]
    libraries = ["pandas"] if any(type(value).__module__.startswith("pandas") for value in inputs) else []
    template = Stubs(reference.source, names).script
    return Recording(assignment.slug, names, template, questions, tables, libraries, metered)


def _calls(questions: list[Question]) -> list[Call]:
    return [Call(*wire.decode(a.call)) for question in questions for case in question.cases for a in case.answers]


def _names(calls: list[Call]) -> list[str]:
    return list(dict.fromkeys(call.name for call in calls if not call.on))


def _mark(id: str, test: pytest.Function) -> pytest.Mark:
    if mark := test.get_closest_marker("question"):
        return mark
    raise UserError(f"The test {id} counts towards no question; give it a @question(...) decorator.")


def _question(id: str, tests: dict[str, pytest.Function], total: float | None, salt: str, seed: str) -> Question:
    marks = {case: _mark(case, test).kwargs for case, test in tests.items()}
    siblings = Counter(case.partition("[")[0] for case in tests)
    # Fractions of the decimal that the author wrote, so that the shares add up exactly.
    shares = {case: Fraction(str(marks[case]["points"])) / siblings[case.partition("[")[0]] for case in tests}
    if min(shares.values()) < 0 or (total and not any(shares.values())):
        raise UserError(f"The tests of '{id}' cannot share its points; give them points above zero.")
    scale = Fraction(str(total)) / (sum(shares.values()) or 1) if total is not None else 1
    cases = []
    for case, test in tests.items():
        hidden = case.startswith(session.HIDDEN_TESTS)
        title = " ".join((inspect.getdoc(test.function) or test.originalname).split("\n\n")[0].split())
        digest = hashlib.sha256(f"{seed if hidden else ''}/{salt}{case}".encode()).hexdigest()
        share, mark = (shares[case] * scale).as_integer_ratio(), marks[case]
        metered = "cost" in test.fixturenames
        cases.append(Case(case, title, hidden, share, mark["hint"], digest, metered=metered, stretch=mark["stretch"]))
    needs = next((mark["needs"] for mark in marks.values() if mark["needs"]), "")
    return Question(id, float(sum(case.points for case in cases)), needs, cases)


def _right_trial(case: Case, test: pytest.Function, reference: Reference, tables: dict[str, Table]) -> Trial:
    trial = Trial(case, reference.subject(), tables, is_reference=True)
    if error := session.run(test, trial):
        cause = " ".join(trial.explain(error).message.split()).rstrip(".")
        raise UserError(f"The reference fails {case.id} ({cause}); correct the test or solution.py.")
    return trial


def _record_case(question: Question, right: Trial, test: pytest.Function, reference: Reference) -> Case:
    case, tables = replace(right.case, answers=right.answers), right.tables
    symptoms = []
    for mistake in reference.mistakes:
        # A slow solution gives the right answers, so it has no symptom to record.
        if mistake.question == question.id and not question.metered:
            trial = Trial(case, reference.subject(mistake), tables)
            if session.run(test, trial):
                symptoms.append(Symptom(mistake.hint, trial.outcomes(right)))
    return replace(case, symptoms=symptoms)
