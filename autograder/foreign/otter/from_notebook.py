"""Makes an autograder zip of a master notebook, or of a notebook that holds its tests."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

from autograder.files.archives import Files, is_clutter, walk
from autograder.files.notebooks import decode_notebook, read_cells
from autograder.foreign.otter.bundle import NOTICES, SOLUTION
from autograder.model.errors import UserError, listing
from autograder.source.imports import imported_words

_SETTINGS = ("otter_config.json", "environment.yml", "requirements.txt")
_QUESTION = re.compile(r"\A\s*(```otter\s+)?#\s+BEGIN QUESTION", re.IGNORECASE)
_QUESTION_BEFORE_4 = re.compile(r"^```\s+BEGIN QUESTION", re.MULTILINE)


def zip_of(path: Path, folder: Path, never: list[Path]) -> Path:
    """Writes it into the empty `folder`. No support file is taken from the paths in `never`."""
    try:
        content = path.read_bytes()
        notebook, cells = decode_notebook(content), read_cells(content)
    except ValueError:
        raise UserError(f"{path} is not a notebook, or is damaged; give the one that otter reads.") from None
    target, prose = folder / f"{path.stem}.zip", [cell.source for cell in cells if cell.kind != "code"]
    if any(map(_QUESTION.match, prose)):
        _assign(path, target, has_run=any(cell.outputs for cell in notebook.cells))
    elif any(map(_QUESTION_BEFORE_4.search, prose)):
        fix = "run that version's `otter assign`, and give its autograder zip."
        raise UserError(f"{path} is in the format of otter 3, which otter no longer reads", fix)
    elif any(isinstance(cell.metadata, dict) and cell.metadata.get("nbgrader") for cell in notebook.cells):
        raise UserError(f"{path} is an nbgrader notebook; give its folder, as in source/{path.parent.name or 'ps1'}.")
    else:
        about = notebook.metadata.get("otter") if isinstance(notebook.metadata, dict) else None
        code = "\n".join(cell.source for cell in cells if cell.kind == "code")
        _pack(path, target, about if isinstance(about, dict) else {}, code, never)
    return target


def _assign(master: Path, target: Path, has_run: bool) -> None:
    command = [sys.executable, "-P", str(Path(__file__).with_name("assign.py")), str(master), str(target.parent)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = " ".join((done.stdout or done.stderr).split())[-400:]
        raise UserError(f"`otter assign` fails on {master} ({cause})", "correct that, or give the autograder zip.")
    next(target.parent.glob("autograder/*-autograder_*.zip")).rename(target)
    with zipfile.ZipFile(target, "a") as archive:
        tests = [archive.read(name) for name in archive.namelist() if name.startswith("tests/")]
        archive.write(target.parent / "autograder" / master.name, SOLUTION + master.name)
    if not tests:
        raise UserError(f"{master} has no tests; add a `# BEGIN TESTS` block to a question.")
    if not has_run and any(test.startswith(b"OK_FORMAT = True") for test in tests):
        fix = "run all its cells and save it."
        raise UserError(f"{master} has no saved outputs, from which otter takes the expected answers", fix)


def _pack(path: Path, target: Path, about: dict[str, Any], code: str, never: list[Path]) -> None:
    home = path.resolve().parent
    tests = _embedded(about) or {f"tests/{file.name}": file.read_bytes() for file in home.glob("tests/*.py")}
    if not tests:
        fix = "give the master notebook, or the zip from `otter assign` or `otter generate`."
        raise UserError(f"{path} holds no otter tests, and there is no tests folder beside it", fix)
    test_code = b"\n".join(tests.values()).decode(errors="replace")
    settings = {"otter_config.json": json.dumps({"assignment_name": about.get("assignment_name")}).encode()}
    settings |= {name: (home / name).read_bytes() for name in _SETTINGS if (home / name).is_file()}
    support = _mentioned(home, f"{code}\n{test_code}", never)
    notices = [f"The support files, from beside {path.name}, are {listing([p.name for p in support])}."] * bool(support)
    if not re.search(r"""hidden["']?\s*[:=]\s*True""", test_code):
        notices.append(f"{path.name} has no hidden tests. If it is the students' copy, give the master instead.")
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in (tests | settings | {NOTICES: "\n".join(notices).encode()}).items():
            archive.writestr(name, content)
        for entry in support:
            for _, file in walk(entry) if entry.is_dir() else [("", entry)]:
                archive.write(file, f"files/{file.relative_to(home).as_posix()}")


def _embedded(about: dict[str, Any]) -> Files:
    """An exception-based test is kept as its text, and one in the OK format as its dictionary."""
    tests = about["tests"] if isinstance(about.get("tests"), dict) else {}
    start = "OK_FORMAT = True\n" if "OK_FORMAT" in about else ""
    sources = {name: test if isinstance(test, str) else f"{start}test = {test!r}" for name, test in tests.items()}
    return {f"tests/{name}.py": source.encode() for name, source in sources.items()}


def _mentioned(home: Path, code: str, never: list[Path]) -> list[Path]:
    """Only what the code names. Student code can read these, and the folder may hold solutions or the class."""
    entries = [entry for entry in sorted(home.iterdir()) if not is_clutter(entry.name) and entry.name != "tests"]
    kept_out = [path.resolve() for path in never]
    entries = [e for e in entries if e.suffix != ".ipynb" and not any(p.is_relative_to(e.resolve()) for p in kept_out)]
    found: list[Path] = []
    pending = [code]
    while pending:
        imported = imported_words(text := pending.pop())
        for entry in (entry for entry in entries if entry not in found):
            is_named = re.search(rf"""(?<![\w.-]){re.escape(entry.name)}(?:[/\\"']|$)""", text, re.MULTILINE)
            if entry.name.removesuffix(".py") in imported or (
                is_named and (entry.is_file() or is_named[0] != entry.name)
            ):
                found.append(entry)
                pending += [entry.read_text(errors="replace")] if entry.suffix == ".py" else []
    return found
