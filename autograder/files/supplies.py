"""An assignment's own files that students get: those that `files` lists, and those that the handout links to."""

import glob
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote

from autograder.files.archives import MAX_FILE_BYTES, MAX_TOTAL_BYTES, Files, is_clutter, walk
from autograder.files.course import CHECKS, Master
from autograder.files.pictures import MEDIA_TYPES, addresses
from autograder.model.errors import UserError

_AUTHORS_OWN = ("assignment.toml", "handout.md", "helpers.py", "test_public.py", "test_hidden.py")
_IN_THE_ZIP = (CHECKS, "autograder", "tests", "conftest.py", "pytest.ini", "readme.md", "requirements.txt")
_CODE = re.compile(r"^```.*?^```|`[^`\n]+`|\$\$.*?\$\$|\$[^$\n]+\$", re.MULTILINE | re.DOTALL)


def listed_files(master: Master) -> Files:
    """Each entry is a file, a folder or a pattern, within the assignment's folder."""
    paths: dict[str, Path] = {}
    for entry in master.settings.files:
        pattern = entry.replace("\\", "/")
        names = [pattern] if (master.folder / pattern).exists() else glob.glob(pattern, root_dir=master.folder)
        if not names:
            raise UserError(f"`files` names {entry}, which is not in {master.folder}", "put it there, or correct it.")
        for name in (posixpath.normpath(Path(name).as_posix()) for name in sorted(names)):
            path = master.folder / name
            inside = [(posixpath.join(name, n), file) for n, file in walk(path)] if path.is_dir() else [(name, path)]
            paths |= {posixpath.normpath(n): file for n, file in inside if not is_clutter(file.name)}
    return _read(master, paths, "`files`")


def linked_files(master: Master) -> Files:
    """An image must be there. Any other link may be to something that the zip holds anyway, or to the web."""
    handout, paths = master.folder / "handout.md", {}
    for address in addresses(_CODE.sub("", master.read(handout))) if handout.exists() else ():
        name = path_in(address)
        if re.match(r"[a-zA-Z][\w+.-]+:|//", address) or name in _AUTHORS_OWN:
            continue
        if (master.folder / name).is_file():
            paths[name] = master.folder / name
        elif posixpath.splitext(name)[1].lower() in MEDIA_TYPES:
            raise UserError(f"handout.md shows {name}, which is not in {master.folder}", "put it there, or correct it.")
    return _read(master, paths, "handout.md")


def path_in(address: str) -> str:
    return posixpath.normpath(unquote(re.split(r"[?#]", address)[0]).replace("\\", "/"))


def unshipped(master: Master, shipped: Files) -> list[str]:
    return [name for name, _ in walk(master.folder) if name not in shipped and name not in _AUTHORS_OWN]


def _read(master: Master, paths: dict[str, Path], source: str) -> Files:
    slug, settings = master.slug, master.settings
    taken = {*_AUTHORS_OWN, *_IN_THE_ZIP, "handout.html", f"{slug}.py", f"{slug}.ipynb", *settings.modules}
    taken |= {"solution.py", "mistakes.py", *(f"data/{name}.csv" for name in settings.data)}
    for name, path in paths.items():
        if name.startswith(("../", "/")) or name == ".." or path.resolve().is_relative_to(master.reference.parent):
            raise UserError(f"{source} names {name}, which lies outside {master.folder}", "copy it there.")
        if name.lower() in taken or name.lower().partition("/")[0] in _IN_THE_ZIP:
            raise UserError(f"{source} takes in {name}, a name that has another use", "rename it, or leave it out.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB", "make it smaller.")
    if sum(path.stat().st_size for path in paths.values()) > MAX_TOTAL_BYTES // 2:
        raise UserError(f"{source} names more than the limit of {MAX_TOTAL_BYTES // 2**21} MB", "leave some out.")
    return {name: path.read_bytes() for name, path in paths.items()}
