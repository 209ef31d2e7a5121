"""All that marking needs from the reference, as data. With it, the tests run where the reference is absent."""

from fractions import Fraction
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.model.assignment import Dataset
from autograder.model.results import Measure
from autograder.protocol.messages import Call, Slot


class Ending(Struct, frozen=True):
    """How a call ended: with an encoded value, or with a failure's message."""

    value: bytes = b""
    failure: str = ""
    is_right: bool = False
    """Stands in for a value that would give the reference's away."""


class Answer(Struct, frozen=True):
    """One call that a test makes, and the reference's reply. `value` is encoded.

    Students get the public ones. So of a reply that is not compared only the form is kept, and an argument is
    left out if such a reply may have gone into it.
    """

    call: Call
    parameters: list[str]
    value: bytes
    compared: bool
    run: int = 0
    """Each size of a cost measurement is a run of its own, since a verdict may skip it."""
    live: list[Slot] = []
    """The arguments that the test must supply each time: functions, generators, and what came from student code."""
    changed: dict[Slot, bytes] = {}
    """The arguments that the call is to change, as the reference leaves them if they are compared."""
    raises: str = ""
    """The exception with which the reference answers, if it does."""
    follows_changes: bool = False
    """Whether the test may have changed the student's objects by other means than the recorded calls."""


class Symptom(Struct, frozen=True):
    """How a known mistake fails one test."""

    hint: str
    endings: list[Ending]


class Case(Struct, frozen=True):
    """One test with one set of parameters."""

    id: str
    title: str
    hidden: bool
    share: tuple[int, int]
    hint: str
    seed: str
    answers: list[Answer] = []
    symptoms: list[Symptom] = []
    metered: bool = False
    """Whether it uses the `cost` fixture."""
    stretch: bool = False
    asides: dict[str, bytes] = {}
    """The form of the answer of each name that is used outside the order of `answers`, as from a callback."""
    measures: list[Measure] = []
    """Without their values."""

    @property
    def points(self) -> Fraction:
        return Fraction(*self.share)


class Question(Struct, frozen=True):
    id: str
    points: float
    """With the hidden tests, even in a recording that lacks them."""
    needs: str
    cases: list[Case]
    """Public ones come first: once a worker has seen a hidden input, nothing it says reaches the student."""

    def public(self) -> "Question":
        return replace(self, cases=[case for case in self.cases if not case.hidden])

    @property
    def metered(self) -> bool:
        return any(case.metered for case in self.cases)

    @property
    def names(self) -> list[str]:
        """The functions, classes and variables that its tests use."""
        called = (answer.call.name for case in self.cases for answer in case.answers if answer.call.is_global)
        return list(dict.fromkeys([*called, *(name for case in self.cases for name in case.asides)]))


class Supplies(NamedTuple):
    """What the `data` fixture offers."""

    datasets: dict[str, Dataset]
    files: dict[str, bytes]

    def beside(self) -> dict[str, bytes]:
        return {f"data/{name}.csv": table.public for name, table in self.datasets.items()} | self.files


class Recording(Struct, frozen=True):
    slug: str
    names: list[str]
    """The functions, classes and variables that the tests use."""
    template: str
    """The code that students start from."""
    questions: list[Question]
    datasets: dict[str, Dataset]
    libraries: list[str]
    """What a worker needs in order to decode the inputs."""
    metered: list[str] = []
    """The names that cost questions call."""
    variables: list[str] = []
    drawn: list[str] = []
    """The variables that hold figures."""
    files: dict[str, bytes] = {}
    """Those that assignment.toml lists."""
    linked: list[bytes] = []
    """The digests of the files that the handout links to."""
    modules: list[str] = []
    removed: list[str] = []
    """The questions that have tests, and that the settings leave out."""
    pairs: list[tuple[str, str]] = []
    """Functions of which a test hands one's own answer, such as a cache, to the other."""
    harmless: list[tuple[str, str, str]] = []
    """The kind, function and name of each flaw that the reference has too."""

    def public(self) -> "Recording":
        datasets = {name: Dataset(table.public) for name, table in self.datasets.items()}
        return replace(self, questions=[question.public() for question in self.questions], datasets=datasets)

    @property
    def supplies(self) -> Supplies:
        return Supplies(self.datasets, self.files)

    def given_files(self) -> dict[str, bytes]:
        """What lies beside a student's work."""
        return self.supplies.beside()

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    def decode(cls, data: bytes) -> "Recording":
        return msgspec.msgpack.decode(data, type=cls)
