"""A results folder remembers its options and its class."""

import shutil
from pathlib import Path

import pytest
from support import SOLUTION, column, with_double

from autograder.cli import main

OPTIONS = {
    "roster": ("roster.csv", "name", ""),
    "marks": ("m.csv", "manual", ""),
    "extensions": ("e.csv", "penalty", "3"),
    "due": ("2031-03-04 UTC", "due", ""),
    "late-penalty": ("1/day", "penalty", "0"),
}
GIVEN = [f"--{name}={value}" for name, (value, _, _) in OPTIONS.items()]


@pytest.fixture(autouse=True)
def _class(write):
    write({"class/a.py": SOLUTION, "class/b/toy.py": SOLUTION, "roster.csv": "id,name\na,Name A\nb,Name B"})
    write({"m.csv": "id,manual,submitted\na,-1,2031-03-07 10:00", "e.csv": "id,days\na,1"})


@pytest.mark.parametrize("name", OPTIONS)
def test_each_option_is_remembered_until_it_is_forgotten(grade, name):
    grade("class", *GIVEN)
    before = Path("out/grades.csv").read_text()
    shutil.rmtree("out/.autograder")
    assert f"--{name} " in grade("class").partition("As in the last run")[2]
    assert Path("out/grades.csv").read_text() == before
    assert f"No longer used: --{name}" in grade("class", "--forget", name)
    assert f"--{name} " not in grade("class").partition("As in the last run")[2].partition("\n")[0]
    assert column(OPTIONS[name][1])["a"] == OPTIONS[name][2]


def test_tables_are_found_from_anywhere_and_outlive_their_files(grade, monkeypatch):
    grade("class", *GIVEN)
    monkeypatch.chdir("class")
    Path("../m.csv").unlink()
    assert "m.csv is gone, so it is used as it last stood" in grade(".", out="../out")
    assert column("score", "../out") == {"a": "3", "b": "6"}
    grade(".", "--forget", "all", out="../out")
    assert column("score", "../out") == {"a": "6", "b": "6"}


def test_a_written_questions_points_are_remembered_too(grade, essay):
    for options, total in (["--written", "why=9"], "15"), ([], "15"), (["--forget", "written"], "10"):
        assert ("why is worth 9" in grade("class", *options)) == (total == "15")
        assert set(column("max_score").values()) == {total}


def test_regrading_one_student_keeps_the_others(grade, write, course):
    write({"other/a.py": SOLUTION})
    grade("class", "other")
    write({"class/b/toy.py": with_double("return x"), "other/a.py": ""})
    assert "keep their rows until --forget absent: class/a, other/a" in grade("class/b")
    assert column("score") == {"b": "3", "class/a": "6", "other/a": "6"}
    grade("other/a.py")
    assert column("score") == {"b": "3", "class/a": "6", "other/a": "0"}

    settings = course.root / "assignments/toy/assignment.toml"
    settings.write_text(settings.read_text().replace("total = 2", "total = 4"))
    assert "grade them again: class/a, other/a" in grade("class/b")
    assert "other questions or points" in column("review")["class/a"]
    assert "history/ has their rows" in grade("class/b", "--forget", "absent")
    assert column("score") == {"b": "5"}


def test_one_assignments_options_and_rows_never_serve_another(grade, course):
    for folder in ("assignments", "reference"):
        shutil.copytree(course.root / folder / "toy", course.root / folder / "other")
    other = ["grade", "other", "class/a.py", "--out", "out", "--course", str(course.root)]
    grade("class")
    assert main(other) == 0 and list(column("score")) == ["a"]
    grade("class", *GIVEN)
    assert main(other) == 2
