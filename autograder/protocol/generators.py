"""A random generator travels as its state."""

import copy
import random
from typing import Any

import numpy as np

from autograder.protocol.handles import WireError
from autograder.protocol.tensors import loaded_torch

KINDS = (np.random.Generator, np.random.RandomState, random.Random, "torch.Generator")
_STREAMS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")


def split(generator: Any) -> list[Any]:
    if isinstance(generator, np.random.Generator):
        return ["Generator", generator.bit_generator.state]
    if isinstance(generator, np.random.RandomState):
        return ["RandomState", generator.get_state(legacy=False)]
    if isinstance(generator, random.Random):
        return ["Random", generator.getstate()]
    return ["torch", generator.get_state()]


def join(kind: str, state: Any) -> Any:
    if kind == "Random":
        plain = random.Random(0)
        plain.setstate(state)
        return plain
    if kind == "torch":
        return loaded_torch().Generator().set_state(state)
    # NumPy does not check a position in the stream, and would read past its end.
    position = state.get("buffer_pos", 0), state["state"].get("pos", 0)
    if state["bit_generator"] not in _STREAMS or not (0 <= position[0] <= 4 and 0 <= position[1] <= 624):
        raise WireError("is not readable")
    stream = getattr(np.random, state["bit_generator"])
    probe = stream(0)
    probe.state = state
    bits = stream(probe.random_raw(4))  # so that `spawn` depends on the state too
    bits.state = state
    return getattr(np.random, "Generator" if kind == "Generator" else "RandomState")(bits)


def sent(generator: Any) -> Any:
    """A copy to send. The original moves on, to draws that do not depend on how many the other side takes."""
    travelling = copy.deepcopy(generator)
    if isinstance(generator, np.random.Generator):
        bits = generator.bit_generator
        bits.state = type(bits)(bits.random_raw(4)).state
    elif isinstance(generator, np.random.RandomState):
        generator.seed(generator.randint(2**31, size=4))
    elif isinstance(generator, random.Random):
        generator.seed(generator.getrandbits(128))
    else:
        generator.manual_seed(int(loaded_torch().randint(2**62, (), generator=generator)))
    return travelling
