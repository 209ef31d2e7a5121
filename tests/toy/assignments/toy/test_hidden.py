import numpy as np
import pytest

from autograder.testing import question


@question("double", points=2, hint="Try other lengths.")
@pytest.mark.parametrize("n", range(4, 14))
def test_double_any_length(expect, rng, n):
    """Doubles any number of values."""
    expect.double(np.append(rng.normal(size=n), 424242.0))


@question("total")
def test_total_of_unseen_prices(expect, data):
    """Adds prices."""
    expect.total(data.table("prices", held_out=True)["price"])
