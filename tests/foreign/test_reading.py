"""Which zips are refused, and which of a student's files is graded."""

import subprocess
import sys

import pytest
from otter_support import as_bytes, bundle, cells, mark, raising, true
from support import autograder

from autograder.batch.foreign_markers import for_otter
from autograder.foreign import LIMITS
from autograder.foreign.otter.marker import OtterMarker
from autograder.model.assignment import Limits
from autograder.model.errors import UserError

TESTS = {"q1": true("q1", "x == 1")}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"lang": "r"}, "an R assignment"),
        ({"grade_from_log": True}, "grade_from_log"),
        ({"plugins": ["course.Late"]}, "plugin course.Late"),
        ({"plugins": [{"otter.plugins.builtin.GoogleSheetsGradeOverride": {}}]}, "GoogleSheetsGradeOverride"),
        ({"seed": "forty"}, "otter_config.json"),
        ({"extra": {"checks/recording.bin": ""}}, "by the assignment's slug"),
        ({"tests": {}}, "holds no tests"),
        ({"tests": {"q1": "tests = {}"}}, "does not define 'name'"),
        ({"tests": {"q1": "1 / 0"}}, "ZeroDivisionError"),
        ({"extra": {"environment.yml": "[a"}}, "environment.yml"),
    ],
)
def test_refusals(tmp_path, options, words):
    with pytest.raises(UserError, match=words):
        OtterMarker(bundle(tmp_path, **{"tests": TESTS} | options))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"pdf": True}, "pdf setting"),
        ({"plugins": [{"otter.plugins.builtin.RateLimiting": {}}]}, "RateLimiting is not run"),
    ],
)
def test_notices(tmp_path, options, words):
    (notice,) = OtterMarker(bundle(tmp_path, TESTS, **options)).assignment.notices
    assert words in notice


def test_a_test_may_import_the_students_module(sandbox, tmp_path):
    zip_path = bundle(tmp_path, {"q1": raising("q1", ("", "", "assert f() == 1"), top="from hw import f")})
    assert "imports hw" in OtterMarker(zip_path).assignment.notices[0]
    assert mark(sandbox, zip_path, {"hw.py": "def f(): return 1"}).score == 1
    assert "q1 did not load" in mark(sandbox, zip_path, {"other.py": "def f(): return 1"}).review[0]


def test_a_torn_zip_gets_one_sentence(tmp_path):
    (tmp_path / "torn.zip").write_text("not a zip")
    (tmp_path / "hw.py").write_text("x = 1")
    done = autograder("grade", tmp_path / "torn.zip", tmp_path / "hw.py", "--out", tmp_path / "out")
    assert done.returncode == 2
    assert "cannot be read" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("files", "graded", "flagged"),
    [
        ({"hw.ipynb": cells("from mine import x"), "mine.py": "x = 1"}, "hw.ipynb", False),
        ({"hw.py": "x = 1", "tools.py": "x = 2", "tests/q1.py": "x = 3", "__init__.py": ""}, "hw.py", False),
        ({"a/hw.ipynb": cells("x = ..."), "b/hw.ipynb": cells("x = 1", "y = 2"), "b/d": ""}, "b/hw.ipynb", True),
        ({"Untitled.ipynb": cells(), "hw.ipynb": cells("x = 1")}, "hw.ipynb", True),
        ({"hw.ipynb.json": cells("x = 1")}, "hw.ipynb.json", False),
    ],
)
def test_the_file_that_is_graded(sandbox, tmp_path, files, graded, flagged):
    tests = {"q1": true("q1", "x == 1 or y")}
    result = mark(sandbox, bundle(tmp_path, tests, {"tools.py": ""}), files)
    assert (result.file, result.score, bool(result.review)) == (graded, 1, flagged)


@pytest.mark.parametrize(
    "work", [{"hw.ipynb": "{torn"}, {"hw.pdf": "%PDF"}, {}, cells("x = 1", otter={"assignment_name": "hw2"})]
)
def test_what_cannot_be_graded_is_flagged(sandbox, tmp_path, work):
    zip_path = bundle(tmp_path, TESTS, assignment_name="hw1")
    result = mark(sandbox, zip_path, work)
    assert (result.score, result.points, result.status) == (0, 1, "needs_review")
    assert mark(sandbox, zip_path, cells("x = 1", otter={"assignment_name": "hw1"})).score == 1
    nameless = mark(sandbox, zip_path, cells("x = 1"))
    assert (nameless.score, nameless.status) == (1, "needs_review")


def test_a_grader_failure_is_no_zero_and_a_name_is_no_formula(sandbox, tmp_path):
    marker = OtterMarker(bundle(tmp_path, TESTS))
    result = marker.mark(sandbox, marker.choose(as_bytes({"=sum.py": "x = 1"})))
    rows = marker.class_files({"=sum": result, "lost": None}.items())["final_grades.csv"].decode().splitlines()
    assert rows[2:] == ["'=sum.py,1.0,1.0,1.0,Completed", "lost,,,,The grader failed"]


def test_the_fingerprint_follows_the_zip_and_the_limits(tmp_path):
    def fingerprint(limits=None, **settings):
        return for_otter(bundle(tmp_path, TESTS, **settings), limits or LIMITS).fingerprint

    assert len({fingerprint(), fingerprint(), fingerprint(seed=1), fingerprint(Limits())}) == 3


def test_the_quick_import_leaves_otter_whole():
    program = (
        "import sys, autograder.worker.kernel.otter_classes\n"
        "assert not {'pandas', 'nbformat', 'nbconvert'} & set(sys.modules)\n"
        "import otter, nbformat\n"
        "assert otter.Notebook.check and otter.api.grade_submission and otter.__version__\n"
        "assert otter.utils.nbformat.NotebookNode is nbformat.NotebookNode"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
