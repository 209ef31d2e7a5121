import re

import pytest

from autograder.model.errors import UserError

TIDY = b"score,chance\n337,0.92\n324,0.76\n"


def table(course, content, options=""):
    (course.root / "data/own.csv").write_bytes(content)
    settings = f'title = "t"\n[data]\nown = {{ file = "own.csv"{options} }}'
    (course.root / "assignments/toy/assignment.toml").write_text(settings)
    return course.master("toy").datasets("seed")["own"].public


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (b"\xef\xbb\xbf" + TIDY.replace(b"\n", b"\r\n"), ""),
        (b"\n" + TIDY.replace(b"\n", b"\n,\n \n"), ""),
        (TIDY.replace(b"\n", b",,\n"), ""),
        (TIDY.replace(b",", b";").replace(b".", b","), ""),
        (TIDY.replace(b",", b"\t").decode().encode("utf-16"), ""),
        (b'"score", "chance "\n"337", 0.92\n324 ,0.76', ""),
        (b"Serial No.,score,chance \n1,337,0.92\n2,324,0.76\n", ', drop = ["Serial No."]'),
        (b",score,Admit \n0,337,0.92\n1,324,0.76\n", ', drop = [""], rename = { Admit = "chance" }'),
    ],
)
def test_a_table_as_people_save_it_is_tidied(course, content, options):
    assert table(course, content, options) == TIDY


def test_a_spreadsheets_signs_and_spaces_leave_numbers_numbers(course):
    assert table(course, "a;b\n1\xa0200,5;−x\n−0,75;−1\n2;y".encode()) == "a,b\n1200.5,−x\n-0.75,−1\n2,y\n".encode()


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (TIDY.replace(b",", b"|"), "", "separates its columns with '|'"),
        (b"a;b\n1,324;1\n2;2", "", "holds '1,324'"),
        (b"a;b\n1,5;1\n2.000;2", "", "holds '1,5'"),
        (b"Admissions\n" + TIDY, "", "has 2 cells, but the first has 1"),
        (b"Admissions,\n" + TIDY, "", "no name of its own"),
        (b"a,a\n1,2\n", "", "no name of its own"),
        (TIDY + b"\n1,2,3\n", "", "Line 5 of"),
        (TIDY.replace(b"324", b'"1,324"'), "", "holds '1,324'"),
        (TIDY.replace(b"chance", b"chance\npoints,%"), "", "'points' above its numbers"),
        (b"", "", "holds no table"),
        (TIDY, ', drop = ["Score"]', "did you mean 'score'?"),
        (TIDY, ', drop = ["score", "chance"]', "keep at least one"),
        (TIDY, ", heldout = 0.1", "unknown setting 'heldout'; did you mean 'held_out'?"),
        (TIDY, ", seconds = 1", "belongs under another [heading]"),
    ],
)
def test_other_input_is_refused_with_its_cause(course, content, options, cause):
    with pytest.raises(UserError, match=re.escape(cause)):
        table(course, content, options)
