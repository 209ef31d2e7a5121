"""A worker cannot start programs, so the shell lines that notebooks commonly hold are carried out in Python."""

import glob
import os
import re
import shlex
import shutil
from pathlib import Path

_ONLY_SHOWS = frozenset(
    "cat date df du echo file free grep head ls nl nproc nvidia-smi pwd tail tree uname wc which whoami".split()
)
# A package that was to be installed shows up as a failed import, if it is not there already.
_INSTALLS = re.compile(r"(\S*python[\d.]* -m )?(pip3?|conda|mamba) (-\S+ )*(install|list|show|freeze)\b")
_SILENCED = re.compile(r"(?<!\s)\s*+(\d?|&)>\s*(/dev/null|&\d)")


def emulate(line: str) -> bool:
    """Whether the line has had the effect on the student's files that a shell would have given it."""
    try:
        return all(_pipeline(part.strip()) for part in _SILENCED.sub("", line).split("&&"))
    except (OSError, ValueError):
        return False


def _pipeline(line: str) -> bool:
    if _INSTALLS.match(line):
        return True
    if re.search(r"[>;`&\n]|\$\(", line):
        return False
    if all(part.strip().partition(" ")[0] in _ONLY_SHOWS for part in line.split("|")):
        return True
    if "|" in line:
        return False
    program, *words = shlex.split(line)
    flags = set("".join(word[1:] for word in words if word.startswith("-")))
    paths = [path for word in words if not word.startswith("-") for path in sorted(glob.glob(word)) or [word]]
    match program, paths:
        case "mkdir", _ if flags <= {"p"}:
            for path in paths:
                os.makedirs(path, exist_ok=True)
        case "unzip", [archive, *target] if flags <= set("oqd") and len(target) == ("d" in flags):
            if target and words[words.index("-d") + 1] != target[0]:
                archive, target = target[0], [archive]
            shutil.unpack_archive(archive, "".join(target) or ".", format="zip")
        case "tar", [archive, *target] if {"x", "f"} <= flags <= set("xfvzjC") and len(target) == ("C" in flags):
            shutil.unpack_archive(archive, "".join(target) or ".", format="tar")
        case "cp", [*sources, destination] if sources and flags <= {"f"}:
            for source in sources:
                shutil.copy(source, destination)
        case "mv", [*sources, destination] if sources and flags <= {"f"}:
            for source in sources:
                shutil.move(source, destination)
        case "rm", _ if flags <= {"f"}:
            for path in paths:
                Path(path).unlink(missing_ok=True)
        case _:
            return False
    return True
