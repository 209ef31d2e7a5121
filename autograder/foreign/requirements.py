"""What a course's environment.yml and requirements.txt ask for, in pip's terms."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from autograder.model.errors import UserError

if TYPE_CHECKING:
    from packaging.requirements import Requirement

# They serve the other tool or Jupyter, whose part is played here by the grader's own.
_TOOLING = re.compile(
    r"pip|setuptools|wheel|otter-grader|nbgrader|nb-conda-kernels|jupyter.*|notebook|nbclassic|ipykernel|ipython"
    r"|traitlets|nbconvert|nbclient|nbformat|pypdf2?|gspread|google-api-python-client|google-auth-oauthlib"
)
# conda also installs programs and C libraries, and has names of its own for a few Python packages.
_NOT_PYTHON = re.compile(
    r"-.*|lib(?!rosa|pysal).*|r-.*|cud(a|nn).*|.*-(compiler|cuda)|g(cc|xx).*|mkl.*|(open)?blas|cpuonly|ca-certificates"
    r"|bzip2|c?make|curl|ffmpeg|freetype|git|graphviz|icu|jpeg|ld-impl.*|ncurses|nodejs|openjdk|openssl|pandoc"
    r"|python-abi|readline|sqlite|texlive.*|tk|unzip|wget|xorg-.*|xz|zeromq|zlib|zstd"
)
_FROM_CONDA = {
    "matplotlib-base": "matplotlib",
    "numpy-base": "numpy",
    "opencv": "opencv-python",
    "py-xgboost": "xgboost",
    "pytables": "tables",
    "python-graphviz": "graphviz",
    "pytorch": "torch",
    "seaborn-base": "seaborn",
}
_CONDA = re.compile(r"(?:.*::)?([\w.-]+)\s*([=<>!~]*\s*[^=\s]*(?:,[=<>!~]+[^=\s]+)*)(?:[=\s]+(\S+))?")
_INDEX = re.compile(r"(--(extra-)?index-url|--find-links|-[if])[ =]")


@dataclass
class Requirements:
    packages: list["Requirement"] = field(default_factory=list)
    from_conda: set[str] = field(default_factory=set)
    addresses: list[str] = field(default_factory=list)
    """Of packages that have no name, such as a Git repository."""
    indexes: list[str] = field(default_factory=list)
    """pip's options that say where to look."""
    unread: list[str] = field(default_factory=list)
    python: str = ""
    """A specifier."""
    otter: str = ""
    """The version that made the zip."""


def read_requirements(environment: str, requirements: str) -> Requirements:
    found = Requirements()
    conda, pip = _entries(environment)
    for entry in conda:
        _add_conda(found, entry.strip())
    for line in [*pip, *requirements.replace("\\\n", " ").splitlines()]:
        line = re.sub(r"(?:^|\s)(?:#|--hash).*", "", line).strip()
        if _INDEX.match(line):
            found.indexes.append(line)
        elif re.match(r"(git\+)?https?://", line):
            found.addresses.append(line)
        elif line and not re.fullmatch(r"-r\s*(file:)?requirements\.txt", line):
            _add(found, line, line)
    return found


def _entries(environment: str) -> tuple[list[str], list[str]]:
    if not environment:
        return [], []
    import yaml

    try:
        entries = (yaml.safe_load(environment) or {}).get("dependencies") or []
        pip = [str(line) for entry in entries if isinstance(entry, dict) for line in entry.get("pip") or []]
        return [entry for entry in entries if isinstance(entry, str)], pip
    except (yaml.YAMLError, AttributeError, TypeError):
        raise UserError("The course's environment.yml is not a conda environment; correct it.") from None


def _add_conda(found: Requirements, entry: str) -> None:
    """`pandas=1.5` takes any 1.5.x, and a build such as `py39h1_0` may follow the version."""
    if not (parts := _CONDA.fullmatch(entry)):
        found.unread.append(entry)
        return
    name, version, build = re.sub(r"[-_.]+", "-", parts[1].lower()), parts[2].replace(" ", ""), parts[3] or "py"
    if loose := re.fullmatch(r"=?(\d[\d.]*?)\.?\*?", version):
        version = f"=={loose[1]}.*"
    if name == "python":
        found.python = version
    elif _NOT_PYTHON.fullmatch(name) or "py" not in build:
        found.unread.append(entry)
    else:
        found.from_conda.add(name := _FROM_CONDA.get(name, name))
        _add(found, name + version, entry)


def _add(found: Requirements, line: str, original: str) -> None:
    from packaging.requirements import InvalidRequirement, Requirement  # most courses name nothing
    from packaging.utils import canonicalize_name

    try:
        wanted = Requirement(line)
    except InvalidRequirement:
        found.unread.append(original)
        return
    wanted.name = canonicalize_name(wanted.name)
    if wanted.name == "sklearn":  # an alias that pip now refuses, and whose versions meant nothing
        wanted = Requirement("scikit-learn")
    if wanted.name == "otter-grader":
        found.otter = next((clause.version for clause in wanted.specifier if clause.operator == "=="), found.otter)
    if not _TOOLING.fullmatch(wanted.name) and (not wanted.marker or wanted.marker.evaluate()):
        wanted.marker = None
        found.packages.append(wanted)
