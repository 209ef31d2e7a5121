"""Known mistakes in support vector machines."""

import numpy as np
import solution

from autograder.testing import mistake


def _descend(w, lr, n_iter, gradient):
    for _ in range(n_iter):
        w = w - lr * gradient(w)
    return w


def _gradient_of(rows, X, y, w, C):
    """The subgradient, as if these were the rows that fall short of the margin."""
    return w - C * y[rows] @ X[rows] / len(X)


# hinge_loss


@mistake(of="hinge_loss", hint="You add the losses up. This question asks for their mean.")
def summed(scores, y):
    return len(y) * solution.hinge_loss(scores, y)


@mistake(of="hinge_loss", hint="You charge only for wrong signs. A row must reach a margin of 1 to be free.")
def perceptron_loss(scores, y):
    return np.maximum(-y * scores, 0).mean()


@mistake(of="hinge_loss", hint="Large margins cancel other rows' losses. Clip each row at 0 before you average.")
def clips_the_mean(scores, y):
    return max(np.mean(1 - y * scores), 0)


@mistake(
    of="hinge_loss", hint="An `if`, or Python's max, is given a whole array. Each row has to be clipped by itself."
)
def python_max(scores, y):
    return np.mean(max(0, 1 - y * scores))


@mistake(
    of="hinge_loss", hint="This is the largest loss of any row. np.max reduces an array: it does not clip each entry."
)
def largest_loss(scores, y):
    return np.max(1 - y * scores, 0)


@mistake(of="hinge_loss", hint="You treat every label as +1. The margin is the score times the label.")
def ignores_the_sign_of_y(scores, y):
    return np.maximum(1 - scores, 0).mean()


@mistake(of="hinge_loss", hint="You average over the rows that have a loss. The mean is over all n rows.")
def mean_of_positive_losses(scores, y):
    losses = np.maximum(1 - y * scores, 0)
    return losses.sum() / max(np.count_nonzero(losses), 1)


@mistake(of="hinge_loss", hint="You square each row's loss. The hinge loss grows linearly.")
def squared_hinge(scores, y):
    return np.mean(np.maximum(1 - y * scores, 0) ** 2)


# svm_gradient


@mistake(of="svm_gradient", hint="Your hinge term is n times too large. C multiplies the mean loss, not the sum.")
def summed_hinge(X, y, w, C):
    return solution.svm_gradient(X, y, w, C * len(X))


@mistake(of="svm_gradient", hint="You average over the rows that fall short. The mean is over all n rows.")
def mean_of_short_rows(X, y, w, C):
    return solution.svm_gradient(X, y, w, C * len(X) / max(np.sum(y * (X @ w) < 1), 1))


@mistake(of="svm_gradient", hint="This is the hinge term alone. The objective has another term.")
def no_penalty(X, y, w, C):
    return solution.svm_gradient(X, y, w, C) - w


@mistake(of="svm_gradient", hint="Only misclassified rows count in your answer. What about a margin between 0 and 1?")
def misclassified_only(X, y, w, C):
    return w - C * (y * (y * (X @ w) < 0)) @ X / len(X)


@mistake(of="svm_gradient", hint="Your hinge term has the wrong sign. The loss falls as the margin grows.")
def hinge_sign(X, y, w, C):
    return solution.svm_gradient(X, y, w, -C)


@mistake(
    of="svm_gradient", hint="Every row counts in your hinge term. A row beyond the margin has no loss, and no gradient."
)
def every_row_counts(X, y, w, C):
    return _gradient_of(slice(None), X, y, w, C)


@mistake(
    of="svm_gradient", hint="You compare the score with 1. It is the margin, the score times the label, that decides."
)
def score_for_margin(X, y, w, C):
    return _gradient_of(X @ w < 1, X, y, w, C)


@mistake(
    of="svm_gradient", hint="You compare the margin's sign with the label. A row counts when its margin is below 1."
)
def sign_of_the_margin(X, y, w, C):
    return _gradient_of(y != np.sign(y * (X @ w)), X, y, w, C)


@mistake(of="svm_gradient", hint="Your penalty term is twice too large. Its 1/2 cancels the exponent.")
def double_penalty(X, y, w, C):
    return solution.svm_gradient(X, y, w, C) + w


@mistake(of="svm_gradient", hint="You divide the penalty term by n too. Only the hinge term is a mean.")
def penalty_over_n(X, y, w, C):
    return solution.svm_gradient(X, y, w, C) - w + w / len(X)


@mistake(of="svm_gradient", hint="C multiplies your penalty term. Here it multiplies the hinge term.")
def c_on_the_penalty(X, y, w, C):
    return solution.svm_gradient(X, y, w, 1) + (C - 1) * w


# fit_svm


@mistake(of="fit_svm", hint="Your answer stops short when the steps are tiny. Make every step, however small it is.")
def stops_when_settled(X, y, C, lr, n_iter):
    w = np.zeros(X.shape[1])
    for _ in range(n_iter):
        step = lr * solution.svm_gradient(X, y, w, C)
        w = w - step
        if np.linalg.norm(step) < 1e-6:
            break
    return w


@mistake(of="fit_svm", hint="You take one step too few. Check the bounds of your loop.")
def one_step_short(X, y, C, lr, n_iter):
    return solution.fit_svm(X, y, C, lr, n_iter - 1)


@mistake(of="fit_svm", hint="Your steps shrink as you go. Here every step uses the same lr.")
def decaying_steps(X, y, C, lr, n_iter):
    w = np.zeros(X.shape[1])
    for step in range(1, n_iter + 1):
        w = w - lr / step * solution.svm_gradient(X, y, w, C)
    return w


@mistake(of="fit_svm", hint="Every step repeats the first. The subgradient changes as w moves.")
def stale_gradient(X, y, C, lr, n_iter):
    return solution.fit_svm(X, y, C, lr * n_iter, 1)


@mistake(of="fit_svm", hint="The hinge term pulls n times too hard. C multiplies the mean loss, not the sum.")
def summed_steps(X, y, C, lr, n_iter):
    return solution.fit_svm(X, y, C * len(X), lr, n_iter)


@mistake(of="fit_svm", hint="Your steps raise the objective. Which way does the subgradient point?")
def climbs(X, y, C, lr, n_iter):
    return solution.fit_svm(X, y, C, -lr, n_iter)


@mistake(of="fit_svm", hint="You take a step for each row. One step uses the subgradient of all the rows together.")
def step_for_each_row(X, y, C, lr, n_iter):
    w = np.zeros(X.shape[1])
    for _ in range(n_iter):
        for row, label in zip(X, y, strict=True):
            w = w - lr * (w - C * label * row * (label * row @ w < 1))
    return w


@mistake(of="fit_svm", hint="Your steps follow the hinge term alone. The penalty also pulls w towards 0.")
def steps_without_penalty(X, y, C, lr, n_iter):
    return _descend(np.zeros(X.shape[1]), lr, n_iter, lambda w: solution.svm_gradient(X, y, w, C) - w)


@mistake(of="fit_svm", hint="Your weights start at 1. They should start at zero.")
def starts_from_ones(X, y, C, lr, n_iter):
    return _descend(np.ones(X.shape[1]), lr, n_iter, lambda w: solution.svm_gradient(X, y, w, C))


@mistake(of="fit_svm", hint="You take one step too many. Check the bounds of your loop.")
def one_step_too_many(X, y, C, lr, n_iter):
    return solution.fit_svm(X, y, C, lr, n_iter + 1)


# one_vs_rest_predict


@mistake(of="one_vs_rest_predict", hint="You pick the best sample for each class. Check the axis.")
def wrong_axis(X, W):
    return np.argmax(X @ W.T, axis=0)


@mistake(of="one_vs_rest_predict", hint="You compare only the signs. Several scores may be positive, or none.")
def first_positive(X, W):
    return np.argmax(X @ W.T > 0, axis=1)


@mistake(of="one_vs_rest_predict", hint="A very negative score wins in your answer, but it means 'not this class'.")
def largest_magnitude(X, W):
    return np.argmax(np.abs(X @ W.T), axis=1)


@mistake(of="one_vs_rest_predict", hint="You give class 0 when every score is negative. Where does your best start?")
def best_starts_at_zero(X, W):
    return np.argmax(np.maximum(X @ W.T, 0), axis=1)


@mistake(of="one_vs_rest_predict", hint="You pick the class with the lowest score. The highest wins.")
def lowest_score(X, W):
    return np.argmin(X @ W.T, axis=1)


@mistake(of="one_vs_rest_predict", hint="These are the highest scores. Return the index of the class that gives each.")
def returns_the_score(X, W):
    return np.max(X @ W.T, axis=1)


@mistake(
    of="one_vs_rest_predict",
    hint="This is one position in the whole table of scores. Each row of X needs its own class.",
)
def one_answer(X, W):
    return np.argmax(X @ W.T)


# rbf_kernel


def _distances(A, B):
    return np.linalg.norm(A[:, None] - B, axis=2)


@mistake(of="rbf_kernel", hint="You use the distance itself. Check its exponent.")
def unsquared(A, B, gamma):
    return np.exp(-gamma * _distances(A, B))


@mistake(of="rbf_kernel", hint="You treat gamma as a width, sigma. Here it simply multiplies the squared distance.")
def gamma_as_width(A, B, gamma):
    return solution.rbf_kernel(A, B, 1 / (2 * gamma**2))


@mistake(of="rbf_kernel", hint="Your similarity grows with distance. It should fall from 1 towards 0.")
def growing(A, B, gamma):
    return solution.rbf_kernel(A, B, -gamma)


@mistake(
    of="rbf_kernel", hint="Your squared distances are off. When you expand the square, the cross term comes twice."
)
def cross_term_without_two(A, B, gamma):
    return np.exp(-gamma * (_distances(A, B) ** 2 + A @ B.T))


@mistake(of="rbf_kernel", hint="You measure the length of a + b. Check the sign of the cross term.")
def cross_term_added(A, B, gamma):
    return solution.rbf_kernel(A, -B, gamma)


@mistake(
    of="rbf_kernel", hint="Differences of opposite sign cancel in your distance. Square each one before you add them."
)
def sums_before_squaring(A, B, gamma):
    return np.exp(-gamma * (A.sum(axis=1)[:, None] - B.sum(axis=1)) ** 2)


@mistake(of="rbf_kernel", hint="Your exponent is half of the right one. With gamma, the formula has no 1/2.")
def halves_the_exponent(A, B, gamma):
    return solution.rbf_kernel(A, B, gamma / 2)


@mistake(of="rbf_kernel", hint="You pair row i of A with row i of B. Every row of A has to meet every row of B.")
def subtracts_the_tables(A, B, gamma):
    return np.exp(-gamma * ((A - B) ** 2).sum(axis=1))


# polynomial_kernel


@mistake(of="polynomial_kernel", hint="The constant is missing, so your kernel has no terms of lower degree.")
def no_constant(A, B, degree):
    return (A @ B.T) ** degree


@mistake(of="polynomial_kernel", hint="You add the 1 after taking the power. Check your brackets.")
def constant_outside(A, B, degree):
    return (A @ B.T) ** degree + 1


@mistake(of="polynomial_kernel", hint="You always square. Where does your code use degree?")
def always_quadratic(A, B, degree):
    return solution.polynomial_kernel(A, B, 2)


@mistake(of="polynomial_kernel", hint="You multiply by the degree. It is an exponent.")
def times_the_degree(A, B, degree):
    return (A @ B.T + 1) * degree


@mistake(of="polynomial_kernel", hint="You add the 1 for each feature. Add it once, to the whole dot product.")
def one_for_each_feature(A, B, degree):
    return (A @ B.T + A.shape[1]) ** degree


@mistake(
    of="polynomial_kernel", hint="This is the kernel of A with itself. Its columns should stand for the rows of B."
)
def a_with_itself(A, B, degree):
    return solution.polynomial_kernel(A, A, degree)


# fit_kernel_svm


@mistake(of="fit_kernel_svm", hint="You return each alpha times its label. Return the alphas themselves.")
def signed_alphas(K, y, C):
    return y * solution.fit_kernel_svm(K, y, C)


@mistake(of="fit_kernel_svm", hint="You solve the problem without its upper limit. Each alpha must also be at most C.")
def no_upper_limit(K, y, C):
    Q, alpha = K * np.outer(y, y), np.zeros(len(y))
    for i in list(range(len(y))) * 100:
        alpha[i] = max(alpha[i] + (1 - Q[i] @ alpha) / Q[i, i], 0)
    return alpha


@mistake(of="fit_kernel_svm", hint="Your answer does not depend on the labels. Where do they enter the objective?")
def ignores_labels(K, y, C):
    return solution.fit_kernel_svm(K, np.ones(len(y)), C)


@mistake(of="fit_kernel_svm", hint="One pass is not enough: moving one alpha changes the best value of the others.")
def one_pass(K, y, C):
    Q, alpha = K * np.outer(y, y), np.zeros(len(y))
    for i in range(len(y)):
        alpha[i] = np.clip((1 - Q[i] @ alpha) / Q[i, i], 0, C)
    return alpha


@mistake(
    of="fit_kernel_svm", hint="You clip the unconstrained peak. Once one alpha is clipped, the others must adjust."
)
def clips_at_the_end(K, y, C):
    return np.clip(np.linalg.pinv(K * np.outer(y, y)).sum(axis=1), 0, C)


@mistake(
    of="fit_kernel_svm",
    hint="Every alpha is 0, where you started. The dual is to be maximised: do your steps go uphill?",
)
def stays_at_zero(K, y, C):
    return np.zeros(len(y))


@mistake(
    of="fit_kernel_svm",
    hint="Every alpha ends at C. The quadratic term should hold some back: check its sign, and your step.",
)
def all_at_the_limit(K, y, C):
    return np.full(len(y), C)


# Right answers at too high a cost


@mistake(of="rbf_kernel_memory", hint="Broadcasting holds every difference of two rows at once.")
def broadcasts(A, B, gamma):
    return np.exp(-gamma * _distances(A, B) ** 2)


@mistake(of="rbf_kernel_memory", hint="A list of d matrices is as large as an n x m x d array.")
def keeps_each_feature(A, B, gamma):
    squares = [np.subtract.outer(a, b) ** 2 for a, b in zip(A.T, B.T, strict=True)]
    return np.exp(-gamma * sum(squares))


@mistake(of="rbf_kernel_memory", hint="A @ A.T is n x n, and only its diagonal is used.")
def lengths_from_diagonals(A, B, gamma):
    return np.exp(-gamma * (np.diag(A @ A.T)[:, None] - 2 * A @ B.T + np.diag(B @ B.T)))


@mistake(of="rbf_kernel_memory", hint="B @ B.T is m x m, and only its diagonal is used.")
def each_row_against_a_diagonal(A, B, gamma):
    lengths = np.diag(B @ B.T)
    return np.exp([-gamma * (a @ a - 2 * B @ a + lengths) for a in A])


@mistake(of="rbf_kernel_memory", hint="gamma is one number, so it needs no d x d matrix.")
def gamma_as_a_matrix(A, B, gamma):
    precision = gamma * np.eye(A.shape[1])
    return np.exp([-((B - a) @ precision * (B - a)).sum(axis=1) for a in A])
