"""Known mistakes in the Titanic."""

import numpy as np
import pandas as pd
import solution

from autograder.testing import mistake


def _design(X):
    return np.column_stack([np.ones(len(X)), X])


def _scores(train, test, t):
    beta = solution.ols_fit(solution.make_features(train, train), t)
    return _design(solution.make_features(train, test)) @ beta


# encode_labels


@mistake(of="encode_labels", hint="The sign of 0 is 0, so nothing has changed. Each 0 should become -1.")
def takes_the_sign(y):
    return np.sign(y)


@mistake(of="encode_labels", hint="The classes are swapped. Survivors are +1.")
def swaps_classes(y):
    return 1 - 2 * y


@mistake(of="encode_labels", hint="The code of a label must not depend on which other labels occur.")
def smallest_label_is_negative(y):
    return np.where(y == y.min(), -1, 1)


@mistake(of="encode_labels", hint="Each 0 becomes -1, but each 1 becomes 0. A 1 should stay +1.")
def subtracts_one(y):
    return y - 1


@mistake(of="encode_labels", hint="An `if` is given the whole array. Each label needs its own decision.")
def branches_on_the_array(y):
    return 1 if y == 1 else -1


# make_features


@mistake(of="make_features", hint="Age is not the only column with gaps: Fare may have them too.")
def leaves_gaps_in_fare(train, df):
    return np.column_stack([solution.make_features(train, df), df["Fare"]])


@mistake(of="make_features", hint="Every passenger needs a row. Fill the gaps instead of dropping them.")
def drops_rows_with_gaps(train, df):
    return solution.make_features(train, df.dropna(subset=["Age", "Fare", "Embarked"]))


@mistake(of="make_features", hint="The gaps are filled from df. Take the fill values from train.")
def fills_from_df(train, df):
    return solution.make_features(train, df.fillna(df[["Age", "Fare"]].median()))


@mistake(of="make_features", hint="Joining train and df lets df shape the fill values. Use train alone.")
def fills_from_both(train, df):
    return solution.make_features(pd.concat([train, df]), df)


@mistake(of="make_features", hint="pd.get_dummies makes columns only for the values that it sees. Fix the list first.")
def dummies_of_df(train, df):
    return np.column_stack([solution.make_features(train, df), pd.get_dummies(df["Embarked"])])


@mistake(of="make_features", hint="The port never reaches the features. Embarked is one of the seven columns.")
def forgets_the_port(train, df):
    return solution.make_features(train, df.assign(Embarked="S"))


@mistake(of="make_features", hint="Some passengers paid nothing, and the logarithm of 0 is not finite.")
def log_of_free_ticket(train, df):
    with np.errstate(divide="ignore"):
        return np.column_stack([solution.make_features(train, df), np.log(df["Fare"].fillna(10))])


@mistake(of="make_features", hint="A missing age is filled according to Survived, which leaks the answer.")
def fills_by_outcome(train, df):
    if "Survived" in df:
        df["Age"] = df["Age"].fillna(df["Survived"].map(train.groupby("Survived")["Age"].mean()))
    return solution.make_features(train, df)


@mistake(
    of="make_features", hint="You drop Survived from a table that does not have it. df may come without that column."
)
def drops_absent_survived(train, df):
    return solution.make_features(train, df.drop(columns="Survived"))


# ols_fit


@mistake(of="ols_fit", hint="There is no intercept. The answer has d + 1 coefficients.")
def no_intercept(X, t):
    return np.linalg.lstsq(X, t, rcond=None)[0]


@mistake(of="ols_fit", hint="The values are right, but the intercept belongs first.")
def intercept_last(X, t):
    return np.roll(solution.ols_fit(X, t), -1)


@mistake(of="ols_fit", hint="The intercept is the mean target only if the columns of X have mean 0.")
def mean_for_intercept(X, t):
    return np.r_[t.mean(), solution.ols_fit(X, t)[1:]]


@mistake(of="ols_fit", hint="Dependent columns leave no inverse. Use a method that does not need one.")
def inverts_normal_equations(X, t):
    return np.linalg.inv(_design(X).T @ _design(X)) @ _design(X).T @ t


@mistake(
    of="ols_fit", hint="The slopes are right, but the intercept is missing. It comes first, so there are d + 1 numbers."
)
def slopes_only(X, t):
    return solution.ols_fit(X, t)[1:]


@mistake(of="ols_fit", hint="This is everything that lstsq returns. The coefficients are only its first part.")
def all_of_lstsq(X, t):
    return np.linalg.lstsq(_design(X), t, rcond=None)


@mistake(
    of="ols_fit", hint="You invert or solve with a matrix that is not square. With more rows, you need least squares."
)
def solves_the_tall_system(X, t):
    return np.linalg.solve(_design(X), t)


@mistake(of="ols_fit_memory", hint="The hat matrix is n x n, and the coefficients do not need it.")
def hat_matrix(X, t):
    inverse = np.linalg.pinv(_design(X))
    return inverse @ (_design(X) @ inverse @ t)


@mistake(of="ols_fit_memory", hint="By default, np.linalg.svd returns an n x n matrix U.")
def full_svd(X, t):
    U, values, Vt = np.linalg.svd(_design(X))
    rank = (values > 1e-10 * values[0]).sum()
    return Vt[:rank].T @ (U[:, :rank].T @ t / values[:rank])


# ols_classify


@mistake(of="ols_classify", hint="np.sign gives 0 for a score of 0, which is neither class.")
def sign_of_score(X, beta):
    return np.sign(_design(X) @ beta)


@mistake(of="ols_classify", hint="A score of exactly 0 is not above 0.")
def zero_is_positive(X, beta):
    return np.where(_design(X) @ beta >= 0, 1, -1)


@mistake(of="ols_classify", hint="A threshold of 0.5 suits labels of 0 and 1. What lies midway between -1 and +1?")
def threshold_of_a_half(X, beta):
    return np.where(_design(X) @ beta > 0.5, 1, -1)


@mistake(of="ols_classify", hint="The intercept, beta[0], is missing from the score.")
def ignores_intercept(X, beta):
    return np.where(X @ beta[1:] > 0, 1, -1)


@mistake(of="ols_classify", hint="The classes here are -1 and +1, not 0 and 1.")
def zero_and_one(X, beta):
    return (_design(X) @ beta > 0).astype(int)


@mistake(of="ols_classify", hint="These are the scores. Turn each into a class, -1 or +1.")
def returns_scores(X, beta):
    return _design(X) @ beta


@mistake(of="ols_classify", hint="You take the last coefficient as the intercept. It is the first.")
def intercept_at_the_end(X, beta):
    return solution.ols_classify(X, np.roll(beta, 1))


@mistake(of="ols_classify", hint="beta has one more entry than X has columns. Its first entry is the intercept.")
def no_column_of_ones(X, beta):
    return np.where(X @ beta > 0, 1, -1)


# predict_survival


@mistake(of="predict_survival", hint="These are -1 and +1. Turn them back into 0 and 1.")
def returns_signs(train, test):
    return 2 * solution.predict_survival(train, test) - 1


@mistake(of="predict_survival", hint="The model is fitted to 0 and 1, but its scores are cut at 0. Encode the labels.")
def labels_not_encoded(train, test):
    return (_scores(train, test, train["Survived"].to_numpy()) > 0).astype(int)


@mistake(of="predict_survival", hint="Sex alone decides these predictions. Learn from train, with all the features.")
def women_survive(train, test):
    return (test["Sex"] == "female").astype(int)


@mistake(of="predict_survival", hint="Nobody is predicted to survive. Look at the scores before you threshold them.")
def nobody_survives(train, test):
    return np.zeros(len(test), int)


@mistake(
    of="predict_survival", hint="You drop Survived from a table that does not have it. test comes without that column."
)
def drops_survived_from_test(train, test):
    return solution.predict_survival(train, test.drop(columns="Survived"))


@mistake(
    of="predict_survival", hint="You read Survived from a table that does not have it. test comes without that column."
)
def reads_survived_of_test(train, test):
    return test["Survived"]
