"""What students get. Every file is named here, so nothing else in the course can slip in."""

import re
from collections.abc import Collection
from importlib import metadata

from autograder.authoring.otter_tests import otter_tests
from autograder.authoring.templates import Templates
from autograder.course import CHECKS, ENGINE, Assignment
from autograder.formats.archives import Files
from autograder.testing.suite import Suite

MARKING_PACKAGES = "landlock matplotlib msgspec numpy pandas psutil pyseccomp pytest rich scikit-learn scipy".split()
STAFF_ONLY = ("bank", "authoring", "batch", "demo")

_OTTER_FEEDBACK = "from autograder.hosted.otter_cases import in_kernel as feedback\n"
_PYTEST_INI = f"[pytest]\ntestpaths = {CHECKS}\npythonpath = .\n"
_CONFTEST = """\
import pytest

from autograder.preflight import problem

if problem():
    raise pytest.UsageError(problem())

pytest_plugins = ["autograder.testing.plugin", "autograder.student.plain_pytest"]
"""


def student_files(assignment: Assignment, suite: Suite) -> Files:
    templates = Templates(assignment, suite.recording)
    return {
        "README.md": (ENGINE / "student" / "guide.md").read_bytes(),
        "handout.md": templates.handout().encode(),
        "requirements.txt": requirements([*MARKING_PACKAGES, "watchfiles"]),
        "pytest.ini": _PYTEST_INI.encode(),
        "conftest.py": _CONFTEST.encode(),
        **templates.files(),
        **suite.recording.data_files(),
        **_data_credits(assignment),
        **{f"{CHECKS}/{name}": content for name, content in suite.bundle(hidden=False).items()},
        **otter_tests(suite.recording.public(), _OTTER_FEEDBACK),
        **engine_files(without=STAFF_ONLY),
    }


def engine_files(without: Collection[str]) -> Files:
    """A copy of this package, less some of its top-level parts."""
    parts = [path for path in ENGINE.iterdir() if path.stem not in without]
    paths = [path for part in parts for path in (part, *part.rglob("*")) if path.is_file()]
    return {
        path.relative_to(ENGINE.parent).as_posix(): path.read_bytes()
        for path in paths
        if "__pycache__" not in path.parts and not path.name.startswith(".")
    }


def requirements(packages: Collection[str]) -> bytes:
    """The named packages, with the bounds that this distribution declares."""
    declared = metadata.requires("ml-autograder") or []
    chosen = [line for line in declared if re.split(r"[^\w-]", line)[0] in packages and "extra ==" not in line]
    return "".join(f"{line}\n" for line in sorted(chosen)).encode()


def _data_credits(assignment: Assignment) -> Files:
    root = assignment.course.root
    credits = [*root.glob("data/README.md"), *root.glob("data/licenses/*")] if assignment.settings.data else []
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in credits}
