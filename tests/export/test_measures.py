"""A measured score is the same in every place that shows it."""

import json
import re
import subprocess
import sys

import pytest
from authoring_support import HEAD, course_of, one_test
from student_support import student_environment
from support import grades

from autograder.cli import main
from autograder.export.build import otter_files
from autograder.files.archives import write_files, write_zip
from autograder.lms.gradescope import results_json
from autograder.marking.course_marker import CourseMarker
from autograder.reports.check import state


@pytest.fixture
def master(tmp_path):
    public = one_test('measure("error", student.f(0), zero=10, full=2)', "student, measure")
    hidden = one_test(
        'measure("error", student.f(1), zero=10, full=2)\nmeasure("f", 1, zero=0, full=1)', "student, measure"
    )
    files = {"solution.py": "def f(x): return x", "test_public.py": HEAD + public, "test_hidden.py": HEAD + hidden}
    return course_of(tmp_path / "course", files)


def test_the_column_and_the_ranking(master, tmp_path):
    answers = {"best": "x", "tied": "4 + 2 * x", "too": "6", "nan": "float('nan')", "far": "99", "crash": "3 / (1 - x)"}
    write_files(tmp_path / "class", {f"{id}.py": f"def f(x): return {code}".encode() for id, code in answers.items()})
    out = tmp_path / "out"
    assert main(["grade", "a", str(tmp_path / "class"), "--out", str(out), "--course", str(master.course.root)]) == 0
    assert {id: (row["score"], row["error"], row["f (measured)"]) for id, row in grades(out).items()} == {
        "best": ("2", "1", "1"),
        "tied": ("1.5", "6", "1"),
        "too": ("1.25", "6", "1"),
        "nan": ("0.5", "", "1"),
        "far": ("0.5", "99", "1"),
        "crash": ("0.875", "", ""),
    }
    ranking = (out / "report.html").read_text().partition("Ranking by error")[2].partition("</table>")[0]
    assert re.findall(r'number">(\d+)</td><td><a[^>]*>(\w+)', ranking) == [
        ("1", "best"),
        ("2", "tied"),
        ("2", "too"),
        ("4", "far"),
    ]
    assert "error is 1." in (out / "students/best/feedback.html").read_text()


def test_gradescope_and_real_otter_give_the_same_part(master, mark, tmp_path):
    marker, work = CourseMarker.record(master), "def f(x): return 4 + 2 * x"
    result = mark(work, marker).for_student()
    assert state(result.questions[0]) == "partial"
    document = json.loads(results_json(result))
    assert [test["score"] for test in document["tests"]] == [0.75, 0.75]
    assert document["leaderboard"][0] == {"name": "error", "value": 6, "order": "asc"}

    write_files(tmp_path, {"a.py": work.encode(), "autograder.zip": write_zip(otter_files(marker))})
    subprocess.run([sys.executable, "-m", "otter", "run", "a.py"], cwd=tmp_path, env=student_environment(), check=True)
    [test] = json.loads((tmp_path / "results.json").read_bytes())["tests"][1:]
    assert (test["score"], test["max_score"]) == (1.5, 2)
