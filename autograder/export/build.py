"""Builds an assignment's zips. Those for graders hold recorded answers, and only Gradescope's holds the reference."""

import functools
import json
import tempfile
import zipfile
from pathlib import Path

from autograder import ENGINE
from autograder.export.otter_tests import otter_tests
from autograder.export.student_zip import (
    CONFINING_PACKAGES,
    engine_copy,
    further_requirements,
    requirements,
    student_files,
)
from autograder.export.templates import Templates
from autograder.files.archives import Files, write_files, write_zip
from autograder.files.course import CHECKS, Master
from autograder.files.notebooks import write_cells
from autograder.marking.course_marker import CourseMarker
from autograder.preflight import CHECKING_PACKAGES, MODELLING_PACKAGES
from autograder.source.given import unmarked
from autograder.source.imports import imported_modules

SCRIPTS = ("setup.sh", "run_autograder")

_HOSTS = Path(__file__).with_name("hosts")
# Students may use any of these, whatever their own zip made them install.
_PACKAGES = [*CONFINING_PACKAGES, *CHECKING_PACKAGES, *MODELLING_PACKAGES.values()]
_OTTER_CONFIG = {"show_hidden": True}  # after grades are published, as in the Gradescope zip
# Otter copies files/ among the student's, where theirs win a clash. source/ stays as it was unpacked.
_FEEDBACK = """\
import sys
from pathlib import Path

sys.path.append(str(Path("../source").resolve()))
from ml_autograder_cases import in_submission as feedback, split_points
"""


def build(master: Master, out: Path, marker: CourseMarker | None = None, solved: bool = False) -> list[Path]:
    marker = marker or CourseMarker.record(master)
    slug, templates = master.slug, Templates(master, marker.recording)
    if not master.course.root.is_relative_to(ENGINE):  # an installed bank is not ours to change
        write_files(master.templates, templates.stale())
    files = {f"{slug}/{name}": content for name, content in student_files(master, marker, templates).items()}
    further = _further_for_hosts(master, marker)
    built = {
        f"{slug}-student.zip": write_zip(files),
        f"{slug}-gradescope.zip": write_zip(gradescope_files(marker, further), SCRIPTS),
        f"{slug}-otter.zip": write_zip(otter_files(marker, further), SCRIPTS),
    }
    if solved:
        built[f"{slug}-solved.ipynb"] = write_cells(templates.solved_cells(master.solution))
        built |= {
            f"{slug}-solved/{name}": unmarked(master.sources[name]).source.encode() for name in master.settings.modules
        }
    write_files(out, built)
    return [out / name for name in built]


def _further_for_hosts(master: Master, marker: CourseMarker) -> tuple[str, ...]:
    """A host needs what the tests and the solutions import, but not what only the experiments do."""
    code = [
        *master.sources.values(),
        *(file.decode(errors="replace") for name, file in marker.bundle(True).items() if name.endswith(".py")),
    ]
    names = set().union(marker.recording.libraries, marker.settings.allow, *map(imported_modules, code))
    return tuple(further_requirements(marker, {name.partition(".")[0] for name in names}))


def gradescope_files(marker: CourseMarker, further: tuple[str, ...] = ()) -> Files:
    # A checkout on Windows may have changed the line endings, which bash cannot read.
    scripts = {name: (_HOSTS / name).read_text(encoding="utf-8").encode() for name in SCRIPTS}
    reference = {f"{CHECKS}/{name}": file for name, file in marker.reference_files().items()}
    return {**scripts, "requirements.txt": requirements(_PACKAGES, further), **_marking_files(marker), **reference}


def otter_files(marker: CourseMarker, further: tuple[str, ...] = ()) -> Files:
    # What the student's notebook expects beside it while otter runs it.
    beside = marker.recording.given_files() | {"autograder/__init__.py": (ENGINE / "__init__.py").read_bytes()}
    return {
        **_otter_container(further),
        **otter_tests(marker.recording, _FEEDBACK, for_grading=True),
        **{f"files/{name}": content for name, content in beside.items()},
        "ml_autograder_cases.py": (_HOSTS / "otter_cases.py").read_bytes(),
        **_marking_files(marker),
    }


def _marking_files(marker: CourseMarker) -> Files:
    return engine_copy("export") | {f"{CHECKS}/{name}": file for name, file in marker.bundle(hidden=True).items()}


@functools.cache
def _otter_container(further: tuple[str, ...]) -> Files:
    """The scripts and the environment that otter's containers need, written by otter itself."""
    from otter.generate import main as generate

    with tempfile.TemporaryDirectory() as name:
        config, packages, out = (Path(name, file) for file in ("config.json", "requirements.txt", "out.zip"))
        config.write_text(json.dumps(_OTTER_CONFIG))
        packages.write_bytes(requirements(_PACKAGES, further))
        options = {"config": str(config), "requirements": str(packages), "no_environment": True}
        generate(tests_dir=name, output_path=str(out), **options)
        with zipfile.ZipFile(out) as archive:
            return {member: archive.read(member) for member in archive.namelist()}
