import pandas as pd

from autograder.testing import as_array, as_choice, as_choices, as_number, question


@question("mean_fare", points=0)
def test_mean_fare_form(student):
    """The mean fare is a number."""
    as_number(student.variable("mean_fare"))


@question("rates", points=0)
def test_rates_form(student):
    """The table has three rows and two columns."""
    rates = student.variable("rates")
    as_array(rates, (3, 2))
    assert set(rates.index) == {1, 2, 3}, "Label the rows with the numbers 1, 2 and 3."
    assert set(rates.columns) == {"female", "male"}, "Label the columns 'female' and 'male', in one level."


@question("by_age", points=0)
def test_by_age_form(student):
    """There is a count for each band."""
    by_age = student.variable("by_age")
    as_array(by_age, (4,))
    assert all(isinstance(band, pd.Interval) for band in by_age.index), "Index the counts by the intervals."
    assert {band.left for band in by_age.index} == {0, 12, 18, 60}, "The intervals start at 0, 12, 18 and 60."


@question("model", points=0)
def test_model_form(student):
    """The model is fitted on two features."""
    as_array(student.variable("model").coef_, (2,))


@question("ax_class", points=0)
def test_ax_class_form(student):
    """The chart has three bars and a label."""
    ax = student.variable("ax_class")
    assert sum(len(bars) for bars in ax.containers) == 3, "Draw one bar for each class."
    assert ax.get_ylabel(), "Label the y axis."


@question("ax_age", points=0)
def test_ax_age_form(student):
    """The histogram has eight bars and a label."""
    ax = student.variable("ax_age")
    assert len(ax.patches) == 8, "Draw eight bins."
    assert ax.get_xlabel(), "Label the x axis."


@question("quiz", points=0)
def test_quiz_form(student):
    """The quiz has answers of the right kinds."""
    as_choice(student.variable("q1"), "abcd")
    as_choices(student.variable("q2"), "abcd")
