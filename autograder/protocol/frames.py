"""pandas' tables, columns and labels as parts, and from parts that may be forged."""

from typing import Any

import numpy as np

from autograder.protocol.handles import WireError

_KEPT_TYPES = ("CategoricalDtype", "DatetimeTZDtype", "IntervalDtype", "PeriodDtype")


def cells(column: Any) -> Any:
    """An array with NaN for each of pandas' ways to say "missing". Categories, zones, periods and intervals stay."""
    if isinstance(column.dtype, np.dtype) and column.dtype != object:
        return np.asarray(getattr(column, "values", column))
    if type(column.dtype).__name__ in _KEPT_TYPES:
        return getattr(column, "array", column)
    return plain_cells(column)


def plain_cells(column: Any) -> np.ndarray:
    import pandas

    if column.dtype.kind in "mM" and isinstance(column.dtype, np.dtype):
        return np.asarray(column)
    values = np.array(getattr(column, "array", column), dtype=object)
    if getattr(column.dtype, "na_value", None) is not np.nan:
        values[pandas.isna(values)] = np.nan
    return np.array(values.tolist()) if column.dtype.kind in "biuf" else values


def split_typed(column: Any) -> list[Any]:
    """One of the columns that `cells` leaves as they are."""
    match type(column.dtype).__name__:
        case "CategoricalDtype":
            return ["categories", np.asarray(column.codes), cells(column.categories), bool(column.ordered)]
        case "IntervalDtype":
            return ["intervals", cells(column.left), cells(column.right), column.closed]
        case "PeriodDtype":
            return ["periods", column.asi8, str(column.dtype)]
        case "DatetimeTZDtype":
            return ["times", np.asarray(column.tz_convert(None)), _zone(column.tz)]
    return ["plain", plain_cells(column)]


def join_typed(kind: str, first: Any, *rest: Any) -> Any:
    import pandas

    first = _column(first)
    match kind, *rest:
        case "categories", categories, ordered:
            return pandas.Categorical.from_codes(first, pandas.Index(_column(categories)), ordered)
        case "intervals", right, closed:
            return pandas.arrays.IntervalArray.from_arrays(first, _column(right, len(first)), closed)
        case "periods", dtype:
            return pandas.arrays.PeriodArray(first, pandas.PeriodDtype(dtype))
        case "times", zone:
            return pandas.DatetimeIndex(first, tz="UTC").tz_convert(_time_zone(zone)).array
    return first


def _zone(zone: Any) -> Any:
    """Its name, or else its offset."""
    return getattr(zone, "key", None) or getattr(zone, "zone", None) or zone.utcoffset(None) or "UTC"


def _time_zone(zone: Any) -> Any:
    """Given a text, pandas would open any file that it names."""
    from datetime import timezone
    from zoneinfo import ZoneInfo

    return "UTC" if zone == "UTC" else ZoneInfo(zone) if isinstance(zone, str) else timezone(zone)


def split_scalar(value: Any) -> list[Any]:
    """A time, a period or an interval, as a column of one."""
    import pandas

    return [cells(pandas.Index([value]))]


def join_scalar(column: Any) -> Any:
    import pandas

    return pandas.Index(_column(column, 1))[0]


def split_frame(table: Any) -> list[Any]:
    return [_split_labels(table.columns), _split_labels(table.index), *(cells(column) for _, column in table.items())]


def join_frame(names: list[Any], labels: list[Any], *columns: Any) -> Any:
    import pandas

    index = _join_labels(*labels)
    numbered = {number: _column(values, len(index)) for number, values in enumerate(columns)}
    return pandas.DataFrame(numbered, index).set_axis(_join_labels(*names), axis=1)


def split_series(column: Any) -> list[Any]:
    return [cells(column), _split_labels(column.index), column.name]


def join_series(values: Any, labels: list[Any], name: Any) -> Any:
    import pandas

    index = _join_labels(*labels)
    return pandas.Series(_column(values, len(index)), index, name=name)


def _split_labels(index: Any) -> list[Any]:
    return [list(index.names), *(cells(index.get_level_values(level)) for level in range(index.nlevels))]


def _join_labels(names: list[Any], *levels: Any) -> Any:
    import pandas

    levels = tuple(_column(level, len(levels[0])) for level in levels)
    return pandas.MultiIndex.from_arrays(levels, names=names) if levels[1:] else pandas.Index(levels[0], name=names[0])


def _column(values: Any, length: int | None = None) -> Any:
    # pandas would stretch a scalar over every row.
    is_column = isinstance(values, np.ndarray) or type(getattr(values, "dtype", None)).__name__ in _KEPT_TYPES
    if not is_column or hasattr(values, "index") or values.ndim != 1 or length not in (None, len(values)):
        raise WireError("is not readable")
    return values
