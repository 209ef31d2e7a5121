"""The assignment that every part uses, and the work that is handed in for it."""

import csv
import zipfile
from pathlib import Path

from platforms.tools import ROOT, autograder

SLUG = "knn"
FULL = 91.0
"""Without the written answers."""

REFERENCE = (ROOT / "reference" / SLUG / "solution.py").read_text(encoding="utf-8")

# Each fault is in a function that no other calls, so it must cost its own question only.
FAULTY = f"""{REFERENCE}

def choose_k(X_train, y_train, X_val, y_val, ks):
    while True:
        pass

def knn_regress(X_new, X_train, y_train, K=1):
    import threading, time
    threading.Thread(target=time.sleep, args=[1000]).start()
    time.sleep(1000)

def min_max_scale(X_train, X_new):
    kept = [np.ones(10**7) for _ in range(40)]  # 3 GB, so that the machine is safe if the limit is not kept
    while kept:
        pass
"""
FAULTS = {"choose_k": "s of CPU time", "knn_regress": "waited for more than", "min_max_scale": "MB of memory"}
FAULTY_SCORE = FULL - 27

WRONG = f"""{REFERENCE}

def min_max_scale(X_train, X_new):
    print("λ é")
    return X_new
"""

# Right work that needs threads, temporary files, plots and compiled libraries.
DEMANDING = f"""{REFERENCE}

import concurrent.futures, tempfile, time
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.cluster import KMeans

_scale, _tried, _labels = min_max_scale, [], KMeans(2, n_init=1).fit_predict(np.eye(4))

def min_max_scale(X_train, X_new):
    if not _tried:
        _tried.append(_labels)
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            list(pool.map(time.sleep, [0.3, 0.3]))
        with tempfile.TemporaryDirectory() as folder:
            plt.plot(pd.read_csv("data/default.csv")["balance"][:10])
            plt.savefig(folder + "/plot.png")
    return _scale(X_train, X_new)
"""


def unpack(kind: str, parent: Path, slug: str = SLUG) -> Path:
    """Builds the assignment's zips, and unpacks the one of this kind in `parent`."""
    autograder("build", slug, "--out", parent / "zips")
    with zipfile.ZipFile(parent / "zips" / f"{slug}-{kind}.zip") as archive:
        archive.extractall(parent / kind)
    return parent / kind


def grades(results: Path) -> dict[str, tuple[str, float]]:
    """Each student's status and score."""
    with open(results / "grades.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: (row["status"], float(row["score"])) for row in csv.DictReader(file)}
