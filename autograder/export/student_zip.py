"""What students get. Every file is named here, so nothing else in the course can slip in."""

import re
import sys
from collections.abc import Collection
from importlib import metadata
from pathlib import PurePosixPath

from autograder import ENGINE
from autograder.export.otter_tests import otter_tests
from autograder.export.templates import Templates
from autograder.files.archives import Files
from autograder.files.course import BLANK_NOTEBOOK, CHECKS, Master
from autograder.files.digests import engine_files
from autograder.files.packages import import_names
from autograder.files.supplies import linked_files
from autograder.marking.course_marker import CourseMarker
from autograder.preflight import CHECKING_PACKAGES, MODELLING_PACKAGES
from autograder.reports.handout import handout_page
from autograder.source.imports import imported_modules

CONFINING_PACKAGES = ("landlock", "pyseccomp")

_ALWAYS_THERE = ("autograder", "helpers", "google", "IPython", "mpl_toolkits")
_OTTER_FEEDBACK = "from autograder.student.otter_check import feedback\n"
_PYTEST_INI = f"[pytest]\ntestpaths = {CHECKS}\npythonpath = .\n"
_CONFTEST = """\
import pytest

from autograder.preflight import problem

if problem():
    raise pytest.UsageError(problem())

pytest_plugins = ["autograder.marking.fixtures", "autograder.student.plain_pytest"]
"""


def student_files(master: Master, marker: CourseMarker, templates: Templates | None = None) -> Files:
    templates = templates or Templates(master, marker.recording)
    imported = _imported(templates, marker)
    modelling = [package for name, package in MODELLING_PACKAGES.items() if name in imported]
    packages = [*CONFINING_PACKAGES, *CHECKING_PACKAGES, "watchfiles", *modelling]
    blanks, handout, linked = templates.files(), templates.handout(), linked_files(master)
    return {
        "README.md": (ENGINE / "student" / "guide.md").read_bytes(),
        "handout.md": handout.encode(),
        "handout.html": handout_page(master.settings.title, handout, linked),
        **linked,
        "requirements.txt": requirements(packages, further_requirements(marker, imported)),
        "pytest.ini": _PYTEST_INI.encode(),
        "conftest.py": _CONFTEST.encode(),
        **blanks,
        **({BLANK_NOTEBOOK: blanks[f"{master.slug}.ipynb"]} if master.settings.written else {}),
        **marker.recording.given_files(),
        **_data_credits(master),
        **{f"{CHECKS}/{name}": content for name, content in marker.bundle(hidden=False).items()},
        **otter_tests(marker.recording.public(), _OTTER_FEEDBACK),
        **engine_copy("student", "cli"),
    }


def engine_copy(*layers: str) -> Files:
    """What tests import, these layers, and those beneath them that they use."""
    return {f"{ENGINE.name}/{name}": content for name, content in engine_files("testing", *layers).items()}


def _imported(templates: Templates, marker: CourseMarker) -> set[str]:
    """What the notebook, the public tests or the reference import, and what the settings allow by name."""
    code = [*templates.master.sources.values(), *(cell.source for cell in templates.cells() if cell.kind == "code")]
    code += [file.decode(errors="replace") for name, file in marker.bundle(False).items() if name.endswith(".py")]
    settings = marker.settings
    names = set().union(marker.recording.libraries, settings.allow, *settings.allow_in.values())
    names.update(*map(imported_modules, code))
    if settings.data:
        names.add("pandas")  # which reads the tables
    return {name.partition(".")[0] for name in names}


def further_requirements(marker: CourseMarker, imported: Collection[str]) -> list[str]:
    """What `requires` lists, and any other installed package that the assignment imports."""
    requires = marker.settings.requires
    own = [
        PurePosixPath(name).parts[0].removesuffix(".py") for name in (*marker.recording.files, *marker.settings.modules)
    ]
    known = {*_ALWAYS_THERE, *own, *import_names(requires), *MODELLING_PACKAGES, *CHECKING_PACKAGES}
    others = {*imported} - known - sys.stdlib_module_names
    providers = metadata.packages_distributions() if others else {}
    return [*requires, *sorted({providers[name][0] for name in others if name in providers})]


def requirements(packages: Collection[str], further: Collection[str] = ()) -> bytes:
    """The named packages, with the bounds that this distribution declares, and then further lines as they are."""
    declared = metadata.requires("ml-autograder") or []
    chosen = [line for line in declared if re.split(r"[^\w-]", line)[0] in packages and "extra ==" not in line]
    return "".join(f"{line}\n" for line in [*sorted(chosen), *further]).encode()


def _data_credits(master: Master) -> Files:
    root = master.course.root
    credits = [*root.glob("data/README.md"), *root.glob("data/licenses/*")] if master.settings.data else []
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in credits}
