"""Tests the tests: right work earns everything, known mistakes are caught, and students get what they should."""

import hashlib
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import msgspec

from autograder.authoring.examiner import MARKED_DOWN, Examiner, Finding, Report, earned, marked_down
from autograder.authoring.leaks import find_leaks
from autograder.authoring.mistakes import WrongAnswer, wrong_answers
from autograder.authoring.mutation import mutate
from autograder.authoring.student_zip import student_files
from autograder.authoring.templates import Templates
from autograder.course import Assignment
from autograder.errors import UserError
from autograder.formats.archives import Files, write_files
from autograder.formats.notebooks import write_cells
from autograder.results import Result
from autograder.sandbox.host import Sandbox
from autograder.testing import recorder
from autograder.testing.suite import Suite

Check = Callable[[Sandbox], list[Finding]]


def verify(assignment: Assignment, seeds: int = 0, mutation: bool = False) -> Report:
    report = Report()
    try:
        examiner = Examiner(assignment, Suite.record(assignment))
        _check(examiner, seeds, report)
        # Tests that fail the reference would seem to catch every mutant.
        if mutation and not any(f.kind == MARKED_DOWN and f.text.startswith("solution.py") for f in report.findings):
            mutated = mutate(examiner)
            report.summary += mutated.summary
            report.findings += mutated.findings
    except UserError as error:  # one broken assignment must not hide the others' findings
        report.findings.append(Finding("broken assignment", str(error)))
    return report


def _check(examiner: Examiner, seeds: int, report: Report) -> None:
    assignment, wrong = examiner.assignment, wrong_answers(examiner)
    templates, shipped = Templates(assignment, examiner.suite.recording), student_files(assignment, examiner.suite)
    right = {"solution.py": examiner.source.encode()}
    right |= {f"right/{path.name}": path.read_bytes() for path in sorted(assignment.reference.glob("right/*.py"))}
    notebook = {"solution.ipynb": write_cells(templates.solved_cells(examiner.source))}

    checks: list[Check] = [lambda _: _check_student_folder(examiner, shipped)]
    checks += [partial(_check_right, examiner, *work) for work in (right | notebook).items()]
    checks += [partial(_check_blank, examiner, *work) for work in templates.files().items()]
    checks += [
        lambda _: find_leaks(examiner, shipped) + _stale_templates(assignment, templates) + _run_stubs(templates)
    ]
    report.findings += chain(*examiner.run(checks))
    marks = list(zip(wrong, examiner.run([partial(answer.mark, examiner) for answer in wrong]), strict=True))
    report.findings += chain(*(answer.judge(result) for answer, result in marks))
    slow = sum(bool(answer.slow) for answer in wrong)
    report.summary.append(f"right solutions: {len(right)}, mistakes: {len(wrong) - slow}, slow solutions: {slow}")

    if seeds:
        caught_by = [(answer, _caught_by(answer, result)) for answer, result in marks]
        repeats = [partial(_check_seed, examiner, right, caught_by, other_seed(assignment, n)) for n in range(seeds)]
        report.findings += chain(*examiner.run(repeats))
        report.summary.append(f"other seeds: {seeds}")


def other_seed(assignment: Assignment, number: int) -> str:
    """The same in every run, so that a finding can be repeated. It tells nothing of the secret seed."""
    return f"{number + 1}-{hashlib.sha256(f'{assignment.course.seed}/{number}'.encode()).hexdigest()[:8]}"


def _check_right(examiner: Examiner, name: str, content: bytes, sandbox: Sandbox) -> list[Finding]:
    return marked_down(name, examiner.mark(sandbox, {name: content}).questions)


def _check_blank(examiner: Examiner, name: str, content: bytes, sandbox: Sandbox) -> list[Finding]:
    questions = examiner.mark(sandbox, {name: content}).questions
    return [Finding("points for nothing", f"The blank {name} earns {earned(q)}.") for q in questions if q.score]


def _check_student_folder(examiner: Examiner, files: Files) -> list[Finding]:
    """With the zip's own engine, tests and recording."""
    script = f"{examiner.assignment.slug}.py"
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), files | {script: examiner.source.encode()})
        command = [sys.executable, "-m", "autograder", "check", script]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    output = (run.stdout + run.stderr).strip()
    return [Finding(MARKED_DOWN, f"solution.py fails `check` in the student zip.\n{output}")] * bool(run.returncode)


def _run_stubs(templates: Templates) -> list[Finding]:
    """As a student first meets them: the script from the top, and the notebook's cells in their order."""
    given = {templates.preamble, *templates.stubs.values()}
    cells = [cell.source for cell in templates.cells() if cell.source in given]
    findings = []
    for what, sources in (("script", [templates.script()]), ("notebook", cells)):
        namespace = {"__name__": __name__}
        try:
            for source in sources:
                exec(source, namespace)
        except Exception as error:
            findings.append(Finding("broken stub", f"The students' {what} stops at {type(error).__name__}: {error}"))
    return findings


def _stale_templates(assignment: Assignment, templates: Templates) -> list[Finding]:
    fix = f"run `autograder build {assignment.slug} --out dist`."
    return [
        Finding("stale template", f"{path} is not what the handout and the reference give; {fix}")
        for name, content in templates.files().items()
        if not (path := assignment.templates / name).is_file() or path.read_bytes() != content
    ]


def _caught_by(answer: WrongAnswer, result: Result) -> str:
    """The case that settles a mistake's verdict, if one case does."""
    if answer.slow or answer.keeps:
        return ""
    return next((q.first_failed.id for q in result.questions if q.first_failed), "")


def _check_seed(
    usual: Examiner, right: Files, wrong: list[tuple[WrongAnswer, str]], seed: str, sandbox: Sandbox
) -> list[Finding]:
    """Repeats only what this seed changes."""
    try:
        recording = recorder.record(usual.assignment, usual.suite.tests, seed)
    except UserError as error:
        return [Finding(MARKED_DOWN, str(error), seed)]
    examiner = replace(usual, suite=replace(usual.suite, recording=recording))
    before = {case.id: case for question in usual.questions for case in question.cases}
    cases = [case for question in examiner.questions for case in question.cases]
    changed = {case.id for case in cases if msgspec.structs.replace(before[case.id], seed=case.seed) != case}
    findings = []
    for name, content in right.items():
        findings += _check_right(examiner.with_cases(changed), name, content, sandbox)
    for answer, settled_by in wrong:
        own = [case.id for q in examiner.questions if q.id in answer.questions for case in q.cases]
        if changed.intersection([settled_by] if settled_by else own):
            findings += answer.judge(answer.mark(examiner.with_cases(changed.union(own)), sandbox))
    return [finding._replace(seed=seed) for finding in findings]
