"""The packages that a course's notebooks run on, and how they differ from those that it asks for."""

import platform
import shlex
import sys
from collections.abc import Collection
from importlib import metadata, util
from importlib.machinery import PathFinder

from autograder.files.packages import import_names
from autograder.foreign.requirements import Requirements
from autograder.model.errors import UserError, listing

# Otter 3 to 5 ask for these whatever the course uses.
_OTTERS_TEMPLATE = ("datascience", "dill", "ipywidgets", "seaborn", "six")


class Environment:
    def __init__(self, wanted: Requirements, install: bool = False) -> None:
        """The grader's own, or with `install` one that is built for the course."""
        self.is_built, self.python, self.notices, self._folders = install, sys.executable, list[str](), list[str]()
        if install and (wanted.packages or wanted.addresses):
            from autograder.foreign.installing import build

            built = build(wanted)
            self.python, self.notices, self._folders = built.python, built.notices, [built.packages]
        elif install:
            self.notices.append("The course names no package, so --install had nothing to install.")
        self.missing: dict[str, str] = {}
        """Each requirement, by the name that it is imported under."""
        self.drifted: dict[str, str] = {}
        self._compare(wanted)
        self.is_old_python = self._compare_python(wanted.python)

    def _compare(self, wanted: Requirements) -> None:
        differences = []
        for package in wanted.packages:
            [module], line = import_names([package.name]), f"{package.name}{package.specifier}".removesuffix(".*")
            if not (version := self._version(package.name)):
                self.missing[module] = f"{package.name}{package.specifier}"
            elif not package.specifier.contains(version, prereleases=True):
                self.drifted[module] = line
                differences.append(f"{line}, but {version} is installed")
        if differences:
            more = f", and for {len(differences) - 8} more that differ" * (len(differences) > 8)
            fix = "" if self.is_built else " --install builds its own environment."
            self.notices.append(f"The course asks for {'; '.join(differences[:8])}{more}.{fix}")
        if absent := [line for line in self.missing.values() if line not in _OTTERS_TEMPLATE]:
            self.notices.append(f"Not installed: {listing(absent)}. A row that needs one is flagged.")
        if unread := wanted.unread + ([] if self.is_built else wanted.addresses):
            self.notices.append(f"Requirements not {'installed' if self.is_built else 'checked'}: {listing(unread)}.")

    def _compare_python(self, wanted: str) -> bool:
        """Whether this Python is older than the course's."""
        if not wanted:
            return False
        from packaging.specifiers import InvalidSpecifier, SpecifierSet

        try:
            allowed = SpecifierSet(wanted)
        except InvalidSpecifier:
            self.notices.append(f"Requirements not checked: python{wanted}.")
            return False
        minors = [minor for minor in range(40) if any(f"3.{minor}.{patch}" in allowed for patch in range(30))]
        if sys.version_info.minor not in minors:
            asked = wanted.removeprefix("==").removesuffix(".*")
            self.notices.append(f"The course asks for Python {asked}, and is graded on {platform.python_version()}.")
        return sys.version_info.minor < min(minors, default=0)

    def versions(self) -> list[str]:
        """Of what was installed for the course."""
        return sorted(f"{found.name} {found.version}" for found in metadata.distributions(path=self._folders))

    def has(self, module: str) -> bool:
        return bool(PathFinder.find_spec(module, self._folders) or module in sys.modules or util.find_spec(module))

    def require(self, modules: Collection[str], who: str) -> None:
        if lacking := sorted(self.missing.get(module, module) for module in modules if not self.has(module)):
            lines = shlex.join(lacking)
            is_listed = all(line in self.missing.values() for line in lacking)
            if self.is_built:
                fix = "correct the course's requirements."
            else:
                fix = f"{'add --install, or ' * is_listed}run: pip install {lines}"
            raise UserError(f"{who} import {listing(lacking)}, which is not installed", fix)

    def _version(self, name: str) -> str:
        return next((found.version for found in metadata.distributions(name=name, path=self._folders + sys.path)), "")
