"""Known mistakes in linear regression."""

from itertools import combinations, product

import numpy as np
import solution

from autograder.testing import mistake


def _design(X):
    return np.column_stack([np.ones(len(X)), X])


# normal_equation


@mistake(of="normal_equation", hint="The coefficients are right, but the intercept belongs at the front.")
def intercept_last(X, y):
    return np.roll(solution.normal_equation(X, y), -1)


@mistake(of="normal_equation", hint="Your fit passes through the origin. Which column would give it an intercept?")
def no_intercept(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


@mistake(of="normal_equation", hint="The slopes are right. The mean of y is the intercept only if X is centred.")
def mean_as_intercept(X, y):
    return np.append(y.mean(), solution.normal_equation(X, y)[1:])


@mistake(of="normal_equation", hint="You fit each feature alone. Correlated features have to be fitted together.")
def one_feature_at_a_time(X, y):
    centred = X - X.mean(axis=0)
    w = centred.T @ y / (centred**2).sum(axis=0)
    return np.append(y.mean() - X.mean(axis=0) @ w, w)


@mistake(
    of="normal_equation", hint="The slopes are right, but the intercept is missing. The answer has d + 1 coefficients."
)
def slopes_only(X, y):
    return solution.normal_equation(X, y)[1:]


@mistake(of="normal_equation", hint="You take 1 over each entry of the matrix. That is not its inverse.")
def reciprocal_for_inverse(X, y):
    with np.errstate(divide="ignore", invalid="ignore"):
        return (_design(X).T @ _design(X)) ** -1 @ _design(X).T @ y


@mistake(
    of="normal_equation",
    hint="You multiply by the normal equations' matrix. You need to solve the system that it defines.",
)
def no_inverse(X, y):
    return _design(X).T @ _design(X) @ _design(X).T @ y


@mistake(
    of="normal_equation",
    hint="You invert or solve with a matrix that is not square. The normal equations give a square one.",
)
def solves_the_tall_system(X, y):
    return np.linalg.solve(_design(X), y)


# mse_gradient


def _times(factor, pair):
    return factor * pair[0], factor * pair[1]


@mistake(of="mse_gradient", hint="Your gradient is half of the right one. Our error has no 1/2 to cancel the exponent.")
def half_gradient(X, y, w, b):
    return _times(0.5, solution.mse_gradient(X, y, w, b))


@mistake(of="mse_gradient", hint="Your gradient is n times too large. The error is a mean, not a sum.")
def summed_gradient(X, y, w, b):
    return _times(len(X), solution.mse_gradient(X, y, w, b))


@mistake(of="mse_gradient", hint="Your gradient points downhill. Check the order of the subtraction in the residual.")
def downhill(X, y, w, b):
    return _times(-1, solution.mse_gradient(X, y, w, b))


@mistake(of="mse_gradient", hint="Your answer is right only when b is 0. Where does b enter the prediction?")
def ignores_intercept(X, y, w, b):
    return solution.mse_gradient(X, y, w, 0.0)


@mistake(of="mse_gradient", hint="Your residual is an n x n matrix. A column minus a flat array broadcasts.")
def column_minus_flat(X, y, w, b):
    residual = X @ w.reshape(-1, 1) + b - y
    return 2 * (X.T @ residual) / len(X), 2 * residual.mean()


@mistake(
    of="mse_gradient", hint="dw is right, but db is half of what it should be. The square gives both the same factor."
)
def intercept_without_two(X, y, w, b):
    dw, db = solution.mse_gradient(X, y, w, b)
    return dw, db / 2


@mistake(of="mse_gradient", hint="dw is right, but db is n times too large. It is a mean over the rows too.")
def intercept_summed(X, y, w, b):
    dw, db = solution.mse_gradient(X, y, w, b)
    return dw, db * len(X)


@mistake(of="mse_gradient", hint="db is right, but dw is n times too large. It is a mean over the rows too.")
def weights_summed(X, y, w, b):
    dw, db = solution.mse_gradient(X, y, w, b)
    return dw * len(X), db


@mistake(
    of="mse_gradient", hint="Your dw adds up all the derivatives. Sum over the rows only, to keep one for each weight."
)
def one_number_for_dw(X, y, w, b):
    dw, db = solution.mse_gradient(X, y, w, b)
    return dw.sum(), db


@mistake(
    of="mse_gradient", hint="Your predictions are a matrix, not one number for each row. `*` is not the matrix product."
)
def elementwise_product(X, y, w, b):
    residual = X * w + b - y
    return 2 * (residual * X).sum() / len(X), 2 * residual.sum() / len(X)


# gradient_descent


@mistake(
    of="gradient_descent", hint="Your answer stops short when the steps are tiny. Make every step, however small it is."
)
def stops_when_settled(X, y, lr, n_iter):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(n_iter):
        dw, db = solution.mse_gradient(X, y, w, b)
        w, b = w - lr * dw, b - lr * db
        if lr * np.linalg.norm([*dw, db]) < 1e-6:
            break
    return w, b


@mistake(of="gradient_descent", hint="You take one step too few. Check the bounds of your loop.")
def one_step_short(X, y, lr, n_iter):
    return solution.gradient_descent(X, y, lr, n_iter - 1)


@mistake(of="gradient_descent", hint="Your steps are half as long as they should be. Our error has no 1/2.")
def half_steps(X, y, lr, n_iter):
    return solution.gradient_descent(X, y, lr / 2, n_iter)


@mistake(of="gradient_descent", hint="You climb the error. Which way does the gradient point?")
def climbs(X, y, lr, n_iter):
    return solution.gradient_descent(X, y, -lr, n_iter)


@mistake(of="gradient_descent", hint="The step for b sees the new w. Take both derivatives before you change either.")
def updates_in_turn(X, y, lr, n_iter):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(n_iter):
        w = w - lr * solution.mse_gradient(X, y, w, b)[0]
        b = b - lr * solution.mse_gradient(X, y, w, b)[1]
    return w, b


@mistake(of="gradient_descent", hint="Every step repeats the first. The gradient changes as w and b move.")
def stale_gradient(X, y, lr, n_iter):
    return solution.gradient_descent(X, y, lr * n_iter, 1)


@mistake(of="gradient_descent", hint="Your b never moves from 0. Each step updates it along with w.")
def intercept_stays_zero(X, y, lr, n_iter):
    w = np.zeros(X.shape[1])
    for _ in range(n_iter):
        w = w - lr * solution.mse_gradient(X, y, w, 0.0)[0]
    return w, 0.0


@mistake(of="gradient_descent", hint="Your steps are n times too long. The error is a mean over the rows, not a sum.")
def summed_steps(X, y, lr, n_iter):
    return solution.gradient_descent(X, y, lr * len(X), n_iter)


@mistake(of="gradient_descent", hint="You take one step too many. Check the bounds of your loop.")
def one_step_too_many(X, y, lr, n_iter):
    return solution.gradient_descent(X, y, lr, n_iter + 1)


@mistake(of="gradient_descent", hint="Your weights start at 1. Both w and b start at zero.")
def starts_from_ones(X, y, lr, n_iter):
    w, b = solution.gradient_descent(X, y - X.sum(axis=1), lr, n_iter)
    return w + 1, b


# polynomial_features


@mistake(of="polynomial_features", hint="One column is missing: the monomial of degree 0.")
def no_constant(X, degree):
    return solution.polynomial_features(X, degree)[:, 1:]


@mistake(of="polynomial_features", hint="You have the powers of each feature, but no products of different features.")
def no_cross_terms(X, degree):
    return np.column_stack([np.ones(len(X)), *(X**power for power in range(1, degree + 1))])


@mistake(of="polynomial_features", hint="Some monomials appear twice: x1 x2 and x2 x1 are the same column.")
def every_ordering(X, degree):
    choices = [columns for size in range(degree + 1) for columns in product(range(X.shape[1]), repeat=size)]
    return np.column_stack([X[:, columns].prod(axis=1) for columns in choices])


@mistake(of="polynomial_features", hint="You limit each exponent. It is their sum that may not exceed the degree.")
def limits_each_exponent(X, degree):
    return np.column_stack([(X**powers).prod(axis=1) for powers in product(range(degree + 1), repeat=X.shape[1])])


@mistake(of="polynomial_features", hint="You raise each feature to each power, 0 included. Features must multiply too.")
def powers_side_by_side(X, degree):
    return np.hstack([X**power for power in range(degree + 1)])


@mistake(
    of="polynomial_features",
    hint="The monomials of the highest degree are missing. Check where your range of degrees ends.",
)
def one_degree_short(X, degree):
    return solution.polynomial_features(X, degree - 1)


@mistake(
    of="polynomial_features", hint="No feature is multiplied by itself, so the squares and higher powers are missing."
)
def no_repeated_feature(X, degree):
    choices = [columns for size in range(degree + 1) for columns in combinations(range(X.shape[1]), size)]
    return np.column_stack([X[:, columns].prod(axis=1) for columns in choices])


@mistake(
    of="polynomial_features",
    hint="You have only the monomials of exactly this degree. The lower degrees belong there too.",
)
def top_degree_only(X, degree):
    return solution.polynomial_features(X, degree)[:, solution.polynomial_features(X, degree - 1).shape[1] :]


@mistake(of="polynomial_features", hint="The column of ones appears twice. It is already the monomial of degree 0.")
def constant_twice(X, degree):
    return _design(solution.polynomial_features(X, degree))


# bias_variance


@mistake(of="bias_variance", hint="The two numbers are right, but the squared bias comes first.")
def variance_first(predictions, truth):
    return solution.bias_variance(predictions, truth)[::-1]


@mistake(of="bias_variance", hint="Your variance divides by one less than the number of models. Use ddof 0.")
def sample_variance(predictions, truth):
    return solution.bias_variance(predictions, truth)[0], predictions.var(axis=0, ddof=1).mean()


@mistake(of="bias_variance", hint="Your first number is the whole error. Average the models before you compare.")
def error_as_bias(predictions, truth):
    return np.mean((predictions - truth) ** 2), solution.bias_variance(predictions, truth)[1]


@mistake(of="bias_variance", hint="Biases of opposite sign cancel in your answer. Square at each point, then average.")
def squares_last(predictions, truth):
    return np.mean(predictions - truth) ** 2, solution.bias_variance(predictions, truth)[1]


@mistake(of="bias_variance", hint="Your variance runs along the points. It should measure how the models disagree.")
def variance_along_points(predictions, truth):
    return solution.bias_variance(predictions, truth)[0], predictions.var(axis=1).mean()


@mistake(of="bias_variance", hint="Your first number is the mean bias itself. Square it at each point, then average.")
def unsquared_bias(predictions, truth):
    return np.mean(predictions - truth), solution.bias_variance(predictions, truth)[1]


@mistake(
    of="bias_variance",
    hint="Your variance pools all the predictions. Take it over the models at each point, then average.",
)
def variance_of_everything(predictions, truth):
    return solution.bias_variance(predictions, truth)[0], predictions.var()


@mistake(of="bias_variance", hint="Your second number is the whole error. Variance is measured from the models' mean.")
def variance_about_the_truth(predictions, truth):
    return solution.bias_variance(predictions, truth)[0], np.mean((predictions - truth) ** 2)


@mistake(of="bias_variance", hint="Your second number is a mean of standard deviations. The variance is their square.")
def standard_deviation(predictions, truth):
    return solution.bias_variance(predictions, truth)[0], predictions.std(axis=0).mean()


@mistake(of="bias_variance", hint="You give both figures for each point. Average each over the points.")
def not_averaged(predictions, truth):
    return (predictions.mean(axis=0) - truth) ** 2, predictions.var(axis=0)


# Right answers at too high a cost


@mistake(of="mse_gradient_memory", hint="A diagonal matrix stores n x n numbers to scale n rows.")
def diagonal_matrix(X, y, w, b):
    residual = X @ w + b - y
    return 2 * (np.diag(residual) @ X).mean(axis=0), 2 * residual.mean()


@mistake(of="mse_gradient_memory", hint="A column minus a flat array broadcasts to n x n.")
def broadcast_residual(X, y, w, b):
    residual = np.diagonal(X @ w.reshape(-1, 1) + b - y)
    return 2 * (residual @ X) / len(X), 2 * residual.mean()
