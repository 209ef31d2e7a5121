"""The main job from end to end, on the bank's sample class."""

import dataclasses
import textwrap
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
from autograder.files.notebooks import Cell, write_cells
from autograder.marking.course_marker import CourseMarker
from autograder.source.answers import answer_cell


class Sample(msgspec.Struct, forbid_unknown_fields=True):
    """One entry of sample_class.toml. Its key is the file's name."""

    start: str = "solution.py"
    """A file of the reference folder, or nothing for the blank template."""
    code: str = ""
    """Added at the end, so that its definitions win."""
    answers: dict[str, str] = {}
    """Written answers, by question."""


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
    is_whole = grade(Job(opened, [out / "submissions"], out / "results"))
    print(f"To mark the written answers, run: autograder mark {out / 'results'}")
    return is_whole


def sample_class(master: Master, templates: Templates, recipes: Path) -> Files:
    files = {}
    for name, sample in msgspec.convert(tomllib.loads(master.read(recipes)), dict[str, Sample]).items():
        start = master.read(master.reference / sample.start) if sample.start else templates.script()
        source = f"{start}\n\n{sample.code}"
        if name.endswith(".ipynb"):
            typed = {answer_cell(id): f"**Answer ({id}):**\n\n{text}" for id, text in sample.answers.items()}
            files[name] = write_cells(
                [Cell(kind, typed.get(text, text)) for kind, text in templates.solved_cells(source)]
            )
        else:
            comments = (textwrap.indent(f"Answer ({id}):\n{text}", "# ", bool) for id, text in sample.answers.items())
            files[name] = "\n".join([source, *comments]).encode()
    return files
