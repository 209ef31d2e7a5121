"""Given code, modules, files and packages."""

import io
import shutil
import zipfile

import pytest
from authoring_support import HEAD, course_of, one_test
from student_support import run_in, unpack
from support import grades

from autograder.authoring.verify import verify
from autograder.cli import main
from autograder.export.build import build
from autograder.files.archives import write_files, write_zip
from autograder.marking.course_marker import CourseMarker
from autograder.model.errors import UserError
from autograder.source.stubs import Stubs

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"/>'
LAYERS = "class Layer:\n    pass\ndef g(): return Layer()\n"
OPTIM = """from layers import Layer, g
import tools
def f():
    return isinstance(g(), Layer) + tools.ONE + len(open('in/a.bin').read())
"""
SETTINGS = """title = "A"
modules = ["layers.py", "optim.py"]
files = ["in", "*ls.py"]
requires = ["tqdm>=4"]
written = { why = 1 }
"""
PROJECT = {
    "assignment.toml": SETTINGS,
    "handout.md": "# A\n\n$x^2$, [more](https://example.org)\n\nWhy?\n![](my%20fig.svg)\n\n<!-- written: why -->\n",
    "my fig.svg": SVG,
    "in/a.bin": "abc",
    "tools.py": "ONE = 1",
    "layers.py": LAYERS,
    "optim.py": OPTIM,
    "test_public.py": HEAD
    + one_test("assert expect.f() == 2 + len(data.file('in/a.bin').read())", "expect, data")
    + one_test("assert student.g() and student.Layer()", question="g", name="test_g"),
}


@pytest.fixture
def master(tmp_path):
    return course_of(tmp_path / "course", PROJECT, ["layers.py", "optim.py"])


def test_work_in_modules_is_found_however_it_is_handed_in(master, tmp_path):
    folder = unpack(master, CourseMarker.record(master), tmp_path)
    assert "from layers import Layer, g\nimport tools\n" in (folder / "optim.py").read_text()
    modules = {"layers.py": LAYERS.replace("pass", "n = 1").encode(), "optim.py": OPTIM.encode()}
    write_files(folder, modules)
    for arguments in (["check"], ["check", "optim.py"], ["submit"]):
        run = run_in(folder, *arguments)
        assert "All public tests pass" in run.stdout and "You saved" not in run.stdout, run.stdout + run.stderr
    packed = (folder / "a-submission.zip").read_bytes()
    assert {"tools.py", "in/a.bin", "my fig.svg"}.isdisjoint(zipfile.ZipFile(io.BytesIO(packed)).namelist())

    handins = tmp_path / "class"
    (folder / "a-submission.zip").unlink()
    shutil.copytree(folder, handins / "whole")
    shutil.copytree(unpack(master, CourseMarker.record(master), tmp_path / "new"), handins / "blank")
    write_files(handins, {"packed.zip": packed, "edited/tools.py": b"ONE = 2", "forged/in/a.bin": b""})
    write_files(
        handins, {f"{who}/{name}": code for who in ("bare", "edited", "forged") for name, code in modules.items()}
    )
    out = tmp_path / "out"
    assert main(["grade", "a", str(handins), "--out", str(out), "--course", str(master.course.root)]) == 0
    rows = grades(out)
    assert {id: row["autograded"] for id, row in rows.items()} == dict.fromkeys(rows, "2") | {
        "blank": "0",
        "edited": "1",
    }
    assert {row["status"] for row in rows.values()} == {"ok"}
    assert 'id="answers-' not in (out / "report.html").read_text()  # the handout's figure is nobody's answer

    (alone := tmp_path / "alone.zip").write_bytes(write_zip({"layers.py": modules["layers.py"], "optim.py": b""}))
    assert (
        main(["grade", "a", str(alone), "--out", str(out := tmp_path / "one"), "--course", str(master.course.root)])
        == 0
    )
    assert list(grades(out)) == ["alone"]

    write_files(handins, {"layers.py": b""})  # the stub, left among the class
    assert (
        main(["grade", "a", str(handins), "--out", str(out := tmp_path / "all"), "--course", str(master.course.root)])
        == 0
    )
    assert grades(out).keys() >= rows.keys()


def test_every_zip_has_the_requirements_and_the_handout_needs_nothing_else(master, tmp_path, browser):
    student, gradescope, otter = map(zipfile.ZipFile, build(master, tmp_path))
    for archive, name in (
        (student, "a/requirements.txt"),
        (gradescope, "requirements.txt"),
        (otter, "environment.yml"),
    ):
        assert b"tqdm>=4" in archive.read(name)
    assert student.read("a/my fig.svg").decode() == SVG
    (tmp_path / "alone.html").write_bytes(student.read("a/handout.html"))
    page = browser.new_page(offline=True)
    page.goto((tmp_path / "alone.html").as_uri())
    assert page.locator("img").evaluate("image => image.naturalWidth") == 40
    assert page.locator("math msup").bounding_box()["width"] > 5 and page.locator("a").get_attribute("href")


@pytest.mark.parametrize(
    ("settings", "handout", "complaint"),
    [
        ('files = ["*.py"]', "", "test_public.py, a name that has another use"),
        ('files = ["../../reference/a/solution.py"]', "", "lies outside"),
        ('files = ["gone.npz"]', "", "gone.npz, which is not in"),
        ("", "![](gone.png)", "shows gone.png"),
        ("", "[answers](../../reference/a/solution.py)", "lies outside"),
        ('modules = ["random.py"]', "", "cannot hold 'random.py'"),
        ('requires = ["no-such-package>=1"]', "", "needs no-such-package>=1.*pip install"),
        ('requires = ["torch 2"]', "", "pip cannot read"),
    ],
)
def test_a_bad_setting_is_refused(assignment, settings, handout, complaint):
    with pytest.raises(UserError, match=complaint):
        assignment(
            "def f(): return 1", "expect.f()", assignment_toml=f'title = "A"\n{settings}', **{"handout.md": handout}
        )


GIVEN = """
import math
from autograder.testing import given
SCALE = given(
    2 * 3
)
def _secret(): return 42
@given
def load(): return math.pi * SCALE
class Net:
    @given
    def _describe(self): return "kept"
    def fit(self): return _secret()
"""


def test_given_code_stays_whole_and_may_not_lean_on_a_stub():
    exec(script := Stubs(GIVEN, ["Net"]).script, names := {})
    assert round(names["load"]()) == 19 and names["Net"]()._describe() == "kept"
    assert "given" not in script and "secret" not in script
    with pytest.raises(UserError, match="line 9 is given, but `_secret`"):
        Stubs(GIVEN.replace("math.pi", "_secret()"), ["Net"])


@pytest.mark.parametrize(
    ("public", "handout", "leak"),
    [
        ("expect.variable('f')", "", "ships the value of `f`"),
        ("assert student.variable('f') == 'b'", "", "test_public.py holds the value of `f`"),
        ("assert as_choice(student.variable('f'), 'ab') == 'b'", "", "test_public.py holds the value of `f`"),
        ("assert student.variable('f') or abs(student.variable('f') - 0.8) < 1", "", "holds the value of `f`"),
        ("assert student.variable('f')", "We run `student.variable('f') == 'b'`.", "handout.md holds the value"),
        ("assert student.variable('f')", 'For example, `f = "b"`.', "handout.md holds the value of `f`"),
    ],
)
def test_a_variables_value_in_the_zip_is_a_leak(tmp_path, public, handout, leak):
    tests = {
        "test_public.py": HEAD + one_test(public),
        "test_hidden.py": HEAD + one_test("expect.variable('f')", name="test_h"),
    }
    report = verify(course_of(tmp_path, tests | {"solution.py": "f = 'b'", "handout.md": handout}))
    assert [finding for finding in report.findings if finding.kind == "leak" and leak in finding.text]


def test_mutants_are_planted_in_modules_and_quizzes_but_not_in_given_code(tmp_path):
    files = {
        "assignment.toml": 'title = "A"\nmodules = ["layers.py"]',
        "layers.py": "from autograder.testing import given\n@given\ndef h(): return 7\n"
        "def f(x): return x if x < 99 else x",
        "solution.py": "q = 'b'",
        "test_hidden.py": HEAD + one_test("expect.f(1)\nexpect.variable('q')"),
        "test_public.py": HEAD,
    }
    report = verify(course_of(tmp_path, files, ["layers.py"]), mutation=True)
    assert "mutants caught: 1 of 5" in str(report)
    assert {finding.text[:17] for finding in report.findings if finding.kind == "mutant survived"} == {
        "layers.py, line 4"
    }
