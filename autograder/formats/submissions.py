"""Finds the work among the files that a student handed in."""

import re
from collections.abc import Callable, Collection
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from autograder.formats.archives import Files, Refused, read_path
from autograder.formats.notebooks import Cell, read_cells
from autograder.sandbox.loader.syntax import script_text
from autograder.submission import Submission

MAX_CODE_BYTES = 2 * 2**20

_SUFFIXES = (".py", ".ipynb", ".py.txt", ".ipynb.txt", ".ipynb.json")  # browsers add the last parts
_BLANK = b" \t\r\n\xef\xbb\xbf"
_DEFINITION = re.compile(r"^[ \t]*(?:def|class)[ \t]+(\w+)", re.MULTILINE)
_STUB_LINE = re.compile(r"\s*(raise NotImplementedError.*|pass|\.\.\.|#.*|)\s*")


class Brief(NamedTuple):
    """What tells the work from the other files."""

    slug: str
    names: Collection[str]
    template: str


def open_submission(path: Path, brief: Brief) -> Submission:
    return read_submission(lambda: read_path(path), brief)


def read_submission(read: Callable[[], Files], brief: Brief) -> Submission:
    try:
        return choose(read(), brief)
    except Refused as refusal:
        return Submission("", unreadable=f"The submission was refused. {refusal}")


def choose(files: Files, brief: Brief, chosen: str | None = None) -> Submission:
    """The file with the most answers, unless one is `chosen`. Its folder's other files come with it."""
    files = without_handout(files)
    paths = [chosen] if chosen else [path for path in files if path.lower().endswith(_SUFFIXES)]
    if not paths:
        return Submission("", unreadable=_why_nothing(files))
    read = {path: parse_file(PurePosixPath(path).name, files[path]) for path in paths}
    answers = {path: _answers(submission, brief) for path, submission in read.items()}

    def rank(path: str) -> tuple[object, ...]:
        file = PurePosixPath(path)
        reached = set(answers[path]).union(*(answers[other] for other in _imported(path, read)))
        # A torn file may be the real work, which an untouched template is not.
        return (
            len(reached),
            bool(_imported(path, read)),
            bool(read[path].unreadable),
            file.stem.lower() == brief.slug,
            -len(file.parts),
            file.suffix == ".ipynb",
        )

    best = max(sorted(paths), key=rank)
    rivals = [
        path
        for path in paths
        if path != best and path not in _imported(best, read)
        if (answers[path] and answers[path] != answers[best]) or (read[path].unreadable and files[path].strip())
    ]
    review = f"{best} was graded, but {', '.join(rivals[:5])} may hold work too." if rivals else ""
    folder = PurePosixPath(best).parent
    beside = {
        str(path.relative_to(folder)): content
        for name, content in files.items()
        if (path := PurePosixPath(name)).is_relative_to(folder) and name != best and path.suffix != ".ipynb"
    }
    return replace(read[best], files=beside, review=review)


def without_handout(files: Files) -> Files:
    """Drops the engine and the tests, which a student who zips their whole folder hands back."""
    markers = ("autograder/sandbox/wire.py", "checks/recording.bin")
    ours = [name.removesuffix(m) + m.split("/")[0] + "/" for name in files for m in markers if name.endswith(m)]
    return {name: content for name, content in files.items() if not name.startswith(tuple(ours))}


def parse_file(name: str, content: bytes) -> Submission:
    """Goes by the content, since a notebook may be saved as .py and a script as .ipynb."""
    if not content.strip():
        return Submission(name, unreadable=f"{name} is empty.")
    try:
        submission = _notebook(name, content) if content.lstrip(_BLANK).startswith(b"{") else _script(name, content)
    except (ValueError, SyntaxError, LookupError):
        return Submission(name, unreadable=f"{name} is damaged, or is neither a notebook nor a Python file.")
    if sum(map(len, submission.code.values())) > MAX_CODE_BYTES:
        return Submission(name, unreadable=f"{name} holds more than the limit of {MAX_CODE_BYTES // 2**20} MB of code.")
    return submission


def from_cells(name: str, cells: list[Cell]) -> Submission:
    code = [cell.source for cell in cells if cell.kind == "code"]
    labelled = {f"{name} code cell {number}": source for number, source in enumerate(code, 1)}
    return Submission(name, labelled, [cell.source for cell in cells if cell.kind != "code"], is_notebook=True)


def _notebook(name: str, content: bytes) -> Submission:
    return from_cells(name, read_cells(content))


def _script(name: str, content: bytes) -> Submission:
    text = script_text(content)
    if "\0" in text or text.lstrip().startswith(("<", "%PDF")):
        raise ValueError("not Python")
    return Submission(name, {name: text})


def _answers(submission: Submission, brief: Brief) -> dict[str, list[str]]:
    """The lines that the student wrote under each graded name. Read as text: the file may not parse."""
    given = set(map(str.strip, brief.template.split("\n")))
    answers: dict[str, list[str]] = {}
    for source in submission.code.values():
        name = ""
        for line in source.split("\n"):
            if line[:1].strip() and not line.startswith((")", "#")):
                name = found[1] if (found := _DEFINITION.match(line)) else ""
                if (assigned := re.match(r"(\w+)\s*=[^=]", line)) and assigned[1] in brief.names:
                    name = assigned[1]
            if name in brief.names and line.strip() not in given and not _STUB_LINE.fullmatch(line):
                answers.setdefault(name, []).append(line.strip())
    return answers


def _imported(path: str, read: dict[str, Submission]) -> list[str]:
    """The other candidates that this one imports or runs."""
    source = "\n".join(read[path].code.values())
    lines = re.findall(r"^[ \t]*(?:from|import|%run)[ \t].*", source, re.MULTILINE)
    words = set(re.findall(r"\w+", " ".join(line.partition(" import ")[0] for line in lines)))
    return [other for other in read if other != path and other.endswith(".py") and Path(other).stem in words]


def _why_nothing(files: Files) -> str:
    if torn := [name for name in files if name.lower().endswith(".zip")]:
        return f"{torn[0]} is damaged or needs a password."
    found = f" It holds {', '.join(list(files)[:5])}." if files else " It is empty."
    return f"The submission has no .py or .ipynb file.{found}"
