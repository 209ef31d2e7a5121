"""A decision belongs to one student and to the work that it judged, and nothing typed is dropped or leaks."""

import random
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest
from support import SOLUTION, answered, column, grades, with_double

DUE = ("--due", "2031-03-04 23:59 UTC", "--late-penalty", "10%/day")
IDS = ["a", "b", "c", "d"]
CELLS = {
    "why": ["0", "2.5", "4"],
    "manual": ["-1", "2", "50"],
    "override": ["EX", "3", "99"],
    "extension": ["2d", "2030-01-01"],
    "submitted": ["2031-03-03 10:00", "2031-03-07 10:00"],
    "reviewed": ["yes"],
    "comment": ["Well done"],
}

pytestmark = pytest.mark.usefixtures("essay")


def lines(cells, delimiter=","):
    """A table with a row for each cell, which is given by its student and its column."""
    rows = [[id, *(value if name == own else "" for name in CELLS)] for (id, own), value in cells.items()]
    return "".join(delimiter.join(row) + "\r\n" for row in [["student", *CELLS], *rows])


def test_nothing_done_for_one_student_changes_anothers_row(grade, write):
    write({f"class/{id}.py": answered(id) for id in IDS} | {"m.csv": lines(cells := {})})
    grade("class", "--marks", "m.csv", *DUE)
    chance = random.Random(0)
    for _ in range(30):
        before, id, name = grades(Path("out")), chance.choice(IDS), chance.choice(list(CELLS))
        cells[id, name] = chance.choice(["", *CELLS[name]])
        write({"m.csv": lines(cells)})
        grade(chance.choice(["class", f"class/{id}.py"]))
        assert grades(Path("out")) | {id: None} == before | {id: None}


def test_marks_count_alike_however_they_are_shared_out_and_saved(grade, write):
    write({f"class/{id}.py": answered(id) for id in IDS})
    for seed in range(6):
        chance = random.Random(seed)
        cells = {(id, name): chance.choice(CELLS[name]) for id in IDS for name in CELLS if chance.random() < 0.5}
        cells = {key: value for key, value in cells.items() if key[1] != "reviewed"}
        write({"whole.csv": lines(cells)})
        grade("class", "--marks", "whole.csv", *DUE)
        expected, owners = grades(Path("out")), {key: chance.randrange(3) for key in cells}
        for number in range(3):
            text = lines({key: cells[key] for key in cells if owners[key] == number}, chance.choice(",;\t"))
            write({f"{number}.csv": text.encode(chance.choice(["utf-8-sig", "cp1252", "utf-16"]))})
        assert "No longer used: --marks whole.csv" in grade("class", *(f"--marks={n}.csv" for n in range(3)))
        assert grades(Path("out")) == expected


def test_each_marker_and_question_has_a_comment_and_a_conflict_is_named(grade, write):
    write({"class/a.py": SOLUTION, "one.csv": "id,why,why_comment,comment\na,3,On why,First"})
    write({"two.csv": "id,double_comment,comment,notes\na,On double,Second,PRIVATE", "three.csv": "id,why\na,2"})
    grade("class", "--marks", "one.csv", "--marks", "two.csv")
    page = Path("out/students/a/feedback.html").read_text()
    assert all(text in page for text in ("On why", "On double", "First\nSecond")) and "PRIVATE" not in page
    refusal = grade("class", "--marks", "one.csv", "--marks", "three.csv", status=2)
    assert "three.csv, row 2: a already has another why value in one.csv, row 2" in refusal
    assert "As in the last run: --marks one.csv --marks two.csv" in grade("class")


def test_an_extension_sheet_gives_only_extensions(grade, write):
    write({"class/1-9 - A B - Mar 6, 2031 915 PM/toy.py": SOLUTION})
    write({"form.csv": "Submitted,id,Days,Comment,why_comment,Reviewed\n2031-03-01 10:00,1,1,PRIVATE,PRIVATE,yes"})
    assert "not used: Submitted, Comment, why_comment, Reviewed" in grade("class", "--extensions", "form.csv", *DUE)
    assert (column("penalty"), column("submitted")) == ({"1": "1"}, {"1": "2031-03-06 21:15:00+00:00"})
    with zipfile.ZipFile("out/brightspace_feedback.zip") as archive:
        outgoing = [*map(archive.read, archive.namelist()), *map(Path.read_bytes, Path("out/students/1").iterdir())]
    assert len(outgoing) == 3 and not any(b"PRIVATE" in file for file in outgoing)


def test_only_approved_requests_are_granted(grade, write):
    write({f"class/HW_{id}_attempt_2031-03-05-12-00-00_toy.py": SOLUTION for id in "abc"})
    write({"form.csv": "id,days,Approved\na,2,Yes\nb,2,Denied\nc,2,"})
    assert "'Approved' is not yes: 3, 4" in grade("class", "--extensions", "form.csv", *DUE)
    assert column("penalty") == {"a": "0", "b": "1", "c": "1"}


def test_a_comment_in_a_doubtful_row_is_not_shown_and_a_deleted_table_is_kept(grade, write):
    write({"class/a.py": SOLUTION, "class/b.py": SOLUTION, "roster.csv": "id,name\na,Name A\nb,Name B"})
    write({"out/marks.csv": (typed := "id,name,comment,override,reviewed\na,Name B,For b,,not yet\nb,,,EX,\n")})
    grade("class", "--roster", "roster.csv")
    assert "For b" not in (page := Path("out/students/a/feedback.html").read_text()) and "not final" in page
    Path("out/marks.csv").unlink()
    printed = grade("class")
    assert "marks.csv is gone" in printed and "EX -> 6" in printed and "is gone" not in grade("class")
    assert Path("out/history/marks-1.csv").read_text() == typed


def test_a_file_named_by_id_is_as_late_as_the_upload_that_it_replaces(grade, write):
    write({"class/1-9 - A B - Mar 6, 2031 915 PM/toy.py": SOLUTION})
    grade("class", *DUE)
    before = grades(Path("out"))
    write({"1.py": SOLUTION})
    grade("1.py")
    assert grades(Path("out")) == before and Path("out/brightspace_feedback.zip").exists()
    write({"1.py": answered("Mended.")})
    grade("1.py")
    assert column("penalty") == {"1": "2"} and "differs from the upload" in column("review")["1"]


def test_typos_are_flagged_until_someone_has_looked(grade, write):
    write(
        {f"class/{id}.py": SOLUTION for id in IDS} | {"roster.csv": "id,name\na,Name A\nb,Name B\nc,Name C\nd,Name D"}
    )
    typed = 'id,name,override,manual,due,reviewed\na,,85,,,{0}\nb,,,50,,{0}\nc,,,,2030-03-06,{0}\nd,"A, Name",,1,,{0}'
    write({"m.csv": typed.format("")})
    grade("class", "--roster", "roster.csv", "--marks", "m.csv", *DUE)
    causes = ["85 is above", "56 is above", "before the due date", "seems to be for a"]
    assert all(cause in review for cause, review in zip(causes, column("review").values(), strict=True))
    write({"m.csv": typed.format("yes")})
    grade("class")
    assert set(column("status").values()) == {"ok"}
    write({"m.csv": typed.format("yes").replace("85", "850")})
    grade("class")
    assert [id for id, status in column("status").items() if status != "ok"] == ["a"]


@pytest.mark.parametrize("seed", range(3))
def test_after_a_resubmission_only_what_was_judged_needs_review(grade, write, seed):
    chance = random.Random(seed)
    plans = {
        f"s{n}": (chance.choice(["why", "override", "manual"]), chance.choice(["nothing", "code", "answer"]))
        for n in range(8)
    }
    write({f"class/{id}.py": answered("At first.") for id in plans})
    grade("class")
    write({"out/marks.csv": lines({(id, name): "2" for id, (name, _) in plans.items()})})
    if seed:  # otherwise the marks and the new work come in one run
        grade("class")
    if seed == 2:
        shutil.rmtree("out/.autograder")
    works = {
        "nothing": answered("At first."),
        "code": answered("At  first.", with_double("return x")),
        "answer": answered("Later."),
    }
    write({f"class/{id}.py": works[change] for id, (_, change) in plans.items()})
    for _ in range(2):
        grade("class")
        for id, (name, change) in plans.items():
            is_stale = change == "answer" or (change == "code" and name != "why")
            assert (column("status")[id], column(name)[id]) == ("needs_review" if is_stale else "ok", "2")


def test_an_acceptance_does_not_outlive_its_work(grade, write):
    write({"class/a.py": answered("One."), "m.csv": "id,why,reviewed\na,2,"})
    statuses = []
    for change in (
        {},
        {"class/a.py": answered("Two.")},
        {"m.csv": "id,why,reviewed\na,2,yes"},
        {"class/a.py": answered("Three.")},
    ):
        write(change)
        grade("class", "--marks", "m.csv")
        statuses.append(column("status")["a"])
    assert statuses == ["ok", "needs_review", "ok", "needs_review"]


def test_an_override_for_no_work_needs_review_once_there_is_some(grade, write):
    write({"class/1-9 - A B - Mar 4, 2031 915 PM/toy.py": SOLUTION, "m.csv": "id,override\nu2,0"})
    write({"roster.csv": "username,name\nu1,A B\nu2,C D"})
    grade("class", "--roster", "roster.csv", "--marks", "m.csv")
    write({"class/2-9 - C D - Mar 5, 2031 915 PM/toy.py": SOLUTION})
    grade("class")
    assert column("review") == {"1": "", "2": "The work has changed since the override was given."}


def test_a_later_upload_without_code_and_an_older_one_need_review(grade, write):
    write({"first/a_11_1_toy.py": SOLUTION, "second/a_11_2_toy-1.py": "", "second/b_12_3_toy.py": ""})
    grade("first", "second", out="together")
    grade("first")
    grade("second")
    for out in ("together", "out"):
        assert column("status", out) == {"11": "needs_review", "12": "ok"} and "no code" in column("review", out)["11"]
    grade("first")
    assert "older than" in column("review")["11"]


def test_newer_work_under_an_older_worksheets_time_needs_review(grade, write):
    sheet = "Identifier,Grade,Last modified (submission),Last modified (grade)\nParticipant 1,,{} March 2031 9:00 PM,-"
    statuses = []
    for work, day in (("One.", 3), ("Two.", 3), ("Two.", 3), ("Two.", 6), ("Two.", 7), ("Three.", 7)):
        write({"class/A_1_assignsubmission_file/toy.py": answered(work), "sheet.csv": sheet.format(day)})
        grade("class", "--roster", "sheet.csv", *DUE)
        statuses.append((column("status")["1"], column("penalty")["1"]))
    assert statuses == [
        ("ok", "0"),
        ("needs_review", "0"),
        ("needs_review", "0"),
        ("ok", "2"),
        ("needs_review", "3"),
        ("ok", "3"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_new_students_get_rows_below_what_was_typed(grade, write, encoding):
    write({"class/a.py": SOLUTION, "out/marks.csv": (typed := "name;why;student\r\nÉ;2,5;a".encode(encoding))})
    write({"class/é.py": SOLUTION})
    assert "new rows for é" in grade("class") and "new rows" not in grade("class")
    saved = Path("out/marks.csv").read_bytes()
    assert saved.startswith(typed) and saved.decode(encoding).endswith(";a\r\n;;é\r\n")
    assert column("why") == {"a": "2.5", "é": ""}


def test_marks_saved_as_a_workbook_count_and_those_for_no_work_are_named(grade, write):
    write({"class/a.py": SOLUTION, "roster.csv": "id\na\nb\nc", "out/x": ""})
    book = openpyxl.Workbook()
    for row in (["student", "why", "override", "comment"], ["a", 3], ["b", 3], ["c", None, 5, "Same as a"]):
        book.active.append(row)
    book.save("out/marks.xlsx")
    assert "are not used: b." in grade("class", "--roster", "roster.csv")
    assert column("score") == {"a": "9", "b": "", "c": "5"}
    assert "Same as a" in Path("out/students/c/feedback.html").read_text()
