"""Two small homeworks that were written from the authoring guide alone."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from student_support import student_environment, unpack
from support import BANK

from autograder.authoring.verify import verify
from autograder.export.build import build
from autograder.files.course import Course
from autograder.marking.course_marker import CourseMarker


@pytest.fixture
def homework(tmp_path):
    root = shutil.copytree(Path(__file__).parents[1] / "homework", tmp_path / "course")
    shutil.copytree(BANK.root / "data", root / "data")
    (root / "reference/seed.txt").write_text("a secret of some length")
    return Course(root)


@pytest.mark.parametrize("slug", ["passengers", "network"])
def test_it_builds_and_verifies(homework, tmp_path, slug):
    build(homework.master(slug), tmp_path / "dist")
    report = verify(homework.master(slug))
    assert not report.findings, report


def test_an_answer_may_repeat_a_line_of_given_code(homework, mark):
    master = homework.master("network")
    modules = {name: master.sources[name] for name in master.settings.modules}
    assert mark(modules, CourseMarker.record(master), only=["dropout_backward"]).passed


def test_otter_check_fails_a_form_test_that_has_no_points(homework, tmp_path):
    master = homework.master("passengers")
    folder = unpack(master, CourseMarker.record(master), tmp_path)
    (folder / "passengers.py").write_text("mean_fare = 'high'")
    command = [sys.executable, "-m", "otter", "check", "passengers.py", "-q", "mean_fare"]
    run = subprocess.run(command, cwd=folder, env=student_environment(), capture_output=True, text=True)
    assert "Expected a number" in run.stdout, run.stdout + run.stderr
