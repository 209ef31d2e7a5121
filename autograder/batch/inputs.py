"""Who handed in what."""

from pathlib import Path

from autograder.errors import UserError
from autograder.formats.archives import is_clutter


def find_submissions(inputs: list[Path], out: Path) -> dict[str, Path]:
    """In a folder, each file, subfolder or zip is one student, named by its stem."""
    paths = []
    for path in inputs:
        if not path.exists():
            raise UserError(f"{path} does not exist; give a submission or a folder of them.")
        paths += [p for p in sorted(path.iterdir()) if not is_clutter(p.name)] if path.is_dir() else [path]
    students: dict[str, Path] = {}
    for path in dict.fromkeys(path for path in paths if path.resolve() != out.resolve()):
        name = path.name if path.is_dir() else path.stem
        if name in students:
            raise UserError(f"{students[name]} and {path} are both '{name}'; rename or remove one.")
        students[name] = path
    if not students:
        raise UserError(f"{inputs[0]} is empty; give a folder that holds submissions.")
    return students
