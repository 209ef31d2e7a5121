import pytest

from autograder.testing import choice, choices, close, question


@question("mean_fare")
def test_mean_fare(expect):
    """The mean fare is right."""
    expect.using(close(atol=0.005)).variable("mean_fare")


@question("rates")
def test_rates(expect):
    """The shares are right."""
    expect.variable("rates")


@question("by_age")
def test_by_age(expect):
    """The counts are right."""
    expect.variable("by_age")


@question("model")
def test_model(expect, data):
    """The model predicts as least squares does."""
    # An array has no column names, so the model may have been fitted under any.
    expect.variable("model").predict(data.table("titanic")[["Pclass", "Age"]].dropna().to_numpy())


@question("ax_class")
def test_ax_class(student, data):
    """The bars have the right heights, and the y axis has a label."""
    ax = student.variable("ax_class")
    # Seaborn adds empty patches for its legend, so the bars are read from the containers.
    bars = sorted((bar.get_x(), bar.get_height()) for group in ax.containers for bar in group)
    shares = data.table("titanic").groupby("Pclass")["Survived"].mean()
    assert [height for _, height in bars] == pytest.approx(list(shares)), "The heights are not the shares."
    assert ax.get_ylabel(), "Label the y axis."


@question("ax_age")
def test_ax_age(expect):
    """The bins have the right counts, and the x axis has a label."""
    ax = expect.variable("ax_age")
    for bar in ax.patches:
        bar.get_x()
        bar.get_height()
    assert ax.using(None).get_xlabel(), "Label the x axis."


@question("quiz")
def test_q1(expect):
    """The first answer is right."""
    expect.using(choice("abcd")).variable("q1")


@question("quiz", points=2)
def test_q2(expect):
    """The second answer is right."""
    expect.using(choices("abcd")).variable("q2")
