"""The class as it was last graded: all that the gradebook needs, once the downloads are gone."""

import zlib

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.files.handins import Receipt
from autograder.gradebook.journal import Journal
from autograder.model.assignment import Assignment
from autograder.model.writing import Brief


class Delivery(Struct):
    """A hand-in, and where its result is."""

    receipt: Receipt
    key: bytes
    tests: bytes
    """The fingerprint of the tests that marked it."""
    points: dict[str, float]
    """What each question was worth then."""
    failure: str = ""
    """Why it has no result, if so."""


class Trail(Struct, omit_defaults=True):
    """One student's work from run to run."""

    work: str = ""
    answers: dict[str, dict[str, str]] = {}
    """For each version of the work, the digests of its written answers."""
    follows: bool = False
    """Whether other work came before it."""
    is_older: bool = False
    """Whether the LMS dates it before that other work."""
    listed_time: str = ""
    """The time that the roster gave when this work was first graded."""
    outdated_time: str = ""
    """The time that the roster gave for that other work."""

    def after(self, receipt: Receipt | None, earlier: Receipt | None, listed_time: str) -> "Trail":
        work = receipt.work if receipt else ""
        if work == self.work and self.listed_time not in ("", self.outdated_time):
            return replace(self)
        if work == self.work or not (receipt and self.work):
            return replace(self, work=work, listed_time=listed_time)
        is_older = bool(earlier and earlier.lms == receipt.lms and receipt.order < earlier.order)
        return Trail(work, self.answers, True, is_older, listed_time, self.listed_time)


class Cohort(Struct):
    assignment: Assignment
    brief: Brief = Brief()
    deliveries: dict[str, Delivery] = {}
    """By the hand-in's id."""
    trails: dict[str, Trail] = {}
    """By the student's id."""
    version: bytes = b""
    """Of the tests and the engine in the last run."""
    tests: bytes = b""
    surveyed: int = 0
    """How many notebooks an otter assignment's manual questions were read from."""
    release_hidden: bool = False

    def save(self, journal: Journal) -> None:
        journal.note("cohort", zlib.compress(msgspec.msgpack.encode(self), 1))

    @classmethod
    def recall(cls, journal: Journal) -> "Cohort | None":
        packed = journal.recall("cohort")
        return msgspec.msgpack.decode(zlib.decompress(packed), type=cls) if packed else None
