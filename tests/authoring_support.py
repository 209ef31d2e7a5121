"""Builds a course of one assignment, `a`, from files given by their bare names."""

import importlib.util
import shutil
import textwrap

import pytest
from support import BANK

from autograder.files.archives import write_files
from autograder.files.course import Course

needs_torch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="torch is not installed")

HEAD = "import numpy as np\nimport pytest\nfrom autograder.testing import *\n"


def course_of(root, files, modules=()):
    files = {"assignment.toml": 'title = "A"', "handout.md": "# A\n\n<!-- points -->\n"} | files
    placed = {"reference/seed.txt": b"a secret of some length"}
    for name, text in files.items():
        is_private = name in ("solution.py", "mistakes.py", "rubric.toml", *modules) or name.startswith("right/")
        content = text if isinstance(text, bytes) else textwrap.dedent(text).encode()
        placed[f"{'reference' if is_private else 'assignments'}/a/{name}"] = content
    write_files(root, placed)
    if "[data]" in files["assignment.toml"]:
        shutil.copytree(BANK.root / "data", root / "data", dirs_exist_ok=True)
    return Course(root).master("a")


def one_test(body, fixtures="expect, student, rng", question="f", name="test_it"):
    body = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    return f"\n@question({question!r})\ndef {name}({fixtures}):\n{body}\n"


def each_of_the_bank():
    """The slugs as parameters. One that requires torch is skipped without it."""
    marks = {slug: [needs_torch] if BANK.master(slug).settings.requires else [] for slug in BANK.slugs}
    return pytest.mark.parametrize("slug", [pytest.param(slug, marks=own) for slug, own in marks.items()])
