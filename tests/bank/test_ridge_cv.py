"""The ridge reference agrees with scikit-learn and with its handout, and the assignment takes another table."""

import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import LeaveOneOut, cross_val_score
from support import BANK

from autograder.files.course import Course
from autograder.marking.course_marker import CourseMarker

X = np.array([[1.0], [2], [3]])
Y = np.array([1.0, 1, 7])


@pytest.fixture
def ridge(reference):
    return reference("ridge_cv")


def regression(n, d):
    rng = np.random.default_rng([n, d])
    X = rng.normal(2, size=(n, d)) * rng.uniform(0.5, 3, size=d)
    return X, X @ rng.normal(size=d) + rng.normal(5, 3, size=n)


@pytest.mark.parametrize(("n", "d", "alpha"), [(20, 4, 0), (20, 4, 7), (6, 9, 0.5), (9, 1, 300)])
def test_fit_and_leave_one_out_match_scikit_learn(ridge, n, d, alpha):
    X, y = regression(n, d)
    model, (coef, intercept) = Ridge(alpha).fit(X, y), ridge.ridge_fit(X, y, alpha)
    assert [*coef, intercept] == pytest.approx([*model.coef_, model.intercept_])
    refits = cross_val_score(model, X, y, cv=LeaveOneOut(), scoring="neg_mean_squared_error")
    assert ridge.loo_mse(X, y, alpha) == pytest.approx(-refits.mean())


@pytest.mark.parametrize(("n", "d"), [(40, 3), (15, 8), (8, 12)])
def test_choice_and_r2_match_scikit_learn(ridge, n, d):
    (X, y), alphas = regression(n, d), np.geomspace(0.01, 1000, 16)
    model = RidgeCV(alphas).fit(X, y)
    assert ridge.ridge_cv(X, y, alphas) == model.alpha_
    for predictions in (model.predict(X), -y):
        assert ridge.r2_score(y, predictions) == pytest.approx(r2_score(y, predictions))


def test_pipeline_matches_the_references_own_steps(ridge):
    table = pd.read_csv(BANK.root / "data/gpa2.csv")
    features, y = table.drop(columns="colgpa"), table["colgpa"][:300].to_numpy()
    X = (features / features[:300].std(ddof=0)).to_numpy()
    coef, intercept = ridge.ridge_fit(X[:300], y, ridge.ridge_cv(X[:300], y, RidgeCV().alphas))
    predicted = ridge.ridge_pipeline(table[:300].assign(constant=1), features[300:].assign(constant=1), "colgpa")
    assert predicted == pytest.approx(X[300:] @ coef + intercept)


def test_handout_example(ridge):
    assert np.hstack(ridge.ridge_fit(X, Y, 4)) == pytest.approx([1, 1])
    assert np.hstack(ridge.ridge_fit(X, Y, 0)) == pytest.approx([3, -3])
    alphas = [0.25, 0.5, 1, 4]
    assert [ridge.loo_mse(X, Y, alpha) for alpha in alphas] == pytest.approx([18, 15.75, 15, 16.33], abs=0.005)
    assert ridge.ridge_cv(X, Y, alphas) == 1
    assert ridge.r2_score(Y, np.array([2, 3, 4])) == pytest.approx(1 - 14 / 24)


def kaggle_look_alike():
    """Generated rows under the headings of Admission_Predict.csv, stray spaces included."""
    rng = np.random.default_rng(0)
    ability = rng.normal(size=400)

    def measure(mean, spread, step, low, high):
        values = mean + spread * (0.87 * ability + 0.5 * rng.normal(size=400))
        return (np.round(values / step) * step).clip(low, high).round(2)

    return pd.DataFrame(
        {
            "Serial No.": range(1, 401),
            "GRE Score": measure(317, 11, 1, 290, 340).astype(int),
            "TOEFL Score": measure(107, 6, 1, 92, 120).astype(int),
            "University Rating": measure(3, 1.1, 1, 1, 5).astype(int),
            "SOP": measure(3.4, 1, 0.5, 1, 5),
            "LOR ": measure(3.5, 0.9, 0.5, 1, 5),
            "CGPA": measure(8.6, 0.6, 0.01, 6.8, 9.9),
            "Research": measure(0.55, 0.5, 1, 0, 1).astype(int),
            "Chance of Admit ": measure(0.72, 0.14, 0.01, 0.34, 0.97),
        }
    )


def test_one_setting_swaps_in_another_table(tmp_path, mark):
    for folder in ("assignments/ridge_cv", "reference/ridge_cv"):
        shutil.copytree(BANK.root / folder, tmp_path / folder)
    (tmp_path / "reference/seed.txt").write_text("another course")
    (tmp_path / "data").mkdir()
    kaggle_look_alike().to_csv(tmp_path / "data/Admission_Predict.csv", index=False)
    settings = tmp_path / "assignments/ridge_cv/assignment.toml"
    settings.write_text(settings.read_text().replace('"gpa2.csv"', '"Admission_Predict.csv", drop = ["Serial No."]'))
    marker = CourseMarker.record(Course(tmp_path).master("ridge_cv"))

    def earned(source):
        (question,) = mark(source, marker, only=["ridge_pipeline"]).questions
        return question.score / question.points

    assert earned((tmp_path / "reference/ridge_cv/right/plain_python.py").read_text()) == 1
    assert earned("def ridge_pipeline(train, test, target): return [train[target].mean()] * len(test)") == 0
