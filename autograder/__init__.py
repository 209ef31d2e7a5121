"""Autograded machine-learning assignments."""

import os

# Sums must not depend on how many cores share them, and OpenMP hangs in a fork once it has used two
# threads. The libraries read these settings when they are first imported.
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA")} | {
    "VECLIB_MAXIMUM_THREADS": "1"
}


def use_one_thread() -> None:
    os.environ.update(ONE_THREAD)
