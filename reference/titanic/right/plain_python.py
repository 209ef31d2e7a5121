"""Lists and loops: ordinal codes, mean fills, and elimination that sets dependent coefficients to 0."""

import math


def encode_labels(y):
    return [1 if label else -1 for label in y]


def make_features(train, df):
    def known(name):
        return [value for value in train[name] if not math.isnan(value)]

    fills = {name: sum(known(name)) / len(known(name)) for name in ("Age", "Fare")}
    matrix = []
    for passenger in df.to_dict("records"):
        row = [passenger["Pclass"], passenger["Sex"] == "male", passenger["SibSp"], passenger["Parch"]]
        row += [fill if math.isnan(passenger[name]) else passenger[name] for name, fill in fills.items()]
        matrix.append([*row, {"C": 1, "Q": 2}.get(passenger["Embarked"], 0)])
    return matrix


def ols_fit(X, t):
    rows = [[1.0, *map(float, x), float(target)] for x, target in zip(X, t, strict=True)]
    size = len(rows[0]) - 1
    system = [[sum(row[i] * row[j] for row in rows) for j in range(size + 1)] for i in range(size)]
    for i in range(size):
        pivot = system[i][i]
        system[i] = [value / pivot if pivot > 1e-8 else 0.0 for value in system[i]]
        for j in range(size):
            if j != i:
                system[j] = [a - system[j][i] * b for a, b in zip(system[j], system[i], strict=True)]
    return tuple(row[-1] for row in system)


def ols_classify(X, beta):
    return [1 if sum(b * x for b, x in zip(beta, [1, *row], strict=True)) > 0 else -1 for row in X]


def predict_survival(train, test):
    beta = ols_fit(make_features(train, train), encode_labels(train["Survived"]))
    return [label > 0 for label in ols_classify(make_features(train, test), beta)]
