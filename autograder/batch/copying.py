"""Looks for copied work in a class, against the published solutions and against earlier years."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from autograder.batch.inputs import find_handins
from autograder.batch.publishing import LIKENESS_NOTE
from autograder.files.archives import STORE, Refused
from autograder.files.digests import digest
from autograder.files.handins import Handin
from autograder.files.text import printable
from autograder.foreign.nbgrader.submitted import Tree
from autograder.gradebook.book import Gradebook
from autograder.gradebook.store import Store
from autograder.marking.marker import shown_sources
from autograder.model.errors import UserError
from autograder.model.likeness import Likeness
from autograder.source.choosing import choose
from autograder.source.fingerprints import fingerprints
from autograder.source.similarity import Work, find_likeness


def earlier_work(paths: list[Path], ours: list[Path], slug: str, tree: Tree | None) -> dict[str, Handin]:
    """By the name that the report gives each."""
    found = {}
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist", "give its new place with --against, or use --forget against.")
        if (path / STORE).exists():
            raise UserError(f"{path} holds results", "give --against that year's submissions.")
        for handin in find_handins([path], ours, slug, tree=tree):
            found[printable(f"{path.name}/{handin.id}" if path.stem != handin.id else path.name)] = handin
    return found


def note_likeness(book: Gradebook, store: Store, earlier: dict[str, Handin]) -> list[str]:
    """Stores the findings for the report, and gives a notice if there are any."""
    assignment = book.assignment
    keys = {student: key for student in book.students if (key := book.key(student))}

    def stored(key: bytes) -> str:
        return "\n\n".join(store.sources(key).values())

    def handed_in(handin: Handin) -> str:
        try:
            return "\n\n".join(shown_sources(choose(handin.read(), assignment)).values())
        except Refused:  # it was not graded in its own year either
            return ""

    def outside(name: str, code: Callable[[], str], is_published: bool) -> Work:
        return Work(name, fingerprints(code(), assignment.given_code), code, is_published=is_published)

    def find() -> Likeness:
        works = [
            Work(student.id, store.part(key, "fingerprints"), partial(stored, key), student.group)
            for student, key in keys.items()
        ]
        others = [
            outside(f"reference/{assignment.slug}/{name}", partial(str, code), True)
            for name, code in book.cohort.brief.solutions.items()
        ]
        others += [outside(name, partial(handed_in, handin), False) for name, handin in earlier.items()]
        return find_likeness(works, others, assignment.given_code)

    facts = [[(s.id, s.group, key) for s, key in keys.items()], {n: h.work for n, h in earlier.items()}]
    likeness = store.cached(LIKENESS_NOTE, Likeness, digest([book.cohort.version, ascii(facts).encode()]), find)
    alike = {name for ring in (*likeness.copies, *likeness.rings) for name in ring.students}
    alike.update(name for pair in likeness.pairs for name in (pair.left, pair.right))
    return [f"The report lists {len(alike):,} whose code is like a classmate's or a known solution."] if alike else []
