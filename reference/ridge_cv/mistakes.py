"""Known mistakes in ridge regression."""

import numpy as np
import solution

from autograder.testing import mistake


def _weights(X, y, penalty):
    return np.linalg.solve(X.T @ X + penalty, X.T @ y)


def _residuals(X, y, alpha):
    coef, intercept = solution.ridge_fit(X, y, alpha)
    return y - X @ coef - intercept


def _gram(X, alpha):
    centred = X - X.mean(axis=0)
    return centred, centred.T @ centred + alpha * np.eye(X.shape[1])


def _leverages(X, alpha):
    centred, gram = _gram(X, alpha)
    return 1 / len(X) + (centred @ np.linalg.inv(gram) * centred).sum(axis=1)


def _raw_leverages(X, alpha):
    return (X @ np.linalg.pinv(X.T @ X + alpha * np.eye(X.shape[1])) * X).sum(axis=1)


def _corrected_mse(X, y, alpha, leverages):
    return np.mean((_residuals(X, y, alpha) / (1 - leverages)) ** 2)


def _curve(X, y, alphas):
    return np.array([solution.loo_mse(X, y, alpha) for alpha in alphas])


def _standardised_fit(train, target):
    features = train.drop(columns=target).to_numpy()
    return solution.ridge_fit((features - features.mean(axis=0)) / features.std(axis=0), train[target].to_numpy(), 1.0)


# ridge_fit


@mistake(of="ridge_fit", hint="You penalise the intercept along with the weights. It should be free.")
def penalises_the_intercept(X, y, alpha):
    weights = _weights(np.c_[X, np.ones(len(X))], y, alpha * np.eye(X.shape[1] + 1))
    return weights[:-1], weights[-1]


@mistake(of="ridge_fit", hint="The weights are right, but that intercept suits the centred X. Convert it back.")
def intercept_is_the_mean(X, y, alpha):
    return solution.ridge_fit(X, y, alpha)[0], y.mean()


@mistake(of="ridge_fit", hint="Your penalty is n times too strong. The squared errors are summed, not averaged.")
def averages_the_errors(X, y, alpha):
    return solution.ridge_fit(X, y, len(y) * alpha)


@mistake(of="ridge_fit", hint="You find the weights as if the fit passed through the origin. Centre the columns first.")
def does_not_centre(X, y, alpha):
    coef = _weights(X, y, alpha * np.eye(X.shape[1]))
    return coef, np.mean(y - X @ coef)


@mistake(of="ridge_fit", hint="You add alpha to every entry of the matrix. Which entries should get it?")
def adds_alpha_everywhere(X, y, alpha):
    coef = _weights(X - X.mean(axis=0), y, alpha)
    return coef, np.mean(y - X @ coef)


@mistake(of="ridge_fit", hint="You scale the columns, which changes the penalty. Leave that to the pipeline.")
def standardises(X, y, alpha):
    coef, intercept = solution.ridge_fit(X / X.std(axis=0), y, alpha)
    return coef / X.std(axis=0), intercept


@mistake(
    of="ridge_fit", hint="The weights are right, but the intercept is 0. After centring, recover it from the means."
)
def intercept_stays_zero(X, y, alpha):
    return solution.ridge_fit(X, y, alpha)[0], 0.0


@mistake(of="ridge_fit", hint="Your fit passes through the origin. The model has an intercept, which is not penalised.")
def through_the_origin(X, y, alpha):
    return _weights(X, y, alpha * np.eye(X.shape[1])), 0.0


@mistake(
    of="ridge_fit", hint="The weights are right. In the intercept, the term with the means of X has the wrong sign."
)
def adds_the_mean_prediction(X, y, alpha):
    coef, _ = solution.ridge_fit(X, y, alpha)
    return coef, y.mean() + X.mean(axis=0) @ coef


@mistake(
    of="ridge_fit", hint="Your penalty is twice too strong. The 2 from differentiating is on both terms, and cancels."
)
def doubles_alpha(X, y, alpha):
    return solution.ridge_fit(X, y, 2 * alpha)


# loo_mse


@mistake(of="loo_mse", hint="This is the training error. Each row must be predicted by a fit that has not seen it.")
def training_error(X, y, alpha):
    return np.mean(_residuals(X, y, alpha) ** 2)


@mistake(of="loo_mse", hint="Your intercept still sees the row that is left out. Check the first term of the leverage.")
def forgets_the_intercepts_leverage(X, y, alpha):
    return _corrected_mse(X, y, alpha, _leverages(X, alpha) - 1 / len(y))


@mistake(of="loo_mse", hint="Your leverages are those of least squares. The penalty changes them too.")
def unpenalised_leverage(X, y, alpha):
    return _corrected_mse(X, y, alpha, _leverages(X, 1e-9))


@mistake(of="loo_mse", hint="You square the residual but not its correction. Check your brackets.")
def unsquared_correction(X, y, alpha):
    return np.mean(_residuals(X, y, alpha) ** 2 / (1 - _leverages(X, alpha)))


@mistake(of="loo_mse", hint="You use the mean leverage, which is only an approximation. Each row has its own.")
def mean_leverage(X, y, alpha):
    return _corrected_mse(X, y, alpha, _leverages(X, alpha).mean())


@mistake(of="loo_mse", hint="Your score is n times too large. The squared errors should be averaged.")
def sums_the_errors(X, y, alpha):
    return len(y) * solution.loo_mse(X, y, alpha)


@mistake(
    of="loo_mse", hint="Your leverages come from X as it is given. With an intercept, they need the centred columns."
)
def uncentred_leverage(X, y, alpha):
    return _corrected_mse(X, y, alpha, 1 / len(y) + _raw_leverages(X, alpha))


@mistake(of="loo_mse", hint="Your leverages are those of a fit through the origin. This model has an intercept.")
def leverage_without_intercept(X, y, alpha):
    return _corrected_mse(X, y, alpha, _raw_leverages(X, alpha))


@mistake(of="loo_mse", hint="You multiply each residual by its correction. A held-out error is larger, so divide.")
def multiplies_by_the_correction(X, y, alpha):
    return np.mean((_residuals(X, y, alpha) * (1 - _leverages(X, alpha))) ** 2)


@mistake(of="loo_mse", hint="This is the root of the mean squared error. Return the MSE itself.")
def root_of_the_score(X, y, alpha):
    return np.sqrt(solution.loo_mse(X, y, alpha))


@mistake(of="loo_mse", hint="This is the squared error of the last row alone. Average over all the rows.")
def last_row_only(X, y, alpha):
    return (_residuals(X, y, alpha) / (1 - _leverages(X, alpha)))[-1] ** 2


# ridge_cv


@mistake(of="ridge_cv", hint="This is the winner's position in the grid. Return the penalty itself.")
def returns_the_index(X, y, alphas):
    return _curve(X, y, alphas).argmin()


@mistake(of="ridge_cv", hint="This is the winner's error. Return the penalty itself.")
def returns_the_error(X, y, alphas):
    return _curve(X, y, alphas).min()


@mistake(
    of="ridge_cv",
    hint="You pick the smallest penalty, as the training error always would. Look for the lowest held-out error.",
)
def by_training_error(X, y, alphas):
    return min(alphas, key=lambda alpha: np.sum(_residuals(X, y, alpha) ** 2))


@mistake(of="ridge_cv", hint="You stop as soon as the error rises. The grid may be in any order, so try all of it.")
def stops_at_the_first_rise(X, y, alphas):
    return alphas[np.argmax(np.diff(_curve(X, y, alphas), append=np.inf) > 0)]


@mistake(of="ridge_cv", hint="This penalty has the highest held-out error. Check the direction of your comparison.")
def highest_error(X, y, alphas):
    return alphas[_curve(X, y, alphas).argmax()]


@mistake(of="ridge_cv", hint="The penalty is right, but it comes with its error. Return the penalty alone.")
def penalty_and_error(X, y, alphas):
    return solution.ridge_cv(X, y, alphas), _curve(X, y, alphas).min()


# r2_score


@mistake(of="r2_score", hint="You divide by the spread of the predictions. The baseline is the spread of y.")
def swaps_its_arguments(y, y_pred):
    return solution.r2_score(y_pred, y)


@mistake(of="r2_score", hint="This is the squared correlation, which forgives any shift or scaling of the predictions.")
def squared_correlation(y, y_pred):
    return np.corrcoef(y, y_pred)[0, 1] ** 2


@mistake(of="r2_score", hint="You clip at 0, but predictions that are worse than the mean have a negative R².")
def never_negative(y, y_pred):
    return max(solution.r2_score(y, y_pred), 0.0)


@mistake(of="r2_score", hint="You take the variance of the errors, so predictions that are all too high go unpunished.")
def explained_variance(y, y_pred):
    return 1 - np.var(y - y_pred) / np.var(y)


@mistake(of="r2_score", hint="You divide one sum by n and the other by n - 1. Treat them alike.")
def mixes_denominators(y, y_pred):
    return 1 - np.mean((y - y_pred) ** 2) / np.var(y, ddof=1)


@mistake(of="r2_score", hint="This is the share of the variance that is left unexplained. R² is the rest.")
def unexplained_share(y, y_pred):
    return 1 - solution.r2_score(y, y_pred)


@mistake(of="r2_score", hint="Your baseline is the sum of squares of y itself. Measure y from its mean.")
def uncentred_baseline(y, y_pred):
    return 1 - np.sum((y - y_pred) ** 2) / np.sum(y**2)


@mistake(of="r2_score", hint="Your baseline measures y from the mean of the predictions. Use the mean of y.")
def baseline_from_predictions(y, y_pred):
    return 1 - np.sum((y - y_pred) ** 2) / np.sum((y - y_pred.mean()) ** 2)


@mistake(
    of="r2_score", hint="This is the predictions' spread over that of y, which is R² only for a least-squares fit."
)
def spread_of_predictions(y, y_pred):
    return np.mean((y_pred - y.mean()) ** 2) / np.var(y)


@mistake(of="r2_score", hint="You divide a mean of squares by a sum of squares. Treat the two alike.")
def mean_over_sum(y, y_pred):
    return 1 - np.mean((y - y_pred) ** 2) / np.sum((y - y.mean()) ** 2)


# ridge_pipeline


@mistake(of="ridge_pipeline", hint="You predict the same value for every row, which cannot score above 0.")
def predicts_the_mean(train, test, target):
    return np.full(len(test), train[target].mean())


@mistake(of="ridge_pipeline", hint="Your model learnt from standardised columns, but you give it the raw test rows.")
def leaves_test_unscaled(train, test, target):
    coef, intercept = _standardised_fit(train, target)
    return test.to_numpy() @ coef + intercept


@mistake(of="ridge_pipeline", hint="Your predictions are centred on 0. Where is the intercept?")
def drops_the_intercept(train, test, target):
    features = train.drop(columns=target)
    return ((test - features.mean()) / features.std(ddof=0)).to_numpy() @ _standardised_fit(train, target)[0]


@mistake(of="ridge_pipeline", hint="You take the last column as the target. Use the name that you are given.")
def assumes_the_last_column(train, test, target):
    coef, intercept = solution.ridge_fit(train.to_numpy()[:, :-1], train.to_numpy()[:, -1], 1.0)
    return test.to_numpy() @ coef + intercept


@mistake(
    of="ridge_pipeline", hint="You drop the target from a table that does not have it. test comes without that column."
)
def drops_the_target_from_test(train, test, target):
    return solution.ridge_pipeline(train, test.drop(columns=target), target)


@mistake(
    of="ridge_pipeline", hint="You read the target from a table that does not have it. test comes without that column."
)
def reads_the_target_of_test(train, test, target):
    return test[target]


# Right answers at too high a cost


@mistake(of="loo_mse_time", hint="One fit is enough for all n held-out errors.")
def refits_for_each_row(X, y, alpha):
    total = 0.0
    for row in range(len(y)):
        coef, intercept = solution.ridge_fit(np.delete(X, row, axis=0), np.delete(y, row), alpha)
        total += (y[row] - X[row] @ coef - intercept) ** 2
    return total / len(y)


@mistake(of="loo_mse_time", hint="Solving the same system again for each row costs O(nd^3).")
def solves_for_each_row(X, y, alpha):
    centred, gram = _gram(X, alpha)
    return _corrected_mse(X, y, alpha, np.array([1 / len(y) + row @ np.linalg.solve(gram, row) for row in centred]))


@mistake(of="loo_mse_memory", hint="Only the diagonal of the hat matrix is needed.")
@mistake(of="loo_mse_time", hint="The hat matrix has n^2 entries to compute.")
def forms_the_hat_matrix(X, y, alpha):
    centred, gram = _gram(X, alpha)
    return _corrected_mse(X, y, alpha, 1 / len(y) + np.diag(centred @ np.linalg.solve(gram, centred.T)))


@mistake(of="loo_mse_memory", hint="By default, the SVD gives an n x n matrix U.")
@mistake(of="loo_mse_time", hint="A full U has n^2 entries to compute.")
def full_svd(X, y, alpha):
    U, singular, _ = np.linalg.svd(X - X.mean(axis=0))
    shrinkage = singular**2 / (singular**2 + alpha)
    return _corrected_mse(X, y, alpha, 1 / len(y) + U[:, : len(singular)] ** 2 @ shrinkage)
