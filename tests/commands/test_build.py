import io
import os
import subprocess
import sys
import zipfile

import nbformat
import pytest
from support import BANK, SOLUTION, autograder

from autograder.authoring.build import build
from autograder.authoring.templates import Templates
from autograder.formats.notebooks import write_cells
from autograder.testing.recording import Recording
from autograder.testing.suite import Suite


@pytest.fixture
def student_zip(course, tmp_path):
    build(course.assignment("toy"), tmp_path)
    return zipfile.ZipFile(io.BytesIO((tmp_path / "toy-student.zip").read_bytes()))


def test_the_student_zip_holds_no_secret(student_zip, course):
    everything = b"".join(student_zip.read(name) for name in student_zip.namelist())
    held_out = course.assignment("toy").tables(course.seed)["prices"].held_out.split()[1:]
    hidden = Suite.record(course.assignment("toy")).recording.questions[0].cases[1]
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


@pytest.mark.parametrize("slug", BANK.slugs)
def test_the_reference_earns_everything_and_the_stub_nothing(mark, slug):
    assignment = BANK.assignment(slug)
    suite = Suite.record(assignment)
    templates = Templates(assignment, suite.recording)
    source = assignment.read(assignment.reference / "solution.py")
    for solved in ({"a.py": source}, {"a.ipynb": write_cells(templates.solved_cells(source))}):
        result = mark(solved, suite)
        assert result.score == result.points > 0
    for name, blank in templates.files().items():
        assert mark({name: blank}, suite).score == 0
        assert (assignment.templates / name).read_bytes() == blank, "run `autograder build`"
    nbformat.validate(nbformat.read(assignment.templates / f"{slug}.ipynb", 4))
