import numpy as np
import pytest

from autograder.testing import assert_distribution


def fails(*arguments, **options):
    try:
        assert_distribution(*arguments, **options)
    except AssertionError:
        return True
    return False


@pytest.mark.parametrize("n", [30, 300])
def test_right_draws_fail_no_more_often_than_the_stated_risk(n):
    rng, chances = np.random.default_rng(0), [0.5, 0.3, 0.19, 0.01]
    assert np.mean([fails(rng.choice(4, n, p=chances), chances, risk=0.1) for _ in range(1000)]) <= 0.1
    # This bound is nearly tight, so the share of failures is allowed its own noise.
    assert 0.03 < np.mean([fails(rng.random(n), lambda x: x, risk=0.1) for _ in range(1000)]) < 0.13


def test_a_bias_of_the_documented_size_is_caught():
    rng = np.random.default_rng(0)
    assert not fails(rng.random(10_000) < 0.5, [1, 1]) and fails(rng.random(10_000) < 0.545, [1, 1])
    assert fails(rng.random(10_000) ** 1.13, lambda x: x)


@pytest.mark.parametrize(
    ("draws", "chances", "message"),
    [
        ([0] * 99 + [2], [1, 1, 0], "2 was drawn"),
        ([0, 1], [1, 1], "too few"),
        ([], [1], "too few"),
        ([0.5] * 9, lambda x: x, "too few"),
        ([np.nan] * 99, lambda x: x, "not a finite"),
        ([[0, 1]] * 99, {(0, 1): 1, (1, 0): 1}, "should be 50.0%"),
    ],
)
def test_what_it_says(draws, chances, message):
    with pytest.raises(AssertionError, match=message):
        assert_distribution(draws, chances)
