"""Seeds every source of chance that ordinary code draws on, for the student and for the reference alike."""

import contextlib
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.protocol.tensors import loaded_torch

_entropy = random.Random(0)
"""Stands in for the system's, which a generator asks for when it is given no seed."""
_seed_as_told = random.Random.seed


def seed(number: int) -> None:
    seed_globals(number)
    _entropy.seed(number + 2**32)
    if torch := loaded_torch():
        torch.default_generator.manual_seed(number)


def seed_globals(number: int) -> None:
    random.seed(number)
    np.random.seed(number)


def replace_entropy() -> None:
    """Makes `default_rng()`, `Random()` and a bare `seed()` repeatable. Each still gives other draws than the last."""
    for owner, name, stand_in in _STAND_INS:
        setattr(owner, name, stand_in)


@contextlib.contextmanager
def borrowed() -> Iterator[None]:
    """`replace_entropy`, for a process that has other things to do. It gets its generators back as they were."""
    before, originals = state(), [getattr(owner, name) for owner, name, _ in _STAND_INS]
    replace_entropy()
    try:
        yield
    finally:
        for (owner, name, _), original in zip(_STAND_INS, originals, strict=True):
            setattr(owner, name, original)
        restore(before)


def state() -> tuple[Any, ...]:
    torch = loaded_torch()
    return random.getstate(), np.random.get_state(), _entropy.getstate(), torch and torch.get_rng_state()


def restore(saved: tuple[Any, ...]) -> None:
    random.setstate(saved[0])
    np.random.set_state(saved[1])
    _entropy.setstate(saved[2])
    if saved[3] is not None:
        loaded_torch().set_rng_state(saved[3])


def _seed_or_draw(generator: random.Random, a: Any = None, version: int = 2) -> None:
    _seed_as_told(generator, _entropy.getrandbits(128) if a is None else a, version)


_STAND_INS: list[tuple[Any, str, Any]] = [
    (np.random.bit_generator, "randbits", _entropy.getrandbits),
    (random.Random, "seed", _seed_or_draw),
    (random, "seed", _seed_or_draw.__get__(random.seed.__self__)),  # type: ignore[attr-defined]
]
