"""Runs the tests on the reference and on each known mistake, and keeps what happens."""

import hashlib
import inspect
from collections import Counter
from fractions import Fraction

import pytest
from msgspec.structs import replace

from autograder.files.course import Master
from autograder.files.tables import heading
from autograder.marking import session
from autograder.marking.display import named_arguments
from autograder.marking.recording import Case, Question, Recording, Symptom
from autograder.marking.reference import Reference
from autograder.marking.trial import Trial
from autograder.marking.vacuity import require_substance
from autograder.model.assignment import Dataset
from autograder.model.errors import UserError, suggest
from autograder.source.stubs import Stubs
from autograder.worker import randomness

_COLUMNS = """status score max_score name autograded manual submitted due hours_late penalty override comment review
    student""".split()
# A table of marks is read by its headings, without their case and punctuation.
_MARKS_HEADINGS = """reviewed marker extension duedate days hours fullname firstname lastname id identifier studentid
    userid sid username login email""".split()


def questions_of(master: Master, tests: dict[str, pytest.Function], seed: str = "") -> list[Question]:
    """The questions with their points, and their cases without answers."""
    settings = master.settings
    groups: dict[str, dict[str, pytest.Function]] = {id: {} for id in settings.points}
    for id, test in tests.items():
        groups.setdefault(_mark(id, test).kwargs["id"], {})[id] = test
    tested = [id for id, group in groups.items() if group]
    for id in (*settings.points, *settings.allow_in):
        if id not in tested:
            path = master.folder / "assignment.toml"
            raise UserError(f"{path} names the question '{id}', which has no test; {suggest(id, tested)}")
    _check_names(tested, list(settings.written))

    questions: list[Question] = []
    for id, group in groups.items():
        question = _question(id, group, settings.points.get(id), f"{master.slug}/", seed)
        if question.needs and question.needs not in (earlier.id for earlier in questions):
            raise UserError(f"'{id}' needs '{question.needs}', which must be a question that comes before it.")
        questions.append(question)
    return questions


def _check_names(questions: list[str], written: list[str]) -> None:
    for id in (*questions, *written):
        taken = [*_COLUMNS, *_MARKS_HEADINGS] if id in written else _COLUMNS
        if heading(id) in map(heading, taken) or (id in written and id in questions):
            raise UserError(f"The question '{id}' has the name of another column of the gradebook; rename it.")


def record(master: Master, tests: dict[str, pytest.Function], seed: str) -> Recording:
    reference, datasets = Reference(master), master.datasets(seed)
    questions = questions_of(master, tests, seed)
    ids = [question.id for question in questions]
    for mistake in reference.mistakes:
        if mistake.question not in ids:
            fix = suggest(mistake.question, ids)
            raise UserError(f"The mistake {mistake.name} is of '{mistake.question}', not a question; {fix}")
    with randomness.borrowed():
        cases = [case for question in questions for case in question.cases]
        right = {case.id: _right_trial(case, tests[case.id], reference, datasets) for case in cases}
        require_substance(list(right.values()))
        for question in questions:
            question.cases[:] = [_record_case(question, right[c.id], tests[c.id], reference) for c in question.cases]
    names = list(dict.fromkeys(name for question in questions for name in question.names))
    metered = list(dict.fromkeys(name for question in questions if question.metered for name in question.names))
    given = (named_arguments(exchange.call, []) for trial in right.values() for exchange in trial.history)
    has_tables = any(type(value).__module__.startswith("pandas") for values in given for value in values.values())
    template = Stubs(reference.source, names).script
    return Recording(master.slug, names, template, questions, datasets, ["pandas"] if has_tables else [], metered)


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
    return Question(id, float(sum(case.points for case in cases)), needs, sorted(cases, key=lambda case: case.hidden))


def _right_trial(case: Case, test: pytest.Function, reference: Reference, datasets: dict[str, Dataset]) -> Trial:
    trial = Trial(case, reference.subject(), datasets, records=True)
    if error := session.run(test, trial):
        cause = " ".join(trial.explain(error).message.split()).rstrip(".")
        raise UserError(f"The reference fails {case.id} ({cause}); correct the test or solution.py.")
    return trial


def _record_case(question: Question, right: Trial, test: pytest.Function, reference: Reference) -> Case:
    case, datasets = replace(right.case, answers=right.answers), right.datasets
    symptoms = []
    for mistake in reference.mistakes:
        # A slow solution gives the right answers, so it has no symptom to record.
        if mistake.question == question.id and not question.metered:
            trial = Trial(case, reference.subject(mistake), datasets)
            if session.run(test, trial):
                symptoms.append(Symptom(mistake.hint, trial.endings(right)))
    return replace(case, symptoms=symptoms)
