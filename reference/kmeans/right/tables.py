"""pandas and SciPy. Rows are broadcast in blocks, Lloyd's algorithm recurses, and a draw is a binary search."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist


def assign(X, centres):
    blocks = np.array_split(X, -(-len(X) // 256))
    return pd.Series(np.concatenate([np.linalg.norm(b[:, None] - centres, axis=2).argmin(axis=1) for b in blocks]))


def update_centres(X, labels, centres):
    return pd.DataFrame(X).groupby(np.asarray(labels)).mean().reindex(range(len(centres))).fillna(pd.DataFrame(centres))


def inertia(X, centres):
    return float(cdist(centres, X, "sqeuclidean").min(axis=0).sum())


def lloyd(X, centres, max_iter=100):
    labels = assign(X, centres)
    moved = np.asarray(update_centres(X, labels, centres))
    return (centres, labels) if max_iter == 0 or np.allclose(moved, centres) else lloyd(X, moved, max_iter - 1)


def kmeans_pp(X, k, rng):
    drawn = (int(rng.choice(len(X))),)
    nearest = cdist(X, X[list(drawn)]).ravel()
    for _ in range(k - 1):
        ends = np.cumsum(nearest**2)
        drawn += (int(np.searchsorted(ends, rng.uniform(0, ends[-1]), side="right")),)
        nearest = np.minimum(nearest, cdist(X, X[[drawn[-1]]]).ravel())
    return drawn


def silhouette(X, labels):
    totals, done = [], 0
    while done < len(X):
        totals.append(pd.DataFrame(cdist(X, X[done : done + 256])).groupby(labels).sum().T)
        done += 256
    totals, sizes = pd.concat(totals, ignore_index=True), pd.Series(labels).value_counts().sort_index()
    own = labels[:, None] == sizes.index.to_numpy()
    a = (totals / (sizes - 1)).where(own).max(axis=1)
    b = (totals / sizes).mask(own).min(axis=1)
    return ((b - a) / np.maximum(a, b)).fillna(0).mean()
