import re
import shutil
import subprocess
import sys

import pytest
from student_support import run_in, student_environment, unpack
from support import BANK

from autograder.authoring.verify import verify
from autograder.export.build import build
from autograder.export.templates import Templates
from autograder.files.course import Course
from autograder.marking.course_marker import CourseMarker
from autograder.model.errors import UserError


@pytest.fixture
def knn_without(tmp_path):
    for name in ("assignments/knn", "reference/knn", "data"):
        shutil.copytree(BANK.root / name, tmp_path / name)
    (tmp_path / "reference/seed.txt").write_text("a secret of some length")

    def without(*ids):
        path = tmp_path / "assignments/knn/assignment.toml"
        path.write_text(f"remove = {list(ids)!r}\n{path.read_text()}")
        return Course(tmp_path).master("knn")

    return without


def test_one_line_removes_questions_from_everything(knn_without, tmp_path):
    master = knn_without("NearestK", "knn_regress", "min_max_scale", "top_k_time", "why_scale")
    build(master, tmp_path / "dist")
    assert not (report := verify(master)).findings, str(report)
    marker = CourseMarker.record(master)
    assert list(marker.assignment.questions) == ["top_k", "knn_predict", "choose_k"]
    assert list(marker.assignment.written) == ["reading_accuracy"]
    templates = Templates(master, marker.recording)
    handout = templates.handout()
    assert [name for name in ("NearestK", "knn_regress") if name in templates.script()] == []
    assert "## 4. Regression" not in handout and "why_scale" not in handout and handout.count("Written question") == 1
    assert "`min_max_scale` is not graded" in handout and "def min_max_scale" in templates.script()
    assert re.search("Not graded, whatever the text below says: .*`top_k_time`", handout)

    folder = unpack(master, marker, tmp_path)
    (folder / "knn.py").write_text(master.solution)
    assert run_in(folder, "check").returncode == 0
    assert subprocess.run([sys.executable, "-m", "pytest"], cwd=folder, env=student_environment()).returncode == 0


def test_a_misspelt_question_is_refused(knn_without):
    with pytest.raises(UserError, match="did you mean 'knn_regress'"):
        CourseMarker.record(knn_without("knn_regres"))
