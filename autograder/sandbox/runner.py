"""The handler that runs a submission inside a worker."""

import builtins
import concurrent.futures
import io
import marshal
import multiprocessing.pool
import re
import sys
import threading
import traceback
from collections.abc import Callable
from types import ModuleType
from typing import Any

from autograder.sandbox import dynamic, obstacles, randomness, wire
from autograder.sandbox.calls import Call, Objects
from autograder.sandbox.gate import Gate
from autograder.sandbox.library_rule import PERMIT, Forbidden, LibraryRule
from autograder.sandbox.loader import helpers, program
from autograder.sandbox.meter.hooks import Hooks
from autograder.sandbox.meter.tally import Order, Tally
from autograder.sandbox.tampering import Watch

MAX_PRINTED = 2000

_LACKING = re.compile(r"(?:^name|^cannot import name|^module '[\w.]+' has no attribute) '(\w+)'")


class Printed(io.StringIO):
    """Keeps the start of what is printed, and drops the rest."""

    encoding = "utf-8"

    def write(self, text: str) -> int:
        if (room := MAX_PRINTED - self.tell()) > 0:
            super().write(text[:room])
        return len(text)

    def close(self) -> None:
        pass


class Runner:
    def __init__(self, progress: Callable[[Any], None]) -> None:
        self.progress = progress
        self.objects = Objects()
        self.tally: Tally | None = None
        self.helper_problems: list[dict[str, Any]] = []
        self.denied = ""

    prepare = staticmethod(program.prepare)

    def open(
        self,
        module_name: str,
        files: list[str],
        local_modules: list[str],
        shared: list[str],
        allowed: list[str],
        metered: bool,
    ) -> None:
        """Sets the stage. `files` names the student's own code, as tracebacks will."""
        self.files = set(files)
        self.rule = LibraryRule(allowed)
        self.module = ModuleType(module_name)
        self.module.__file__ = f"{module_name}.py"
        sys.modules.setdefault(module_name, self.module)
        vars(builtins).update({PERMIT: Gate(self.rule).permit, "display": print})
        helpers.install(local_modules, shared, metered, self._describe, self.helper_problems)
        dynamic.install(metered)
        if metered:
            hooks = Hooks(self.rule, self.files, {module_name, *local_modules})
            vars(builtins).update(hooks.by_name())
            # Hooks add frames of their own, which must not make a deep recursion fail.
            sys.setrecursionlimit(2 * sys.getrecursionlimit())
            self.tally = hooks.tally
        self.watch = Watch(self.progress)
        _use_threads_for_processes()
        randomness.replace_entropy()
        randomness.seed(0)
        obstacles.watch(self._note_denial)

    def run(self, steps: list[tuple[int, bytes, list[str]]]) -> list[dict[str, Any]]:
        """Runs top-level statements, and lists those that failed."""
        sys.stdout = sys.stderr = Printed()
        namespace = vars(self.module)
        problems: dict[int, dict[str, Any]] = {}

        def attempt(index: int, code: bytes) -> None:
            self.progress(index)
            try:
                exec(marshal.loads(code), namespace)
                problems.pop(index, None)
            except BaseException as error:
                problems[index] = self._describe(error) | {"step": index}

        for index, code, _ in steps:
            attempt(index, code)
        # Cells get reordered, so what a statement lacked may have been defined since.
        last_bound = {name: index for index, _, names in steps if index not in problems for name in names}
        for index, code, names in steps:
            is_replaced = any(last_bound.get(name, -1) > index for name in names)
            if problems.get(index, {}).get("error") == "NameError" and names and not is_replaced:
                attempt(index, code)
        return [*self._take_helper_problems(), *problems.values()]

    def call(
        self, fields: tuple[Any, ...], new_test: bool, order: tuple[Any, ...] | None, most_items: int
    ) -> dict[str, Any]:
        """The reply has the shape of `proxy.Reply`."""
        call = Call(*fields)
        if new_test:
            self.objects = Objects()
            randomness.seed(0)
            if self.tally:
                self.tally.begin(Order(*order) if order else None)
        if not call.on and call.name not in vars(self.module):
            return {"missing": True}
        printed = sys.stdout = sys.stderr = Printed()
        self.rule.enforced, self.rule.breach = True, None
        try:
            target = self.rule.permit(self.objects.find(call, vars(self.module)))
            meter = self.tally.counting(call.name) if self.tally else None
            reply: dict[str, Any] = {"value": self.objects.perform(call, target, meter, most_items)}
        except wire.WireError as error:
            reply = {"unsendable": str(error)}
        except BaseException as error:
            reply = {"problem": self._describe(error)}
        self.rule.enforced = False
        self.watch.look(vars(self.module))
        if self.rule.breach:
            reply = {"problem": self._describe(self.rule.breach)}
        if self.tally and order:
            reply["reading"] = self.tally.reading()
        return reply | {"printed": printed.getvalue(), "denied": self.denied, "lost": self._take_helper_problems()}

    def _take_helper_problems(self) -> list[dict[str, Any]]:
        problems, self.helper_problems[:] = self.helper_problems[:100], []
        return problems

    def _note_denial(self, attempt: str) -> None:
        self.denied = self.denied or attempt

    def _describe(self, error: BaseException) -> dict[str, Any]:
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        file, line = next((frame for frame in reversed(frames) if frame[0] in self.files), ("", 0))
        traceback.clear_frames(error.__traceback__)  # they may hold all the memory that there is
        kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        message = obstacles.message_of(error)
        lacking = _LACKING.search(message) if isinstance(error, NameError | ImportError | AttributeError) else None
        return {
            "error": kind,
            "message": message,
            "file": file,
            "line": line or 0,
            "forbidden": isinstance(error, Forbidden),
            "lacks": lacking[1] if lacking else "",
            "obstacle": obstacles.in_error(error),
        }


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
