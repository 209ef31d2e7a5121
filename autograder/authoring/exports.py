"""The zips for Gradescope and otter. They hold recorded answers, and neither the reference nor the secret seed."""

import functools
import json
import tempfile
import zipfile
from pathlib import Path

from autograder.authoring.otter_tests import otter_tests
from autograder.authoring.student_zip import MARKING_PACKAGES, STAFF_ONLY, engine_files, requirements
from autograder.course import CHECKS, ENGINE
from autograder.formats.archives import Files
from autograder.testing.suite import Suite

SCRIPTS = ("setup.sh", "run_autograder")

_OTTER_CONFIG = {"show_hidden": True}  # after grades are published, as in the Gradescope zip
# Otter copies files/ among the student's, where theirs win a clash. source/ stays as it was unpacked.
_FEEDBACK = """\
import sys
from pathlib import Path

sys.path.append(str(Path("../source").resolve()))
from ml_autograder_cases import in_submission as feedback
"""


def gradescope_files(suite: Suite) -> Files:
    # A checkout on Windows may have changed the line endings, which bash cannot read.
    scripts = {name: (ENGINE / "hosted" / name).read_text(encoding="utf-8").encode() for name in SCRIPTS}
    return {**scripts, "requirements.txt": requirements(MARKING_PACKAGES), **_marker(suite)}


def otter_files(suite: Suite) -> Files:
    # What the student's notebook expects beside it while otter runs it.
    beside = suite.recording.data_files() | {"autograder/__init__.py": (ENGINE / "__init__.py").read_bytes()}
    return {
        **_otter_container(),
        **otter_tests(suite.recording, _FEEDBACK, for_grading=True),
        **{f"files/{name}": content for name, content in beside.items()},
        "ml_autograder_cases.py": (ENGINE / "hosted" / "otter_cases.py").read_bytes(),
        **_marker(suite),
    }


def _marker(suite: Suite) -> Files:
    checks = {f"{CHECKS}/{name}": content for name, content in suite.bundle(hidden=True).items()}
    return checks | engine_files(without=STAFF_ONLY)


@functools.cache
def _otter_container() -> Files:
    """The scripts and the environment that otter's containers need, written by otter itself."""
    from otter.generate import main as generate

    with tempfile.TemporaryDirectory() as name:
        config, packages, out = (Path(name, file) for file in ("config.json", "requirements.txt", "out.zip"))
        config.write_text(json.dumps(_OTTER_CONFIG))
        packages.write_bytes(requirements(MARKING_PACKAGES))
        options = {"config": str(config), "requirements": str(packages), "no_environment": True}
        generate(tests_dir=name, output_path=str(out), **options)
        with zipfile.ZipFile(out) as archive:
            return {member: archive.read(member) for member in archive.namelist()}
