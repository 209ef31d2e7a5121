"""Reduces code to what survives renaming, by winnowing (Schleimer, Wilkerson and Aiken, 2003)."""

import functools
import keyword
import re
import zlib
from array import array
from collections.abc import Container
from typing import NamedTuple

from autograder.model.likeness import Lines

RUN = 14
"""Tokens in a row that make a match."""
WINDOW = 4
MAX_FINGERPRINTS = 1000
MAX_BLOCKS = 40

_TOKEN = re.compile(
    r'''\#.*|(?s:""".*?(?:"""|\Z)|\'\'\'.*?(?:\'\'\'|\Z))|(?P<text>"[^"\n]*"|'[^'\n]*')|(?P<name>[^\W\d]\w*)|(?P<other>\.?\w+|\S)'''
)
_KEPT = frozenset([*keyword.kwlist, *"abs enumerate len max min range sorted sum zip".split()])


class _Run(NamedTuple):
    hash: int
    lines: list[int]


def fingerprints(code: str, template: str) -> bytes:
    """Names, comments and layout make no difference, and the template's code is left out."""
    lines, given = _given(template)
    hashes = [hash for hash in _hashes(_tokens(code, lines)[0]) if hash not in given]
    least = {min(hashes[start : start + WINDOW]) for start in range(len(hashes) - WINDOW + 1)}
    return array("I", sorted(least)[:MAX_FINGERPRINTS]).tobytes()


def matching_blocks(left: str, right: str, template: str) -> list[tuple[Lines, Lines]]:
    """Each stretch of the left that the right has too, wherever it stands there."""
    ours, theirs = _own_runs(left, template), _own_runs(right, template)
    places: dict[int, list[int]] = {}
    for place, run in enumerate(theirs):
        places.setdefault(run.hash, []).append(place)

    def length(start: int, place: int) -> int:
        most = min(len(ours) - start, len(theirs) - place)
        return next((n for n in range(most) if ours[start + n].hash != theirs[place + n].hash), most)

    spans: list[list[int]] = []
    start = 0
    while start < len(ours):
        count, place = max(((length(start, at), -at) for at in places.get(ours[start].hash, [])[:20]), default=(0, 0))
        if count:
            first, last = (ours[start], theirs[-place]), (ours[start + count - 1], theirs[count - 1 - place])
            span = [first[0].lines[0], last[0].lines[-1], first[1].lines[0], last[1].lines[-1]]
            if spans and span[0] <= spans[-1][1] + 2 and spans[-1][2] <= span[2] <= spans[-1][3] + 2:
                spans[-1][1::2] = span[1], max(span[3], spans[-1][3])  # a small edit does not end a block
            else:
                spans.append(span)
        start += count + RUN - 1 if count else 1
    lines = [list(enumerate(code.split("\n"), 1)) for code in (left, right)]
    return [(lines[0][a : b + 1], lines[1][c : d + 1]) for a, b, c, d in spans[:MAX_BLOCKS]]


def _own_runs(code: str, template: str) -> list[_Run]:
    """The template's lines are skipped. So are its runs, which survive renaming and reformatting."""
    lines, hashes = _given(template)
    tokens, places = _tokens(code, lines)
    return [_Run(hash, places[at : at + RUN]) for at, hash in enumerate(_hashes(tokens)) if hash not in hashes]


@functools.lru_cache(maxsize=1)
def _given(template: str) -> tuple[set[str], set[int]]:
    return set(map(str.strip, template.split("\n"))), set(_hashes(_tokens(template, ())[0]))


def _tokens(code: str, skipped: Container[str]) -> tuple[list[str], list[int]]:
    """With the line of each."""
    is_own = [text.strip() not in skipped for text in code.split("\n")]
    tokens, lines = [], []
    line = position = 0
    for found in _TOKEN.finditer(code):
        line += code.count("\n", position, found.start())
        position = found.start()
        if (kind := found.lastgroup) and is_own[line]:
            tokens.append(found[0] if kind == "other" or found[0] in _KEPT else kind)
            lines.append(line)
    return tokens, lines


def _hashes(tokens: list[str]) -> list[int]:
    """Of each run."""
    return [zlib.crc32(" ".join(tokens[start : start + RUN]).encode()) for start in range(len(tokens) - RUN + 1)]
