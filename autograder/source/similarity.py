"""Finds copies of published solutions, rings of nearly identical work, and pairs with much unusual code in common.

Each is found through an index of fingerprints, so the time grows linearly with the class.
"""

import heapq
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from autograder.model.likeness import Likeness, Pair, Ring
from autograder.source.fingerprints import matching_blocks

MIN_SHARED = 20
MIN_SHARE = 0.6
PUBLISHED_SHARE = 0.75
"""Higher than a pair's, since a reference is also the natural way to solve the problem."""
RING_SHARE = 0.8
MIN_IDENTICAL = 6
"""Fingerprints. With fewer, anyone would write the same."""
MAX_SHOWN = 50


class Work(NamedTuple):
    name: str
    prints: bytes
    code: Callable[[], str]
    group: str = ""
    is_published: bool = False

    @property
    def hashes(self) -> "array[int]":
        return array("I", self.prints)


def find_likeness(students: list[Work], others: list[Work], template: str) -> Likeness:
    """`others` are published solutions and earlier work. Students of one group are never set against each other."""

    def pair(share: float, left: Work, right: Work) -> Pair:
        return Pair(share, left.name, right.name, matching_blocks(left.code(), right.code(), template))

    copies: dict[Work, list[tuple[float, Work]]] = {}
    published = [(work, set(work.hashes)) for work in others if work.is_published]
    for student in students:
        own = set(student.hashes)
        share, source = max(
            ((_published_share(own, hashes), w) for w, hashes in published), key=_first, default=(0, None)
        )
        if source and share >= PUBLISHED_SHARE:
            copies.setdefault(source, []).append((share, student))
    copied = {student.name: source for source, found in copies.items() for _, student in found}

    # A ring's code would count as common, and so as natural. One member stands for it among the pairs.
    clusters = _clusters(students)
    rings = [c for c in clusters if len({w.group or w.name for w in c}) > 2 and any(w.name not in copied for w in c)]
    in_rings = {work.name for ring in rings for work in ring}
    sides = rings + [[work] for work in students if work.name not in in_rings]
    current = len(sides)
    sides += _clusters([work for work in others if not work.is_published])
    pairs = []
    for share, first, second in _candidates([side[0].prints for side in sides], [side[0].group for side in sides]):
        left, right = sides[first][0], sides[second][0]
        if first < current <= second:
            copies.setdefault(right, []).extend((share, student) for student in sides[first])
        elif second < current and copied.get(left.name, left) is not copied.get(right.name):
            pairs.append((share, left, right))

    def ring(members: list[Work]) -> Ring:
        first, other = (
            members[0],
            next(work for work in members[1:] if not work.group or work.group != members[0].group),
        )
        return Ring([work.name for work in members], pair(_overlap(set(first.hashes), set(other.hashes)), first, other))

    return Likeness(
        [pair(*found) for found in heapq.nlargest(MAX_SHOWN, pairs, key=_first)],
        [ring(members) for members in sorted(rings, key=len, reverse=True)],
        [Ring([w.name for _, w in found], pair(*max(found, key=_first), source)) for source, found in copies.items()],
        max(len(pairs) - MAX_SHOWN, 0),
    )


def _first(found: tuple) -> float:
    return found[0]


def _published_share(own: set[int], published: set[int]) -> float:
    shared = len(own & published)
    if shared < MIN_SHARED:
        return _overlap(own, published) if shared >= MIN_IDENTICAL else 0
    return shared / min(len(own), len(published))


def _overlap(one: set[int], other: set[int]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared)


def _clusters(works: list[Work]) -> list[list[Work]]:
    """Each work joins the first that is nearly the same. Such works share one of their few least fingerprints."""
    clusters: list[list[Work]] = []
    index: dict[int, list[int]] = {}
    identical: dict[bytes, int] = {}
    for work in works:
        hashes = work.hashes
        own, least = set(hashes), hashes[:4]
        near = Counter(number for value in least for number in index.get(value, [])[-50:])
        alike = (n for n, _ in near.most_common(10) if _overlap(own, set(clusters[n][0].hashes)) >= RING_SHARE)
        if len(hashes) < MIN_IDENTICAL:
            number = len(clusters)
        elif (number := identical.get(work.prints, -1)) < 0:
            number = identical[work.prints] = next(alike, len(clusters))
        if number == len(clusters):
            clusters.append([])
            for value in least:
                index.setdefault(value, []).append(number)
        clusters[number].append(work)
    return clusters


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
