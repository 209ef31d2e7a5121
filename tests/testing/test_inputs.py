import numpy as np

from autograder.testing import column, dealt


def test_a_column_is_a_float_matrix():
    X = column(9, 2, 1)
    assert X.dtype == float and X.tolist() == [[9], [2], [1]]


def test_seeds_change_the_order_of_dealt_values_but_not_their_mix():
    hands = {tuple(dealt(np.random.default_rng(seed), [0, 0, 1], 20)) for seed in range(5)}
    assert len(hands) == 5
    assert all(np.bincount(hand).tolist() == [14, 6] for hand in hands)
