"""Lines up a student's Series or DataFrame with the reference's, where both have labels."""

from collections import Counter, defaultdict
from datetime import date, datetime, time
from typing import Any

import numpy as np

from autograder.marking.comparing.containers import Mismatch, as_text, handles_in


def readings(got: Any, want: Any, args: tuple[Any, ...], ordered: bool) -> list[Any]:
    """`got` with its rows and columns in the order of `want`. There are two ways if 0, 1, 2 may be labels or not."""
    if isinstance(got, dict) and is_table(want) and want.ndim == 1:
        got = type(want)(list(got.values()), index=list(got))
    if not (is_table(got) and is_table(want)):
        return [got]
    got = with_columns_of(want, got)
    labelled = [has_labels(got.index), has_labels(want.index)]
    if not (all(labelled) or (any(labelled) and have_same_labels(got, want))):
        return [got]
    positions = _positions(got.index, want.index, "row")
    keeps_order = ordered or _is_sorted_input(want, args)
    if not all(labelled):
        return [got] if keeps_order else [got, got.iloc[positions]]
    if keeps_order and positions != sorted(positions):
        raise Mismatch("values", "The rows have the right labels, but in another order.")
    return [got.iloc[positions]]


def misses_a_ranking(got: Any, want: Any) -> bool:
    """Whether `want` is sorted by its values and `got`, a table too, is not. `value_counts` sorts unasked."""
    if not (is_table(got) and is_table(want) and got.shape == want.shape) or want.index.is_monotonic_increasing:
        return False
    pairs = zip(_columns(with_columns_of(want, got)), _columns(want), strict=True)
    ranked = (pair for pair in pairs if pair[1].name not in ("count", "proportion") and pair[1].dtype.kind in "iuf")
    ways = ("is_monotonic_increasing", "is_monotonic_decreasing")
    return any(getattr(ours, way) and not getattr(theirs, way) for theirs, ours in ranked for way in ways)


def with_columns_of(want: Any, got: Any) -> Any:
    """`got` with its columns in the order of `want`, if both have named ones."""
    if all(hasattr(table, "columns") and has_labels(table.columns) for table in (got, want)):
        return got.iloc[:, _positions(got.columns, want.columns, "column")]
    return got


def has_labels(index: Any) -> bool:
    """Not just an unnamed 0, 1, 2 and so on, and nothing that could not be sent."""
    is_counting = index.name is None and index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))
    return len(index) > 0 and not is_counting and not (index.dtype == object and handles_in(list(index)))


def is_table(value: Any) -> bool:
    return hasattr(value, "iloc")


def have_same_labels(got: Any, want: Any) -> bool:
    """In any order. Then 0, 1, 2 may be labels after all, as the classes of a count are."""
    return is_table(got) and is_table(want) and Counter(_keys(got.index)) == Counter(_keys(want.index))


def _is_sorted_input(want: Any, args: tuple[Any, ...]) -> bool:
    """Whether the answer is an input's own rows in a new order. Then the order is what was asked."""
    labels = _keys(want.index)
    wanted = set(labels)
    for table in filter(is_table, args):
        places = {label: row for row, label in enumerate(_keys(table.index)) if label in wanted}
        is_reordered = len(places) == len(labels) and list(places) != labels
        if is_reordered and _shares_a_column(want, table.iloc[[places[label] for label in labels]]):
            return True
    return False


def _shares_a_column(one: Any, other: Any) -> bool:
    """Counts by class have labels like row numbers too, but not the input's values."""
    return any(_keys(a) == _keys(b) for a in _columns(one) for b in _columns(other))


def _columns(table: Any) -> list[Any]:
    return [table] if table.ndim == 1 else [column for _, column in table.items()]


def _keys(index: Any) -> list[Any]:
    return [*map(_key, index.tolist())]


def _key(label: Any) -> Any:
    """Labels that are missing, or equal but for rounding or the type of a date, get one key."""
    if type(label) is date:
        return datetime.combine(label, time())
    if type(label) is tuple:
        return tuple(map(_key, label))
    if not isinstance(label, date) and (text := as_text(label)):
        return text
    return None if label != label else float(f"{label:.9g}") if type(label) is float else label


def _positions(theirs: Any, ours: Any, what: str) -> list[int]:
    """Where each of our labels is among theirs. Repeated labels pair off in order."""
    places = defaultdict(list)
    for position, label in reversed(list(enumerate(_keys(theirs)))):
        places[label].append(position)
    positions = []
    for label in _keys(ours):
        if not places[label]:
            raise Mismatch("shape", f"The answer has no {what} labelled {label!r:.80}.")
        positions.append(places[label].pop())
    for label, left in places.items():
        if left:
            raise Mismatch("shape", f"The answer has an unexpected {what} labelled {label!r:.80}.")
    return positions
