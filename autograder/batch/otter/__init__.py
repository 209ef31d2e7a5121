"""Grades an existing otter assignment from its autograder zip."""

import hashlib
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from autograder.batch.exam import Exam
from autograder.course import Limits
from autograder.errors import UserError
from autograder.sandbox.otter import KERNEL

LIMITS = Limits(seconds=30, load_seconds=120, memory_mb=4096)
"""For a test case, a top-level statement and a submission. Otter has none, so these are generous."""


class OtterSource:
    warm_modules: Sequence[str] = (KERNEL,)

    def __init__(self, zip_path: Path, limits: Limits | None = None) -> None:
        if not zip_path.is_file():
            raise UserError(f"{zip_path} does not exist; give the autograder zip that otter made.")
        self.path, self.limits = zip_path, limits or LIMITS
        self.secrets = [zip_path]

    def fingerprint(self) -> bytes:
        with self.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        # A student whose import failed must be graded again once the package is installed.
        otter = find_spec("otter")
        packages = Path(otter.origin).parents[1].glob("*.dist-info") if otter and otter.origin else []
        digest.update(repr((self.limits, sorted(package.name for package in packages))).encode())
        return digest.digest()

    def open(self) -> Exam:
        from autograder.batch.otter.bundle import read_bundle
        from autograder.batch.otter.exam import OtterExam

        return OtterExam(read_bundle(self.path), self.limits)
