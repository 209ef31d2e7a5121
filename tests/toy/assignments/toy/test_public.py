import numpy as np

from autograder.testing import question


@question("double")
def test_double(expect):
    """Doubles three numbers."""
    expect.double(np.array([1.0, -2.0, 3.0]))


@question("total")
def test_total(student):
    """Adds two numbers."""
    assert student.total(np.array([1.0, 2.5])) == 3.5, "1 and 2.5 make 3.5."


@question("Tally")
def test_tally(expect):
    """Counts what it is given."""
    tally = expect.Tally(10)
    tally.add.each([1, 2, 3])
    tally.value()
