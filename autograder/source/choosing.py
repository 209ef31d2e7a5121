"""Finds the work among the files that a student handed in."""

import functools
import re
from collections import Counter
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from autograder.files.archives import Files
from autograder.files.digests import digest
from autograder.files.notebooks import is_markdown, looks_like_notebook
from autograder.model.assignment import Assignment
from autograder.model.submission import Submission
from autograder.source.exports import rough_lines
from autograder.source.imports import imported_modules, imported_words
from autograder.source.reading import parse_file, unread

_SUFFIXES = (".py", ".ipynb", ".py.txt", ".ipynb.txt", ".ipynb.json")  # browsers add the last parts
_PLAIN = (".cfg", ".csv", ".ini", ".json", ".md", ".toml", ".tsv", ".txt", ".yaml", ".yml")
_BEGINS_ANSWER = re.compile(r"(?:def|class)[ \t]+(\w+)|(\w++(?: *+, *+\w++)*+)\s*=[^=]")
_STUB_LINE = re.compile(r"raise NotImplementedError.*|pass|(?:\w+ *= *)?\.\.\.|#.*|")
_MODULE = re.compile(r"(?:[^\W\d]\w*/)*[^\W\d]\w*\.py")
_IMPORTED_NAMES = re.compile(r"^[ \t]*+from\b[\w. \t]{1,200}\bimport\b(\s*+\([^()]*+\)|.*)", re.MULTILINE)


class _Candidate(NamedTuple):
    submission: Submission
    answers: dict[str, list[str]]
    """The lines that the student wrote under each graded name."""
    imports: set[str]
    members: set[str]
    """Dotted, with what is imported from each module."""


def choose(files: Files, assignment: Assignment, chosen: str | None = None) -> Submission:
    """The file with the most answers, unless one is `chosen`. Its folder's other files come with it."""
    best, submission = pick(files, assignment, [chosen] if chosen else [])
    beside = folder_of(best, without_handout(files)) if best else {}
    others = {name: file for name, file in beside.items() if name != submission.name and not name.endswith(".ipynb")}
    return replace(submission, files=others)


def pick(files: Files, assignment: Assignment, among: Collection[str] = ()) -> tuple[str, Submission]:
    """The path and the code of the file with the most answers, `among` these paths if any are given."""
    files = without_given(without_handout(files), assignment)
    read = _candidates(files, assignment, among)
    if not read:
        return "", _nothing(files)
    modules: dict[str, set[str]] = {}
    answered: dict[str, set[str]] = {}
    for path, candidate in read.items():
        if path.endswith(".py"):
            modules.setdefault(stem := PurePosixPath(path).stem, set()).add(path)
            answered.setdefault(stem, set()).update(candidate.answers)
    in_packages = {".".join(PurePosixPath(path).with_suffix("").parts[-2:]) for path in read if path.endswith(".py")}
    for candidate in read.values():  # as in `from net import layers`
        candidate.imports.update(member.rpartition(".")[2] for member in candidate.members & in_packages)

    def rank(path: str) -> tuple[object, ...]:
        file, (submission, answers, imports, _) = PurePosixPath(path), read[path]
        own = [name for name in imports if name in modules and modules[name] != {path}]
        # A torn file may be the real work, which an untouched template is not.
        return (
            len(set(answers).union(*(answered[name] for name in own))),
            bool(own),
            bool(submission.unreadable),
            file.stem.lower() == assignment.slug,
            -len(file.parts),
            file.suffix == ".ipynb",
        )

    best = max(sorted(read), key=rank)
    folder = "".join(best.rpartition("/")[:2])
    beside = {
        path.removeprefix(folder): other for path, other in read.items() if path.startswith(folder) and path != best
    }
    used = {best}.union(*(modules.get(name, ()) for name in read[best].imports))
    used.update(folder + path for path in _homes(read[best], beside, assignment).values())
    return best, replace(read[best].submission, review=" ".join(_doubts(best, used, read, files)))


def joined(submission: Submission, assignment: Assignment) -> Submission:
    """The work with an import added for each answer that only a module beside it holds."""
    if submission.unreadable or not (scripts := submission.scripts()):
        return submission
    given = _stub_lines(assignment.template, tuple(assignment.names))
    main = _survey(submission, assignment.names, given)
    others = {path: _survey(Submission(path, {path: text}), assignment.names, given) for path, text in scripts.items()}
    homes, code, files = _homes(main, others, assignment), submission.code, submission.files
    # A module that the others import must not be loaded twice, or its classes would differ from themselves.
    is_imported = any(PurePosixPath(submission.name).stem in others[path].imports for path in homes.values())
    if is_imported and submission.name.endswith(".py") and submission.name in code:
        homes = dict.fromkeys(main.answers, submission.name) | homes
        code, files = {}, files | {submission.name: code[submission.name].encode(errors="replace")}
    imports = [f"from {path.removesuffix('.py').replace('/', '.')} import {name}" for name, path in homes.items()]
    return replace(submission, code=code | {"the modules": "\n".join(imports)}, files=files) if homes else submission


def _homes(main: _Candidate, others: dict[str, _Candidate], assignment: Assignment) -> dict[str, str]:
    """The module for each name that the main file neither answers nor imports, where only one can be meant."""
    lines = (line for source in main.submission.code.values() for line in _IMPORTED_NAMES.findall(source))
    settled = {*main.answers, *(word for line in lines for word in re.findall(r"\w+", line))}
    modules = {path: other for path, other in others.items() if _MODULE.fullmatch(path) and other.answers}
    meant = [p for p in modules if PurePosixPath(p).name in assignment.modules or PurePosixPath(p).stem in main.imports]
    # Any other file that repeats an answer is a rival draft, and no part of this one.
    counts = Counter(name for candidate in (main, *modules.values()) for name in candidate.answers)
    meant += [p for p, other in modules.items() if all(counts[name] == 1 for name in other.answers)]
    meant = [path for path in dict.fromkeys(meant) if PurePosixPath(path).stem.lower() != assignment.slug]
    holders = {name: [path for path in meant if name in modules[path].answers] for name in assignment.names}
    return {name: paths[0] for name, paths in holders.items() if len(paths) == 1 and name not in settled}


def without_given(files: Files, assignment: Assignment) -> Files:
    """The assignment's own figures, data and modules hold no work, unless they were changed."""
    given = assignment.given_files
    return {
        path: content
        for path, content in files.items()
        if not path.endswith("handout.html") and not (given and digest([content]) in given)
    }


def folder_of(path: str, files: Files) -> Files:
    """The files in and below this one's folder, by their paths from there."""
    folder = "".join(path.rpartition("/")[:2])
    return {name.removeprefix(folder): content for name, content in files.items() if name.startswith(folder)}


def without_handout(files: Files) -> Files:
    """Drops the engine and the tests, which a student who zips their whole folder hands back."""
    markers = ("autograder/preflight.py", "checks/recording.bin")
    ours = tuple(name.removesuffix(m) + m.split("/")[0] + "/" for name in files for m in markers if name.endswith(m))
    return {name: content for name, content in files.items() if not name.startswith(ours)}


def _candidates(files: Files, assignment: Assignment, among: Collection[str]) -> dict[str, _Candidate]:
    given = _stub_lines(assignment.template, tuple(assignment.names))

    def read(path: str) -> _Candidate:
        return _survey(parse_file(PurePosixPath(path).name, files[path]), assignment.names, given)

    if chosen := [path for path in among if path in files]:
        return {path: read(path) for path in chosen}
    found = {path: read(path) for path, content in files.items() if _is_code(path, content)}
    answered = {name for candidate in found.values() for name in candidate.answers}
    # Any other text counts only for an answer that the code lacks, since a report or a backup repeats the code.
    for path, content in files.items():
        is_other = path not in found and not path.endswith("handout.md")
        if is_other and (b"def " in content or b"class " in content):
            candidate = read(path)
            if not answered.issuperset(candidate.answers):
                found[path] = candidate
    return found


def holds_answers(file: Submission, names: Collection[str], template: str) -> bool:
    return bool(_survey(file, names, _stub_lines(template, tuple(names))).answers)


@functools.lru_cache(4)
def _stub_lines(template: str, names: tuple[str, ...]) -> dict[str, list[str]]:
    """By name, since a line of given code can be the whole answer to another question."""
    return _survey(Submission("", {"": template}), names, {}).answers


def _is_code(path: str, content: bytes) -> bool:
    return path.lower().endswith(_SUFFIXES) or looks_like_notebook(content)


def _survey(submission: Submission, names: Collection[str], given: dict[str, list[str]]) -> _Candidate:
    """Read as text: the file may not parse."""
    found = _Candidate(submission, {}, set(), set())
    for source in submission.code.values():
        current: list[str] = []
        for line in rough_lines(source):
            text = line.strip()
            if line[:1].strip() and not line.startswith((")", "#")):
                begins = _BEGINS_ANSWER.match(line)
                current = (
                    [name for name in re.findall(r"\w+", begins[1] or begins[2]) if name in names] if begins else []
                )
            for name in current if current and not _STUB_LINE.fullmatch(text) else ():
                if text not in given.get(name, ()):
                    found.answers.setdefault(name, []).append(text)
        found.imports.update(imported_words(source))
        found.members.update(imported_modules(source))
    return found


def _doubts(best: str, used: set[str], read: dict[str, _Candidate], files: Files) -> list[str]:
    """Why a person should look. `used` holds the graded file and the modules that it imports."""
    doubts = [read[path].submission.review for path in sorted(used) if read[path].submission.review][:5]
    if not _is_code(best, files[best]) and not is_markdown(best):
        doubts.append(f"{best} was graded as a script, which its name does not say it is.")

    def is_rival(other: _Candidate) -> bool:
        if other.submission.unreadable:
            return bool(other.submission.review)
        return bool(other.answers) and other.answers != read[best].answers

    rivals = [path for path, other in read.items() if path not in used and is_rival(other)]
    if not any(read[path].answers for path in used):
        rivals += [path for path, content in files.items() if path not in read and _may_hold_work(path, content)]
    if rivals:
        doubts.append(f"{best} was graded, but {', '.join(rivals[:5])} may hold work too.")
    return doubts


def _may_hold_work(path: str, content: bytes) -> bool:
    """Anything but data, and plain text in which no answer was found."""
    if "data" in PurePosixPath(path).parent.parts or _is_blank(path, content):
        return False
    return not path.lower().endswith((*_PLAIN, ".py")) or b"\0" in content


def _is_blank(path: str, content: bytes) -> bool:
    return not content.strip() and not path.lower().endswith(".zip")  # a torn zip is left empty


def _nothing(files: Files) -> Submission:
    if torn := [name for name in files if name.lower().endswith(".zip")]:
        return unread("", f"{torn[0]} is damaged or needs a password.")
    reason = "The submission has no .py or .ipynb file."
    if all(_is_blank(path, content) for path, content in files.items()):
        return Submission("", unreadable=f"{reason} It is empty.")
    return unread("", f"{reason} It holds {', '.join(list(files)[:5])}.")
