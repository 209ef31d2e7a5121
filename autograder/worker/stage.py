"""What any student code finds when it starts."""

import concurrent.futures
import io
import multiprocessing.pool
import sys
import threading
from collections.abc import Callable
from typing import Any

from autograder.protocol.messages import Obstacle
from autograder.protocol.tensors import loaded_torch
from autograder.worker import randomness
from autograder.worker.libraries import load_torch
from autograder.worker.problems import watch_denials

MAX_PRINTED = 2000


def set_stage(on_denial: Callable[[Obstacle], None], uses_torch: bool = False) -> None:
    sys.stdout = sys.stderr = Printed()
    _use_threads_for_processes()
    if uses_torch or loaded_torch():
        load_torch()
    randomness.replace_entropy()
    randomness.seed(0)
    watch_denials(on_denial)


class Printed(io.StringIO):
    """Keeps the start of what is printed, and drops the rest."""

    encoding = "utf-8"

    def write(self, text: str) -> int:
        if (room := MAX_PRINTED - self.tell()) > 0:
            super().write(text[:room])
        return len(text)

    def close(self) -> None:
        pass


def _use_threads_for_processes() -> None:
    """A worker cannot fork, and honest code that uses a pool must still get its answers."""

    def pool(processes: Any = None, initializer: Any = None, initargs: Any = (), *_: Any, **__: Any) -> Any:
        return multiprocessing.pool.ThreadPool(2, initializer, initargs)

    def executor(*_: Any, initializer: Any = None, initargs: Any = (), **__: Any) -> Any:
        return concurrent.futures.ThreadPoolExecutor(2, initializer=initializer, initargs=initargs)

    # Even a thread pool asks for a lock between processes, which would live outside the worker's folder.
    multiprocessing.context.BaseContext.Lock = lambda _: threading.Lock()  # type: ignore[method-assign,assignment,return-value]
    vars(multiprocessing)["Pool"] = pool
    vars(concurrent.futures)["ProcessPoolExecutor"] = executor
