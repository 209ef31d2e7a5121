"""The main job from end to end, on the bank's sample class."""

import dataclasses
import tomllib
from argparse import Namespace
from pathlib import Path

import msgspec

from autograder.batch.grade import Job, grade
from autograder.batch.markers import for_course
from autograder.export.build import build
from autograder.export.templates import Templates
from autograder.files.archives import Files, write_files
from autograder.files.course import Course, Master
from autograder.files.notebooks import write_cells
from autograder.marking.course_marker import CourseMarker


class Sample(msgspec.Struct, forbid_unknown_fields=True):
    """One entry of sample_class.toml. Its key is the file's name."""

    start: str = "solution.py"
    """A file of the reference folder, or nothing for the blank template."""
    code: str = ""
    """Added at the end, so that its definitions win."""


def run_demo(options: Namespace) -> bool:
    out, course = options.out, Course.bundled()
    recipes = next(course.root.glob("reference/*/sample_class.toml"))
    master = course.master(recipes.parent.name)
    marker = CourseMarker.record(master)
    for path in build(master, out, marker):
        print(f"Built {path}")
    files = sample_class(master, Templates(master, marker.recording), recipes)
    write_files(out / "submissions", files)
    print(f"Grading the {len(files)} sample submissions in {out / 'submissions'}\n")
    opened = dataclasses.replace(for_course(master), open=lambda: marker)
    return grade(Job(opened, [out / "submissions"], out / "results"))


def sample_class(master: Master, templates: Templates, recipes: Path) -> Files:
    files = {}
    for name, sample in msgspec.convert(tomllib.loads(master.read(recipes)), dict[str, Sample]).items():
        start = master.read(master.reference / sample.start) if sample.start else templates.script()
        source = f"{start}\n\n{sample.code}"
        files[name] = write_cells(templates.solved_cells(source)) if name.endswith(".ipynb") else source.encode()
    return files
