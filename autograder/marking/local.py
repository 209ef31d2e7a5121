"""Code that runs in this process: the reference, a known mistake, or a student's own under the debugger."""

import contextlib
import inspect
import io
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any

from autograder.marking.proxy import Failed, Serve
from autograder.model.errors import Slip, suggest
from autograder.model.results import Failure
from autograder.protocol.handles import WireError
from autograder.protocol.messages import Call, CalledBack, CallsBack, Order, Perform, Reply
from autograder.protocol.tensors import is_torch
from autograder.worker import randomness
from autograder.worker.objects import Objects
from autograder.worker.problems import problem_of


class Local:
    """Answers calls as a `Proxy` does, with the same copies and handles, from a namespace in this process."""

    printed = ""

    def __init__(
        self, namespace: Mapping[str, Any], setting: Callable[[], AbstractContextManager[Any]] = contextlib.nullcontext
    ) -> None:
        """The code runs inside `setting`."""
        self.namespace, self.setting = namespace, setting
        self.start_run(None)

    def start_run(self, order: Order | None) -> None:
        self.objects = Objects(self._call_back)
        self._chance: tuple[Any, ...] | None = None

    def perform(self, request: Perform, serve: Serve) -> Reply:
        self._serve, call = serve, request.call
        if call.is_global and call.name not in self.namespace:
            known = [name for name in self.namespace if not name.startswith("_")]
            raise Slip(f"uses `{call.name}`, which the reference does not define", suggest(call.name, known))
        self._swap_chance()
        try:
            with self.setting():
                return self.run(request, self.objects.find(call, self.namespace))
        except Exception as error:
            problem = problem_of(error)
            message = f"The answer {error}." if isinstance(error, WireError) else str(problem)
            raise Failed(Failure("raised", message), problem=problem) from error
        finally:
            self._swap_chance()

    def run(self, request: Perform, target: Any) -> Reply:
        with contextlib.redirect_stdout(io.StringIO()):
            return self.objects.perform(request, target)

    def _call_back(self, event: CallsBack) -> CalledBack:
        self._swap_chance()
        try:
            return self._serve(event)[0]
        finally:
            self._swap_chance()

    def _swap_chance(self) -> None:
        """Between the test's draws and those that a student's worker would make."""
        other, self._chance = self._chance, randomness.state()
        if other:
            randomness.restore(other)
        else:
            randomness.seed(0)

    def parameters(self, call: Call) -> list[str]:
        if call.mode not in ("call", "each"):
            return []
        try:
            target = self.objects.find(call, self.namespace)
            if call.name == "__call__" and is_torch(getattr(target, "__self__", None), "nn.Module"):
                target = target.__self__.forward
            parameters = inspect.signature(target).parameters.values()
        except (TypeError, ValueError, LookupError, AttributeError):
            return []
        return [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
