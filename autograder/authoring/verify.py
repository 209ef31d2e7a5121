"""Tests the tests: right work earns everything, known mistakes are caught, and students get what they should."""

import ast
import contextlib
import hashlib
import io
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import msgspec

from autograder.authoring.bench import MARKED_DOWN, Bench, Finding, Report, earned, marked_down
from autograder.authoring.leaks import find_leaks, shown_variables
from autograder.authoring.mistakes import WrongAnswer, wrong_answers
from autograder.authoring.mutation import mutate
from autograder.export.brief import read_brief
from autograder.export.student_zip import student_files
from autograder.export.templates import Templates
from autograder.files.archives import Files, write_files
from autograder.files.course import SOLUTION, Master, read_text
from autograder.files.notebooks import write_cells
from autograder.files.supplies import unshipped
from autograder.marking import recorder
from autograder.marking.course_marker import CourseMarker
from autograder.marking.workroom import Workroom
from autograder.model.errors import UserError, listing
from autograder.model.results import Result
from autograder.sandbox.host import Sandbox

_COMPARES = re.compile(r"[\w.]*\b(allclose|isclose|array_equal|equal|isinstance|hasattr|len)\(")

Inspection = Callable[[Sandbox], list[Finding]]


def verify(master: Master, seeds: int = 0, mutation: bool = False) -> Report:
    report = Report()
    try:
        bench = Bench(master, replace(CourseMarker.record(master), explains=False))
        reference_passes = _check(bench, seeds, report)
        # Tests that fail the reference would seem to catch every mutant.
        if mutation and reference_passes:
            mutated = mutate(bench)
            report.summary += mutated.summary
            report.findings += mutated.findings
    except UserError as error:  # one broken assignment must not hide the others' findings
        report.findings.append(Finding("broken assignment", str(error)))
    return report


def _check(bench: Bench, seeds: int, report: Report) -> bool:
    """Whether the reference earns everything."""
    master, wrong = bench.master, wrong_answers(bench)
    templates = Templates(master, bench.marker.recording)
    shipped = student_files(master, bench.marker, templates)
    read_brief(master, bench.marker.recording)  # refuses a faulty rubric
    right = _right_solutions(bench)
    modules = {name: file for name, file in right[SOLUTION].items() if name != SOLUTION}
    notebook = {"solution.ipynb": write_cells(templates.solved_cells(master.solution)), **modules}
    blanks = {name: file for name, file in templates.files().items() if name not in modules}

    checks: list[Inspection] = [lambda _: _check_student_folder(bench, shipped)]
    checks += [partial(_check_right, bench, *work) for work in (right | {"solution.ipynb": notebook}).items()]
    checks += [partial(_check_blank, bench, name, {name: file, **templates.modules()}) for name, file in blanks.items()]
    problem = f"is not what the handout and the reference give; run `autograder build {master.slug} --out dist`."
    stale = [Finding("stale template", f"{master.templates / name} {problem}") for name in templates.stale()]
    checks += [lambda _: find_leaks(bench, shipped) + stale + _run_stubs(templates)]
    checks += [lambda _: [slip for path in sorted(master.folder.glob("test_*.py")) for slip in _slips(path)]]
    in_student_folder, of_reference, *others = bench.run(checks)
    report.findings += chain(in_student_folder, of_reference, *others)
    marks = list(zip(wrong, bench.run([partial(answer.mark, bench) for answer in wrong]), strict=True))
    report.findings += chain(*(answer.judge(result) for answer, result in marks))
    slow = sum(bool(answer.slow) for answer in wrong)
    report.summary.append(f"right solutions: {len(right)}, mistakes: {len(wrong) - slow}, slow solutions: {slow}")
    if shown := shown_variables(bench.marker.recording, hidden=False):
        report.summary.append(f"students can read these answers off the public tests: {listing(shown)}")
    if stray := unshipped(master, shipped):
        report.summary.append(f"not in the student zip, since `files` does not list them: {listing(stray)}")

    if seeds:
        caught_by = [(answer, _caught_by(answer, result)) for answer, result in marks]
        repeats = [partial(_check_seed, bench, right, caught_by, other_seed(master, n)) for n in range(seeds)]
        report.findings += chain(*bench.run(repeats))
        report.summary.append(f"other seeds: {seeds}")
    return all(finding.kind != MARKED_DOWN for finding in in_student_folder + of_reference)


def other_seed(master: Master, number: int) -> str:
    """The same in every run, so that a finding can be repeated. It tells nothing of the secret seed."""
    return f"{number + 1}-{hashlib.sha256(f'{master.course.seed}/{number}'.encode()).hexdigest()[:8]}"


def _right_solutions(bench: Bench) -> dict[str, Files]:
    """A file is a whole solution, unless it has a module's name. That, or a folder, replaces the reference's files."""
    right = {SOLUTION: bench.submission()}
    for path in sorted(bench.master.reference.glob("right/*")):
        name = f"right/{path.name}"
        if path.name in bench.master.settings.modules or any(path.glob("*.py")):
            right[name] = bench.submission({file.name: read_text(file) for file in [*path.glob("*.py")] or [path]})
        elif path.suffix == ".py":
            right[name] = {name: path.read_bytes()}
    return right


def _check_right(bench: Bench, name: str, files: Files, sandbox: Sandbox) -> list[Finding]:
    return marked_down(name, bench.mark(sandbox, files).questions)


def _check_blank(bench: Bench, name: str, files: Files, sandbox: Sandbox) -> list[Finding]:
    questions = bench.mark(sandbox, files).questions
    return [Finding("points for nothing", f"The blank {name} earns {earned(q)}.") for q in questions if q.score]


def _check_student_folder(bench: Bench, files: Files) -> list[Finding]:
    """With the zip's own engine, tests and recording."""
    script = f"{bench.master.slug}.py"
    with tempfile.TemporaryDirectory() as folder:
        solved = bench.submission()
        write_files(Path(folder), files | {script: solved.pop(SOLUTION)} | solved)
        command = [sys.executable, "-m", "autograder", "check", script]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    output = (run.stdout + run.stderr).strip()
    return [Finding(MARKED_DOWN, f"solution.py fails `check` in the student zip.\n{output}")] if run.returncode else []


def _run_stubs(templates: Templates) -> list[Finding]:
    """As a student first meets them: the script from the top, and the notebook's cells in their order."""
    given = {templates.preamble, *templates.stubs.values()}
    cells = [cell.source for cell in templates.cells() if cell.source in given]
    findings, room = [], Workroom(templates.recording.given_files() | templates.modules())
    for what, sources in (("script", [templates.script()]), ("notebook", cells)):
        namespace = {"__name__": __name__}
        try:
            with room.entered(), contextlib.redirect_stdout(io.StringIO()):
                for source in sources:
                    exec(source, namespace)
        except Exception as error:
            findings.append(Finding("broken stub", f"The students' {what} stops at {type(error).__name__}: {error}"))
    return findings


def _slips(path: Path) -> Iterator[Finding]:
    """Checks that an author wrote, and that never count."""
    tree = ast.parse(path.read_bytes())
    tests = [n for n in tree.body if isinstance(n, ast.FunctionDef) and "@question(" in ast.unparse(n)]
    last = {test.name: test for test in tests}
    for test in tests:
        if not test.name.startswith("test") or last[test.name] is not test:
            yield Finding("lost check", f"{path.name}, line {test.lineno} never runs; give it a test_ name of its own.")
    for node in (node for test in tests for node in ast.walk(test) if isinstance(node, ast.Expr)):
        if isinstance(node.value, ast.Compare) or _COMPARES.match(ast.unparse(node)):
            yield Finding("lost check", f"{path.name}, line {node.lineno} drops its verdict; put `assert` before it.")


def _caught_by(answer: WrongAnswer, result: Result) -> str:
    """The case that settles a mistake's verdict, if one case does."""
    if answer.slow or answer.keeps:
        return ""
    return next((q.first_failed.id for q in result.questions if q.first_failed), "")


def _check_seed(
    usual: Bench, right: dict[str, Files], wrong: list[tuple[WrongAnswer, str]], seed: str, sandbox: Sandbox
) -> list[Finding]:
    """Repeats only what this seed changes."""
    try:
        recording = recorder.record(usual.master, usual.marker.tests, seed, recorder.reference_of(usual.master, seed))
    except UserError as error:
        return [Finding(MARKED_DOWN, str(error), seed)]
    bench = replace(usual, marker=replace(usual.marker, recording=recording))
    before = {case.id: case for question in usual.questions for case in question.cases}
    cases = [case for question in bench.questions for case in question.cases]
    changed = {case.id for case in cases if msgspec.structs.replace(before[case.id], seed=case.seed) != case}
    findings = []
    for name, files in right.items():
        findings += _check_right(bench.with_cases(changed), name, files, sandbox)
    for answer, settled_by in wrong:
        own = [case.id for q in bench.questions if q.id in answer.questions for case in q.cases]
        if changed.intersection([settled_by] if settled_by else own):
            findings += answer.judge(answer.mark(bench.with_cases(changed.union(own)), sandbox))
    return [finding._replace(seed=seed) for finding in findings]
