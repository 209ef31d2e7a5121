"""Each student's written answers, found once in their stored documents."""

from collections.abc import Iterable
from functools import cached_property

import msgspec
from msgspec.structs import replace

from autograder.files.digests import digest
from autograder.foreign.otter.manual import manual_answers
from autograder.gradebook.cohort import Cohort
from autograder.gradebook.store import Store
from autograder.model.writing import Document, Writing
from autograder.source.answers import AnswerFinder


class Writings:
    def __init__(self, cohort: Cohort, store: Store) -> None:
        self.assignment, self.brief, self.store = cohort.assignment, cohort.brief, store
        self._prompts = {id: question.prompt for id, question in self.brief.questions.items()}
        self._stamp = digest([cohort.version, msgspec.msgpack.encode([self._prompts, self.brief.template])])

    @cached_property
    def _finder(self) -> AnswerFinder:
        return AnswerFinder(self.assignment.written, self.brief.template, self.assignment.names)

    def of(self, key: bytes) -> dict[str, Writing]:
        def find() -> dict[str, Writing]:
            documents = self.store.documents(key)
            if self.brief.tool == "nbgrader":
                return _in_cells(documents, self.assignment.written)
            if self.brief.tool == "otter":
                return manual_answers(documents, self._prompts, self.brief.template)
            return self._finder.find(documents)

        if not self.assignment.written:
            return {}
        return self.store.cached(f"writings/{key.hex()}", dict[str, Writing], self._stamp, find)


def _in_cells(documents: list[Document], questions: Iterable[str]) -> dict[str, Writing]:
    attachments = [document.stored for document in documents if document.stored]
    answers = {id: writing for document in documents for id, writing in document.answers.items()}
    # Where a notebook was not recognised, its answers may be in any that holds none.
    strays = [block for document in documents if not document.answers for block in document.blocks]
    return {id: replace(answers.get(id) or Writing(elsewhere=strays), attachments=attachments) for id in questions}
