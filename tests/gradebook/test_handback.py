"""Groups, and the feedback zips under each vendor's rule for matching a file to a student."""

import ast
import io
import json
import random
import re
import zipfile
from pathlib import Path

import pytest
from support import SOLUTION, answered, column, notebook, table, with_double

from autograder.files.archives import write_zip
from autograder.files.text import spreadsheet

NAMES = ["plain", "名前", "किरण", "team_7", "1", "link", "a_12_b", "o’neil"]
UPLOADS = {
    "toy.py": SOLUTION.encode(),
    "linkage-2.py": SOLUTION.encode(),
    "hw_2_3.ipynb": notebook(SOLUTION),
    "my_link.zip": write_zip({"toy.py": SOLUTION.encode()}),
}


def canvas_owner(path, attachments):
    """The user and the attachment: the first two numbers among the pieces of the base name."""
    name = path.rpartition("/")[2]
    pieces = [piece for piece in name.split("_") if piece != "LATE"]
    user, attachment = [piece for piece in pieces if re.fullmatch("[0-9]+", piece)][:2]
    assert not pieces[-1].startswith("link") and not name.startswith("._")
    assert attachments[attachment][0] == user
    return attachments[attachment]


def moodle_owner(path):
    assert not any(part.startswith((".", "~")) for part in path.split("/"))
    [id] = [
        found[1] for part in path.split("/") if (found := re.fullmatch(r"[^_]*_(\d+)_assignsubmission_file_?", part))
    ]
    return id


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def readable(content, shown_as):
    """The text that a student sees on opening it under that name."""
    if shown_as.endswith(".zip"):
        return unzipped(io.BytesIO(content))["feedback.html"].decode()
    if shown_as.endswith(".ipynb"):
        return "".join(json.loads(content)["cells"][0]["source"])
    assert not ast.parse(content).body  # all comments
    return content.decode()


def secrets_in(text):
    return set(re.findall(r"secret(\d+)", text))


@pytest.mark.parametrize("seed", range(3))
def test_canvas_gives_each_file_to_its_owner_in_a_form_that_opens(grade, write, seed):
    chance, attachments, roster = random.Random(seed), {}, [["Student", "ID", "Section"]]
    for number, name in enumerate(chance.sample(NAMES, len(NAMES))):
        id, attachment, upload = str(100 + number), str(101 + number), chance.choice(list(UPLOADS))
        id, attachment = f"{id}0", f"{attachment}00"
        attachments[attachment] = id, upload
        roster.append([name, id, "A"])
        write({f"class/{name}_{chance.choice(['', 'LATE_'])}{id}_{attachment}_{upload}": UPLOADS[upload]})
    ids = [id for id, _ in attachments.values()]
    write(
        {
            "book.csv": spreadsheet(roster),
            "m.csv": "id,comment\n" + "".join(f'{id},"secret{id}\nraise"\n' for id in ids),
        }
    )
    grade("class", "--roster", "book.csv", "--marks", "m.csv")
    received = {}
    for path, content in unzipped("out/canvas_feedback.zip").items():
        id, upload = canvas_owner(path, attachments)
        received[id] = secrets_in(readable(content, upload))
    assert received == {id: {id} for id in ids}


@pytest.mark.parametrize("layout", ["{} {}_{}_assignsubmission_file/toy.py", "{}{}_{}_assignsubmission_file_toy.py"])
def test_moodle_gives_each_file_to_its_owner(grade, write, layout):
    people = {str(number): name for number, name in enumerate([*NAMES, ".dot", "a/b_9_assignsubmission_file"], 1)}
    write({f"class/{layout.format('Some', 'One', id)}": SOLUTION for id in people})
    rows = [[f"Participant {id}", name, "", "-"] for id, name in people.items()]
    write({"sheet.csv": spreadsheet([["Identifier", "Full name", "Grade", "Last modified (grade)"], *rows])})
    write({"m.csv": "id,comment\n" + "".join(f"Participant {id},secret{id}\n" for id in people)})
    grade("class", "--roster", "sheet.csv", "--marks", "m.csv")
    received = {
        moodle_owner(path): secrets_in(page.decode()) for path, page in unzipped("out/moodle_feedback.zip").items()
    }
    assert received == {id: {id} for id in people}


def test_brightspace_gets_its_own_names_back_and_no_row_that_is_held(grade, write):
    prefixes = {
        "1": "1-9 - 名前 - Mar 4, 2031 915 PM/",
        "2": "2-9 - B- Mar 4, 2031 1159 PM - ",
        "3": "3-9 - C - Mar 4, 2031 915 PM/",
    }
    write({f"class/{prefix}toy.py": SOLUTION for prefix in prefixes.values()})
    write(
        {
            "class/1-9 - 名前 - Mar 3, 2031 915 PM/toy.py": "",
            "m.csv": "id,comment,manual\n1,secret1,\n2,secret2,\n3,,90",
        }
    )
    assert "brightspace_feedback.zip leaves out 1 who need review: 3" in grade("class", "--marks", "m.csv")
    received = {path: secrets_in(page.decode()) for path, page in unzipped("out/brightspace_feedback.zip").items()}
    assert received == {f"{prefixes[id]}feedback.html": {id} for id in "12"}


def test_every_member_of_a_moodle_group_gets_the_mark_and_a_file(grade, write, essay):
    members = {"7": "Red_Team", "8": "Red_Team", "9": "Blue", "10": "Green"}
    rows = [f"Participant {id},Member,{group},,-" for id, group in members.items()]
    write({"sheet.csv": "\n".join(["Identifier,Full name,Group,Grade,Last modified (grade)", *rows])})
    write({"class/Red Team_9_assignsubmission_file/toy.py": answered("Ours.")})
    write(
        {"class/Blue_7_assignsubmission_file/toy.py": with_double("return x"), "m.csv": "id,why,comment\n8,3,secret8"}
    )
    assert "Graded 2:" in grade("class", "--roster", "sheet.csv", "--marks", "m.csv")
    assert column("score") == {"7": "9", "8": "9", "9": "3", "10": ""}
    assert {row[0][12:]: row[3] for row in table("out/moodle_import.csv")[1:]} == {
        "7": "9.00",
        "8": "9.00",
        "9": "3.00",
    }
    received = {
        moodle_owner(path): secrets_in(page.decode()) for path, page in unzipped("out/moodle_feedback.zip").items()
    }
    assert received == {"7": set(), "8": {"8"}, "9": set()}


def test_a_canvas_groups_file_holds_nothing_of_one_member_alone(grade, write, essay):
    write(
        {"book.csv": "Student,ID,Section\nOne,11,A\nTwo,12,A\nThree,13,A", "class/red_11_1_toy.py": answered("Ours.")}
    )
    write({"groups.csv": "name,canvas_user_id,group_name\nOne,11,Red\nTwo,12,Red\nThree,13,"})
    write({"m.csv": "id,why,why_comment,manual,comment\n11,3,For all,-2,secret11"})
    for options, scores in ([], ["7", "", ""]), (["--groups", "groups.csv"], ["7", "9", ""]):
        grade("class", "--roster", "book.csv", "--marks", "m.csv", *options)
        [shared] = unzipped("out/canvas_feedback.zip").values()
        assert list(column("score").values()) == scores
        assert b"For all" in shared and b"secret" not in shared and b"7 / 10" not in shared
    assert "For all" in Path("out/students/12/feedback.html").read_text()
    write({"m.csv": "id,why,manual,comment\nred,3,-2,To the group"})
    grade("class")
    [shared] = unzipped("out/canvas_feedback.zip").values()
    assert b"To the group" in shared and b"Total: 7 / 10" in shared


def test_groups_without_a_roster(grade, write):
    write(
        {
            "class/red.py": SOLUTION,
            "class/c.py": SOLUTION,
            "class/e.py": SOLUTION,
            "class/f.py": with_double("return x"),
        }
    )
    write({"groups.csv": "id;team\na;Red\nb;red\nc;2\nd;2\ne;3\nf;3"})
    grade("class", "--groups", "groups.csv")
    assert column("score") == {"a": "6", "b": "6", "c": "6", "d": "6", "e": "6", "f": "3"}
    assert [id for id, review in column("review").items() if "different work" in review] == ["e", "f"]
    write({"groups.csv": "id,group\nc,1\nc,2"})
    assert "row 3: c is also in the group 1" in grade("class", status=2)
