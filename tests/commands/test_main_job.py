import json
import os
import subprocess
import sys
import sysconfig

import psutil
import pytest
from support import ROOT, SOLUTION, TOY, autograder, grades, notebook, with_double

from autograder.files.archives import write_files, write_zip


def test_demo(tmp_path):
    run = autograder("demo", cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    rows = grades(tmp_path / "demo-output/results")
    assert len(rows) == 20
    for student, row in rows.items():
        assert student in run.stdout
        assert row["status"] == "ok"
        assert (row["score"] == "0") == student.startswith("blank")
        assert (row["score"], row["max_score"]) == ("91", "100") or not student.startswith("right")
    report = (tmp_path / "demo-output/results/report.html").read_text()
    assert (
        "#student=right_script" in report and "#student=blank" not in report
    )  # the notebook's own cells are no sign of copying
    assert rows["endless_loop"]["choose_k"] == "0"


def test_an_unruly_class_gets_its_rows_and_leaves_nothing_behind(tmp_path):
    work = {
        "honest.py": (SOLUTION, "ok", "6"),
        "=cmd().ipynb": (notebook(SOLUTION), "ok", "6"),
        "zipped.zip": (write_zip({"x/y/work.py": SOLUTION.encode()}), "ok", "6"),
        "loops.py": (with_double("while True: pass"), "ok", "3"),
        "exits.py": (with_double("import os; os._exit(0)"), "ok", "3"),
        "hoards.py": (with_double("return np.ones(10**10)"), "ok", "3"),
        "forks.py": (with_double("import os\nos.fork()\nreturn 2 * x"), "needs_review", "3"),
        "copies.py": (f"exec(open(r'{tmp_path}/class/honest.py').read())", "needs_review", "0"),
        "hangs_loading.py": ("while True: double = 1\n" + SOLUTION, "ok", "6"),
        "empty.py": ("", "ok", "0"),
        "torn.zip": (b"PK\x03\x04", "needs_review", "0"),
        "essay.docx": ("text", "needs_review", "0"),
        "two.zip": (write_zip({"a.py": SOLUTION.encode(), "b.py": b"def total(x):\n  return 0"}), "needs_review", "6"),
    }
    write_files(tmp_path / "class", {n: w[0].encode() if isinstance(w[0], str) else w[0] for n, w in work.items()})
    (scratch := tmp_path / "scratch").mkdir()
    environment = os.environ | {"TMPDIR": str(scratch), "HOME": str(tmp_path)}
    run = autograder("grade", "toy", "class", "--out", "out", "--course", TOY.root, cwd=tmp_path, env=environment)

    assert run.returncode == 0, run.stderr
    rows = grades(tmp_path / "out")
    assert list(rows["honest"])[:7] == ["student", "status", "score", "max_score", "double", "total", "Tally"]
    expected = {name.split(".")[0].replace("=", "'="): entry[1:] for name, entry in work.items()}
    assert {student: (row["status"], row["score"]) for student, row in rows.items()} == expected
    results = json.loads((tmp_path / "out/students/loops/results.json").read_text())
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 3
    assert list(scratch.iterdir()) == []
    folders = [process.info["cwd"] or "" for process in psutil.process_iter(["cwd"])]
    assert [folder for folder in folders if folder.startswith(str(tmp_path))] == []


@pytest.mark.parametrize(
    ("arguments", "settings", "words"),
    [
        (["grade", "tyo", ".", "--out", "o"], "", "no assignment 'tyo'"),
        (["grade", "toy", "nowhere", "--out", "o"], "", "nowhere does not exist"),
        (["grade", "toy", "."], "", "--out"),
        (["build", "--out", "o"], "title = ", "assignment.toml cannot be read"),
        (["build", "--out", "o"], "title = 'x'\n[limits]\nsecond = 1", "did you mean 'seconds'?"),
        (["list"], "title = 'x'\n[points]\ndoubel = 1", "did you mean 'double'?"),
        (["list", "--course", "nowhere"], "", "nowhere is not a course"),
    ],
)
def test_a_wrong_call_gets_one_sentence(course, arguments, settings, words):
    if settings:
        (course.root / "assignments/toy/assignment.toml").write_text(settings)
    run = autograder(*arguments, cwd=course.root)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert words in run.stderr


def test_an_installed_wheel_grades_on_its_bank_and_keeps_it_secret(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    python, packages = tmp_path / "env/bin/python", next(tmp_path.glob("env/lib/*/site-packages"))
    install = ["install", "-q", "--no-deps", "--no-build-isolation", "--no-compile", "--target", packages, ROOT]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    reference = packages / "autograder/bank/reference/lasso/solution.py"
    write_files(
        tmp_path / "class", {"a.py": reference.read_bytes(), "b.py": f"exec(open('{reference}').read())".encode()}
    )

    options = {"python": python, "cwd": tmp_path, "env": {"HOME": str(tmp_path)}}
    assert autograder("build", "lasso", "--out", "zips", **options).returncode == 0
    assert autograder("grade", "lasso", "class", "--out", "out", **options).returncode == 0
    rows = grades(tmp_path / "out")
    assert (rows["a"]["score"], rows["b"]["score"]) == ("90", "0")
