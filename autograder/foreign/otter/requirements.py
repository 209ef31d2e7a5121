"""Compares the packages that a course asks for with those that are installed."""

import re
import shlex
from importlib import metadata

import yaml

from autograder.model.errors import UserError

# Otter lists these for its own use, now or in earlier versions.
_OTTERS_OWN = re.compile(r"python|pip|otter-grader|nb[-_]conda[-_]kernels|jupyter.*|notebook|ipykernel|pypdf2?", re.I)
# conda also installs programs and C libraries, and has names of its own for a few Python packages.
_NOT_PYTHON = re.compile(
    r"_.*|lib(?!rosa|pysal).*|r-.*|cud(a|nn).*|.*-(compiler|cuda)|g(cc|xx).*|mkl.*|(open)?blas|cpuonly|ca-certificates"
    r"|c?make|curl|ffmpeg|git|graphviz|nodejs|openjdk|openssl|pandoc|sqlite|texlive.*|tk|unzip|wget|wheel|xz|zlib"
)
_ON_PYPI = {
    "matplotlib-base": "matplotlib",
    "seaborn-base": "seaborn",
    "pytorch": "torch",
    "pytables": "tables",
    "opencv": "opencv-python",
    "py-xgboost": "xgboost",
    "python-graphviz": "graphviz",
}


def check_requirements(environment: str, requirements: str) -> list[str]:
    """Refuses if a package is missing, and returns notices of the lesser differences."""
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
    for name in map(_name, conda):
        if not name or _OTTERS_OWN.fullmatch(name) or _installed(name) or _installed(_ON_PYPI.get(name, name)):
            continue
        if _NOT_PYTHON.fullmatch(name):
            notices.append(f"The conda package {name} was not checked.")
        else:
            missing.append(_ON_PYPI.get(name, name))
    if missing:
        raise UserError(
            "The course needs packages that are not installed; remove them from the zip's requirements, "
            f"or run: pip install {shlex.join(dict.fromkeys(missing))}"
        )
    return notices


def _name(line: str) -> str:
    return re.split(r"[^\w.-]", line, maxsplit=1)[0]


def _installed(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return ""
