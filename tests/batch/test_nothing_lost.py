import contextlib
import io
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support import ROOT, SOLUTION, TOY, autograder, grades, wait_for, with_double

from autograder.files.archives import STORE
from autograder.gradebook.store import lock
from autograder.marking.course_marker import CourseMarker
from autograder.sandbox.pool import run_jobs

WRONG = with_double("return x")
ARGUMENTS = ["grade", "toy", "class", "--course", TOY.root, "-j", "2", "--out"]


def visible(out):
    files = (path for path in Path(out).rglob("*") if path.is_file())
    return {str(file.relative_to(out)): file.read_bytes() for file in files if ".autograder" not in file.parts}


def test_a_rerun_grades_only_what_changed(grade, write, course):
    write({"class/a.py": SOLUTION, "class/b.py": WRONG})
    out = "class/results/week"
    assert "Graded 2:" in grade("class", out=out)
    before = visible(out)
    Path(out, "students/a/feedback.html").unlink()
    assert "Graded 0, and 2 unchanged" in grade("class", out=out)
    assert visible(out) == before

    write({"class/b.py": SOLUTION})
    printed = grade("class", out=out)
    assert "Graded 1, and 1 unchanged" in printed and "b: 3 -> 6" in printed
    assert Path(out, "history/grades-1.csv").read_bytes() == before["grades.csv"]
    for name in ("assignments/toy/test_hidden.py", "assignments/toy/assignment.toml", "data/prices.csv"):
        with open(course.root / name, "a") as file:
            file.write("\n")
        assert "Graded 2:" in grade("class", out=out)
    assert "are not in these inputs" in grade("class/a.py", out=out)
    assert Path(out, "students/b/results.json").exists()


def test_an_unchanged_class_loads_nothing_heavy(tmp_path, write):
    write({"class/a.py": SOLUTION, "class/b.py": WRONG})
    assert autograder(*ARGUMENTS, "out", cwd=tmp_path).returncode == 0
    run = autograder(*ARGUMENTS, "out", cwd=tmp_path, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "sqlite3" in imported and not imported & {"numpy", "pytest", "autograder.sandbox.worker"}


def test_a_failed_regrade_leaves_the_earlier_results(grade, write, course, monkeypatch):
    write({"class/a.py": SOLUTION})
    grade("class")
    before = visible("out")
    solution = course.root / "reference/toy/solution.py"
    solution.write_text("raise ValueError")
    grade("class", status=2)
    assert visible("out") == before

    solution.write_text(SOLUTION + "\n")
    monkeypatch.setattr(CourseMarker, "mark", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in grade("class", status=1)
    assert [(row["status"], row["score"]) for row in grades(Path("out")).values()] == [("error", "")]
    after = visible("out")
    assert after["history/grades-1.csv"] == before["grades.csv"]
    assert after["students/a/results.json"] == before["students/a/results.json"]
    solution.write_text(SOLUTION)
    assert "Graded 0, and 1 unchanged" in grade("class")


def test_a_run_that_is_killed_or_runs_out_of_room_resumes(tmp_path, write):
    write({f"class/s{n:02}.py": WRONG if n % 3 else SOLUTION for n in range(30)})
    assert autograder(*ARGUMENTS, "calm", cwd=tmp_path).returncode == 0
    out, chance = tmp_path / "out", random.Random(0)

    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    full = autograder(*ARGUMENTS, out, cwd=tmp_path, preexec_fn=fill_up)
    assert (full.returncode, full.stderr.count("\n")) == (2, 1) and "resume" in full.stderr
    for ending in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        enough = len(list(out.glob("students/*"))) + chance.randint(1, 3)
        command = [sys.executable, "-m", "autograder", *ARGUMENTS, out]
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as run:
            wait_for(
                lambda run=run, enough=enough: run.poll() is not None or len(list(out.glob("students/*"))) >= enough
            )
            run.send_signal(ending)
            assert b"Traceback" not in run.stderr.read()
    resumed = autograder(*ARGUMENTS, out, cwd=tmp_path)
    assert resumed.returncode == 0 and "unchanged" in resumed.stdout
    assert visible(out) == visible(tmp_path / "calm")


def test_two_runs_cannot_share_a_folder(tmp_path, write):
    write({"class/a.py": SOLUTION})
    for _ in ("a new folder", "one that has been used"):
        with lock(tmp_path / "out", "grading"):
            run = autograder(*ARGUMENTS, "out", cwd=tmp_path)
        assert run.returncode == 2 and "Another run" in run.stderr


@pytest.mark.parametrize("cause", ["format 99", "is damaged"])
def test_a_store_that_cannot_be_read_is_left_alone(grade, write, cause):
    write({"class/a.py": SOLUTION, f"out/{STORE}": ""})
    with contextlib.closing(sqlite3.connect(f"out/{STORE}")) as database:
        database.execute("PRAGMA user_version = 99")
    if cause == "is damaged":
        shutil.copy("class/a.py", f"out/{STORE}")
    before = Path("out", STORE).read_bytes()
    assert cause in grade("class", status=2)
    assert Path("out", STORE).read_bytes() == before


def test_stopping_early_ends_a_process_that_swallows_the_signal(tmp_path):
    def work(sandbox, name):
        with contextlib.suppress(KeyboardInterrupt):
            (tmp_path / name).write_text(str(os.getpid()))
            while name != "quick":
                time.sleep(0.01)

    outcomes = run_jobs(work, ["quick", "held", "held too"], io.StringIO, 2)
    assert next(outcomes) == ("quick", None)
    busy = [
        int(wait_for(lambda path=tmp_path / name: path.exists() and path.read_text())) for name in ("held", "held too")
    ]
    outcomes.close()
    assert not any(map(psutil.pid_exists, busy))


def test_a_change_to_a_page_marks_nobody_again(tmp_path, write):
    write({"class/a.py": SOLUTION, "class/b.py": with_double("return x * x")})
    engine = shutil.copytree(ROOT / "autograder", tmp_path / "engine/autograder")

    def grade_after_editing(name):
        (engine / name).write_text((engine / name).read_text().replace("Hint.", "Tip.") + "\n")
        return autograder(*ARGUMENTS, "out", cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(engine.parent)}).stdout

    assert "Graded 2:" in grade_after_editing("model/errors.py")
    assert "Graded 0," in grade_after_editing("reports/templates/questions.html")
    assert "Tip." in (tmp_path / "out/students/b/feedback.html").read_text()
    assert "Graded 2:" in grade_after_editing("marking/scoring.py")
