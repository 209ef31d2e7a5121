import io
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

import openpyxl
import pytest
from support import SOLUTION, grades

from autograder.files.tables import read_tables
from autograder.files.text import spreadsheet
from autograder.files.times import read_time
from autograder.gradebook.deadline import Deadline
from autograder.gradebook.marks_tables import MarksTables
from autograder.gradebook.students import Student
from autograder.marking.course_marker import CourseMarker
from autograder.model.errors import UserError

STUDENTS = [Student(id, None) for id in ("007", "8", "08")]


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.fixture
def decide(tmp_path, write):
    def decide(content):
        write({"table": content})
        typed = MarksTables(STUDENTS, {"why_scale": 4}, {})
        for table in read_tables(path := tmp_path / "table", path.read_bytes()):
            typed.read(table)
        return {s.question or s.kind: found.value for s, found in typed.values.items() if s.student == "007"}

    return decide


@pytest.mark.parametrize(
    "content",
    [
        "student,why_scale,due,comment\n007,2.5,2031-03-06,Très bien\n",
        "\ufeffMarks, week 2\r\n\r\nStudent ID;Why scale;Due;Comment\r\n7;2,5;6 March 2031;Très bien\r\n;;;\r\n",
        "sep=\t\nComment\t ID \twhy_scale\tdue\nTrès bien\t'007\t2.50\t2031/03/06\n",
        'id,why_scale,due,comment,\n="007","2,5","Mar 6, 2031",Très bien,\n',
        workbook([["Student"], [], ["id", "why_scale", "due", "comment"], [7, 2.5, datetime(2031, 3, 6), "Très bien"]]),
        "id;why_scale;due;comment\r\n7;2,5;06.03.2031;Très bien\r\n8;;25.03.2031;\r\n".encode("cp1252"),
        "id\twhy_scale\tdue\tcomment\r\n7\t2.5\t3/6/31\tTrès bien\r\n8\t\t3/25/31\t\r\n".encode("utf-16"),
        "id,why_scale\n007,2.5\nStudent,Comment,due\n007,Très bien,2031-03-06".encode("utf-16-le"),
        "id,why_scale,due,comment\n００７,2.5,6\xa0March\xa02031,Très\xa0bien",
    ],
    ids=["plain", "semicolons", "tabs", "quoted", "xlsx", "windows", "unicode text", "pasted below", "wide"],
)
def test_tables_read_as_people_save_them(decide, content):
    due = datetime(2031, 3, 6, 23, 59, 59, 999_999)
    assert decide(content) == {"why_scale": 2.5, "comment": "Très bien", "extension": due}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,why_scale\n007,2,5", "row 2: there are more cells than headings"),
        ("id;manual\n007;1,000", "decimal comma or a thousands comma"),
        ("id,manual\n007,nan", "is not a number"),
        ("id,why_scale\n007,5", "above the question's 4"),
        ("id,due\n007,03/04/2031", "more than one date"),
        ("id,due\n007,March 4", "more than one date"),
        ("id,due\n007,2031-03-04 10:00 IST", "abbreviates its time zone"),
        ("id,extension\n007,2", "not a length of time"),
        ("id,manual\n007,1\n7,2", "row 3: 007 already has another manual value in .*table, row 2"),
        ("id,manual\n008,1", "may be 8 or 08"),
        ("id,manual\n,1", "there is no id"),
        ("id,overide\n007,1", "did you mean 'override'"),
        ("id,manual,manual\n007,1,2", "two columns"),
        ("id,score\n007,1", "no column to apply"),
        ("007,1", "no column of ids"),
        ("id,due\n007,3/4/2031\n8,25/3/2031\n08,3/25/2031", "more than one date"),
        ("id,due\n007,9999-12-31", "row 2: '9999-12-31' under due is not a likely date"),
        ("id,manual\n2.03112E+11,1", "a spreadsheet has shortened the id"),
        ('id,manual,comment\n007,1,"Good\n8,2,Private\n', "row 2: a quotation mark is not closed"),
        ('id,manual,comment\n007,1,"Good\n8,2,"Private"\n', "row 2: a quotation mark is not closed"),
        ("id,comment\n007,#N/A", "a formula without a value"),
        pytest.param(workbook([["id", "manual"], ["007", "=1+1"]]), "a formula without a value", id="formula"),
        ("id,reviewed\n007,maybe", "neither yes nor no"),
        ("id,manual,comments\n007,1,For staff", "did you mean 'comment'"),
        pytest.param(workbook([["id"]], [["id"]]), "2 sheets", id="sheets"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(decide, content, cause):
    with pytest.raises(UserError, match=cause):
        decide(content)


@pytest.mark.parametrize("seed", range(3))
def test_any_text_comes_back_from_the_encodings_that_hold_it(decide, seed):
    chance = random.Random(seed)
    for _ in range(60):
        letters = chance.choice(["a1 −Δ好✓é’", "a1 é’€—ñ", 'a\n,;"1'])
        text = f"a{''.join(chance.choices(letters, k=chance.randint(1, 5)))}a"
        encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", *["cp1252"] * ("好" not in letters)]
        content = spreadsheet([["id", "comment"], ["007", text]]).decode().encode(chance.choice(encodings))
        assert decide(content) == {"comment": text}


@pytest.mark.parametrize("text", ["12:00+02:00", "12:00 UTC+2", "11:00 Europe/Paris", "10:00Z", "5:00 AM -0500"])
def test_time_zones(text):
    assert read_time(f"2031-03-04 {text}") == datetime(2031, 3, 4, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("submitted", "rate", "cost"),
    [
        ("2031-03-09 00:14:59", "10%", 0),
        ("2031-03-09 00:16", "10%", 5),
        ("2031-03-09 05:16Z", "2/day", 2),
        ("2031-03-09 03:30", "1/hour", 3),  # the clocks went forward that night
        ("2031-03-11 12:00", "10%/day", 15),
        ("2031-03-11 12:00", "10%/once", 5),
    ],
)
def test_late_penalties(submitted, rate, cost):
    deadline = Deadline.read("2031-03-08 23:59 America/New_York", "15m", rate)
    assert deadline.cost(read_time(submitted), deadline.due, 50) == cost
    assert not deadline.lateness(read_time(submitted), deadline.due + timedelta(days=3))


@pytest.mark.parametrize("seed", range(5))
def test_a_day_late_is_a_calendar_day_whatever_the_clocks_do(seed):
    chance = random.Random(seed)
    for zone, change in [
        ("America/New_York", "2031-11-02"),
        ("America/New_York", "2031-03-09"),
        ("Europe/Paris", "2031-10-26"),
    ]:
        due = datetime.fromisoformat(f"{change} 20:00") - timedelta(days=chance.randint(1, 3))
        days = chance.randint(1, 5)
        strict, lenient = (
            Deadline.read(f"{due:%Y-%m-%d %H:%M} {zone}", grace, "1/day") for grace in (None, f"{days}d")
        )
        before, after = (due + timedelta(days=days, minutes=minutes) for minutes in (-chance.randint(1, 50), 2))
        assert [strict.cost(time, strict.due, 100) for time in (before, after)] == [days, days + 1]
        assert [lenient.cost(time, lenient.due, 100) for time in (before, after)] == [0, days + 1]


def test_a_due_date_needs_its_zone_and_lasts_its_day():
    assert Deadline.read("2031-03-04 +01:00", None, None).due == datetime(2031, 3, 4, 22, 59, 59, 999_999, UTC)
    with pytest.raises(UserError, match="no time zone"):
        Deadline.read("2031-03-04 23:59", None, None)


def test_policy_changes_totals_without_running_student_code(grade, write, essay, monkeypatch):
    days = {"early": 3, "late": 6, "extended": 6, "overridden": 6}
    write({f"class/HW_{id}_attempt_2031-03-0{day}-12-00-00_toy.py": SOLUTION for id, day in days.items()})
    grade("class")
    assert {(row["score"], row["max_score"]) for row in grades(Path("out")).values()} == {("6", "10")}

    monkeypatch.delattr(CourseMarker, "mark")
    prepared = Path("out/marks.csv").read_text()
    assert prepared.startswith("student,name,why,manual,override,extension,submitted,comment,reviewed,why_comment\n")
    filled = prepared.replace("early,,,,,,,", "early,,3.5,-1,,,,See me").replace("late,,", "late,,4")
    filled = filled.replace("overridden,,,,", "overridden,,,,2")
    write({"out/marks.csv": filled, "extensions.csv": "username,days\nextended,2\nnobody,1"})
    printed = grade("class", "--due", "2031-03-04 UTC", "--late-penalty", "10%", "--extensions", "extensions.csv")

    columns = ("status", "score", "max_score", "autograded", "why", "manual", "penalty", "override", "comment")
    assert {id: [row[name] for name in columns] for id, row in grades(Path("out")).items()} == {
        "early": ["ok", "8.5", "10", "6", "3.5", "-1", "0", "", "See me"],
        "late": ["ok", "8", "10", "6", "4", "", "2", "", ""],
        "extended": ["ok", "6", "10", "6", "", "", "0", "", ""],
        "overridden": ["ok", "2", "10", "6", "", "", "2", "2", ""],
    }
    assert "late: 6 -> 8" in printed and "extended: " not in printed and "match no student: nobody" in printed
    assert "See me" in Path("out/students/early/feedback.html").read_text()
    assert Path("out/marks.csv").read_text() == filled
    assert "write over" in grade("class", "--marks", "out/grades.csv", status=2)
