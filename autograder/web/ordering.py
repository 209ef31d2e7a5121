"""Puts like answers next to each other, so that a marker judges one idea at a time."""

import math
import re
from collections import Counter

import numpy as np

_DIMENSIONS = 512
_MOST_CHAINED = 1000
"""A chain compares every two, so a larger class is first cut in halves."""


def like_together(texts: list[str]) -> list[int]:
    def words(text: str) -> set[str]:
        return set(re.findall(r"\w+", text.lower()))

    counts = Counter(word for text in texts for word in words(text))
    # Rare words tell more, but one that nobody shares tells nothing.
    weights = {word: math.log(1 + len(texts) / count) for word, count in counts.items() if count > 1}
    columns = {word: rank % _DIMENSIONS for rank, (word, _) in enumerate(sorted(counts.items(), key=_commonest_first))}
    vectors = np.zeros((len(texts), _DIMENSIONS), np.float32)
    for row, text in enumerate(texts):
        shared = sorted(words(text) & weights.keys())
        vectors[row, [columns[word] for word in shared]] = [weights[word] for word in shared]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    return _ordered(vectors, np.arange(len(texts)))


def _commonest_first(item: tuple[str, int]) -> tuple[int, str]:
    return -item[1], item[0]


def _ordered(vectors: np.ndarray, rows: np.ndarray) -> list[int]:
    own = vectors[rows]
    if len(rows) > _MOST_CHAINED:
        own -= own.mean(axis=0)
        widest = np.linalg.eigh(own.T @ own)[1][:, -1]
        return [row for half in np.array_split(rows[np.argsort(own @ widest)], 2) for row in _ordered(vectors, half)]
    likeness, chain = own @ own.T, [0] if len(rows) else []
    while len(chain) < len(rows):
        likeness[:, chain[-1]] = -1
        chain.append(int(likeness[chain[-1]].argmax()))
    return rows[chain].tolist()
