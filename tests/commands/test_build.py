import io
import os
import shutil
import subprocess
import sys
import zipfile
from collections import Counter

import nbformat
import pytest
from authoring_support import each_of_the_bank
from support import BANK, SOLUTION, autograder

from autograder.authoring.bench import Bench
from autograder.authoring.mistakes import wrong_answers
from autograder.authoring.verify import verify
from autograder.export.build import build
from autograder.marking.course_marker import CourseMarker
from autograder.marking.recording import Recording


@pytest.fixture
def student_zip(course, tmp_path):
    build(course.master("toy"), tmp_path)
    return zipfile.ZipFile(io.BytesIO((tmp_path / "toy-student.zip").read_bytes()))


def test_the_student_zip_holds_no_secret(student_zip, course):
    everything = b"".join(student_zip.read(name) for name in student_zip.namelist())
    held_out = course.master("toy").datasets(course.seed)["prices"].held_out.split()[1:]
    hidden = CourseMarker.record(course.master("toy")).recording.questions[0].cases[1]
    secrets = [b"2 * np.asarray(x)", b"x**2", b"test_double_any_length", course.seed.encode(), hidden.seed.encode()]
    assert len(held_out) == 2
    assert [secret for secret in secrets + held_out if secret in everything] == []
    recording = Recording.decode(student_zip.read("toy/checks/recording.bin"))
    assert not any(case.hidden for question in recording.questions for case in question.cases)
    assert not any("bank" in name or "reference/" in name for name in student_zip.namelist())


def test_the_student_zip_checks_on_its_own(student_zip, tmp_path):
    student_zip.extractall(tmp_path / "home")
    folder = tmp_path / "home/toy"
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST", "PYTHONPATH"))}

    def exit_codes():
        plain = subprocess.run([sys.executable, "-m", "pytest"], cwd=folder, env=environment, capture_output=True)
        return autograder("check", cwd=folder, env=environment).returncode, plain.returncode

    assert exit_codes() == (1, 1)
    (folder / "toy.py").write_text(SOLUTION)
    assert exit_codes() == (0, 0)


def test_builds_are_reproducible(course, tmp_path):
    for out in "ab":
        assert autograder("build", "--course", course.root, "--out", tmp_path / out).returncode == 0
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / out).iterdir()} for out in "ab")
    assert first == second


@pytest.mark.bank
@each_of_the_bank()
def test_the_bank_verifies(slug):
    report = verify(BANK.master(slug))
    assert not report.findings, str(report)
    nbformat.validate(nbformat.read(BANK.master(slug).templates / f"{slug}.ipynb", 4))


@pytest.mark.bank
@each_of_the_bank()
def test_the_bank_has_two_right_solutions_and_two_mistakes_a_question(slug):
    master = BANK.master(slug)
    bench = Bench(master, CourseMarker.record(master))
    counts = Counter(id for answer in wrong_answers(bench) for id in answer.questions)
    assert len(list(master.reference.glob("right/*.py"))) >= 2
    assert [question.id for question in bench.questions if counts[question.id] < 2] == []


def test_a_solved_notebook_is_written_only_on_request(course, tmp_path, mark):
    arguments = ["build", "--course", course.root, "--out", tmp_path / "dist"]
    autograder(*arguments)
    assert not list(tmp_path.glob("dist/*.ipynb"))
    autograder(*arguments, "--solved")
    assert mark({"toy.ipynb": (tmp_path / "dist/toy-solved.ipynb").read_bytes()}).score == 6


def test_a_handouts_rules_follow_the_settings(course, tmp_path):
    folder = course.root / "assignments/toy"
    (folder / "handout.md").write_text("<!-- rules -->")
    settings = 'title = "x"\nallow = ["scipy.optimize"]\nallow_in = { total = ["sklearn"] }\n[data]\n'
    (folder / "assignment.toml").write_text(settings + 'prices = { file = "prices.csv", held_out = 0.5 }')
    build(course.master("toy"), tmp_path)
    handout = zipfile.ZipFile(tmp_path / "toy-student.zip").read("toy/handout.md").decode()
    for words in ("also call `scipy.optimize`", "`total` runs**, it and its helpers may call `sklearn`", "after 5 s"):
        assert words in handout


@pytest.mark.parametrize("command", [["list"], ["build", "--out", "dist"], ["verify"]], ids=lambda command: command[0])
def test_an_assignment_that_lacks_a_package_is_left_out_in_one_line(course, tmp_path, command):
    for name in ("assignments", "reference"):
        shutil.copytree(course.root / name / "toy", course.root / name / "deep")
    (course.root / "assignments/deep/assignment.toml").write_text('title = "Deep"\nrequires = ["torch>=999"]')
    build(course.master("toy"), tmp_path)
    run = autograder(*command, "--course", course.root, cwd=tmp_path)
    lines = run.stdout.splitlines()
    assert run.returncode == 0 and any("toy" in line for line in lines), run.stdout + run.stderr
    assert [line.partition(", ")[0] for line in lines if "deep" in line] == ["Left out: deep needs torch>=999"]
