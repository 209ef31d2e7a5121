"""Builds a course's environment, once. It lies over the grader's own, so pip adds only what differs."""

import contextlib
import os
import re
import shlex
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from autograder import ENGINE, ONE_THREAD
from autograder.files.archives import write_file
from autograder.files.digests import digest, digest_environment
from autograder.files.locks import lock_file
from autograder.files.packages import import_names
from autograder.foreign.requirements import Requirements
from autograder.model.errors import UserError, listing
from autograder.worker.kernel import KERNELS

if TYPE_CHECKING:
    from packaging.requirements import Requirement

# They are compiled against one another, so pip must be free to change one for the sake of another.
_STACK = ("numpy", "pandas", "scipy", "matplotlib", "scikit-learn")
# To compile an old version would take minutes, and then fail.
_WHEELS_ONLY = (*_STACK, "scikit-image", "statsmodels", "pillow", "pyarrow", "numba", "llvmlite", "grpcio", "h5py")
_OFFLINE = re.compile(r"Retrying \(Retry\(total=0|No space left on device|No module named pip")


class Built(msgspec.Struct):
    python: str
    packages: str
    notices: list[str]


def build(wanted: Requirements) -> Built:
    lines = sorted([*map(str, wanted.packages), *wanted.addresses, *wanted.indexes])
    key = digest([digest_environment(), os.fsencode(sys.prefix), *map(str.encode, lines)]).hex()[:16]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ml-autograder", "environments")
    record = cache / key / "built.json"
    with lock_file(cache / f"{key}.lock"):
        with contextlib.suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode(record.read_bytes(), type=Built)
        print(f"Installing the course's packages into {record.parent}. This is done once.", file=sys.stderr)
        try:
            built = _Builder(record.parent, wanted).build()
        except BaseException:
            shutil.rmtree(record.parent, ignore_errors=True)
            raise
        write_file(record, [msgspec.json.encode(built)])
        return built


class _Builder:
    def __init__(self, folder: Path, wanted: Requirements) -> None:
        venv.create(folder, clear=True, symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
        self.folder, self.wanted, self.packages = folder, wanted, paths["purelib"]
        self.python = str(shutil.which("python", path=paths["scripts"]))
        own = [*site.getsitepackages(), *[site.getusersitepackages()] * bool(site.ENABLE_USER_SITE)]
        Path(self.packages, "grader.pth").write_text("".join(f"import site; site.addsitedir({p!a})\n" for p in own))
        self.accepted: list[str] = list(_STACK)

    def build(self) -> Built:
        packages = {str(package): package for package in self.wanted.packages}
        refused = self._install_all([*packages, *self.wanted.addresses])
        for line in refused:
            any(self._install([nearby]) for nearby in _nearby(packages.get(line)))
        # Older wheels cannot load under NumPy 2, and do not say so in their own requirements.
        if self._broken() and not self._numpy_is_1():
            self._install(["numpy<2"])
        if set(KERNELS.values()) & set(broken := self._broken()):
            fix = "loosen its oldest pins, or grade without --install."
            raise UserError("The autograder itself does not run on the course's packages", fix)
        notices = [f"These were installed, but fail when they are imported: {listing(broken)}."] if broken else []
        if refused:
            notices.append(
                f"pip could not install {listing(refused)} with the rest on this Python. "
                f"To try again, delete {self.folder}."
            )
        return Built(self.python, self.packages, notices)

    def _install_all(self, lines: list[str]) -> list[str]:
        """Gives those that cannot be had, which halving finds in few tries."""
        if self._install(lines):
            return []
        half = len(lines) // 2
        return self._install_all(lines[:half]) + self._install_all(lines[half:]) if half else lines

    def _install(self, lines: list[str]) -> bool:
        # A conda name may be a stranger's on pip's index, so its setup script is not run.
        wheels = ",".join([*_WHEELS_ONLY, *self.wanted.from_conda])
        options = [word for line in self.wanted.indexes for word in shlex.split(line)]
        options += ["--prefer-binary", "--only-binary", wheels, "--no-input", "--retries", "2", "--quiet"]
        done = self._run("-m", "pip", "install", *options, *self.accepted, *lines)
        if done.returncode and (trouble := next(filter(_OFFLINE.search, done.stderr.splitlines()), "")):
            raise UserError(f"pip cannot install anything ({trouble[:300]})", "correct that, and run again.")
        if not done.returncode:
            self.accepted += lines
        return not done.returncode

    def _numpy_is_1(self) -> bool:
        return next(iter(metadata.distributions(name="numpy", path=[self.packages, *sys.path]))).version < "2"

    def _broken(self) -> list[str]:
        """The modules that are there and do not import."""
        names = import_names([*_STACK, *(package.name for package in self.wanted.packages)])
        modules = [*KERNELS.values(), *dict.fromkeys(names)]
        program = (
            "import importlib.util, sys; sys.path.append(sys.argv[1])\n"
            "for name in sys.argv[2:]: importlib.util.find_spec(name) and importlib.import_module(name)"
        )

        def work(*names: str) -> bool:
            return not self._run("-c", program, str(ENGINE.parent), *names).returncode

        return [] if work(*modules) else [module for module in modules if not work(module)]

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command, environment = [self.python, "-P", *arguments], os.environ | ONE_THREAD
        return subprocess.run(
            command, capture_output=True, text=True, errors="replace", env=environment, cwd=self.folder
        )


def _nearby(package: "Requirement | None") -> list[str]:
    """What comes closest to a pin: the same major version, and then any."""
    if not package or not package.specifier:
        return []
    majors = [clause.version.partition(".")[0] for clause in package.specifier if clause.operator in ("==", "~=")]
    return [*(f"{package.name}=={major}.*" for major in majors), package.name]
