"""An otter assignment that is given as a notebook."""

import json

import nbformat
import pytest
from otter_support import cells, courses, true
from support import autograder, grades


@pytest.fixture
def grade(tmp_path):
    return lambda path, out="out": autograder("grade", path, tmp_path / "class", "--out", tmp_path / out)


@pytest.mark.parametrize("ok_format", [True, False])
def test_the_master_and_its_copies_score_as_the_zip_does(tmp_path, write, grade, ok_format):
    course, home = courses.LIGHT, tmp_path / "course"
    zip_path = course.build(home, ok_format)
    write({f"class/{n}.ipynb": course.notebook(course.answers(n), f"{n}.ipynb") for n in range(4)})
    master, before = home / "light.ipynb", sorted(home.rglob("*"))
    linked = "generate: {course_id: '1', assignment_id: '2'}" if ok_format else "generate: false"
    master.write_text(master.read_text().replace("generate: true", linked))
    assert not grade(zip_path, "zip").returncode
    for path in (master, home / "dist/autograder/light.ipynb"):
        done = grade(path, path.parent.name + "-out")
        assert grades(tmp_path / f"{path.parent.name}-out") == grades(tmp_path / "zip"), done.stderr
    assert len({row["score"] for row in grades(tmp_path / "zip").values()}) > 1
    assert sorted(home.rglob("*")) == before


def test_a_master_whose_solution_fails_flags_the_loss_and_is_not_marked_twice(tmp_path, write, grade):
    course, master = courses.LIGHT, tmp_path / "course/light.ipynb"
    course.build(master.parent)
    book = nbformat.read(master, 4)
    next(cell for cell in book.cells if cell.get("outputs")).outputs = []
    nbformat.write(book, master)
    write({"class/a.ipynb": course.notebook([question.right[0] for question in course.questions], "a.ipynb")})
    grade(master)
    assert "own solution fails q1[1]" in grades(tmp_path / "out")["a"]["review"]
    assert "unchanged" in grade(master).stdout


def test_a_notebook_with_its_tests_takes_only_the_files_that_it_names(tmp_path, write, grade):
    exec(
        true("q1", "os.path.exists('data/rows.txt')", "tools.N", "len(os.listdir()) == 4"),
        spec := {},
    )
    code = "import os, tools\nopen('data/rows.txt')\nkind = 'class'  # the answers"
    write({"hw.ipynb": cells(code, otter={"tests": {"q1": spec["test"]}}), "class/a.ipynb": cells(code)})
    write({"data/rows.txt": "", "tools.py": "from more import N", "more.py": "N = 1", "answers.py": ""})
    done = grade(tmp_path / "hw.ipynb")
    assert grades(tmp_path / "out")["a"]["score"] == "1"
    assert "are data, tools.py, more.py." in done.stdout and "has no hidden tests" in done.stdout


def raw(*sources):
    book = json.loads(cells(*sources))
    for cell in (cell for cell in book["cells"] if "".join(cell["source"]).startswith(("# ", "```"))):
        cell["cell_type"] = "raw"
        del cell["outputs"], cell["execution_count"]
    book["metadata"]["kernelspec"]["language"] = "python"
    return json.dumps(book)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (cells("x = 1"), "holds no otter tests"),
        ("x = 1", "not a notebook"),
        (cells(("x = 1", {"nbgrader": {"grade": True}})), "give its folder"),
        (raw("```\nBEGIN QUESTION\nname: q1\n```"), "format of otter 3"),
        (raw("# BEGIN QUESTION\nname: q1", "# END TESTS"), "`otter assign` fails"),
        (raw("# BEGIN QUESTION\nname: q1", "# BEGIN TESTS", "1", "# END TESTS", "# END QUESTION"), "no saved outputs"),
    ],
    ids=range(6),
)
def test_refusals(tmp_path, write, grade, content, words):
    write({"hw.ipynb": content, "class/a.py": "x = 1"})
    done = grade(tmp_path / "hw.ipynb")
    assert done.returncode == 2 and words in done.stderr and "Traceback" not in done.stderr
