"""Lists and loops, bit masks, and normal equations with 1e-6 on the diagonal."""


def kfold_indices(n, K):
    pairs, start = [], 0
    for fold in range(K):
        end = start + n // K + (fold < n % K)
        pairs.append([list(range(end, n)) + list(range(start)), range(start, end)])
        start = end
    return pairs


def least_squares(rows, targets):
    m = len(rows[0])
    system = [[0.0] * (m + 1) for _ in range(m)]
    for row, target in zip(rows, targets, strict=True):
        for i in range(m):
            for j in range(m):
                system[i][j] += row[i] * row[j]
            system[i][m] += row[i] * target
    for i in range(m):
        system[i][i] += 1e-6
    for i in range(m):
        for other in range(m):
            if other != i:
                factor = system[other][i] / system[i][i]
                for j in range(m + 1):
                    system[other][j] -= factor * system[i][j]
    return [system[i][m] / system[i][i] for i in range(m)]


def score(X, t, columns, K):
    rows = [[1.0] + [float(row[j]) for j in columns] for row in X]
    total = 0.0
    for train, validation in kfold_indices(len(rows), K):
        weights = least_squares([rows[i] for i in train], [float(t[i]) for i in train])
        for i in validation:
            prediction = sum(w * x for w, x in zip(weights, rows[i], strict=True))
            total += (prediction - t[i]) ** 2 / len(validation)
    return total / K


def subsets(d):
    return [[j for j in range(d) if mask >> j & 1] for mask in range(1, 2**d)]


def cv_mse(X, t, K=5):
    return score(X, t, range(len(X[0])), K)


def best_subset(X, t, K=5):
    best, lowest = None, float("inf")
    for subset in subsets(len(X[0])):
        error = score(X, t, subset, K)
        if error <= lowest + 1e-6:
            best, lowest = subset, error
    return tuple(best)


def mse_by_size(X, t, K=5):
    errors = [[] for _ in X[0]]
    for subset in subsets(len(X[0])):
        errors[len(subset) - 1].append(score(X, t, subset, K))
    return [sum(level) / len(level) for level in errors]


def forward_selection(X, t, size, K=5):
    chosen = []
    while len(chosen) < size:
        trials = [(score(X, t, chosen + [j], K), -j) for j in range(len(X[0])) if j not in chosen]
        chosen = chosen + [-sorted(trials)[0][1]]
    return chosen
