"""Known mistakes in support vector machines."""

import numpy as np
import solution

from autograder.testing import mistake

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
