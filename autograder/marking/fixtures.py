"""The pytest plugin: the `question` mark and the fixtures."""

import functools
import io
from typing import Any

import numpy as np
import pytest

from autograder.marking.comparing import close
from autograder.marking.cost.measurement import Cost
from autograder.marking.standins import StandIn
from autograder.marking.trial import Trial
from autograder.model.errors import UserError, suggest

TRIAL = pytest.StashKey[Trial]()


class Data:
    """The tables that assignment.toml names."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial

    def table(self, name: str, held_out: bool = False) -> Any:
        return _table(self._text(name, held_out)).copy()

    def array(self, name: str, held_out: bool = False) -> np.ndarray:
        return _array(self._text(name, held_out)).copy()

    def _text(self, name: str, held_out: bool) -> bytes:
        datasets = self._trial.datasets
        if name not in datasets:
            raise UserError(f"assignment.toml has no data named '{name}'; {suggest(name, datasets)}")
        if held_out and not self._trial.case.hidden:
            raise UserError(f"{self._trial.case.id} would give held-out rows to students; make it hidden.")
        return datasets[name].held_out if held_out else datasets[name].public


@functools.lru_cache(8)
def _table(text: bytes) -> Any:
    import pandas

    return pandas.read_csv(io.BytesIO(text))


@functools.lru_cache(8)
def _array(text: bytes) -> np.ndarray:
    return np.loadtxt(io.BytesIO(text), delimiter=",", skiprows=1, ndmin=2)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "question(id, points, needs, hint, stretch): counts towards a question")


@pytest.fixture
def student(request: pytest.FixtureRequest) -> StandIn:
    """The student's functions and classes."""
    return StandIn(request.node.stash[TRIAL], None)


@pytest.fixture
def expect(request: pytest.FixtureRequest) -> StandIn:
    """Like `student`, and every answer is compared with the reference's."""
    return StandIn(request.node.stash[TRIAL], close())


@pytest.fixture
def cost(request: pytest.FixtureRequest) -> Cost:
    """Like `expect`, at growing sizes and under the work meter."""
    return Cost(request.node.stash[TRIAL], close())


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """The same draws for every student."""
    return np.random.default_rng(int(request.node.stash[TRIAL].case.seed, 16))


@pytest.fixture
def data(request: pytest.FixtureRequest) -> Data:
    """The assignment's data."""
    return Data(request.node.stash[TRIAL])
