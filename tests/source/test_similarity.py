import random

from support import ROOT

from autograder.source.similarity import fingerprints, similar_pairs

TEMPLATE = (ROOT / "reference/lasso/solution.py").read_text()


def program(seed, name="x", comment=""):
    chance = random.Random(seed)
    steps = (f"{name} = {name}[{chance.randrange(9)}] {chance.choice('+-*/')} {chance.random():.1f}" for _ in range(30))
    return TEMPLATE + "".join(f"{step}{comment}\n" for step in steps)


def pairs(codes, groups=None):
    prints = [fingerprints(code, TEMPLATE) for code in codes.values()]
    return similar_pairs(list(codes), groups or [""] * len(codes), prints, codes.get, TEMPLATE)


def test_a_disguised_copy_is_the_only_pair():
    codes = {f"own {n}": program(n) for n in range(60)} | {f"usual {n}": program("usual") for n in range(30)}
    [pair] = pairs(codes | {"blank": TEMPLATE, "blank too": TEMPLATE, "copy": program(7, "renamed", "  # mine\n")})
    assert (pair.left.student, pair.right.student, pair.share) == ("own 7", "copy", 1)
    first = TEMPLATE.count("\n")
    assert set(range(first, first + 30)) <= set(pair.left.matched) and min(pair.left.matched) > first - 5


def test_partners_are_no_pair():
    codes = {"one": program(1), "other": program(1)}
    assert (len(pairs(codes)), len(pairs(codes, ["team", "team"]))) == (1, 0)
