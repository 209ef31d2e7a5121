"""The rules of the layout that import-linter cannot hold."""

import ast
import re
import tomllib
from collections import Counter

import pytest
from support import BANK, ROOT

from autograder.export.build import gradescope_files
from autograder.export.student_zip import student_files
from autograder.marking.course_marker import CourseMarker

MODULES = {path: path.read_text() for path in (ROOT / "autograder").rglob("*.py")}
LAYERS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"][0]["layers"]


def test_one_word_has_one_meaning():
    classes = (node for text in MODULES.values() for node in ast.parse(text).body if isinstance(node, ast.ClassDef))
    counts = Counter(node.name for node in classes if not node.name.startswith("_"))
    assert [name for name, count in counts.items() if count > 1] == []


@pytest.mark.parametrize(
    "private", ["_pytest", "_initrequest", "_pylab_helpers", "_grading_mode", "_message", "randbits"]
)
def test_a_private_api_is_used_in_one_place_that_the_docs_name(private):
    [path] = [path for path, text in MODULES.items() if re.search(rf'(?<!endswith\(")\b{private}\b', text)]
    assert f"`{path.relative_to(ROOT / 'autograder')}`" in (ROOT / "docs/architecture.md").read_text()


def packages_in(files):
    return {name.split("/")[1] for name in files if name.startswith("autograder/") and name.count("/") > 1}


def test_a_zip_holds_no_layer_above_its_own(toy, course):
    def beneath(layer):
        return {name for line in LAYERS[LAYERS.index(layer) :] for name in line.split(" | ")}

    assert packages_in(student_files(course.master("toy"), toy)) <= beneath("student") | {"cli"}
    assert packages_in(gradescope_files(toy)) <= beneath("export")


@pytest.mark.parametrize(("slug", "own"), [("knn", set()), ("ridge_cv", {"scikit-learn"}), ("text", {"scipy"})])
def test_a_student_installs_what_their_assignment_uses(slug, own):
    marker = CourseMarker.record(BANK.master(slug))
    for_students = student_files(BANK.master(slug), marker)["requirements.txt"].decode()
    assert {name for name in ("scikit-learn", "scipy") if name in for_students} == own
    assert all(name in gradescope_files(marker)["requirements.txt"] for name in (b"scikit-learn", b"scipy", b"pandas"))
