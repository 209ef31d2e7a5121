"""Lists and loops, a column of ones in place of centring, epsilons of 1e-6, and an untuned pipeline."""

EPSILON = 1e-6


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def invert(matrix):
    m = len(matrix)
    rows = [row + [float(i == j) for j in range(m)] for i, row in enumerate(matrix)]
    for i in range(m):
        rows[i] = [value / rows[i][i] for value in rows[i]]
        for other in range(m):
            if other != i:
                rows[other] = [a - rows[other][i] * b for a, b in zip(rows[other], rows[i], strict=True)]
    return [row[m:] for row in rows]


def solve(X, y, alpha):
    rows = [[1.0] + [float(value) for value in row] for row in X]
    columns = list(zip(*rows, strict=True))
    gram = [[dot(a, b) for b in columns] for a in columns]
    for j in range(len(columns)):
        gram[j][j] += EPSILON + (alpha if j else 0)
    inverse, moments = invert(gram), [dot(column, y) for column in columns]
    return rows, inverse, [dot(row, moments) for row in inverse]


def ridge_fit(X, y, alpha):
    intercept, *coef = solve(X, y, alpha)[2]
    return [coef, intercept]


def loo_mse(X, y, alpha):
    rows, inverse, weights = solve(X, y, alpha)
    total = 0.0
    for row, target in zip(rows, y, strict=True):
        leverage = dot(row, [dot(line, row) for line in inverse])
        total += ((target - dot(row, weights)) / (1 - leverage + EPSILON)) ** 2
    return total / len(rows)


def ridge_cv(X, y, alphas):
    best, lowest = None, float("inf")
    for alpha in alphas:
        error = loo_mse(X, y, alpha)
        if error <= lowest + EPSILON:
            best, lowest = float(alpha), error
    return best


def r2_score(y, y_pred):
    mean = sum(y) / len(y)
    unexplained = sum((a - b) ** 2 for a, b in zip(y, y_pred, strict=True))
    return 1 - unexplained / (sum((a - mean) ** 2 for a in y) + EPSILON)


def ridge_pipeline(train, test, target):
    y = train.pop(target).tolist()
    coef, intercept = ridge_fit(train.values.tolist(), y, 10)
    return [dot(row, coef) + intercept for row in test.values.tolist()]
