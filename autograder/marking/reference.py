"""An assignment's solution with its known mistakes."""

import inspect
import runpy
from collections.abc import Collection, Container, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from autograder.files.course import Master
from autograder.files.supplies import listed_files
from autograder.marking.authors_code import Solution
from autograder.marking.local import Local
from autograder.marking.recording import Question, Supplies
from autograder.model.errors import UserError, listing, suggest


class Mistake(NamedTuple):
    name: str
    question: str
    hint: str
    code: Any
    earns: float = 0
    """The share of a cost question's points that this slow solution keeps."""
    replaces: str = ""
    """The function, class or variable that it stands in for."""


def subject_of(question: Question, names: Container[str]) -> str:
    """What a question is about: `top_k` for `top_k` and for `top_k_time`, or else the only name that it uses."""
    likely = [question.id, question.id.rpartition("_")[0], *(question.names if len(question.names) == 1 else ())]
    return next((name for name in likely if name in names), question.id)


class Reference(Solution):
    def __init__(self, master: Master, supplies: Supplies | None = None) -> None:
        supplies = supplies or Supplies(master.datasets(master.course.seed), listed_files(master))
        super().__init__(master.sources, supplies, master.reference)
        self.mistakes: list[Mistake] = []
        if (mistakes := master.reference / "mistakes.py").exists():
            with self._loading(mistakes):
                # Read from the object itself, since a class would inherit its base's label.
                labels = (getattr(v, "__dict__", {}).get("_mistake") for v in runpy.run_path(str(mistakes)).values())
                self.mistakes = list(dict.fromkeys(filter(None, labels)))

    def mistakes_in(self, questions: list[Question], removed: Collection[str]) -> list[Mistake]:
        """Each with its question and what it replaces. `of` may name either."""
        by_id, placed = {question.id: question for question in questions}, []
        for mistake in self.mistakes:
            of, code = mistake.question, getattr(mistake.code, "__code__", None)
            who = f"The mistake {mistake.name}" + (f" (mistakes.py, line {code.co_firstlineno})" if code else "")
            if of in removed:
                continue
            if of in by_id:
                name = subject_of(by_id[of], vars(self.module))
                if name not in vars(self.module):
                    raise UserError(f"{who} is of '{of}', which uses {listing(by_id[of].names)}", "name one of those.")
                placed.append(mistake._replace(replaces=name))
            elif user := next((question for question in questions if of in question.names), None):
                placed.append(mistake._replace(question=user.id, replaces=of))
            elif not (removed and of in vars(self.module)):  # a removed question may have used it
                raise UserError(f"{who} is of '{of}', not a question; {suggest(of, by_id)}")
        return placed

    def subject(self, replaced: Mapping[str, Any] | None = None) -> Local:
        return Local({**vars(self.module), **(replaced or {})}, self.room.entered)

    def value_of(self, mistake: Mistake) -> Any:
        """A mistake of a variable is a function that computes the wrong value."""
        with self._loading(Path(inspect.getfile(mistake.code))):
            return mistake.code()
