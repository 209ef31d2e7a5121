"""Public tests for feature selection. Each question starts with an example from the handout."""

import numpy as np
from helpers import SAME_ERROR, expression, greedy_inputs, same_folds, subset_inputs

from autograder.testing import question

# The handout's three genes.
GENES = np.array(
    [
        [5.0, 3, 1, 3, 4, 0, 1, 1, 4, 3],
        [2.0, 4, 5, 0, 5, 1, 3, 5, 2, 3],
        [9.0, 8, 4, 3, 8, 2, 4, 6, 4, 3],
    ]
).T.copy()
TRAIT = np.array([9.0, 10, 8, 5, 11, 2, 6, 7, 7, 7])


@question("kfold_indices", hint="Validate on consecutive blocks of rows, unshuffled, and train on all the others.")
def test_even_folds(expect):
    """Cuts six rows into three folds, and four rows into four."""
    expect.using(same_folds).kfold_indices(6, 3)
    expect.using(same_folds).kfold_indices(4, 4)


@question("kfold_indices", hint="The first n % K folds each take one of the spare rows.")
def test_uneven_folds(expect):
    """Cuts eight rows into folds of 3, 3 and 2, and ten into 3, 3, 2 and 2."""
    expect.using(same_folds).kfold_indices(8, 3)
    expect.using(same_folds).kfold_indices(10, 4)


@question("cv_mse")
def test_cv_worked_example(expect):
    """Scores the handout's five points with two folds."""
    expect.using(SAME_ERROR).cv_mse(np.array([[0.0], [1], [2], [3], [4]]), np.array([1.0, 2, 3, 5, 7]), 2)


@question("cv_mse")
def test_cv_three_genes(expect):
    """Scores several columns, with five folds by default."""
    expect.using(SAME_ERROR).cv_mse(GENES[:, :2], TRAIT)
    expect.using(SAME_ERROR).cv_mse(GENES, TRAIT)


@question("best_subset")
def test_best_worked_example(expect):
    """Picks the handout's best pair, wherever its columns stand, and all three genes with three folds."""
    expect.best_subset(GENES, TRAIT)
    expect.best_subset(GENES[:, ::-1], TRAIT)
    expect.best_subset(GENES, TRAIT, 3)


@question("best_subset", hint="Search every size from 1 to d, both ends included.")
def test_best_one_or_all(expect, rng):
    """The best subset may be all of the columns, or only one."""
    expect.best_subset(*expression(rng, 20, [3, -2, 4]), 4)
    expect.best_subset(GENES[:, [0, 2]], TRAIT)


@question("mse_by_size")
def test_sizes_worked_example(expect):
    """Averages the handout's seven scores by size."""
    expect.using(SAME_ERROR).mse_by_size(GENES, TRAIT)


@question("mse_by_size", hint="Here K is 3, and the four sizes have 4, 6, 4 and 1 subsets.")
def test_sizes_four_genes(expect, rng):
    """Averages over the subsets of four columns, with three folds."""
    expect.using(SAME_ERROR).mse_by_size(*expression(rng, 17, [2, 0, -1, 0]), 3)


@question("forward_selection")
def test_forward_worked_example(expect):
    """Adds the handout's genes one at a time."""
    for size in (3, 2, 1):
        expect.forward_selection(GENES, TRAIT, size)


@question("forward_selection", hint="Add the best remaining column at each step, even when the score gets worse.")
def test_forward_does_not_stop(expect):
    """Returns exactly `size` columns, even if fewer would score better."""
    expect.forward_selection(GENES[:, [0, 2]], TRAIT, 2)


@question("forward_selection", points=0.5, hint="Compare the candidates by cv_mse, with the K that you were given.")
def test_forward_by_held_out_error(expect):
    """Passes over a gene that fits the training rows but predicts badly, and follows K."""
    stray = GENES.copy()
    stray[1, 2] = 15  # gene 2 still has the lowest training error, but now the highest held-out error
    expect.forward_selection(stray, TRAIT, 2)
    expect.forward_selection(GENES[:, :2], TRAIT, 2, 10)


@question("best_subset_time", needs="best_subset", hint="Columns (0, 2) and (2, 0) are one subset. Visit it once.")
def test_best_time_with_more_columns(cost):
    """Each subset is visited once."""
    cost.best_subset(subset_inputs, n=24, d=(3, 5, 7)).grows_at_most("2^d d^2")


@question(
    "best_subset_time",
    needs="best_subset",
    hint="Look at how the folds are built too: `row not in fold` searches the whole of a list or an array.",
)
def test_best_time_with_more_rows(cost):
    """The work is linear in n."""
    cost.best_subset(subset_inputs, d=2).grows_at_most("n d^2")


@question(
    "forward_selection_time",
    needs="forward_selection",
    hint="A step needs one score for each remaining column, and the search ends after `size` steps.",
)
def test_forward_time_with_more_columns(cost):
    """Choosing four columns takes O(d) fits."""
    # The slack forgives copying all of X for each fit.
    cost.forward_selection(greedy_inputs, n=48, d=(5, 10, 20), size=4).grows_at_most("n d size^3", slack=2.5)
    cost.forward_selection(greedy_inputs, n=48, d=(4, 8, 16), size=2).fits_grow_at_most("d size")
