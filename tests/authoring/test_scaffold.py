import re
import shlex
import zipfile

import pytest
from support import BANK, ROOT, autograder

from autograder.authoring import scaffold
from autograder.authoring.verify import verify
from autograder.files.course import Course
from autograder.model.errors import UserError


def test_the_guides_example_runs_as_written(tmp_path):
    folder = tmp_path
    for line in re.search(r"```sh\n(.*?)```", (ROOT / "docs/authoring.md").read_text(), re.DOTALL)[1].splitlines():
        program, *arguments = shlex.split(line)
        if program == "cd":
            folder /= arguments[0]
        else:
            run = autograder(*arguments, cwd=folder)
            assert (program, run.returncode) == ("autograder", 0), run.stdout + run.stderr
    assert "smoothing/smoothing.ipynb" in zipfile.ZipFile(folder / "dist/smoothing-student.zip").namelist()


def test_a_new_course_is_the_bank_under_a_seed_of_its_own(tmp_path):
    first, second = scaffold.init(tmp_path), scaffold.init(tmp_path / "deeper/still")
    assert first.slugs == BANK.slugs
    assert len({first.seed, second.seed, BANK.seed}) == 3
    report = verify(first.master("knn"))
    assert not report.findings, str(report)


@pytest.mark.parametrize("target", [".", "notes.txt"])
def test_init_writes_over_nothing(tmp_path, target):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(UserError, match="not an empty folder"):
        scaffold.init(tmp_path / target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("slug", ["toy", "../up", "Week 1", "my-slug", "", "random", "numpy", "class", "conftest"])
def test_new_refuses_a_name_that_is_taken_or_unusable(course, slug):
    before = sorted(course.root.rglob("*"))
    with pytest.raises(UserError):
        scaffold.new(slug, course.root)
    assert sorted(course.root.rglob("*")) == before


def test_new_leaves_the_bank_alone(course, tmp_path, monkeypatch):
    monkeypatch.setattr(Course, "bundled_roots", lambda: [course.root])
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match="autograder init"):
        scaffold.new("fresh", None)
    monkeypatch.setattr(scaffold, "ENGINE", course.root.parent)  # as in an installed wheel
    with pytest.raises(UserError, match="autograder init"):
        scaffold.new("fresh", course.root)
    assert course.slugs == ["toy"]
