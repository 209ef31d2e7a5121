"""What Matplotlib and PyTorch need in order to act as they do in a student's notebook."""

import copy
import functools
import importlib
import sys
from typing import Any


def close_figures() -> None:
    """As at the end of a cell: the next plot starts a new figure. A closed one can still be read."""
    if (pyplot := sys.modules.get("matplotlib.pyplot")) and hasattr(pyplot, "close"):
        pyplot.close("all")


@functools.cache
def load_torch() -> None:
    """A worker cannot fork, so a `DataLoader` makes its batches in the process that asks for them."""
    loader: Any = importlib.import_module("torch.utils.data").DataLoader
    plain = loader.__iter__

    def in_this_process(self: Any) -> Any:
        alone = copy.copy(self)
        vars(alone).update(num_workers=0, timeout=0, persistent_workers=False)
        return plain(alone)

    loader.__iter__ = in_this_process
