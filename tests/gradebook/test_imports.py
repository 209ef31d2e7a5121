"""An import never harms what is in the LMS."""

import html
import random
from pathlib import Path

import pytest
from support import SOLUTION, column, table, with_double

from autograder.files.text import spreadsheet

TITLE = "A toy for the engine's own tests"
WRONG = with_double("return x")
DUE = ("--due", "2031-03-04 23:59 UTC", "--late-penalty", "10%/day")
WORKSHEET = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)"


def canvas(cells, header=f"{TITLE} (5)", points=6):
    rows = [f"Learner,{id},A,{cell}" for id, cell in cells.items()]
    return "\n".join([f"Student,ID,Section,{header}", f"    Points Possible,,,{points}", *rows])


def test_whatever_canvas_holds_only_settled_scores_change_and_each_is_shown(grade, write):
    ids = [str(id) for id in range(101, 113)]
    late = set(ids[::4])
    write(
        {f"class/learner_{'LATE_' * (id in late)}{id}_9{id}_toy.py": WRONG if int(id) % 3 else SOLUTION for id in ids}
    )
    for seed in range(12):
        chance = random.Random(seed)
        titles = [f"Quiz: {TITLE}", f"{TITLE} (late)", "toys", "Homework", *[TITLE.upper()] * (seed % 3 > 0)]
        headers = [f"{title} ({number})" for number, title in enumerate(chance.sample(titles, len(titles)))]
        book = {(id, h): chance.choice(["", "", "EX", "N/A", "3.00", "6", "1,50"]) for id in ids for h in headers}
        rows = [["Student", "ID", "Section", *headers], ["    Points Possible", "", "", *["6"] * len(headers)]]
        write({"book.csv": spreadsheet(rows + [["Learner", id, "A", *(book[id, h] for h in headers)] for id in ids])})
        released = set(chance.sample(sorted(late), seed % 3))
        write({"m.csv": "id,reviewed\n" + "".join(f"{id},yes {seed}\n" for id in released)})
        printed = grade("class", "--roster", "book.csv", "--marks", "m.csv", *DUE)

        header, _, *imported = table("out/canvas_import.csv")
        target, new = header[-1], {row[1]: row[-1] for row in imported}
        assert f"'{target}'" in printed
        assert target.startswith(f"{TITLE.upper()} (") if seed % 3 else target == TITLE
        kept = {id for id in ids if book.get((id, target)) in ("EX", "N/A")}
        assert new.keys() == set(ids) - kept - (late - released)
        for id, score in new.items():
            old = book.get((id, target), score)
            assert score == ("3.00" if int(id) % 3 else "6.00")
            is_shown = f"{id} (Learner): {old or 'empty'} -> {score}" in printed
            assert is_shown == (old not in (score, score[0]))


def test_a_column_is_never_guessed(grade, write):
    write({"class/a_11_1_toy.py": SOLUTION, "one.csv": canvas({11: ""}, "Homework 3 (5)")})
    assert "has a new column" in grade("class", "--roster", "one.csv")
    write({"two.csv": canvas({11: ","}, f"{TITLE} (5),{TITLE} (6)", "6,6")})
    assert "name one in full with --column" in grade("class", "--roster", "two.csv", status=2)
    assert "(6)'" in grade("class", "--roster", "two.csv", "--column", f"{TITLE} (6)")


def test_the_maximum_and_the_ids_survive_a_spreadsheet(grade, write):
    write({"class/a_1001_1_toy.py": SOLUTION, "m.csv": 'id,manual\n"1,001",-3'})
    write({"book.csv": "toy (5),Section,ID,Student\n20,,,\xa0\xa0Points\xa0Possible\n,A,1001,Learner"})
    grade("class", "--roster", "book.csv", "--marks", "m.csv")
    assert [row[-1] for row in table("out/canvas_import.csv")] == ["toy (5)", "20.00", "10.00"]


def test_an_override_excuses(grade, write):
    write({"class/a_11_1_toy.py": SOLUTION, "book.csv": canvas({11: "", 12: ""}), "m.csv": "id,override\n11,ex\n12,EX"})
    grade("class", "--roster", "book.csv", "--marks", "m.csv")
    assert [row[-1] for row in table("out/canvas_import.csv")[2:]] == ["EX", "EX"]
    assert (column("status"), column("score")) == ({"11": "excused", "12": "excused"}, {"11": "", "12": ""})


@pytest.mark.parametrize(
    ("name", "roster", "cause"),
    [
        ("anon_aB3dE_1_toy.py", canvas({11: ""}), "anonymous ids"),
        ("a_11_1_toy.py", canvas({11: "complete"}), "holds 'complete'"),
        (
            "A_1_assignsubmission_file/toy.py",
            'Identifier,Grade,Scale,Last modified (grade)\nParticipant 1,,"No\nYes",-',
            "(No, Yes)",
        ),
        ("HW_a_attempt_2031-03-04-12-00-00_toy.py", "Username,HW [Total Pts: 6 Letter] |3\na,", "shows Letter"),
        (
            "1-9 - A B - Mar 4, 2031 915 PM/toy.py",
            "OrgDefinedId,First Name,Last Name,toy Grade Symbol\n#1,A,B,",
            "takes no points",
        ),
    ],
)
def test_an_import_that_cannot_work_is_not_written(grade, write, name, roster, cause):
    write({f"class/{name}": SOLUTION, "roster.csv": roster})
    assert cause in grade("class", "--roster", "roster.csv")
    assert not list(Path("out").glob("*_import.csv")) and "6" in column("score").values()


@pytest.mark.parametrize(
    "header", ["ID,Name,Status,Bewertung,Bestwertung,Geändert", "Identifiant,Nom,Statut,Note,Maximale,Date"]
)
def test_a_worksheet_in_another_language_is_refused(grade, write, header):
    write({"class/A_61_assignsubmission_file/toy.py": SOLUTION, "sheet.csv": f"{header}\nTeilnehmer/in61,A,,,6,-"})
    assert "to English" in grade("class", "--roster", "sheet.csv", status=2)


def test_comments_reach_moodle_and_blackboard_as_typed_and_old_ones_stay(grade, write):
    typed = "- use x<y & a<b"
    write({f"moodle/A_{id}_assignsubmission_file/toy.py": SOLUTION for id in (1, 2, 3)})
    rows = [f"Participant {id},A,,,6,-,-,{old}" for id, old in ((1, ""), (2, "=old"), (3, "older"))]
    write({"sheet.csv": "\n".join([f"{WORKSHEET},Feedback comments", *rows]), "m.csv": f"id,comment\n1,{typed}\n3,New"})
    assert "the comment 'older' -> 'New'" in grade("moodle", "--roster", "sheet.csv", "--marks", "m.csv")
    cells = [row[-1] for row in table("out/moodle_import.csv")[1:]]
    assert [*map(html.unescape, cells)] == [typed, "=old", "New"]
    assert not any("<" in cell or cell[0] in "-='" for cell in cells)

    write({"blackboard/HW_1_attempt_2031-03-04-12-00-00_toy.py": SOLUTION})
    grade("blackboard", "--marks", "m.csv", out="other")
    header, row = table("other/blackboard_import.csv")
    assert header[-4:] == ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"]
    assert (html.unescape(row[-2]), row[-1]) == (typed, "HTML")


def test_moodles_due_dates_extensions_and_drafts(grade, write):
    on = '"{} March 2031, 9:00 PM"'.format
    rows = {
        1: ("Submitted for grading", on(6), on(4)),
        2: ('"Submitted - Extension granted until: Monday, 10 March 2031, 11:59 PM - Released"', on(6), on(4)),
        3: ("Submitted for grading", on(6), on(5)),
        4: ("Draft (not submitted)", on(3), on(4)),
        5: ("Submitted - Extension granted until: soon", on(6), on(4)),
        6: ("No submission", "-", on(4)),
    }
    lines = [f"Participant {id},A,{status},,6,{time},-,{due}" for id, (status, time, due) in rows.items()]
    write({f"class/A_{id}_assignsubmission_file/toy.py": SOLUTION for id in rows})
    write({"sheet.csv": "\n".join([f"{WORKSHEET},Due date", *lines])})
    for options in (["--late-penalty", "1/day"], ["--due", "2031-03-04 21:00 Asia/Tokyo"]):
        grade("class", "--roster", "sheet.csv", *options)
        assert [*column("penalty").values()] == ["2", "0", "1", "0", "2", ""]
        assert [row[0][-1] for row in table("out/moodle_import.csv")[1:]] == ["1", "2", "3"]


def test_scaling_and_penalties_use_the_fixed_total(grade, write, essay):
    write(
        {
            "class/a_11_1_toy.py": SOLUTION,
            "class/b_12_2_toy.py": SOLUTION,
            "book.csv": canvas({11: "", 12: ""}, points=100),
        }
    )
    for marks, scores in [("", ["60.00", "50.00"]), ("11,4,", ["100.00", "50.00"])]:
        write({"m.csv": f"id,why,submitted\n12,,2031-03-05 10:00\n{marks}"})
        assert "lacks the 4 points of why" in grade("class", "--roster", "book.csv", "--marks", "m.csv", *DUE)
        assert [row[-1] for row in table("out/canvas_import.csv")[2:]] == scores
    for options in (["--skip-written"], []):
        printed = grade("class", *options)
        assert "lacks" not in printed and "are not used: why" in printed
        assert [row[-1] for row in table("out/canvas_import.csv")[2:]] == ["100.00", "90.00"]
