"""The pytest plugin: the `question` mark and the fixtures."""

import functools
import io
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pytest

from autograder.marking.comparing import close
from autograder.marking.comparing.containers import as_array
from autograder.marking.cost.measurement import Cost
from autograder.marking.exchange import Manner
from autograder.marking.standins import ModuleStandIn
from autograder.marking.trial import Trial
from autograder.model.errors import Slip, suggest
from autograder.model.results import Measure

if TYPE_CHECKING:
    import pandas as pd

TRIAL = pytest.StashKey[Trial]()


class Data:
    """The tables and files that assignment.toml names."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial

    def table(self, name: str, held_out: bool = False) -> "pd.DataFrame":
        return _table(self._text(name, held_out)).copy()

    def array(self, name: str, held_out: bool = False) -> np.ndarray:
        return _array(self._text(name, held_out)).copy()

    def file(self, name: str) -> io.BytesIO:
        """One of those that `files` lists, open for reading."""
        files = self._trial.supplies.files
        if name not in files:
            raise Slip(f"opens '{name}', which `files` in assignment.toml does not list", suggest(name, files))
        return io.BytesIO(files[name])

    def _text(self, name: str, held_out: bool) -> bytes:
        datasets = self._trial.supplies.datasets
        if name not in datasets:
            raise Slip(f"asks for '{name}', but assignment.toml has no data named so", suggest(name, datasets))
        if held_out and not self._trial.case.hidden:
            raise Slip("would give held-out rows to students", "make it hidden.")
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
def student(request: pytest.FixtureRequest) -> ModuleStandIn:
    """The student's functions, classes and variables."""
    return ModuleStandIn(request.node.stash[TRIAL], Manner())


@pytest.fixture
def expect(request: pytest.FixtureRequest) -> ModuleStandIn:
    """Like `student`, and every answer is compared with the reference's."""
    return ModuleStandIn(request.node.stash[TRIAL], Manner(close()))


@pytest.fixture
def cost(request: pytest.FixtureRequest) -> Cost:
    """Like `expect`, at growing sizes and under the work meter."""
    return Cost(request.node.stash[TRIAL], close())


@pytest.fixture
def measure(request: pytest.FixtureRequest) -> Callable[..., None]:
    """Gives the test's points on a straight line, from none at `zero` to all at `full`."""
    trial = request.node.stash[TRIAL]

    def measure(name: str, value: Any, *, zero: float, full: float) -> None:
        if not (isinstance(name, str) and name.strip()) or any(taken.name == name for taken in trial.measures):
            raise Slip(f"cannot call a measure {name!r}", "give each a name of its own.")
        if zero == full or not math.isfinite(zero - full):
            raise Slip(f"measures '{name}' from {zero} to {full}", "give two different numbers, or assert instead.")
        number = float(as_array(value, ()))
        trial.measures.append(Measure(name, number if math.isfinite(number) else None, float(zero), float(full)))

    return measure


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """The same draws for every student."""
    return np.random.default_rng(int(request.node.stash[TRIAL].case.seed, 16))


@pytest.fixture
def data(request: pytest.FixtureRequest) -> Data:
    """The assignment's data."""
    return Data(request.node.stash[TRIAL])
