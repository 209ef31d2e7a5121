"""Known mistakes in explanations."""

import itertools
import math

import numpy as np
import solution

from autograder.testing import mistake

# permutation_importance


def _mse(predict, X, y):
    return np.mean((predict(X) - y) ** 2)


@mistake(of="permutation_importance", hint="This is the error after permuting. Subtract the error on the untouched X.")
def error_not_rise(predict, X, y, rng, repeats=5):
    return solution.permutation_importance(predict, X, y, rng, repeats) + _mse(predict, X, y)


@mistake(of="permutation_importance", hint="The sign is backwards. A column that the model needs raises the error.")
def fall_not_rise(predict, X, y, rng, repeats=5):
    return -solution.permutation_importance(predict, X, y, rng, repeats)


@mistake(of="permutation_importance", hint="A column stays permuted while later ones are scored. Put it back first.")
def never_restores(predict, X, y, rng, repeats=5):
    before, rises = _mse(predict, X, y), np.zeros(X.shape[1])
    for feature, values in enumerate(X.T.copy()):
        for _ in range(repeats):
            X[:, feature] = rng.permutation(values)
            rises[feature] += (_mse(predict, X, y) - before) / repeats
    return rises


@mistake(of="permutation_importance", hint="The repeats are added up. Take their mean.")
def sums_the_repeats(predict, X, y, rng, repeats=5):
    return repeats * solution.permutation_importance(predict, X, y, rng, repeats)


@mistake(
    of="permutation_importance", hint="Only one permutation of each column counts. Average over `repeats` of them."
)
def one_repeat(predict, X, y, rng, repeats=5):
    return solution.permutation_importance(predict, X, y, rng, 1)


@mistake(of="permutation_importance", hint="A fall in the error has lost its sign. An importance can be negative.")
def absolute_rise(predict, X, y, rng, repeats=5):
    return np.abs(solution.permutation_importance(predict, X, y, rng, repeats))


@mistake(of="permutation_importance", hint="The column is drawn with replacement. A permutation uses each value once.")
def with_replacement(predict, X, y, rng, repeats=5):
    errors = [
        [_mse(predict, solution._with_column(X, feature, rng.choice(values, len(y))), y) for _ in range(repeats)]
        for feature, values in enumerate(X.T)
    ]
    return np.mean(errors, axis=1) - _mse(predict, X, y)


# partial_dependence


@mistake(of="partial_dependence", hint="This is the prediction for the mean row. Predict every row, then average.")
def mean_row(predict, X, feature, grid):
    return solution.partial_dependence(predict, X.mean(axis=0, keepdims=True), feature, grid)


@mistake(of="partial_dependence", hint="The predictions are added up. Take their mean over the rows.")
def sums_the_rows(predict, X, feature, grid):
    return len(X) * solution.partial_dependence(predict, X, feature, grid)


@mistake(of="partial_dependence", hint="The grid's value is added to the column. It should replace what is there.")
def shifts_the_column(predict, X, feature, grid):
    return [np.mean(predict(solution._with_column(X, feature, X[:, feature] + value))) for value in grid]


@mistake(
    of="partial_dependence", hint="You average over the grid, for each row. Average over the rows, for each value."
)
def mean_over_the_grid(predict, X, feature, grid):
    return np.mean([predict(solution._with_column(X, feature, value)) for value in grid], axis=0)


@mistake(of="partial_dependence", hint="Every entry is that of the last grid value. Do your tables share one array?")
def shares_one_table(predict, X, feature, grid):
    return solution.partial_dependence(predict, X, feature, np.full(len(grid), grid[-1]))


# shapley_values


def _worths(predict, x, baseline):
    """The worth of each coalition, as a frozenset."""
    members = list(itertools.product([False, True], repeat=len(x)))
    coalitions = [frozenset(itertools.compress(range(len(x)), row)) for row in members]
    return dict(zip(coalitions, predict(np.where(members, x, baseline)), strict=True))


def _weighted(predict, x, baseline, weight):
    """Each feature's marginal contributions, summed with weight(size of the coalition, d)."""
    worth, d = _worths(predict, x, baseline), len(x)
    return [sum(weight(len(S), d) * (worth[S | {j}] - worth[S]) for S in worth if j not in S) for j in range(d)]


@mistake(of="shapley_values", hint="Every coalition has the same weight here. The weight depends on its size.")
def equal_weights(predict, x, baseline):
    return _weighted(predict, x, baseline, lambda size, d: 2 ** (1 - d))


@mistake(of="shapley_values", hint="Each feature is only taken out of the full row. Weigh every coalition of the rest.")
def leave_one_out(predict, x, baseline):
    return _weighted(predict, x, baseline, lambda size, d: size == d - 1)


@mistake(of="shapley_values", hint="The empty coalition is missing. A feature can also be the first to join.")
def no_empty_coalition(predict, x, baseline):
    return _weighted(predict, x, baseline, lambda size, d: (size > 0) / (d * math.comb(d - 1, size)))


@mistake(of="shapley_values", hint="Your values are d times too large. Each feature's weights should sum to 1.")
def d_times_too_large(predict, x, baseline):
    return len(x) * solution.shapley_values(predict, x, baseline)


@mistake(of="shapley_values", hint="The signs are backwards. The values should sum to f(x) - f(baseline).")
def backwards(predict, x, baseline):
    return solution.shapley_values(predict, baseline, x)


@mistake(of="shapley_values", hint="A feature outside the coalition is set to 0. It should take the baseline's value.")
def absent_is_zero(predict, x, baseline):
    return solution.shapley_values(predict, x, np.zeros(len(x)))


@mistake(of="shapley_values_time", hint="Each coalition is predicted once, but all d! orders are still visited.")
def every_order(predict, x, baseline):
    worth, values = _worths(predict, x, baseline), np.zeros(len(x))
    for order in itertools.permutations(range(len(x))):
        for position, feature in enumerate(order):
            values[feature] += worth[frozenset(order[: position + 1])] - worth[frozenset(order[:position])]
    return values / math.factorial(len(x))


@mistake(of="shapley_values_time", hint="A table of all the orders has d! rows, even without a loop.")
def table_of_orders(predict, x, baseline):
    d = len(x)
    worth = predict(np.where(np.arange(2**d)[:, None] >> np.arange(d) & 1, x, baseline))
    orders = np.array(list(itertools.permutations(range(d))))
    joined = (2**orders).cumsum(axis=1)
    gains = worth[joined] - worth[joined - 2**orders]
    return np.take_along_axis(gains, orders.argsort(axis=1), axis=1).mean(axis=0)


@mistake(of="shapley_values_time", hint="Each coalition is looked for in a list of all of them, which takes 4^d steps.")
def searches_the_coalitions(predict, x, baseline):
    known, d = _worths(predict, x, baseline), len(x)
    coalitions, worth, values = list(known), list(known.values()), np.zeros(d)
    for j in range(d):
        for S, before in known.items():
            if j not in S:
                values[j] += (worth[coalitions.index(S | {j})] - before) / (d * math.comb(d - 1, len(S)))
    return values


# lime


def _weights(x, samples, width):
    return np.exp(-np.sum((samples - x) ** 2, axis=1) / width**2)


def _with_ones(samples):
    return np.column_stack([np.ones(len(samples)), samples])


def _fit(design, targets, weights):
    return np.linalg.solve(design.T * weights @ design, design.T * weights @ targets)


@mistake(of="lime", hint="All the samples count equally in your fit. Where do the weights enter it?")
def unweighted(predict, x, samples, width):
    return solution.lime(predict, x, samples, np.inf)


@mistake(
    of="lime", hint="Your fit uses the squares of the weights. If you scale the rows, do so by their square roots."
)
def squared_weights(predict, x, samples, width):
    return solution.lime(predict, x, samples, width / np.sqrt(2))


@mistake(of="lime", hint="Your fit uses the square roots of the weights. Is there a 2 in your kernel, or a spare root?")
def rooted_weights(predict, x, samples, width):
    return solution.lime(predict, x, samples, width * np.sqrt(2))


@mistake(of="lime", hint="The distance in your kernel is not squared.")
def plain_distance(predict, x, samples, width):
    weights = np.exp(-np.linalg.norm(samples - x, axis=1) / width**2)
    return _fit(_with_ones(samples), predict(samples), weights)[1:]


@mistake(
    of="lime", hint="Your line is forced through the origin. Fit an intercept too, and leave it out of the answer."
)
def no_intercept(predict, x, samples, width):
    return _fit(samples, predict(samples), _weights(x, samples, width))


@mistake(of="lime", hint="Your answer starts with the intercept. Return only the d slopes.")
def with_the_intercept(predict, x, samples, width):
    return _fit(_with_ones(samples), predict(samples), _weights(x, samples, width))


@mistake(of="lime_memory", hint="np.diag(weights) is an n × n matrix.")
def diagonal_weights(predict, x, samples, width):
    design = _with_ones(samples)
    weighted = design.T @ np.diag(_weights(x, samples, width))
    return np.linalg.solve(weighted @ design, weighted @ predict(samples))[1:]


@mistake(of="lime_memory", hint="The squared distances are read off the diagonal of an n × n product.")
def distances_from_a_diagonal(predict, x, samples, width):
    squared = np.diag((samples - x) @ (samples - x).T)
    return _fit(_with_ones(samples), predict(samples), np.exp(-squared / width**2))[1:]


# integrated_gradients


def _mean_gradient(gradient, start, change, fractions):
    return np.mean([gradient(start + fraction * change) for fraction in fractions], axis=0)


def _middles(steps):
    return (np.arange(steps) + 0.5) / steps


@mistake(of="integrated_gradients", hint="The gradient is taken at the start of each step. Take it in the middle.")
def starts_of_the_steps(gradient, x, baseline, steps):
    return (x - baseline) * _mean_gradient(gradient, baseline, x - baseline, np.arange(steps) / steps)


@mistake(of="integrated_gradients", hint="The gradient is taken at the end of each step. Take it in the middle.")
def ends_of_the_steps(gradient, x, baseline, steps):
    return (x - baseline) * _mean_gradient(gradient, baseline, x - baseline, np.arange(1, steps + 1) / steps)


@mistake(
    of="integrated_gradients", hint="Your points run from one end of the path to the other. Use the steps' middles."
)
def both_ends(gradient, x, baseline, steps):
    return (x - baseline) * _mean_gradient(gradient, baseline, x - baseline, np.linspace(0, 1, steps))


@mistake(of="integrated_gradients", hint="The gradients are added up. Take their mean.")
def sums_the_steps(gradient, x, baseline, steps):
    return steps * solution.integrated_gradients(gradient, x, baseline, steps)


@mistake(of="integrated_gradients", hint="This is the mean gradient. Multiply it by x - baseline.")
def mean_gradient_alone(gradient, x, baseline, steps):
    return _mean_gradient(gradient, baseline, x - baseline, _middles(steps))


@mistake(of="integrated_gradients", hint="Your path starts at 0. Add the baseline to each point.")
def path_from_zero(gradient, x, baseline, steps):
    return (x - baseline) * _mean_gradient(gradient, 0, x - baseline, _middles(steps))
