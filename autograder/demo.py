"""The main job from end to end, on the bank's sample class."""

import tomllib
from pathlib import Path

import msgspec

from autograder.authoring.build import build
from autograder.authoring.templates import Templates
from autograder.batch.course_exam import CourseSource
from autograder.batch.grade import Job, grade
from autograder.course import Assignment, Course
from autograder.formats.archives import Files, write_files
from autograder.formats.notebooks import write_cells
from autograder.testing.suite import Suite


class Sample(msgspec.Struct, forbid_unknown_fields=True):
    """One entry of sample_class.toml. Its key is the file's name."""

    start: str = "solution.py"
    """A file of the reference folder, or nothing for the blank template."""
    code: str = ""
    """Added at the end, so that its definitions win."""


def run_demo(out: Path) -> bool:
    course = Course.bundled()
    recipes = next(course.root.glob("reference/*/sample_class.toml"))
    assignment = course.assignment(recipes.parent.name)
    suite = Suite.record(assignment)
    for path in build(assignment, out, suite):
        print(f"Built {path}")
    files = sample_class(assignment, Templates(assignment, suite.recording), recipes)
    write_files(out / "submissions", files)
    print(f"Grading the {len(files)} sample submissions in {out / 'submissions'}\n")
    return grade(Job(CourseSource(assignment), assignment.slug, [out / "submissions"], out / "results"))


def sample_class(assignment: Assignment, templates: Templates, recipes: Path) -> Files:
    files = {}
    for name, sample in msgspec.convert(tomllib.loads(assignment.read(recipes)), dict[str, Sample]).items():
        start = assignment.read(assignment.reference / sample.start) if sample.start else templates.script()
        source = f"{start}\n\n{sample.code}"
        files[name] = write_cells(templates.solved_cells(source)) if name.endswith(".ipynb") else source.encode()
    return files
