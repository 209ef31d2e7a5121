import numpy as np
import pandas as pd
import pytest

from autograder.marking.comparing.containers import Mismatch, conform
from autograder.marking.display import show
from autograder.protocol import wire
from autograder.testing import any_of, any_order, as_good_as, close, parts, up_to_relabelling, up_to_sign

FLAT = np.array([1.0, 2.0, 3.0])
ROWS = np.array([[1.0, 2.0], [3.0, -4.0], [5.0, 6.0]])
COUNTS = pd.Series([3, 2, 1], index=list("cba"))
TIMES = np.array(["2031-03-04", "NaT"], "datetime64[s]")
nearest_to_zero = as_good_as(lambda answer: abs(answer).sum())


@pytest.mark.parametrize(
    ("comparison", "got", "want"),
    [
        *((close(), got, FLAT) for got in ([1, 2, 3], (1, 2.0, 3), FLAT[:, None], FLAT + 1e-6, FLAT + 0j)),
        (close(), pd.Series(FLAT, index=[9, 8, 7]), FLAT),
        (close(), [1, np.array([2.0]), 3], FLAT),
        (close(), np.array([[2.0]]), 2),
        (close(), [], np.zeros((0, 3))),
        (close(), [[1, 2, 3], np.float32(2)], (FLAT, 2.0)),
        (close(), [([0], (1, 2))], [(np.array([0]), np.array([1, 2]))]),
        (close(), np.array(["a", "b"], dtype=object), ["a", "b"]),
        (close(), pd.DataFrame({"b": [2], "a": [1]}), pd.DataFrame({"a": [1.0], "b": [2.0]})),
        (close(), FLAT[None], FLAT),
        (close(), ["age", 0.4 + 1e-7], ["age", 0.4]),
        (close(), pd.Series(["age", 0.1 + 0.2, np.nan]), pd.Series(["age", 0.3, np.nan])),
        (any_order(), [("b", 0.1 + 0.2), ("a", 1)], [("a", 1), ("b", 0.3)]),
        (close(), TIMES.astype("datetime64[ns]"), TIMES),
        (close(), COUNTS.sort_index(), COUNTS),
        (close(), COUNTS.sort_index().to_frame("n"), COUNTS),
        (close(), COUNTS.reset_index(drop=True), COUNTS),
        (close(), pd.Series([5, 7]), pd.Series([7, 5], index=[1, 0])),
        (close(), pd.Series([1, 2], index=[0.1 + 0.2, np.nan]), pd.Series([2, 1], index=[np.nan, 0.3])),
        (close(), pd.DataFrame(ROWS), pd.DataFrame(ROWS, columns=["a", "b"])),
        (up_to_sign(), ROWS * [[1], [-1], [-1]], ROWS),
        (any_order(), ROWS[::-1], ROWS),
        (any_order(axis=1), ROWS[:, ::-1], ROWS),
        (up_to_relabelling(), "b b a".split(), [0, 0, 1]),
        (parts(up_to_sign(), close()), (-FLAT, 1), (FLAT, 1)),
        (nearest_to_zero, [3, 2, -1], FLAT),
        (any_of(lambda: [4, 9]), 9, 4),
        (any_of(lambda: [[4, 9], [1]]), [9, 1], [4, 1]),
    ],
)
def test_accepted(comparison, got, want):
    assert comparison(got, want, ()) is None


@pytest.mark.parametrize(
    ("comparison", "got", "want", "kind"),
    [
        (close(), None, FLAT, "type"),
        (close(), ["1", "2", "3"], FLAT, "type"),
        (close(), [1, None, 3], FLAT, "type"),
        (close(), {1: 1}, FLAT, "type"),
        (close(), 2.0, np.full(3, 2.0), "shape"),
        (close(), ROWS.T, ROWS, "shape"),
        (close(), [[1, 2], [3]], ROWS, "shape"),
        (close(), (FLAT + 1, [1, 2]), (FLAT, 1), "shape"),
        (close(), [1, 2, np.nan], FLAT, "values"),
        (close(), [1, 2, 10**400], FLAT, "values"),
        (close(), 10**7 + 1, 10**7, "values"),
        (close(), 0, None, "values"),
        (close(), ["age", 0.5], ["age", 0.4], "values"),
        (close(), ["age", "0.4"], ["age", 0.4], "values"),
        (close(), TIMES[::-1], TIMES, "values"),
        (close(), COUNTS.set_axis(list("zyx")), COUNTS, "shape"),
        (close(), COUNTS.set_axis(list("abc")), COUNTS, "values"),
        (close(ordered=True), COUNTS.sort_index(), COUNTS, "values"),
        (close(ordered=True), COUNTS.set_axis(list("abc")), COUNTS, "values"),
        (close(), pd.DataFrame(ROWS, columns=["a", "c"]), pd.DataFrame(ROWS, columns=["a", "b"]), "shape"),
        (up_to_sign(), abs(ROWS), ROWS, "values"),
        (any_order(), [1, 1, 2], [1, 2, 2], "values"),
        (up_to_relabelling(), [0, 0, 0], [0, 0, 1], "values"),
        (nearest_to_zero, [3, 3, 3], FLAT, "values"),
        (nearest_to_zero, [np.nan] * 3, FLAT, "values"),
        (any_of(lambda: [4, 9]), 5, 4, "values"),
    ],
)
def test_rejected(comparison, got, want, kind):
    with pytest.raises(Mismatch) as caught:
        comparison(got, want, ())
    assert caught.value.kind == kind


@pytest.mark.parametrize("index", [None, list("abc")])
def test_rows_that_were_to_be_sorted_must_be(index):
    table = pd.DataFrame({"age": [30, 10, 20]}, index=index)
    with pytest.raises(Mismatch):
        close()(table, table.sort_values("age"), (table,))


SALES = pd.DataFrame(
    {"c": [1, 0, 2, 0], "k": list("baba"), "v": [1.0, 2, 4, 8], "d": pd.to_datetime(["2031-03", "2031-01"] * 2)}
)
GROUPINGS = ["c", ["k", "c"], SALES.d.dt.to_period("M"), pd.cut(SALES.v, [0, 3, 9]), SALES.d.dt.date]
IN_TOKYO = SALES.d.dt.tz_localize("UTC").dt.tz_convert("+09:00")


def agree(got, want, comparison=None):
    """As they arrive from a worker."""
    try:
        (comparison or close())(*(wire.decode(wire.encode(value)) for value in (got, want)), ())
    except Mismatch:
        return False
    return True


@pytest.mark.parametrize("comparison", [close(), any_order()])
@pytest.mark.parametrize("by", GROUPINGS)
def test_every_kind_of_label_counts(by, comparison):
    totals = SALES.groupby(by, observed=True).v.sum()
    assert agree(totals[::-1], totals, comparison)
    assert not agree(totals.set_axis(totals.index[::-1]), totals, comparison)


@pytest.mark.parametrize(
    ("got", "want", "is_right"),
    [
        (COUNTS.to_dict(), COUNTS.sort_index(), True),
        (COUNTS, COUNTS.to_dict(), True),
        (dict(zip("abc", COUNTS, strict=True)), COUNTS, False),
        (pd.Series([1, 1, 0]).value_counts(), pd.Series([1, 2]), True),
        (SALES.d[0].to_pydatetime(), SALES.d[0], True),
        (SALES.d[0].date(), SALES.d[1], False),
        (list(SALES.d.dt.date), SALES.d, True),
        ((SALES.d[0] - SALES.d[1]).to_pytimedelta(), SALES.d[0] - SALES.d[1], True),
        (SALES.groupby(SALES.d.dt.date).v.sum(), SALES.groupby("d").v.sum(), True),
        (list(IN_TOKYO), IN_TOKYO, True),
        (SALES.d, IN_TOKYO, False),
        (IN_TOKYO.dt.tz_convert("UTC"), IN_TOKYO, False),
        (["A", None], pd.Series(["A", None]), True),
        ([None, "A"], pd.Series(["A", None]), False),
    ],
)
def test_the_same_answer_in_another_type(got, want, is_right):
    assert agree(got, want) == is_right


def test_rows_in_any_order_keep_their_named_columns():
    assert agree(SALES[["v", "c"]][::-1], SALES[["c", "v"]], any_order())


def test_labels_are_shown():
    assert show(COUNTS) == "Series([3, 2, 1], index=['c', 'b', 'a'])"
    with pytest.raises(Mismatch, match=r"first at \['b'\]"):
        close()(COUNTS.replace(2, 9), COUNTS, ())


def test_an_answer_takes_the_references_container():
    indices, value = conform([pd.Series([2.0, 0.0], index=[5, 6]), np.array([0.5])], (np.array([1, 2]), 1.0))
    assert (indices.dtype.kind, indices.tolist(), value) == ("i", [2, 0], 0.5)
