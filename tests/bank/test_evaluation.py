"""The evaluation reference agrees with scikit-learn and with its handout."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, StratifiedKFold, TimeSeriesSplit

SCORES = np.array([0.95, 0.9, 0.8, 0.7, 0.6, 0.45, 0.4, 0.3, 0.2, 0.1])
ACTUAL = np.array([1, 1, 1, 0, 1, 0, 1, 1, 0, 0])


@pytest.fixture
def evaluation(reference):
    return reference("evaluation")


@pytest.fixture(params=range(3))
def generator(request):
    return np.random.default_rng(request.param)


def from_counts(counts):
    return np.divmod(np.repeat(np.arange(np.size(counts)), np.ravel(counts)), len(counts))


def test_confusion_matrix_matches_scikit_learn(evaluation, generator):
    y, y_pred = generator.choice([0, 1, 3], size=(2, 40))
    want = metrics.confusion_matrix(y, y_pred, labels=range(5))
    np.testing.assert_array_equal(evaluation.confusion_matrix(y, y_pred, 5), want)


@pytest.mark.parametrize(
    ("average", "actual", "predicted"),
    [
        ("binary", [0, 1], [0, 1]),
        ("binary", [0, 1], [0]),
        ("micro", [0, 2, 5], [0, 2]),
        ("macro", [0, 2, 5], [0, 2, 7]),
    ],
)
def test_figures_match_scikit_learn(evaluation, generator, average, actual, predicted):
    y, y_pred = generator.choice(actual, size=30), generator.choice(predicted, size=30)
    want = metrics.precision_recall_fscore_support(y, y_pred, average=average, zero_division=0)[:3]
    assert evaluation.precision_recall_f1(y, y_pred, average) == pytest.approx(want)


def test_threshold_and_area_match_scikit_learn(evaluation, generator):
    y = generator.integers(2, size=60)
    scores = np.round(2 * generator.normal(size=60) + y)
    threshold, f1 = evaluation.best_f1_threshold(scores, y)
    assert f1 == pytest.approx(max(metrics.f1_score(y, scores >= cut) for cut in set(scores)))
    assert f1 == pytest.approx(metrics.f1_score(y, scores >= threshold))
    assert evaluation.roc_auc(scores, y) == pytest.approx(metrics.roc_auc_score(y, scores))


def test_folds_share_classes_as_scikit_learn_does(evaluation, generator):
    y = generator.permutation(np.repeat([0, 1, 2], [23, 6, 9]))

    def shares(splits):
        return np.sort([[np.bincount(y[rows]) for rows in pair] for pair in splits], axis=0)

    np.testing.assert_array_equal(shares(evaluation.stratified_kfold(y, 4)), shares(StratifiedKFold(4).split(y, y)))


def test_windows_match_scikit_learn_when_no_row_is_spare(evaluation):
    want = TimeSeriesSplit(4, max_train_size=7, test_size=3).split(np.zeros(19))
    np.testing.assert_equal(evaluation.time_series_splits(19, 7, 3), list(want))


def test_curve_matches_a_grid_search(evaluation, generator):
    X = generator.normal(size=(30, 8))
    search = GridSearchCV(Ridge(), {"alpha": [0.01, 5, 500]}, cv=4).fit(X, X[:, 0] + generator.normal(size=30))
    results = search.cv_results_
    means, stds, best = evaluation.validation_curve(np.transpose([results[f"split{k}_test_score"] for k in range(4)]))
    np.testing.assert_allclose([means, stds], [results["mean_test_score"], results["std_test_score"]])
    assert best == search.best_index_


def test_handout_ten_rows(evaluation):
    assert evaluation.confusion_matrix(ACTUAL, (SCORES >= 0.5).astype(int), 2).tolist() == [[3, 1], [2, 4]]
    assert evaluation.precision_recall_f1(ACTUAL, SCORES >= 0.5) == pytest.approx((0.8, 0.667, 0.727), abs=5e-4)
    curve = [evaluation.precision_recall_f1(ACTUAL, cut <= SCORES)[2] for cut in SCORES]
    assert curve == pytest.approx([0.286, 0.5, 0.667, 0.6, 0.727, 0.667, 0.769, 0.857, 0.8, 0.75], abs=5e-4)
    assert evaluation.best_f1_threshold(SCORES, ACTUAL) == pytest.approx((0.3, 6 / 7))
    assert evaluation.roc_auc(SCORES, ACTUAL) == pytest.approx(19 / 24)


def test_handout_averages(evaluation):
    three = from_counts([[10, 2, 4], [3, 13, 3], [0, 3, 7]])
    assert evaluation.precision_recall_f1(*three, "micro") == pytest.approx([0.667] * 3, abs=5e-4)
    assert evaluation.precision_recall_f1(*three, "macro") == pytest.approx((0.664, 0.670, 0.659), abs=5e-4)
    four = from_counts([[9, 900, 0, 0], [1, 100, 1, 1], [0, 0, 9, 0], [0, 0, 0, 9]])
    assert evaluation.precision_recall_f1(*four, "micro")[0] == pytest.approx(0.123, abs=5e-4)
    assert evaluation.precision_recall_f1(*four, "macro")[0] == pytest.approx(0.7)
