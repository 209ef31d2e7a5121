import random

import pytest
from support import ROOT

from autograder.model.likeness import Likeness
from autograder.source.fingerprints import fingerprints
from autograder.source.similarity import Work, find_likeness

TEMPLATE = (ROOT / "reference/lasso/solution.py").read_text()


def program(seed, name="x", comment=""):
    chance = random.Random(seed)
    steps = (f"{name} = {name}[{chance.randrange(9)}] {chance.choice('+-*/')} {chance.random():.1f}" for _ in range(30))
    return TEMPLATE + "".join(f"{step}{comment}\n" for step in steps)


def work(name, code, **others):
    return Work(name, fingerprints(code, TEMPLATE), lambda: code, **others)


def likeness(codes, others=(), group=""):
    return find_likeness([work(name, code, group=group) for name, code in codes.items()], list(others), TEMPLATE)


OWN = {f"own {n}": program(n) for n in range(60)} | {"blank": TEMPLATE, "blank too": TEMPLATE, "blank 3": TEMPLATE}


def test_a_disguised_copy_is_the_only_pair_and_its_moved_blocks_are_aligned():
    lines = program(7, "renamed", "  # mine").removeprefix(TEMPLATE).splitlines(keepends=True)
    found = likeness(OWN | {"copy": "".join([*lines[15:], TEMPLATE, *lines[:15]])})
    [pair] = found.pairs
    assert {pair.left, pair.right} == {"own 7", "copy"} and pair.share > 0.9 and not found.rings
    assert [len(left) for left, _ in pair.blocks] == [15, 15]
    for left, right in pair.blocks:
        assert [line for _, line in left] == [
            line.replace("renamed", "x").removesuffix("  # mine") for _, line in right
        ]


@pytest.mark.parametrize("size", [3, 6, 200])
def test_a_ring_of_any_size_is_one_finding_even_with_small_edits(size):
    ring = {f"ring {n}": program("ring", f"name{n}") + f"extra = {n}\n" for n in range(size)}
    found = likeness(OWN | ring)
    assert [found.students for found in found.rings] == [list(ring)] and not found.pairs


def test_copies_of_a_published_solution_and_of_earlier_work():
    others = [
        work("solution.py", program("ours"), is_published=True),
        work("old", program(3)),
        work("older", program(3)),
    ]
    found = likeness(OWN | {f"copy {n}": program("ours", "y") for n in range(7)}, others)
    assert {copy.example.right: len(copy.students) for copy in found.copies} == {"solution.py": 7, "old": 1}
    assert not found.pairs and not found.rings


def test_partners_are_no_pair_and_no_ring():
    codes = {"one": program(1), "other": program(1)}
    assert len(likeness(codes).pairs) == 1
    assert likeness(codes | {"third": program(1)}, group="team") == Likeness()
