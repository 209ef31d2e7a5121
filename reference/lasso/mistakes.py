"""Known mistakes in the lasso."""

import numpy as np
import solution

from autograder.testing import mistake


def _gradient(beta, X, t):
    return 2 * (X.T @ (X @ beta - t))


def _least_squares(X, t):
    return np.linalg.lstsq(X, t, rcond=None)[0]


def _iterate(beta, n_iter, update):
    for _ in range(n_iter):
        beta = update(beta)
    return beta


# soft_threshold


@mistake(of="soft_threshold", hint="Small entries vanish, as they should, but the large ones have to move too.")
def does_not_shrink(x, alpha):
    return solution.hard_threshold(x, alpha)


@mistake(of="soft_threshold", hint="The magnitudes are right. What has happened to the negative entries?")
def loses_sign(x, alpha):
    return np.maximum(np.abs(x) - alpha, 0)


@mistake(
    of="soft_threshold",
    hint="No result is ever negative. Check what you clip at 0, and when the sign goes on.",
)
def sign_before_clipping(x, alpha):
    return np.maximum(np.sign(x) * (np.abs(x) - alpha), 0)


@mistake(of="soft_threshold", hint="Entries smaller than alpha overshoot and change sign. They should stop at 0.")
def overshoots(x, alpha):
    return x - alpha * np.sign(x)


@mistake(
    of="soft_threshold",
    hint="An `if`, or Python's max or min, is given a whole array. Each entry needs its own decision.",
)
def soft_for_one_number(x, alpha):
    return np.sign(x) * max(abs(x) - alpha, 0)


@mistake(of="soft_threshold", hint="Every negative entry becomes 0. Those below -alpha survive, and move up by alpha.")
def positive_side_only(x, alpha):
    return np.maximum(x - alpha, 0)


@mistake(of="soft_threshold", hint="Your negative entries move away from 0. Both signs should move towards it.")
def always_subtracts(x, alpha):
    return np.where(np.abs(x) > alpha, x - alpha, 0)


@mistake(
    of="soft_threshold",
    hint="Entries between alpha and twice alpha vanish. Decide which are small before you shrink any.",
)
def zeroes_after_shrinking(x, alpha):
    return solution.hard_threshold(solution.soft_threshold(x, alpha), alpha)


@mistake(
    of="soft_threshold",
    hint="Large entries shrink, as they should, but the small ones are left as they were. They become 0.",
)
def keeps_small_entries(x, alpha):
    return np.where(np.abs(x) > alpha, solution.soft_threshold(x, alpha), x)


# hard_threshold


@mistake(of="hard_threshold", hint="Check what happens to an entry whose magnitude is exactly alpha.")
def keeps_equal(x, alpha):
    return np.where(np.abs(x) >= alpha, x, 0.0)


@mistake(of="hard_threshold", hint="Large negative entries vanish. It is the magnitude that decides.")
def drops_negatives(x, alpha):
    return np.where(x > alpha, x, 0.0)


@mistake(of="hard_threshold", hint="This is the soft threshold. The hard one leaves its survivors unchanged.")
def shrinks(x, alpha):
    return solution.soft_threshold(x, alpha)


@mistake(of="hard_threshold", hint="An `if`, `and` or `or` is given a whole array. Each entry needs its own decision.")
def hard_for_one_number(x, alpha):
    return x if abs(x) > alpha else 0


@mistake(of="hard_threshold", hint="The right entries survive, but the negative ones lose their sign.")
def returns_magnitudes(x, alpha):
    return np.abs(solution.hard_threshold(x, alpha))


@mistake(
    of="hard_threshold",
    hint="You zero the large entries and keep the small ones. Check the direction of your comparison.",
)
def keeps_the_small_ones(x, alpha):
    return x - solution.hard_threshold(x, alpha)


@mistake(of="hard_threshold", hint="This says which entries survive. Return their values.")
def returns_the_mask(x, alpha):
    return (np.abs(x) > alpha).astype(float)


# lasso_objective


@mistake(of="lasso_objective", hint="You average the squared errors. This objective has no 1/n.")
def mean_error(beta, lamb, X, t):
    return np.mean((X @ beta - t) ** 2) + lamb * np.abs(beta).sum()


@mistake(of="lasso_objective", hint="You halve the squared error, as some books do. This objective has no 1/2.")
def half_error(beta, lamb, X, t):
    return np.sum((X @ beta - t) ** 2) / 2 + lamb * np.abs(beta).sum()


@mistake(of="lasso_objective", hint="Negative weights lower your penalty. Check the definition of the L1 norm.")
def signed_penalty(beta, lamb, X, t):
    return np.sum((X @ beta - t) ** 2) + lamb * beta.sum()


@mistake(of="lasso_objective", hint="Your error term is the length of the residual. Check its exponent.")
def unsquared_error(beta, lamb, X, t):
    return np.linalg.norm(X @ beta - t) + lamb * np.abs(beta).sum()


@mistake(
    of="lasso_objective",
    hint="You penalise the squares of the weights, as ridge does. The lasso uses their magnitudes.",
)
def ridge_penalty(beta, lamb, X, t):
    return np.sum((X @ beta - t) ** 2) + lamb * beta @ beta


@mistake(
    of="lasso_objective",
    hint="Your penalty is the Euclidean length of beta, np.linalg.norm's default. It should be the L1 norm.",
)
def euclidean_penalty(beta, lamb, X, t):
    return np.sum((X @ beta - t) ** 2) + lamb * np.linalg.norm(beta)


@mistake(
    of="lasso_objective",
    hint="You divide the squared error by 2n, as scikit-learn does. This objective uses the plain sum.",
)
def half_mean_error(beta, lamb, X, t):
    return np.mean((X @ beta - t) ** 2) / 2 + lamb * np.abs(beta).sum()


@mistake(of="lasso_objective", hint="You add the residuals and then square, so they can cancel. Square each one first.")
def squares_the_total(beta, lamb, X, t):
    return np.sum(X @ beta - t) ** 2 + lamb * np.abs(beta).sum()


# max_step


@mistake(
    of="max_step",
    hint="This uses the Frobenius norm, np.linalg.norm's default, which is not a singular value.",
)
def frobenius(X):
    return 1 / (2 * np.linalg.norm(X) ** 2)


@mistake(of="max_step", hint="Your step is twice too large. Our gradient has a factor that some books leave out.")
def twice_the_step(X):
    return 2 * solution.max_step(X)


@mistake(
    of="max_step",
    hint="Doubling X should divide the step by 4, but it only halves yours. Check the exponent.",
)
def unsquared_sigma(X):
    return 1 / (2 * np.linalg.norm(X, ord=2))


@mistake(of="max_step", hint="You square once too often. How do the eigenvalues of X.T @ X relate to sigma?")
def squared_eigenvalue(X):
    return 1 / (2 * np.linalg.norm(X, ord=2) ** 4)


@mistake(of="max_step", hint="Your step grows with sigma. The whole of 2 sigma^2 belongs in the denominator.")
def multiplies_by_sigma(X):
    return 1 / 2 * np.linalg.norm(X, ord=2) ** 2


@mistake(of="max_step", hint="This uses the smallest singular value. Check the order in which they come.")
def smallest_singular_value(X):
    return 1 / (2 * np.linalg.norm(X, ord=-2) ** 2)


@mistake(of="max_step", hint="This uses the largest entry of X, which is not in general its largest singular value.")
def largest_entry(X):
    return 1 / (2 * np.abs(X).max() ** 2)


@mistake(
    of="max_step",
    hint="You call a routine for square matrices, but X can have any shape. It still has singular values.",
)
def eigenvalues_of_x(X):
    return 1 / (2 * np.abs(np.linalg.eigvals(X)).max() ** 2)


# ISTA


@mistake(of="ISTA", hint="Your answer stops short when the steps are tiny. Make every step, however small it is.")
def stops_when_settled(beta_init, lamb, eta, X, t, n_iter=1000):
    beta = beta_init
    for _ in range(n_iter):
        beta, before = solution.ISTA(beta, lamb, eta, X, t, 1), beta
        if np.linalg.norm(beta - before) < 1e-6:
            break
    return beta


@mistake(of="ISTA", hint="You threshold at lamb itself. The threshold also depends on the step size.")
def threshold_without_step(beta_init, lamb, eta, X, t, n_iter=1000):
    return solution.ISTA(beta_init, lamb / eta, eta, X, t, n_iter)


@mistake(
    of="ISTA",
    hint="Your gradient step is half as long as it should be. Differentiate the squared error again.",
)
def half_gradient(beta_init, lamb, eta, X, t, n_iter=1000):
    return solution.ISTA(beta_init, 2 * lamb, eta / 2, X, t, n_iter)


@mistake(of="ISTA", hint="You seem to start from zero. Where does your code use beta_init?")
def starts_from_zero(beta_init, lamb, eta, X, t, n_iter=1000):
    return solution.ISTA(np.zeros_like(beta_init), lamb, eta, X, t, n_iter)


@mistake(
    of="ISTA",
    hint="You make one update too few. Check the bounds of your loop, and which iterate you return.",
)
def one_update_short(beta_init, lamb, eta, X, t, n_iter=1000):
    return solution.ISTA(beta_init, lamb, eta, X, t, n_iter - 1)


@mistake(of="ISTA", hint="You seem to threshold before the gradient step. Check the order of the two.")
def thresholds_first(beta_init, lamb, eta, X, t, n_iter=1000):
    beta = beta_init
    for _ in range(n_iter):
        beta = solution.soft_threshold(beta, lamb * eta)
        beta = beta - eta * _gradient(beta, X, t)
    return beta


@mistake(of="ISTA", hint="You step up the gradient. Check its sign, and the order of the subtraction in the residual.")
def climbs(beta_init, lamb, eta, X, t, n_iter=1000):
    return _iterate(beta_init, n_iter, lambda b: solution.soft_threshold(b + eta * _gradient(b, X, t), lamb * eta))


@mistake(of="ISTA", hint="You divide the gradient by n. The squared errors are summed, not averaged.")
def mean_gradient(beta_init, lamb, eta, X, t, n_iter=1000):
    return solution.ISTA(beta_init, lamb * len(X), eta / len(X), X, t, n_iter)


@mistake(of="ISTA", hint="You centre X and t. Use them as they are given: this model has no intercept.")
def centres_the_data(beta_init, lamb, eta, X, t, n_iter=1000):
    return solution.ISTA(beta_init, lamb, eta, X - X.mean(axis=0), t - t.mean(), n_iter)


@mistake(of="ISTA", hint="Every update uses the gradient at beta_init. It changes as beta moves.")
def stale_gradient(beta_init, lamb, eta, X, t, n_iter=1000):
    step = eta * _gradient(beta_init, X, t)
    return _iterate(beta_init, n_iter, lambda b: solution.soft_threshold(b - step, lamb * eta))


@mistake(of="ISTA", hint="You threshold only once, after the loop. Every update ends with a threshold.")
def thresholds_once(beta_init, lamb, eta, X, t, n_iter=1000):
    return solution.soft_threshold(solution.ISTA(beta_init, 0, eta, X, t, n_iter), lamb * eta)


@mistake(of="ISTA", hint="Your updates use the hard threshold. ISTA also shrinks the weights that survive.")
def hard_updates(beta_init, lamb, eta, X, t, n_iter=1000):
    return _iterate(beta_init, n_iter, lambda b: solution.hard_threshold(b - eta * _gradient(b, X, t), lamb * eta))


# irrelevant_features


@mistake(of="irrelevant_features", hint="You discard features with negative weights. Do those play no part in t?")
def most_negative(X, t, count):
    return np.sort(np.argsort(_least_squares(X, t))[:count])


@mistake(of="irrelevant_features", hint="These features matter most. The question asks for the other end.")
def most_relevant(X, t, count):
    return np.sort(np.argsort(-np.abs(_least_squares(X, t)))[:count])


@mistake(
    of="irrelevant_features",
    hint="These are the right features, but the indices must be in increasing order.",
)
def in_order_of_weight(X, t, count):
    return np.argsort(np.abs(_least_squares(X, t)))[:count]


@mistake(of="irrelevant_features", hint="Each index is one too high. Columns are counted from 0.")
def counts_from_one(X, t, count):
    return solution.irrelevant_features(X, t, count) + 1


@mistake(
    of="irrelevant_features",
    hint="You return no feature. An unused feature's fitted weight is small, but need not be exactly 0.",
)
def finds_none(X, t, count):
    return np.flatnonzero(_least_squares(X, t) == 0)


@mistake(of="irrelevant_features", hint="These are the features that t does depend on. Return the others.")
def all_the_others(X, t, count):
    return np.setdiff1d(np.arange(X.shape[1]), np.argsort(np.abs(_least_squares(X, t)))[:count])


@mistake(
    of="irrelevant_features", hint="This marks the right features, one entry for each column. Return their indices."
)
def mask_of_features(X, t, count):
    return np.isin(np.arange(X.shape[1]), np.argsort(np.abs(_least_squares(X, t)))[:count])


# Right answers at too high a cost


@mistake(of="ISTA_time", hint="Even once, before the loop, a d x d matrix costs O(nd^2).")
def forms_the_gram_matrix(beta_init, lamb, eta, X, t, n_iter=1000):
    beta, gram, correlations = beta_init, X.T @ X, X.T @ t
    for _ in range(n_iter):
        beta = solution.soft_threshold(beta - 2 * eta * (gram @ beta - correlations), lamb * eta)
    return beta


@mistake(of="ISTA_time", hint="The residual is the same for every weight, so compute it once an update.")
def residual_for_each_weight(beta_init, lamb, eta, X, t, n_iter=1000):
    beta = beta_init
    for _ in range(n_iter):
        gradient = np.array([2 * column @ (X @ beta - t) for column in X.T])
        beta = solution.soft_threshold(beta - eta * gradient, lamb * eta)
    return beta


@mistake(of="ISTA_time", hint="X does not change, so its largest singular value need not be found in each update.")
def caps_the_step_in_each_update(beta_init, lamb, eta, X, t, n_iter=1000):
    beta = beta_init
    for _ in range(n_iter):
        step = min(eta, 2 * solution.max_step(X))
        beta = solution.soft_threshold(beta - step * _gradient(beta, X, t), lamb * step)
    return beta


@mistake(of="ISTA_time", hint="X.T @ X takes O(nd^2) time even when d is below n. Multiply X by beta first.")
def gram_matrix_in_each_update_unless_wide(beta_init, lamb, eta, X, t, n_iter=1000):
    beta, (n, d) = beta_init, X.shape
    for _ in range(n_iter):
        gradient = _gradient(beta, X, t) if d > n else 2 * (X.T @ X @ beta - X.T @ t)
        beta = solution.soft_threshold(beta - eta * gradient, lamb * eta)
    return beta
