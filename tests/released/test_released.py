"""What release 0.1.0 wrote opens whole. make.sh says how its files were made."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest
from support import grades

from autograder.cli import main
from autograder.files.archives import STORE
from autograder.gradebook.store import FORMAT, open_store

GRADE = ["grade", "smoothing", "class", "--out", "results", "--course", "course"]


@pytest.fixture(autouse=True)
def _in_its_files(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("0.1.0.zip"), tmp_path)
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file() and path.suffix != ".pyc"}


def query(sql):
    with contextlib.closing(sqlite3.connect(f"results/{STORE}")) as database:
        return database.execute(sql).fetchall()


def test_a_course_verifies_builds_and_grades_unchanged():
    before = contents("course")
    assert main(["verify", "--course", "course"]) == main(["build", "--course", "course", "--out", "dist"]) == 0
    assert len(list(Path("dist").glob("*.zip"))) == 6
    assert main(["grade", "lasso", "course/reference/lasso/solution.py", "--out", "out", "--course", "course"]) == 0
    assert grades(Path("out"))["solution"]["score"] == "90"
    assert contents("course") == before


def test_its_student_zips_submissions_grade():
    assert main([*GRADE[:4], "fresh", *GRADE[5:]]) == 0
    rows = {student: (row["status"], row["score"]) for student, row in grades(Path("fresh")).items()}
    assert rows == {"blank": ("ok", "0"), "packed": ("ok", "8"), "whole_folder": ("ok", "8")}


def test_the_store_migrates_with_every_result():
    assert query("PRAGMA user_version") == [(1,)]
    keys = [key for (key,) in query("SELECT key FROM results")]
    with open_store(Path("results")) as store:
        assert all(key in store for key in keys)
        assert sorted(store.result(key).score for key in keys) == [0, 8, 8]
        assert all("def moving_average" in "".join(store.sources(key).values()) for key in keys)
        assert store.recall("scores", dict[str, float]) == {"blank": 0, "packed": 10, "whole_folder": 8}
    assert query("PRAGMA user_version") == [(FORMAT,)]


def test_a_results_folder_keeps_its_marks_and_its_history(capsys):
    before = contents("results")
    assert main(GRADE) == 0
    after = contents("results")
    kept = [path for path in before if path.suffix == ".csv"]
    assert len(kept) == 3 and [after[path] for path in kept] == [before[path] for path in kept]
    assert "Well argued." in after[Path("results/students/packed/feedback.html")].decode()
    assert "moved" not in capsys.readouterr().out

    shutil.copy("class/packed.zip", "class/blank.zip")
    Path("class/blank.py").unlink()
    assert main(GRADE) == 0 and "blank: 0 -> 8" in capsys.readouterr().out
    assert Path("results/history/grades-2.csv").read_bytes() == before[Path("results/grades.csv")]


def test_the_bank_does_not_stand_in_for_the_course_of_a_folder_that_names_none(capsys):
    assert main(["grade", "lasso", "class", "--out", "results"]) == 2
    assert "--course" in capsys.readouterr().err
