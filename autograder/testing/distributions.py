"""Judges random answers. Both bounds hold for any number of draws, so the stated risk is not an approximation."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from autograder.marking.comparing.containers import Mismatch, as_array
from autograder.model.errors import Slip


def assert_distribution(
    draws: Any, chances: Mapping[Any, float] | Sequence[float] | Callable[[Any], Any], risk: float = 1e-6
) -> None:
    """Fails unless independent `draws` could have come from these chances. Right work fails with at most this `risk`.

    `chances` are weights of 0, 1, 2 and so on, or weights by outcome, or a cumulative distribution function.
    """
    if not 0 < risk < 1:
        raise Slip(f"gives a risk of {risk}", "give a chance above 0 and below 1.")
    if callable(chances):
        _check_curve(np.sort(as_array(draws).ravel().astype(float)), chances, risk)
        return
    weights = dict(chances) if isinstance(chances, Mapping) else dict(enumerate(chances))
    if not weights or min(weights.values()) < 0 or not sum(weights.values()) > 0:
        raise Slip("gives chances that are negative, or all zero", "correct them.")
    array = as_array(draws)
    are_rows = isinstance(next(iter(weights)), tuple)
    outcomes = map(tuple, array.reshape(-1, array.shape[-1]).tolist()) if are_rows else array.ravel().tolist()
    total = sum(weights.values())
    _check_counts(Counter(outcomes), {outcome: weight / total for outcome, weight in weights.items() if weight}, risk)


def _check_counts(counts: Counter[Any], chances: dict[Any, float], risk: float) -> None:
    """Chernoff's bound on each tail of each count, with the risk shared among them."""
    n, limit = counts.total(), math.log(2 * len(chances) / risk)
    for outcome in counts.keys() - chances.keys():
        raise Mismatch("values", f"{outcome!r:.60} was drawn, and never should be.")
    if not n or (len(chances) > 1 and n * _divergence(1, min(chances.values())) <= limit):
        raise _too_few(n)
    worst = max(chances, key=lambda outcome: _divergence(counts[outcome] / n, chances[outcome]))
    if n * _divergence(counts[worst] / n, chances[worst]) > limit:
        seen = f"{worst!r:.60} came up in {counts[worst] / n:.1%} of {n:,} draws"
        raise Mismatch("values", f"{seen}, and its chance should be {chances[worst]:.1%}.")


def _check_curve(values: np.ndarray, cumulative: Callable[[Any], Any], risk: float) -> None:
    """The Dvoretzky-Kiefer-Wolfowitz bound, with Massart's constant. The distribution must be continuous."""
    n = len(values)
    if not np.isfinite(values).all():
        raise Mismatch("values", "A draw is not a finite number.")
    if not n or (limit := math.sqrt(math.log(2 / risk) / (2 * n))) >= 0.5:
        raise _too_few(n)
    due = np.asarray(cumulative(values), float)
    seen = np.arange(1, n + 1) / n
    gaps = np.maximum(seen - due, due - seen + 1 / n)
    if not gaps[worst := gaps.argmax()] <= limit:
        share = np.mean(values <= values[worst]) if seen[worst] > due[worst] else np.mean(values < values[worst])
        found = f"{share:.1%} of {n:,} draws lie below {values[worst]:.4g}"
        raise Mismatch("values", f"{found}, and {np.clip(due[worst], 0, 1):.1%} should.")


def _divergence(seen: float, chance: float) -> float:
    pairs = ((seen, chance), (1 - seen, 1 - chance))
    return sum(a * math.log(a / b) for a, b in pairs if a > 0 and b > 0)


def _too_few(n: int) -> Mismatch:
    """The student's fault if their code gave too few. If the reference gives as few, the author is told."""
    return Mismatch("shape", f"{n} draws are too few to judge a distribution by.")
