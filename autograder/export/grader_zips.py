"""The zips for Gradescope and otter. They hold recorded answers, and neither the reference nor the secret seed."""

import functools
import json
import tempfile
import zipfile
from pathlib import Path

from autograder import ENGINE
from autograder.export.otter_tests import otter_tests
from autograder.export.student_zip import CONFINING_PACKAGES, engine_copy, requirements
from autograder.files.archives import Files
from autograder.files.course import CHECKS
from autograder.marking.course_marker import CourseMarker
from autograder.preflight import CHECKING_PACKAGES, MODELLING_PACKAGES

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
from ml_autograder_cases import in_submission as feedback
"""


def gradescope_files(marker: CourseMarker) -> Files:
    # A checkout on Windows may have changed the line endings, which bash cannot read.
    scripts = {name: (_HOSTS / name).read_text(encoding="utf-8").encode() for name in SCRIPTS}
    return {**scripts, "requirements.txt": requirements(_PACKAGES), **_marking_files(marker)}


def otter_files(marker: CourseMarker) -> Files:
    # What the student's notebook expects beside it while otter runs it.
    beside = marker.recording.data_files() | {"autograder/__init__.py": (ENGINE / "__init__.py").read_bytes()}
    return {
        **_otter_container(),
        **otter_tests(marker.recording, _FEEDBACK, for_grading=True),
        **{f"files/{name}": content for name, content in beside.items()},
        "ml_autograder_cases.py": (_HOSTS / "otter_cases.py").read_bytes(),
        **_marking_files(marker),
    }


def _marking_files(marker: CourseMarker) -> Files:
    checks = {f"{CHECKS}/{name}": content for name, content in marker.bundle(hidden=True).items()}
    return checks | engine_copy("export")


@functools.cache
def _otter_container() -> Files:
    """The scripts and the environment that otter's containers need, written by otter itself."""
    from otter.generate import main as generate

    with tempfile.TemporaryDirectory() as name:
        config, packages, out = (Path(name, file) for file in ("config.json", "requirements.txt", "out.zip"))
        config.write_text(json.dumps(_OTTER_CONFIG))
        packages.write_bytes(requirements(_PACKAGES))
        options = {"config": str(config), "requirements": str(packages), "no_environment": True}
        generate(tests_dir=name, output_path=str(out), **options)
        with zipfile.ZipFile(out) as archive:
            return {member: archive.read(member) for member in archive.namelist()}
