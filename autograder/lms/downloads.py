"""Tells whose work is whose in an LMS's bulk download."""

import os
import re
import zipfile
import zlib
from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath

from autograder.files.handins import Entry, Handin, small_text
from autograder.files.times import read_time
from autograder.model.errors import UserError

_CANVAS = re.compile(
    r"(?:(?P<name>\w*?)_)??(?P<late>(?:LATE|late)_)?(?:anon_(?P<anonymous>[A-Za-z0-9]{5})|(?P<id>\d+))_"
    r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
)
_MOODLE = re.compile(r"(?P<name>.*?)_(?:(?P<id>\d+)_)?assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)")
_BLACKBOARD = re.compile(r"(?P<who>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<who>.+?) - (?P<date>[^-]*\d{4}),? (?P<clock>\d{3,4})(?P<half>\s?[AP]M)?(?: - (?P<file>.+))?"
)
_RECEIPT_OWNER = re.compile(r"[^:\n]*+: *+(.{0,300}) \((.{1,300})\)")
_GRADESCOPE = "submission_metadata.yml"
_NOT_WORK = ("index.html", "scores.csv", _GRADESCOPE)


def read_download(entries: list[Entry], folder: str, enrolled: Container[str] = ()) -> list[Handin] | None:
    """Every attempt, or None if this is no download. `enrolled` ids settle names that read two ways."""
    work = [entry for entry in entries if entry.name not in _NOT_WORK]
    readers: list[Callable[[], Iterator[Handin]]] = [
        lambda: _gradescope(entries),
        lambda: _moodle(work),
        lambda: _blackboard(work, enrolled),
        lambda: _brightspace(work),
        lambda: _canvas(work, enrolled),
        lambda: _clones(work, folder),
    ]
    for reader in readers:
        found = list(reader())
        claimed = {entry.name for handin in found for entry in handin.parts.values()}
        if 2 * len(claimed) >= len(work) and found:
            review = "Its name does not follow the download's pattern, so its owner is unknown."
            strays = [Handin(e.name, {e.name: e}, review=review) for e in work if e.name not in claimed]
            return [*map(_without_receipt, _attempts(found)), *strays]
    return None


def _attempts(found: list[Handin]) -> list[Handin]:
    """Joins the files that one student handed in at one time."""
    attempts: dict[object, Handin] = {}
    for handin in found:
        first = attempts.setdefault((handin.id, handin.time, handin.group), handin)
        if first is not handin:
            for name, entry in handin.parts.items():
                first.parts[entry.name if name in first.parts else name] = entry
            first.attempt = max(first.attempt, handin.attempt)
    return list(attempts.values())


def _matches(pattern: re.Pattern[str], entries: list[Entry]) -> list[tuple[Entry, re.Match[str]]]:
    return [(entry, found) for entry in entries if (found := pattern.fullmatch(entry.name))]


def _canvas(entries: list[Entry], enrolled: Container[str]) -> Iterator[Handin]:
    for entry, found in _matches(_CANVAS, entries):
        name, id, attachment, file = found["name"] or "", found["id"], found["attachment"], found["file"]
        if entry.is_folder or name != name.lower() or not (name or found["anonymous"]):
            continue
        # A group called team_7 puts a number before the user's id.
        shifted = re.fullmatch(r"(\d{3,})_(.+)", file or "")
        if id and shifted and id not in enrolled and (attachment in enrolled or len(id) < 3):
            name, id, attachment, file = f"{name}_{id}", attachment, shifted[1], shifted[2]
        # Canvas numbers a name that was used before, which would break `import model`.
        file = re.sub(r"^(\w+)-(?:\d+|[-0-9a-f]{36})\.py$", r"\1.py", file or found["typed"])
        handin = Handin(id or f"anon_{found['anonymous']}", {file: entry}, "Canvas", name, late=bool(found["late"]))
        handin.attempt = int(attachment or 0)
        handin.review = "It is a link or typed text, which only a person can grade." if found["typed"] else ""
        yield handin


def _moodle(entries: list[Entry]) -> Iterator[Handin]:
    for entry, found in _matches(_MOODLE, entries):
        yield Handin(found["id"] or found["name"], {found["file"] or found["kind"]: entry}, "Moodle", found["name"])


def _blackboard(entries: list[Entry], enrolled: Container[str]) -> Iterator[Handin]:
    """A name is title_username, and both may hold underscores. A receipt or the roster tells them apart."""
    matches = _matches(_BLACKBOARD, entries)
    shared = os.path.commonprefix([found["who"] for _, found in matches])
    titles = [shared[: cut.start()] for cut in re.finditer("_", shared)] or [""]

    def confirmed() -> Iterator[str]:
        for entry, found in matches:
            owner = None if found["file"] else _RECEIPT_OWNER.match(small_text(entry))
            users = {title: found["who"].removeprefix(f"{title}_") for title in titles}
            yield from (title for title, user in users.items() if user in enrolled or (owner and owner[2] == user))

    title = next(confirmed(), titles[-1])
    for entry, found in matches:
        who, time = found["who"], _time("{}-{}-{} {}:{}:{}".format(*found["time"].split("-")))
        id = who.removeprefix(f"{title}_")
        yield Handin(id, {found["file"] or "": entry}, "Blackboard", time=time, assignment=title)


def _without_receipt(handin: Handin) -> Handin:
    """Blackboard's receipt has the student's name, and the real names of files that the zip mangles."""
    if not (receipt := handin.parts.pop("", None)):
        return handin
    text = small_text(receipt)
    pairs = re.findall(r"(?m)^\t[^:\n]+: *(.+?)\r?\n\t[^:\n]+: *(.+?)\r?$", text)
    real = {zipped: PurePosixPath(original).name.lstrip(".") for original, zipped in pairs}
    renamed = {real.get(entry.name) or name: entry for name, entry in handin.parts.items()}
    owner = _RECEIPT_OWNER.match(text)
    parts = renamed if len(renamed) == len(handin.parts) else handin.parts
    return replace(handin, parts=parts, name=owner[1] if owner else "")


def _brightspace(entries: list[Entry]) -> Iterator[Handin]:
    for entry, found in _matches(_BRIGHTSPACE, entries):
        *aliases, name = found["who"].split(" - ")
        time = _time(f"{found['date']} {found['clock'][:-2]}:{found['clock'][-2:]}{found['half'] or ''}")
        handin = Handin(found["id"], {found["file"] or "files": entry}, "Brightspace", name, aliases, time)
        if not time:  # keeps the attempts apart, though their order is unknown
            handin.group = f"{found['id']} {found['date']} {found['clock']}{found['half']}"
        yield handin


def _gradescope(entries: list[Entry]) -> Iterator[Handin]:
    by_name = {entry.name: entry for entry in entries}
    if _GRADESCOPE not in by_name:
        return
    import yaml

    try:
        # The base loader leaves every value a string, so ids keep their leading zeros.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        for key, about in yaml.load(b"".join(_without_results(by_name[_GRADESCOPE])), loader).items():
            for person in (about.get(":submitters") or [{}]) if key in by_name else []:
                ids = [id for field in (":sid", ":email") if (id := person.get(field, "")) not in ("", "null", "~")]
                name, time = person.get(":name", ""), _time(about.get(":created_at", ""))
                yield Handin([*ids, key][0], {key: by_name[key]}, "Gradescope", name, ids[1:], time, group=key)
    except (yaml.YAMLError, AttributeError, TypeError, zipfile.BadZipFile, zlib.error):
        raise UserError(f"{_GRADESCOPE} is damaged; export the submissions from Gradescope again.") from None


def _without_results(metadata: Entry) -> Iterator[bytes]:
    """Earlier results are nearly all of the file, and would take minutes to parse."""
    wanted = True
    for line in metadata.lines():
        if key := re.match(rb"\S|  ['\"]?:(\w+)", line):
            wanted = key[1] not in (b"results", b"history")
        if wanted and not line.startswith((b"...", b"---")):
            yield line


def _clones(entries: list[Entry], folder: str) -> Iterator[Handin]:
    """Classroom tools name the folder after the prefix of its repositories. A commit's time is not trusted."""
    if found := re.fullmatch(r"(.+)[-_]submissions(?:_[\dT_]+)?", folder):
        for entry in entries:
            if entry.is_folder and entry.name.startswith(f"{found[1]}-"):
                yield Handin(entry.name.removeprefix(f"{found[1]}-"), {entry.name: entry}, aliases=[entry.name])


def _time(text: str) -> datetime | None:
    try:
        return read_time(text)
    except ValueError:
        return None
