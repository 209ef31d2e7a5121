import itertools
from pathlib import Path

import pytest
from support import SOLUTION, grades, table, with_double

from autograder.batch.inputs import find_handins
from autograder.files.archives import write_zip
from autograder.gradebook.enrolling import enrol
from autograder.lms.systems import read_roster
from autograder.model.errors import UserError
from benchmarks.classes import ABSENT, LAYOUTS, Student, key, make_class

WRONG = with_double("return x")
LATE = ("--due", "2031-03-04 23:59 UTC", "--late-penalty", "1/day")


def students_of(handins, roster):
    return enrol(handins, roster and read_roster(roster, roster.read_bytes()))[0]


@pytest.fixture
def found(tmp_path, write):
    """Each student's files, from a zip of these files."""

    def found(files, enrolled=()):
        write({"download.zip": write_zip({name: text.encode() for name, text in files.items()})})
        handins = find_handins([tmp_path / "download.zip"], [], "toy", enrolled)
        return {handin.id: {name: text.decode() for name, text in handin.read().items()} for handin in handins}

    return found


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("size", [2, 120])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_student_gets_their_own_work_and_roster_row(tmp_path, layout, size, zipped):
    works = ((f"toy_{n}.py", b"# %d" % n) for n in itertools.count())
    download, roster = make_class(tmp_path, layout, size, works, zipped=zipped)
    students = {s.id: s for s in students_of(find_handins([download], [], "toy"), roster)}
    assert len(students) == size + ABSENT
    for expected in map(Student, range(size)):
        student = students[key(layout, expected)]
        assert list(student.handin.read().values()) == [b"# %d" % expected.number]
        assert expected.last in student.person.name.replace(",", "").split()
        if layout in ("blackboard", "brightspace", "gradescope"):
            assert student.handin.time.replace(tzinfo=None, microsecond=0) == expected.time


IMPORTS = {
    "canvas": [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework (77012)"],
        ["    Points Possible", "", "", "", "", "6.00"],
        ["No0, Learner", "40000", "00400000", "user_0", "ML 101", "6.00"],
        ["No1, Learner", "40001", "00400001", "user_1", "ML 101", "3.00"],
    ],
    "blackboard": [
        ["Last Name", "First Name", "Username", "Homework [Total Pts: 6 Score] |330021"],
        ["No0", "Learner", "user_0", "6.00"],
        ["No1", "Learner", "user_1", "3.00"],
    ],
    "brightspace": [
        ["OrgDefinedId", "Username", "Homework Points Grade <Numeric MaxPoints:6>", "End-of-Line Indicator"],
        ["#00400000", "#user_0", "6.00", "#"],
        ["#00400001", "#user_1", "3.00", "#"],
    ],
}


@pytest.mark.parametrize("layout", IMPORTS)
def test_one_command_goes_from_download_to_import(grade, tmp_path, layout):
    works = [("toy.py", SOLUTION.encode()), ("toy.py", WRONG.encode())]
    download, roster = make_class(tmp_path, layout, 2, works, points=6)
    grade(download, "--roster", roster, "--column", "Homework")
    assert table(f"out/{layout}_import.csv") == IMPORTS[layout]
    assert sorted(row["status"] for row in grades(Path("out")).values()) == ["missing"] * ABSENT + ["ok"] * 2


def test_moodle_gets_its_own_worksheet_back_scaled_and_supplies_the_times(grade, tmp_path, write):
    download, roster = make_class(tmp_path, "moodle", 10, itertools.repeat(("toy.py", SOLUTION.encode())), points=60)
    write({"marks.csv": "id,comment\nParticipant 40000,Neat"})
    assert "scaled from 6 to 60" in grade(download, "--roster", roster, "--marks", "marks.csv", *LATE)
    header, *rows = table("out/moodle_import.csv")
    assert rows[0] == ["Participant 40000", "Learner No0", "60.00", "60.00", rows[0][4], "-", "Neat"]
    assert [row[header.index("Grade")] for row in rows] == ["60.00"] * 9 + ["50.00"]


def test_canvas_has_no_times_and_another_assignments_scores_are_safe(grade, write):
    roster = "Student,ID,Section,Essay (1)\nOn time,11,A,9\nLate,12,A,8\n"
    names = ["ontime_11_101_toy.py", "late_LATE_12_102_toy.py", "dropped_13_103_toy.py"]
    write({"roster.csv": roster} | {f"class/{name}": SOLUTION for name in names})
    printed = grade("class", "--roster", "roster.csv", *LATE)
    assert "carry no time" in printed and "no single student on the roster: 13." in printed
    rows = grades(Path("out"))
    assert [(row["status"], row["score"]) for row in rows.values()] == [("ok", "6"), *[("needs_review", "6")] * 2]
    header, _, *rows = table("out/canvas_import.csv")
    assert (header[-1], [row[1] for row in rows]) == ("A toy for the engine's own tests", ["11"])
    grade("class", "--roster", "roster.csv", "--column", "essay")
    assert table("out/canvas_import.csv")[0][-1] == "Essay (1)"
    assert "did you mean 'Essay (1)'" in grade("class", "--roster", "roster.csv", "--column", "Esay", status=2)


def test_canvas_names(found):
    files = {
        "namesake_11_901_toy.ipynb": "a",
        "namesake_11_902_model-1.py": "b",
        "namesake_late_120_903_2_toy.py": "c",
        "team_7_130_904_toy.py": "d",
        "team_2031_140_905_toy.py": "e",
        "LATE_anon_k3Zp9_906_toy.py": "f",
        "名前_150_link.html": "g",
        "stray.py": "h",
        "किरण_160_907_toy-12.ipynb": "i",
        "किरण_160_908_config-1.json": "j",
        "1_170_909_toy.py": "k",
    }
    assert found(files, enrolled={"140"}) == {
        "11": {"toy.ipynb": "a", "model.py": "b"},
        "120": {"2_toy.py": "c"},
        "130": {"toy.py": "d"},
        "140": {"toy.py": "e"},
        "anon_k3Zp9": {"toy.py": "f"},
        "150": {"link.html": "g"},
        "stray.py": {"stray.py": "h"},
        "160": {"toy.ipynb": "i", "config.json": "j", "config-1.json": "j"},
        "170": {"toy.py": "k"},
    }


def test_moodle_names(found):
    files = {
        "New Style_1_assignsubmission_file/toy.py": "a",
        "Old Style_2_assignsubmission_file_/src/toy.py": "b",
        "Flat Style_3_assignsubmission_file_my_toy.py": "c",
        "Default group_assignsubmission_file/toy.py": "d",
    }
    expected = {"1": {"toy.py": "a"}, "2": {"src/toy.py": "b"}, "3": {"my_toy.py": "c"}}
    assert found(files) == expected | {"Default group": {"toy.py": "d"}}


def test_the_latest_attempt_wins_whole(found):
    first, second = (f"HW_2_a_b_attempt_2031-03-0{day}-21-15-09" for day in (3, 4))
    receipt = f"Name: Two Attempts (a_b)\nFiles:\n\tOriginal filename: toy.py\n\tFilename: {second}_t0y.py\n"
    files = {f"{first}_toy.py": "old", f"{first}_helper.py": "old", f"{second}_t0y.py": "new", f"{second}.txt": receipt}
    assert found(files) == {"a_b": {"toy.py": "new"}}
    attempt = "7-20944 - Two Attempts - Mar 4, 2031 "
    files = {f"{attempt}1105 AM/old.py": "", f"{attempt}115 PM/old.py": "", f"{attempt}200 PM - a - b.py": "new"}
    assert found(files) == {"7": {"a - b.py": "new"}}
    assert found({"8-9 - No Space- Mar 4, 2031 1159 PM - toy.py": "x"}) == {"8": {"toy.py": "x"}}


def test_each_member_of_a_gradescope_group_gets_a_row(found):
    metadata = (
        "---\nsubmission_1:\n  :submitters:\n  - :name: One\n    :sid: 0012\n  - :name: Two\n    :sid: \n"
        "    :email: two@example.edu\n  :history:\n  - :id: 5\n    :submitters: []\n...\n"
        "submission_2:\n  :submitters:\n  - :sid: '13'\n"
    )
    files = {"submission_metadata.yml": metadata, "submission_1/toy.py": "a", "submission_2/toy.py": "b"}
    assert found(files) == {"0012": {"toy.py": "a"}, "two@example.edu": {"toy.py": "a"}, "13": {"toy.py": "b"}}


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ({"class/a.py": "", "class/a.ipynb": "", "class/b/toy.py": ""}, ["a", "b"]),
        ({"toy.py": "", "draft.py": ""}, ["download"]),
        ({"work.py": "import helper", "helper.py": "", "data/x.csv": ""}, ["download"]),
        ({"hw.ipynb": "", "tests/q1.py": "", "hw.pdf": ""}, ["download"]),
    ],
)
def test_a_zip_is_a_class_or_one_submission(found, files, students):
    assert list(found(files)) == students


def test_a_torn_download_is_refused(tmp_path, write):
    write({"download.zip": write_zip({"a.py": b"", "b.py": b""})[:-30]})
    with pytest.raises(UserError, match="download it again"):
        find_handins([tmp_path / "download.zip"], [], "toy")


def test_namesakes_stay_apart_and_are_never_guessed(tmp_path, write):
    write({"monday/same.py": "", "friday/same.py": "", "friday/Same.py": "", "friday/con.py": "", "friday/a:b.py": ""})
    students = students_of(find_handins([tmp_path / "monday", tmp_path / "friday"], [], "toy"), None)
    assert [student.id for student in students] == ["Same", "a:b", "con", "friday/same", "monday/same"]
    assert [student.folder.split("-")[0] for student in students] == "Same a_b con friday_same monday_same".split()

    names = ["1-9 - Same Name", "2-9 - Same Name", "3-9 - Other Person"]
    write({f"class/{name} - Mar 4, 2031 915 PM/toy.py": "" for name in names})
    write({"roster.csv": "OrgDefinedId,First Name,Last Name\n#3,Same,Name\n#4,Same,Name\n#5,Other,Person"})
    students = students_of(find_handins([tmp_path / "class"], [], "toy"), tmp_path / "roster.csv")
    assert {s.id: s.person and s.person.id for s in students if s.handin} == {"1": None, "2": None, "3": "5"}


def test_a_bad_member_of_a_download_gets_its_row_and_no_more(grade, write):
    files = {"fine_11_101_toy.py": SOLUTION.encode(), "huge_12_102_toy.py": bytes(51 * 2**20)}
    download = bytearray(write_zip(files | {"torn_13_103_toy.py": WRONG.encode()}))
    download[download.index(b"torn_13") + 40] ^= 255
    write({"download.zip": bytes(download)})
    assert "damaged in download.zip" in grade("download.zip", status=1)
    rows = {id: (row["status"], row["score"]) for id, row in grades(Path("out")).items()}
    assert rows == {"11": ("ok", "6"), "12": ("needs_review", "0"), "13": ("error", "")}
    assert [row[1] for row in table("out/canvas_import.csv")[2:]] == ["11"]


def test_a_moodle_groups_number_is_not_a_participants(tmp_path, write):
    write({"roster.csv": "Identifier,Full name,Group,Grade,Last modified (grade)\nParticipant 8,Someone Else,Owls,,-"})
    write({"class/Herons_8_assignsubmission_file/toy.py": ""})
    students = students_of(find_handins([tmp_path / "class"], [], "toy"), tmp_path / "roster.csv")
    assert [(student.id, bool(student.unmatched)) for student in students] == [("8", True), ("8 (roster)", False)]


def test_a_clone_is_one_student_and_clones_match_usernames(tmp_path, write):
    write({f"class/hw-2-{user}/{file}": "" for user in ("a-b", "c") for file in ("toy.py", "notes.md", ".git/HEAD")})
    write({"roster.csv": "github_username\na-b\nc"})
    assert [handin.id for handin in find_handins([tmp_path / "class/hw-2-c"], [], "toy")] == ["hw-2-c"]
    students = students_of(find_handins([tmp_path / "class"], [], "toy"), tmp_path / "roster.csv")
    assert {student.id: student.person.id for student in students} == {"hw-2-a-b": "a-b", "hw-2-c": "c"}
