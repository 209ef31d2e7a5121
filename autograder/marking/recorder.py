"""Runs the tests on the reference and on each known mistake, and keeps what happens."""

import hashlib
import inspect
import re
from collections import Counter
from fractions import Fraction
from functools import partial
from typing import Any

import pytest
from msgspec.structs import replace

from autograder.files.course import Master
from autograder.files.digests import digest
from autograder.files.packages import import_names
from autograder.files.supplies import linked_files, listed_files
from autograder.files.tables import is_reserved
from autograder.marking import session
from autograder.marking.comparing.containers import handles_in
from autograder.marking.exchange import Exchange
from autograder.marking.recording import Case, Question, Recording, Supplies
from autograder.marking.reference import Reference
from autograder.marking.reference_trial import Effects, ReferenceTrial, effects_in
from autograder.marking.slips import authors_lines
from autograder.marking.symptoms import Symptoms
from autograder.marking.trial import Trial
from autograder.marking.vacuity import complaints
from autograder.model.errors import UserError, suggest
from autograder.protocol import wire
from autograder.source.flaws import flaws_of
from autograder.source.imports import imported_modules
from autograder.source.starter import Starter
from autograder.worker import randomness


def questions_of(master: Master, tests: dict[str, pytest.Function], seed: str = "") -> list[Question]:
    """The questions with their points, and their cases without answers. Those that the settings remove are left out."""
    settings = master.settings
    groups: dict[str, dict[str, pytest.Function]] = {id: {} for id in settings.points}
    for id, test in tests.items():
        groups.setdefault(_mark(id, test).kwargs["id"], {})[id] = test
    tested = [id for id, group in groups.items() if group]
    for id in (*settings.points, *settings.allow_in, *settings.remove):
        if id not in tested and not (
            id in settings.remove and (id in settings.listed_written or id in settings.points)
        ):
            path = master.folder / "assignment.toml"
            raise UserError(f"{path} names the question '{id}', which has no test; {suggest(id, tested)}")
    _check_names(tested, list(settings.written))

    questions: list[Question] = []
    removed = set(settings.remove)
    for id, group in groups.items():
        if id in removed:
            continue
        question = _question(id, group, settings.points.get(id), f"{master.slug}/", seed)
        if question.needs in removed:
            if id.startswith(f"{question.needs}_"):  # its cost or stability
                removed.add(id)
                continue
            question = replace(question, needs="")
        if question.needs and question.needs not in (earlier.id for earlier in questions):
            raise UserError(f"'{id}' needs '{question.needs}', which must be a question that comes before it.")
        questions.append(question)
    if not questions:
        raise UserError(f"{master.slug} has no question left", "keep at least one that has a test.")
    return questions


def _check_names(questions: list[str], written: list[str]) -> None:
    for id in (*questions, *written):
        if is_reserved(id, id in written) or (id in written and id in questions):
            raise UserError(f"The question '{id}' has the name of another column of the gradebook; rename it.")


def reference_of(master: Master, seed: str) -> Reference:
    return Reference(master, Supplies(master.datasets(seed), listed_files(master)))


def record(master: Master, tests: dict[str, pytest.Function], seed: str, reference: Reference) -> Recording:
    recording, symptoms = record_answers(master, tests, seed, reference)
    symptoms.record_all()
    return recording


def record_answers(
    master: Master, tests: dict[str, pytest.Function], seed: str, reference: Reference
) -> tuple[Recording, Symptoms]:
    """The known mistakes have yet to run."""
    supplies, questions = reference.supplies, questions_of(master, tests, seed)
    ids = [question.id for question in questions]
    removed = [*dict.fromkeys(id for case, test in tests.items() if (id := _mark(case, test).kwargs["id"]) not in ids)]
    with randomness.borrowed():
        right = _right_trials(questions, tests, reference, supplies)
        exchanges = [exchange for trial in right.values() for exchange in trial.history]
        read = {e.call.name: e.got for e in exchanges if e.call.is_global and e.call.mode == "get"}
        variables = [name for name in read if not _is_defined(name, reference)]
        for question in questions:
            question.cases[:] = [_with_answers(right[case.id]) for case in question.cases]
        symptoms = Symptoms(tests, dict(right))
        for mistake in reference.mistakes_in(questions, [*removed, *master.settings.remove]):
            wrong = reference.value_of(mistake) if mistake.replaces in variables else mistake.code
            subject = partial(reference.subject, {mistake.replaces: wrong})
            symptoms.expect(questions[ids.index(mistake.question)], mistake.hint, subject)
    _check_measures(questions)
    names = list(dict.fromkeys(name for question in questions for name in question.names))
    recording = Recording(
        master.slug,
        names,
        Starter(reference.sources, names, supplies.files).all_code,
        questions,
        supplies.datasets,
        _libraries(master, exchanges),
        metered=list(dict.fromkeys(name for question in questions if question.metered for name in question.names)),
        variables=variables,
        drawn=[name for name in variables if _holds_a_figure(read[name])],
        files=supplies.files,
        linked=[digest([content]) for content in linked_files(master).values()],
        modules=master.settings.modules,
        removed=removed,
        pairs=sorted({pair for trial in right.values() for pair in trial.pairs}),
        harmless=[(f.kind, f.function, f.name) for name in names for f in flaws_of(reference.graph, name, names)],
    )
    return recording, symptoms


def uses_torch(master: Master) -> bool:
    code = [*master.sources.values(), *(path.read_text(errors="replace") for path in master.folder.glob("*.py"))]
    imported = {module.partition(".")[0] for source in code if "torch" in source for module in imported_modules(source)}
    return "torch" in (*imported, *import_names(master.settings.requires))


def _libraries(master: Master, exchanges: list[Exchange]) -> list[str]:
    has_tables = any(wire.holds(exchange.call.arguments, "frame", "series", "cell") for exchange in exchanges)
    imported = [exchange.call.name for exchange in exchanges if exchange.call.mode == "import"]
    return list(dict.fromkeys(["pandas"] * has_tables + ["torch"] * uses_torch(master) + imported))


def _is_defined(name: str, reference: Reference) -> bool:
    return any(re.search(rf"^(?:def|class) +{name}\b", source, re.MULTILINE) for source in reference.sources.values())


def _holds_a_figure(value: Any) -> bool:
    return any(kind.startswith(("matplotlib", "seaborn")) for handle in handles_in(value) for kind in handle.lineage)


def _check_measures(questions: list[Question]) -> None:
    rising: dict[str, bool] = {}
    for question in questions:
        for measure in (measure for case in question.cases for measure in case.measures):
            if question.metered:
                raise UserError(f"'{question.id}' has both a bound and a measure", "make them two questions.")
            if rising.setdefault(measure.name, measure.is_rising) != measure.is_rising:
                raise UserError(f"One test wants '{measure.name}' high, and another low", "rename one of them.")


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


def _right_trials(
    questions: list[Question], tests: dict[str, pytest.Function], reference: Reference, supplies: Supplies
) -> dict[str, ReferenceTrial]:
    def run_all(effects: Effects | None) -> list[ReferenceTrial]:
        trials = [ReferenceTrial(case, reference.subject(), supplies, effects) for q in questions for case in q.cases]
        for trial in trials:
            if error := session.run(tests[trial.case.id], trial):
                raise _reference_failure(trial, error, tests[trial.case.id], reference)
        return trials

    trials = run_all(None)
    # What a function changes in any test is compared in all, also where it should be left as it was.
    if (effects := effects_in(trials)) is not None:
        trials = run_all(effects)
    for trial, complaint in complaints(trials):
        raise UserError(f"{session.named(tests[trial.case.id], trial)} {complaint}")
    return {trial.case.id: trial for trial in trials}


def _reference_failure(trial: Trial, error: BaseException, test: pytest.Function, reference: Reference) -> UserError:
    if hasattr(error, "failure") or isinstance(error, AssertionError | pytest.fail.Exception):
        cause, fix = trial.explain(error).message, "correct the test or the reference."
    else:
        cause, fix = f"{type(error).__name__}: {error}", "correct that line."
    if isinstance(error, FileNotFoundError):
        fix = "list the file under `files`, and in a test open it with `data.file`."
    lines = authors_lines(error, [test.path.parent, reference.folder])
    if (inner := trial.crossing.last_error) and str(inner) in cause:
        lines += [f"called back at {line}" for line in authors_lines(inner, [test.path.parent])]
    at = f"{trial.case.id} ({'; '.join(lines)})" if lines else session.named(test, trial)
    return UserError(f"The reference fails {at}: {' '.join(cause.split()).rstrip('.')}", fix)


def _with_answers(right: ReferenceTrial) -> Case:
    measures = [replace(measure, value=None) for measure in right.measures]
    return replace(right.case, answers=right.answers, asides=right.asides, measures=measures)
