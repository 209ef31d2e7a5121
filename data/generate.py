"""Writes the generated tables, exams.csv and microchips.csv, beside this file."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit


def exams(rng: np.random.Generator, n: int = 500) -> pd.DataFrame:
    """Two correlated marks out of 100. The log-odds of admission are linear in them."""
    marks = (65 + 12 * rng.normal(size=(n, 2)) + 6 * rng.normal(size=(n, 1))).clip(0, 100).round(1)
    admitted = rng.random(n) < expit(marks @ [0.18, 0.12] - 19.5)
    return pd.DataFrame({"exam_1": marks[:, 0], "exam_2": marks[:, 1], "admitted": admitted.astype(int)})


def microchips(rng: np.random.Generator, n: int = 500) -> pd.DataFrame:
    """Two test readings. Chips that pass fill a blurred circle, and those that fail make a ring around it."""
    angle, radius = rng.uniform(0, 2 * np.pi, n), 1.2 * np.sqrt(rng.random(n))
    passed = rng.random(n) < expit(9 * (0.85 - radius))
    first, second = (radius * [np.cos(angle), np.sin(angle)]).round(3)
    return pd.DataFrame({"test_1": first, "test_2": second, "passed": passed.astype(int)})


if __name__ == "__main__":
    for table in (exams, microchips):
        table(np.random.default_rng(0)).to_csv(Path(__file__).with_name(f"{table.__name__}.csv"), index=False)
