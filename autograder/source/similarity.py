"""Finds pairs with much unusual code in common, by winnowing (Schleimer, Wilkerson and Aiken, 2003).

Each submission is reduced to a few fingerprints once. Pairs are found through the fingerprints that few students
share, so the time grows linearly with the class.
"""

import functools
import heapq
import keyword
import re
import zlib
from array import array
from collections.abc import Callable, Container, Iterable, Iterator
from typing import NamedTuple

from autograder.model.grades import Pair, Side

RUN = 14
"""Tokens in a row that make a match."""
WINDOW = 4
MAX_FINGERPRINTS = 400
MIN_SHARED = 20
MIN_SHARE = 0.6
MAX_PAIRS = 50

_TOKEN = re.compile(
    r'''\#.*|(?s:""".*?(?:"""|\Z)|\'\'\'.*?(?:\'\'\'|\Z))|(?P<text>"[^"\n]*"|'[^'\n]*')|(?P<name>[^\W\d]\w*)|(?P<other>\.?\w+|\S)'''
)
_KEPT = frozenset([*keyword.kwlist, *"abs enumerate len max min range sorted sum zip".split()])


class _Run(NamedTuple):
    hash: int
    lines: list[int]


def fingerprints(code: str, template: str) -> bytes:
    """Names, comments and layout make no difference, and the template's code is left out."""
    hashes = [run.hash for run in _own_runs(code, template)]
    least = {min(hashes[start : start + WINDOW]) for start in range(len(hashes) - WINDOW + 1)}
    return array("I", sorted(least)[:MAX_FINGERPRINTS]).tobytes()


def similar_pairs(
    ids: list[str], groups: list[str], prints: Iterable[bytes], code: Callable[[str], str], template: str
) -> list[Pair]:
    """The closest pairs first. Students of one group are no pair."""
    pairs = []
    for share, first, second in heapq.nlargest(MAX_PAIRS, _candidates(list(prints), groups)):
        texts = code(ids[first]), code(ids[second])
        runs = [_own_runs(text, template) for text in texts]
        shared = {run.hash for run in runs[0]} & {run.hash for run in runs[1]}
        left, right = (
            Side(ids[student], text, sorted({line for run in found if run.hash in shared for line in run.lines}))
            for student, text, found in zip((first, second), texts, runs, strict=True)
        )
        pairs.append(Pair(share, left, right))
    return pairs


def _candidates(prints: list[bytes], groups: list[str]) -> Iterator[tuple[float, int, int]]:
    if len(prints) < 2:
        return
    import numpy as np

    own = [np.frombuffer(packed, np.uint32) for packed in prints]
    owners = np.repeat(np.arange(len(own), dtype=np.int32), [len(hashes) for hashes in own])
    hashes = np.concatenate(own)
    order = hashes.argsort()
    hashes, owners = hashes[order], owners[order]
    # What many students write is the natural way to solve the problem.
    many = min(max(5, len(own) // 10), 50)

    def rare(student: int) -> tuple[np.ndarray, np.ndarray]:
        """Where the owners of each of a student's rare fingerprints start, and how many they are."""
        starts = hashes.searchsorted(own[student])
        counts = hashes.searchsorted(own[student], "right") - starts
        return starts[counts <= many], counts[counts <= many]

    sizes = [len(rare(student)[0]) for student in range(len(own))]
    for student in (student for student, size in enumerate(sizes) if size >= MIN_SHARED):
        starts, counts = rare(student)
        places = np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        others, shared = np.unique(owners[places], return_counts=True)
        close = (others > student) & (shared >= MIN_SHARED)
        for other, count in zip(others[close].tolist(), shared[close].tolist(), strict=True):
            share = count / min(sizes[student], sizes[other])
            if share >= MIN_SHARE and not (groups[student] and groups[student] == groups[other]):
                yield share, student, other


def _own_runs(code: str, template: str) -> list[_Run]:
    """The template's lines are skipped. So are its runs, which survive renaming and reformatting."""
    lines, hashes = _given(template)
    return [run for run in _runs(code, lines) if run.hash not in hashes]


@functools.lru_cache(maxsize=1)
def _given(template: str) -> tuple[set[str], set[int]]:
    return set(map(str.strip, template.split("\n"))), {run.hash for run in _runs(template, ())}


def _runs(code: str, skipped: Container[str]) -> list[_Run]:
    is_own = [text.strip() not in skipped for text in code.split("\n")]
    tokens, lines = [], []
    line = position = 0
    for found in _TOKEN.finditer(code):
        line += code.count("\n", position, found.start())
        position = found.start()
        if (kind := found.lastgroup) and is_own[line]:
            tokens.append(found[0] if kind == "other" or found[0] in _KEPT else kind)
            lines.append(line)
    spans = (slice(start, start + RUN) for start in range(len(tokens) - RUN + 1))
    return [_Run(zlib.crc32(" ".join(tokens[span]).encode()), lines[span]) for span in spans]
