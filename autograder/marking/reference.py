"""The author's own code. It is trusted, so it runs in the grader's process."""

import contextlib
import inspect
import io
import runpy
import sys
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from autograder.files.course import Master
from autograder.marking.proxy import Failed
from autograder.model.errors import UserError, suggest
from autograder.model.results import Failure
from autograder.protocol import messages, wire
from autograder.protocol.codecs import MAX_ITEMS
from autograder.protocol.messages import Call, Order, Reply
from autograder.worker import randomness
from autograder.worker.objects import Objects
from autograder.worker.problems import problem_of


class Mistake(NamedTuple):
    name: str
    question: str
    hint: str
    code: Any
    earns: float = 0
    """The share of a cost question's points that this slow solution keeps."""


def subject_of(question: str, names: Container[str]) -> str:
    """The function or class that a question is about: `top_k` for `top_k` and for `top_k_time`."""
    return question if question in names else question.rpartition("_")[0]


class Local:
    """Answers calls as a `Proxy` does, with the same copies and handles, from a namespace in this process."""

    printed = ""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self.namespace = namespace
        self.start_run(None)

    def start_run(self, order: Order | None) -> None:
        self.objects = Objects()
        self._chance: tuple[Any, ...] | None = None

    def perform(self, call: Call, most_items: int = MAX_ITEMS) -> Any:
        return wire.decode(self.reply_to(messages.Perform(call)).value)

    def reply_to(self, request: messages.Perform) -> Reply:
        try:
            with contextlib.redirect_stdout(io.StringIO()), self._own_chance():
                return self.objects.perform(request, self.objects.find(request.call, self.namespace))
        except Exception as error:
            raise Failed(Failure("raised", str(problem_of(error)))) from error

    @contextlib.contextmanager
    def _own_chance(self) -> Iterator[None]:
        """The draws that a student's worker would make, apart from any that the test makes in between."""
        of_the_test = randomness.state()
        if self._chance:
            randomness.restore(self._chance)
        else:
            randomness.seed(0)
        try:
            yield
        finally:
            self._chance = randomness.state()
            randomness.restore(of_the_test)

    def parameters(self, call: Call) -> list[str]:
        try:
            return list(inspect.signature(self.objects.find(call, self.namespace)).parameters)
        except (TypeError, ValueError, LookupError, AttributeError):
            return []


class Reference:
    """An assignment's solution and its known mistakes."""

    def __init__(self, master: Master) -> None:
        solution, mistakes = master.reference / "solution.py", master.reference / "mistakes.py"
        self.source = master.read(solution)
        self.module = ModuleType("solution")
        with _blamed_on(solution), randomness.borrowed():
            randomness.seed(0)
            exec(compile(self.source, solution, "exec"), vars(self.module))
        self.mistakes: list[Mistake] = []
        if mistakes.exists():
            with _blamed_on(mistakes), _importable(self.module), randomness.borrowed():
                randomness.seed(0)
                # Read from the object itself, since a class would inherit its base's label.
                labels = (getattr(v, "__dict__", {}).get("_mistake") for v in runpy.run_path(str(mistakes)).values())
                self.mistakes = list(dict.fromkeys(filter(None, labels)))

    def name_for(self, question: str) -> str:
        if (name := subject_of(question, vars(self.module))) in vars(self.module):
            return name
        known = [name for name, value in vars(self.module).items() if callable(value)]
        raise UserError(f"solution.py has no function for the question '{question}'; {suggest(question, known)}")

    def subject(self, mistake: Mistake | None = None) -> Local:
        replaced = {self.name_for(mistake.question): mistake.code} if mistake else {}
        return Local(vars(self.module) | replaced)


@contextlib.contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise UserError(f"{path} does not run ({type(error).__name__}: {error}); correct it.") from error


@contextlib.contextmanager
def _importable(module: ModuleType) -> Iterator[None]:
    sys.modules[module.__name__] = module
    try:
        yield
    finally:
        del sys.modules[module.__name__]
