"""Compares the packages that a course asks for with those that are installed."""

import re
import shlex
from importlib import metadata

import yaml

from autograder.errors import UserError

# Otter lists these for its own use, now or in earlier versions.
_OTTERS_OWN = re.compile(r"python|pip|otter-grader|nb[-_]conda[-_]kernels|jupyter.*|notebook|ipykernel|pypdf2?", re.I)


def check_requirements(environment: str, requirements: str) -> list[str]:
    """Refuses if a pip requirement is missing, and returns notices of the lesser differences."""
    try:
        entries = (yaml.safe_load(environment) or {}).get("dependencies") or []
        pip = [line for entry in entries if isinstance(entry, dict) for line in entry.get("pip") or []]
    except (yaml.YAMLError, AttributeError, TypeError):
        raise UserError("The zip's environment.yml is not a conda environment; correct it.") from None
    conda = [entry.rpartition("::")[2] for entry in entries if isinstance(entry, str)]

    missing, notices = [], []
    for line in [*map(str, pip), *requirements.splitlines()]:
        line = line.partition(" #")[0].strip()
        if not line or line.startswith("#") or _OTTERS_OWN.fullmatch(_name(line)):
            continue
        from packaging.requirements import InvalidRequirement, Requirement  # most courses name nothing

        try:
            wanted = Requirement(line)
        except InvalidRequirement:
            notices.append(f"The requirement '{line}' was not checked.")
            continue
        if wanted.marker and not wanted.marker.evaluate():
            continue
        if not (version := _installed(wanted.name)):
            missing.append(f"{wanted.name}{wanted.specifier}")
        elif not wanted.specifier.contains(version, prereleases=True):
            notices.append(f"The course asks for {line}, but {version} is installed.")
    if missing:
        raise UserError(
            f"The course needs packages that are not installed; run: pip install {shlex.join(dict.fromkeys(missing))}"
        )
    # conda also names programs and libraries that Python knows by another name, or not at all.
    absent = [name for name in map(_name, conda) if name and not _OTTERS_OWN.fullmatch(name) and not _installed(name)]
    if absent:
        notices.append(f"The course's conda environment names {', '.join(absent)}, which pip does not list here.")
    return notices


def _name(line: str) -> str:
    return re.split(r"[^\w.-]", line, maxsplit=1)[0]


def _installed(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return ""
