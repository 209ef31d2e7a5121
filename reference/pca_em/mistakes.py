"""Known mistakes in principal components and mixtures."""

import numpy as np
import solution

from autograder.testing import mistake


def _centred(X):
    return X - X.mean(axis=0)


def _joint(X, weights, means, covs):
    return np.exp(solution._log_joint(X, weights, means, covs))


def _normalised(joint):
    with np.errstate(invalid="ignore"):
        return joint / joint.sum(axis=1, keepdims=True)


def _em(X, mixture, updates, done):
    history = [solution.log_likelihood(X, *mixture)]
    for _ in range(updates):
        mixture = solution.m_step(X, solution.e_step(X, *mixture))
        history.append(solution.log_likelihood(X, *mixture))
        if done(history[-2], history[-1]):
            break
    return *mixture, history


def _without_start(fit):
    """The same fit, with a history that begins after the first update. A hint needs the student's own form."""
    return *fit[:3], fit[3][1:]


# standardize


@mistake(of="standardize", hint="The values are slightly too small. Divide by n, not n - 1: pandas' std needs ddof=0.")
def sample_deviation(X):
    return solution.standardize(X) * np.sqrt((len(X) - 1) / len(X))


@mistake(of="standardize", hint="A constant column divides 0 by 0. Give it zeros instead.")
def divides_by_zero(X):
    with np.errstate(invalid="ignore"):
        return _centred(X) / X.std(axis=0)


@mistake(of="standardize", hint="Each column needs its own mean and standard deviation. Check the axis.")
def one_scale_for_all(X):
    return (X - X.mean()) / X.std()


@mistake(of="standardize", hint="Dividing by the variance scales too far. Which quantity has the column's own unit?")
def divides_by_variance(X):
    return _centred(X) / np.where(X.var(axis=0) > 0, X.var(axis=0), 1)


@mistake(of="standardize", hint="You standardise each row. It is each column that should have mean 0 and variance 1.")
def scales_each_row(X):
    return solution.standardize(X.T).T


@mistake(of="standardize", hint="The columns are centred, but not scaled. Their variance should be 1.")
def only_centres(X):
    return _centred(X)


@mistake(of="standardize", hint="Only the mean is divided by the deviation. Check your brackets.")
def divides_only_the_mean(X):
    return X - X.mean(axis=0) / np.where(X.std(axis=0) > 0, X.std(axis=0), 1)


@mistake(of="standardize", hint="A constant column comes back unchanged. It should become all 0.")
def keeps_constant_column(X):
    return np.where(np.ptp(X, axis=0) > 0, solution.standardize(X), X)


# pca


@mistake(of="pca", hint="The first component points towards the mean of the data. Centre the columns first.")
def does_not_centre(X, k):
    _, values, directions = np.linalg.svd(X, full_matrices=False)
    return directions[:k], values[:k] ** 2 / (len(X) - 1)


@mistake(of="pca", hint="These are the components of standardised data. pca centres, but does not scale.")
def standardizes(X, k):
    return solution.pca(solution.standardize(X), k)


@mistake(of="pca", hint="These directions have the least variance. In which order does eigh return them?")
def smallest_first(X, k):
    values, vectors = np.linalg.eigh(np.cov(X.T))
    return vectors.T[:k], values[:k]


@mistake(of="pca", hint="The variances are right. NumPy returns eigenvectors as columns, and you have taken rows.")
def eigenvector_rows(X, k):
    values, vectors = np.linalg.eigh(np.cov(X.T))
    return vectors[:, ::-1][:k], values[::-1][:k]


@mistake(of="pca", hint="The directions are right, but the variances are slightly small. Here the divisor is n - 1.")
def divides_by_n(X, k):
    components, variances = solution.pca(X, k)
    return components, variances * (len(X) - 1) / len(X)


@mistake(of="pca", hint="These are singular values. How does a variance follow from one?")
def singular_values(X, k):
    components, variances = solution.pca(X, k)
    return components, np.sqrt(variances * (len(X) - 1))


@mistake(
    of="pca",
    hint="The directions are right, but these are shares of the total variance. Return the variances themselves.",
)
def variance_shares(X, k):
    components, variances = solution.pca(X, k)
    return components, variances / X.var(axis=0, ddof=1).sum()


@mistake(of="pca", hint="The directions are right, but these are sums of squares. A variance divides by n - 1.")
def sums_of_squares(X, k):
    components, variances = solution.pca(X, k)
    return components, variances * (len(X) - 1)


@mistake(of="pca", hint="The variances are right, but the directions are those of least variance. Reorder both alike.")
def sorts_only_the_variances(X, k):
    values, vectors = np.linalg.eigh(np.cov(X.T))
    return vectors.T[:k], values[::-1][:k]


@mistake(of="pca", hint="The components are right, but you return every variance. Keep only the leading k.")
def every_variance(X, k):
    return solution.pca(X, k)[0], np.linalg.eigvalsh(np.cov(X.T))[::-1]


@mistake(of="pca", hint="The components are right, but they are the columns of your answer. They should be its rows.")
def components_in_columns(X, k):
    components, variances = solution.pca(X, k)
    return components.T, variances


@mistake(of="pca_memory", hint="By default, np.linalg.svd returns an n x n matrix U.")
def full_svd(X, k):
    _, values, directions = np.linalg.svd(_centred(X))
    return directions[:k], values[:k] ** 2 / (len(X) - 1)


@mistake(of="pca_memory", hint="The centring matrix is n x n. Subtract the means instead.")
def centring_matrix(X, k):
    return solution.pca((np.eye(len(X)) - 1 / len(X)) @ X, k)


# project


@mistake(of="project", hint="Each column of the answer is off by a constant. Centre X first.")
def projects_raw_rows(X, components):
    return X @ components.T


@mistake(of="project", hint="Centre X, but leave its scale alone.")
def projects_standardized_rows(X, components):
    return solution.standardize(X) @ components.T


@mistake(of="project", hint="These are points in the original space. Return their k coordinates along the components.")
def reconstructs(X, components):
    return solution.project(X, components) @ components


@mistake(of="project", hint="You subtract the mean of the whole table. Each column has its own.")
def centres_on_one_number(X, components):
    return (X - X.mean()) @ components.T


@mistake(of="project", hint="You subtract each row's mean. Centring uses the mean of each column.")
def centres_each_row(X, components):
    return _centred(X.T).T @ components.T


@mistake(of="project", hint="You take the columns of components as the directions. Each row is one direction.")
def directions_from_columns(X, components):
    return _centred(X) @ components


# e_step


@mistake(of="e_step", hint="A common component is likelier than a rare one. Where do the weights come in?")
def ignores_weights(X, weights, means, covs):
    return solution.e_step(X, np.ones(len(weights)), means, covs)


@mistake(of="e_step", hint="It is each row that should sum to 1, not each column.")
def normalises_columns(X, weights, means, covs):
    return _normalised(_joint(X, weights, means, covs).T).T


@mistake(of="e_step", hint="The determinant differs between components, so it does not cancel.")
def drops_determinant(X, weights, means, covs):
    return solution.e_step(X, weights * np.sqrt(np.linalg.det(covs)), means, covs)


@mistake(of="e_step", hint="Only the diagonal of each covariance is used. The features may be correlated.")
def diagonal_densities(X, weights, means, covs):
    return solution.e_step(X, weights, means, covs * np.eye(X.shape[1]))


@mistake(of="e_step", hint="These are weight times density. Each row still has to be scaled to sum to 1.")
def not_normalised(X, weights, means, covs):
    return _joint(X, weights, means, covs)


@mistake(of="e_step", hint="Your densities fall off too fast. The exponent of a Gaussian has a factor of 1/2.")
def exponent_without_half(X, weights, means, covs):
    return solution.e_step(X, weights, means, covs / 2)


@mistake(of="e_step", hint="Your exponent multiplies by the covariance. It needs the inverse.")
def covariance_for_inverse(X, weights, means, covs):
    return solution.e_step(X, weights / np.linalg.det(covs), means, np.linalg.inv(covs))


@mistake(of="e_step", hint="You divide each density by the determinant itself. It should be the square root.")
def determinant_without_root(X, weights, means, covs):
    return solution.e_step(X, weights / np.sqrt(np.linalg.det(covs)), means, covs)


@mistake(of="e_step", hint="These are the logarithms of the responsibilities. Turn them back into probabilities.")
def log_responsibilities(X, weights, means, covs):
    with np.errstate(divide="ignore"):
        return np.log(solution.e_step(X, weights, means, covs))


@mistake(of="e_step", hint="Each row goes wholly to its likeliest component. Return the probability of each.")
def hard_assignments(X, weights, means, covs):
    return np.eye(len(weights))[solution.e_step(X, weights, means, covs).argmax(axis=1)]


@mistake(of="e_step_stability", hint="Every density of a far point rounds to 0, which gives 0/0. Use logarithms.")
def raw_densities(X, weights, means, covs):
    return _normalised(_joint(X, weights, means, covs))


@mistake(of="e_step_stability", hint="An epsilon hides the 0/0, but forgets which component was likelier.")
def epsilon_in_densities(X, weights, means, covs):
    return _normalised(_joint(X, weights, means, covs) + 1e-300)


@mistake(of="e_step_stability", hint="A far point need not belong wholly to the nearest mean. Compare log densities.")
def falls_back_on_nearest_mean(X, weights, means, covs):
    joint = _joint(X, weights, means, covs)
    nearest = np.linalg.norm(X[:, None] - means, axis=2).argmin(axis=1)
    return _normalised(np.where(joint.any(axis=1, keepdims=True), joint, np.eye(len(means))[nearest]))


# m_step


@mistake(of="m_step", hint="The weights should sum to 1. These sum to n.")
def counts_for_weights(X, resp):
    weights, means, covs = solution.m_step(X, resp)
    return weights * len(X), means, covs


@mistake(of="m_step", hint="The covariances are too small. Divide by the component's own count, not by n.")
def covariance_over_n(X, resp):
    weights, means, covs = solution.m_step(X, resp)
    return weights, means, covs * weights[:, None, None]


@mistake(of="m_step", hint="The variances are right, but the entries off the diagonal are missing.")
def diagonal_covariances(X, resp):
    weights, means, covs = solution.m_step(X, resp)
    return weights, means, covs * np.eye(X.shape[1])


@mistake(of="m_step", hint="Each covariance should be measured about its own component's new mean.")
def about_the_overall_mean(X, resp):
    weights, means, covs = solution.m_step(X, resp)
    return weights, means, covs + np.array([np.outer(offset, offset) for offset in means - X.mean(axis=0)])


@mistake(of="m_step", hint="The covariances are too large. With weights, np.cov needs ddof=0.")
def unbiased_covariances(X, resp):
    weights, means, covs = solution.m_step(X, resp)
    return weights, means, covs / (1 - (resp**2).sum(axis=0) / resp.sum(axis=0) ** 2)[:, None, None]


@mistake(of="m_step", hint="Each covariance is a weighted sum. Divide it by the component's count.")
def covariance_not_divided(X, resp):
    weights, means, covs = solution.m_step(X, resp)
    return weights, means, covs * resp.sum(axis=0)[:, None, None]


@mistake(of="m_step", hint="The responsibilities enter your covariances squared. Weight only one of the two factors.")
def responsibilities_twice(X, resp):
    weights, means, _ = solution.m_step(X, resp)
    scaled = resp[:, :, None] * (X[:, None] - means)
    return weights, means, np.einsum("nki,nkj->kij", scaled, scaled) / resp.sum(axis=0)[:, None, None]


@mistake(of="m_step", hint="Every row counts fully in each covariance. Weight it by its responsibility.")
def unweighted_covariances(X, resp):
    weights, means, _ = solution.m_step(X, resp)
    return (
        weights,
        means,
        [(X - mean).T @ (X - mean) / count for mean, count in zip(means, resp.sum(axis=0), strict=True)],
    )


@mistake(of="m_step", hint="Your means are divided by n. Divide each by its component's own count.")
def means_over_n(X, resp):
    weights, means = resp.mean(axis=0), resp.T @ X / len(X)
    return weights, means, [(X - mean).T * r @ (X - mean) / r.sum() for r, mean in zip(resp.T, means, strict=True)]


@mistake(of="m_step", hint="The means are right, but they are the columns of your answer. Each component has a row.")
def means_in_columns(X, resp):
    weights, means, covs = solution.m_step(X, resp)
    return weights, means.T, covs


@mistake(of="m_step_memory", hint="np.diag of a column of resp is n x n.")
def diagonal_weight_matrix(X, resp):
    weights, means, _ = solution.m_step(X, resp)
    covs = [(X - mean).T @ np.diag(r) @ (X - mean) / r.sum() for r, mean in zip(resp.T, means, strict=True)]
    return weights, means, covs


@mistake(of="m_step_memory", hint="Only the diagonal of this n x n product is used.")
def counts_rows_by_trace(X, resp):
    _, means, covs = solution.m_step(X, resp)
    return resp.sum(axis=0) / np.trace(resp @ np.ones_like(resp).T), means, covs


# log_likelihood


@mistake(of="log_likelihood", hint="This is the mean over the rows. Return the total.")
def mean_likelihood(X, weights, means, covs):
    return solution.log_likelihood(X, weights, means, covs) / len(X)


@mistake(of="log_likelihood", hint="Add up the components inside the logarithm, and the rows outside it.")
def logs_before_adding(X, weights, means, covs):
    return solution._log_joint(X, weights, means, covs).sum()


@mistake(of="log_likelihood", hint="The factor with 2 pi cancels in the E step, but it does not cancel here.")
def drops_two_pi(X, weights, means, covs):
    return solution.log_likelihood(X, weights, means, covs) + X.size * np.log(2 * np.pi) / 2


@mistake(of="log_likelihood", hint="The sign is reversed. Return the log-likelihood, not a loss.")
def negated(X, weights, means, covs):
    return -solution.log_likelihood(X, weights, means, covs)


@mistake(
    of="log_likelihood", hint="Your density's constant is right only in one dimension. The power of 2 pi depends on d."
)
def constant_of_a_line(X, weights, means, covs):
    return solution.log_likelihood(X, weights, means, covs) + len(X) * (X.shape[1] - 1) * np.log(2 * np.pi) / 2


@mistake(
    of="log_likelihood", hint="Your density's constant is right only in two dimensions. The power of 2 pi depends on d."
)
def constant_of_a_plane(X, weights, means, covs):
    return solution.log_likelihood(X, weights, means, covs) + len(X) * (X.shape[1] - 2) * np.log(2 * np.pi) / 2


@mistake(of="log_likelihood", hint="You add the components' densities without their weights.")
def unweighted_components(X, weights, means, covs):
    return solution.log_likelihood(X, np.ones(len(weights)), means, covs)


@mistake(
    of="log_likelihood", hint="You take one logarithm, of the total over all rows. Take it for each row, and then add."
)
def one_logarithm(X, weights, means, covs):
    return np.logaddexp.reduce(solution._log_joint(X, weights, means, covs).ravel())


@mistake(
    of="log_likelihood", hint="Each row counts only its likeliest component. Its density is the sum over all of them."
)
def likeliest_component(X, weights, means, covs):
    return solution._log_joint(X, weights, means, covs).max(axis=1).sum()


@mistake(
    of="log_likelihood", hint="You divide each density by the determinant itself. Only its square root belongs there."
)
def likelihood_without_root(X, weights, means, covs):
    return solution.log_likelihood(X, weights / np.sqrt(np.linalg.det(covs)), means, covs)


# fit_gmm


@mistake(of="fit_gmm", hint="EM stops after one update. Check how you compute the gain, and compare it with tol.")
def gain_reversed(X, weights, means, covs, max_iter=200, tol=1e-6):
    return _em(X, (weights, means, covs), max_iter, lambda old, new: old - new < tol)


@mistake(of="fit_gmm", hint="EM makes all max_iter updates, even when they gain less than tol.")
def never_stops(X, weights, means, covs, max_iter=200, tol=1e-6):
    return _em(X, (weights, means, covs), max_iter, lambda old, new: False)


@mistake(of="fit_gmm", hint="EM stops too soon. tol bounds the gain itself, not its share of the log-likelihood.")
def relative_gain(X, weights, means, covs, max_iter=200, tol=1e-6):
    return _em(X, (weights, means, covs), max_iter, lambda old, new: new - old < tol * abs(old))


@mistake(of="fit_gmm", hint="EM makes one update more than max_iter allows.")
def one_update_too_many(X, weights, means, covs, max_iter=200, tol=1e-6):
    return solution.fit_gmm(X, weights, means, covs, max_iter + 1, tol)


@mistake(of="fit_gmm", hint="history holds means over the rows. It should hold totals.")
def history_of_means(X, weights, means, covs, max_iter=200, tol=1e-6):
    *mixture, history = solution.fit_gmm(X, weights, means, covs, max_iter, tol)
    return *mixture, np.array(history) / len(X)


@mistake(
    of="fit_gmm",
    hint="EM ends after its first update. Check the gain: which value is subtracted, and what it starts as.",
)
def stops_at_once(X, weights, means, covs, max_iter=200, tol=1e-06):
    return _without_start(solution.fit_gmm(X, weights, means, covs, 1, tol))


@mistake(of="fit_gmm", hint="EM goes on to max_iter. It should stop once an update gains less than tol.")
def runs_to_the_end(X, weights, means, covs, max_iter=200, tol=1e-06):
    return _without_start(never_stops(X, weights, means, covs, max_iter, tol))


@mistake(of="fit_gmm", hint="Every update starts from the given mixture. Feed each M step's result to the next E step.")
def restarts_each_update(X, weights, means, covs, max_iter=200, tol=1e-06):
    *mixture, history = solution.fit_gmm(X, weights, means, covs, 1, tol)
    return *mixture, history[1:] * min(max_iter, 2)


@mistake(of="fit_gmm", hint="The mixture is right, but history holds only the last value. List one for each update.")
def last_value_only(X, weights, means, covs, max_iter=200, tol=1e-06):
    *mixture, history = solution.fit_gmm(X, weights, means, covs, max_iter, tol)
    return *mixture, history[-1:]
