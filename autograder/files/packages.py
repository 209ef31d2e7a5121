"""The packages that an assignment `requires`."""

import re

from autograder.model.errors import UserError
from autograder.preflight import IS_STUDENT_COPY, how_to_install, quoted

_IMPORTED_AS = {
    "scikit-learn": "sklearn",
    "scikit-image": "skimage",
    "beautifulsoup4": "bs4",
    "imbalanced-learn": "imblearn",
    "opencv-python": "cv2",
    "opencv-python-headless": "cv2",
    "pillow": "PIL",
    "python-dateutil": "dateutil",
    "pyyaml": "yaml",
    "umap-learn": "umap",
    "faiss-cpu": "faiss",
    "tensorflow-cpu": "tensorflow",
}


def import_names(requires: list[str]) -> list[str]:
    names = (re.sub(r"[_.]", "-", re.split(r"[^\w.-]", line.strip())[0].lower()) for line in requires)
    return [_IMPORTED_AS.get(name, name.replace("-", "_")) for name in names]


def lacking(requires: list[str]) -> list[str]:
    """Those that are not installed here, or not in a version that fits."""
    if not requires:
        return []
    from importlib import metadata

    from packaging.requirements import InvalidRequirement, Requirement

    unmet = []
    for line in requires:
        try:
            wanted = Requirement(line)
            applies = wanted.marker is None or wanted.marker.evaluate()
            if applies and not wanted.specifier.contains(metadata.version(wanted.name), prereleases=True):
                unmet.append(line)
        except InvalidRequirement:
            raise UserError(
                f"`requires` holds {line!r}, which pip cannot read", 'write it like "torch>=2.2".'
            ) from None
        except metadata.PackageNotFoundError:
            unmet.append(line)
    return unmet


def want_of(slug: str, requires: list[str]) -> UserError | None:
    """What to say if this Python lacks any of them."""
    if not (unmet := lacking(requires)):
        return None
    fix = how_to_install() if IS_STUDENT_COPY else f"run: pip install {' '.join(map(quoted, unmet))}"
    return UserError(f"{slug} needs {' and '.join(unmet)}, which this Python lacks", fix)


def require(slug: str, requires: list[str]) -> None:
    if problem := want_of(slug, requires):
        raise problem
